//! The file engine: reads and writes between a file and memory of any kind, by the fastest route.

mod buffer;
mod cufile;
mod descriptor;
mod open;
mod page_cache;
mod route;

use std::fs;
use std::io::{Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

use parking_lot::Mutex;

pub use self::buffer::Buffer;
pub use self::cufile::check_storage_is_direct;
use self::descriptor::Descriptor;
pub use self::open::Access;
pub use self::route::{Choice, Route};
use super::transfer::Progress;
use super::{Direction, Stream};
use crate::error::{Error, ErrorKind, Result, bail, error};

/// An open file. All methods are thread-safe, and those that take an offset run side by side.
#[derive(Debug)]
pub struct File {
    /// What it is called in messages.
    name: String,
    access: Access,
    /// Before the descriptors, because it must be dropped first.
    cufile: OnceLock<Result<cufile::Registration>>,
    buffered: fs::File,
    /// The same file with `O_DIRECT`, opened at first need.
    direct: OnceLock<Result<fs::File>>,
    /// Set once the file system has refused a direct read.
    direct_refusal: OnceLock<Error>,
    preference: Mutex<Option<Route>>,
    last_choice: Mutex<Option<Choice>>,
    position: Mutex<u64>,
}

/// A write that failed. Its first `written` bytes are in the file; any of the others may be too.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
#[allow(missing_docs)]
pub struct PartialWrite {
    pub written: usize,
    pub error: Error,
}

impl File {
    /// The file's size now.
    pub fn size(&self) -> Result<u64> {
        let describe =
            |error| Error::from_io(error).while_doing(format_args!("cannot get the size of {}", self.name));
        let metadata = self.buffered.metadata().map_err(describe)?;
        // A block device tells its size only to a seek, and its descriptor is never a shared one.
        if metadata.is_file() {
            Ok(metadata.len())
        } else {
            (&self.buffered).seek(SeekFrom::End(0)).map_err(describe)
        }
    }

    /// Moves the position of [`File::read`] and [`File::write`], which may pass the end, and returns it.
    pub fn seek(&self, target: SeekFrom) -> Result<u64> {
        let mut position = self.position.lock();
        let (origin, distance) = match target {
            SeekFrom::Start(offset) => (offset, 0),
            SeekFrom::Current(distance) => (*position, distance),
            SeekFrom::End(distance) => (self.size()?, distance),
        };
        let reached = origin.checked_add_signed(distance).filter(|&reached| i64::try_from(reached).is_ok());
        *position = reached.ok_or_else(|| {
            error!(OutOfRange, "{distance} bytes from {origin} is not a position in a file")
        })?;
        Ok(*position)
    }

    /// Like [`File::read_at`], at the position, which it advances.
    pub fn read(&self, buffer: Buffer, stream: Stream) -> Result<usize> {
        let mut position = self.position.lock();
        self.read_at(buffer, *position, stream).inspect(|&count| *position += count as u64)
    }

    /// Like [`File::write_at`], at the position, which it advances by what was written.
    pub fn write(&self, buffer: Buffer, stream: Stream) -> Result<(), PartialWrite> {
        let (mut position, len) = (self.position.lock(), buffer.len());
        let outcome = self.write_at(buffer, *position, stream);
        *position += outcome.as_ref().map_or_else(|partial| partial.written, |()| len) as u64;
        outcome
    }

    /// Fills `buffer` from `offset` after the stream's earlier work, waits, and returns the count.
    /// That is short only at the end of the file.
    pub fn read_at(&self, buffer: Buffer, offset: u64, stream: Stream) -> Result<usize> {
        self.transfer(Direction::ToDevice, &buffer, offset, stream).into_result()
    }

    /// Writes all of `buffer` at `offset` after the stream's earlier work, and waits.
    pub fn write_at(&self, buffer: Buffer, offset: u64, stream: Stream) -> Result<(), PartialWrite> {
        let Progress { count: written, failure } =
            self.transfer(Direction::FromDevice, &buffer, offset, stream);
        failure.map_or(Ok(()), |error| Err(PartialWrite { written, error }))
    }

    /// Asks for a route, or for the automatic choice. A route that fails still gives way.
    pub fn prefer(&self, route: Option<Route>) {
        *self.preference.lock() = route;
    }

    /// The route of the latest transfer, and the reason.
    pub fn last_choice(&self) -> Option<Choice> {
        self.last_choice.lock().clone()
    }

    /// `direction` is the buffer's: a read goes to it.
    fn transfer(&self, direction: Direction, buffer: &Buffer, offset: u64, stream: Stream) -> Progress {
        let attempt = || {
            let buffer = self.usable_part(direction, buffer, offset)?;
            if buffer.is_empty() {
                return Ok(Progress::default());
            }
            buffer.await_stream(stream)?;
            Ok(self.by_best_route(direction, &buffer, offset, stream))
        };
        let Progress { count, failure } = attempt().into();
        let verb = if direction == Direction::ToDevice { "read" } else { "write" };
        let explain = |error: Error| {
            error.while_doing(format_args!(
                "cannot {verb} {} bytes at offset {offset} of {}",
                buffer.len(),
                self.name
            ))
        };
        Progress { count, failure: failure.map(explain) }
    }

    /// Checks the request. A large read is cut to the file's size, so that its route suits what it moves.
    fn usable_part<'a>(&self, direction: Direction, buffer: &Buffer<'a>, offset: u64) -> Result<Buffer<'a>> {
        match direction {
            Direction::ToDevice if !self.access.read => Err(not_open_for("reading")),
            Direction::FromDevice if !self.access.write => Err(not_open_for("writing")),
            _ if offset.checked_add(buffer.len() as u64).is_none_or(|end| end > i64::MAX as u64) => {
                bail!(OutOfRange, "that is past the largest offset of any file")
            }
            Direction::ToDevice if buffer.len() >= buffer::SMALLEST_SHARED => match self.size()? {
                // A file in /proc has contents, but no size.
                0 if matches!(self.buffered.read_at(&mut [0], offset), Ok(1)) => {
                    buffer.slice(0, buffer.len())
                }
                size => buffer.slice(0, size.saturating_sub(offset).min(buffer.len() as u64) as usize),
            },
            _ => buffer.slice(0, buffer.len()),
        }
    }

    fn by_best_route(&self, direction: Direction, buffer: &Buffer, offset: u64, stream: Stream) -> Progress {
        let mut choice = self.choose(direction, buffer.is_on_device(), offset, buffer.len());
        loop {
            log::debug!(
                "{} bytes of {} go by the {} route: {}",
                buffer.len(),
                self.name,
                choice.route,
                choice.reason
            );
            let progress: Progress = match choice.route {
                Route::Cufile => self.by_cufile(direction, buffer, offset),
                Route::Direct => self.by_direct_io(direction, buffer, offset, stream),
                Route::Buffered => {
                    Ok(buffer.exchange(direction, &Descriptor::buffered(&self.buffered, offset), stream))
                }
            }
            .into();
            match progress
                .failure
                .as_ref()
                .and_then(|failure| choice.after_failure(failure, direction, buffer.len()))
            {
                Some(next) => choice = next,
                None => {
                    *self.last_choice.lock() = Some(choice);
                    return progress;
                }
            }
        }
    }

    fn by_cufile(&self, direction: Direction, buffer: &Buffer, offset: u64) -> Result<Progress> {
        let range = buffer.on_device().ok_or_else(|| error!(Unsupported, "it serves only device memory"))?;
        let _entered = range.context().enter()?;
        cufile::start()?;
        let register = || cufile::Registration::new(self.direct_file().unwrap_or(&self.buffered));
        self.cufile.get_or_init(register).as_ref().map_err(Error::clone)?.exchange(direction, &range, offset)
    }

    /// Only whole blocks can go directly. The ragged ends go through the page cache.
    fn by_direct_io(
        &self,
        direction: Direction,
        buffer: &Buffer,
        offset: u64,
        stream: Stream,
    ) -> Result<Progress> {
        let direct = self.direct_file()?;
        let [head, middle, tail] = descriptor::split_at_blocks(offset, buffer.len(), !buffer.is_on_device());
        let mut count = 0;
        for (len, is_direct) in [(head, false), (middle, true), (tail, false)] {
            let at = offset + count as u64;
            let descriptor = if is_direct {
                Descriptor::direct(direct, at)
            } else {
                Descriptor::buffered(&self.buffered, at)
            };
            let moved = buffer
                .slice(count, len)?
                .exchange(direction, &descriptor, stream)
                .into_result()
                .inspect_err(|error| {
                    // A write also gets this where a size limit cuts it off within a block.
                    if is_direct && direction == Direction::ToDevice && error.errno() == libc::EINVAL {
                        self.direct_refusal.get_or_init(|| error.clone());
                    }
                })?;
            count += moved;
            if moved < len {
                break;
            }
        }
        Ok(Progress::done(count))
    }

    fn direct_file(&self) -> Result<&fs::File> {
        if let Some(refusal) = self.direct_refusal.get() {
            return Err(refusal.clone());
        }
        let open = || {
            open::reopen(&self.buffered, self.access, libc::O_DIRECT)
                .map_err(|error| error.while_doing("cannot open it with O_DIRECT"))
        };
        let opened = match self.direct.get() {
            Some(known) => known,
            None => match open() {
                // A shortage of descriptors may pass, so it is not remembered.
                Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
                outcome => self.direct.get_or_init(|| outcome),
            },
        };
        opened.as_ref().map_err(Error::clone)
    }
}

fn not_open_for(purpose: &str) -> Error {
    error!(InvalidState, "it is not open for {purpose}").with_errno(libc::EBADF)
}
