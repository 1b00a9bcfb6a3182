//! The file engine: reads and writes between a file and memory of any kind, by the fastest route.

mod buffer;
mod closing;
mod cufile;
mod descriptor;
mod io;
mod open;
mod owned;
mod p2pdma;
mod page_cache;
mod reopening;
mod route;
mod storage;
mod transfer;

use std::io::SeekFrom;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use once_cell::race::OnceBox;

pub use self::buffer::Buffer;
pub(crate) use self::cufile::CufileHandle;
pub use self::cufile::check_storage_is_direct;
use self::descriptor::{Checked, Descriptor};
pub use self::open::{Access, release};
pub use self::route::{Choice, Route, plan_write_in};
pub use self::storage::is_on_this_machine;
use crate::cuda::{Stream, StreamWait};
use crate::os::{Identity, Mutex};
use crate::transfer::{Block, Layout, Monitor, Part, plan};
use crate::workers::Progress;
use crate::{Direction, Error, Result, bail, error};

/// An open file. All methods are thread-safe, and those that take an offset run side by side.
#[derive(Debug)]
pub struct File {
    /// What it is called in messages.
    name: String,
    access: Access,
    pub(crate) cufile: Arc<CufileHandle>,
    descriptor: Descriptor,
    second_writers: reopening::SecondWriters,
    storage: OnceBox<storage::Storage>,
    /// Set once the file system has refused a direct read.
    direct_refusal: OnceBox<Error>,
    preference: Mutex<Option<Route>>,
    last_choice: Mutex<Option<Choice>>,
    position: Mutex<u64>,
}

/// A write that failed. Its first `written` bytes are in the file.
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
        let size = self.descriptor.check().and_then(|file| size_of_file(&file));
        size.map_err(|error| error.while_doing(format_args!("cannot get the size of {}", self.name)))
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
        self.transfer(Direction::ToDevice, &buffer, offset, Some(stream)).into_result()
    }

    /// Writes all of `buffer` at `offset` after the stream's earlier work, and waits.
    pub fn write_at(&self, buffer: Buffer, offset: u64, stream: Stream) -> Result<(), PartialWrite> {
        let Progress { count: written, failure } =
            self.transfer(Direction::FromDevice, &buffer, offset, Some(stream));
        failure.map_or(Ok(()), |error| Err(PartialWrite { written, error }))
    }

    /// Waits until all that has been written to the file is on stable storage.
    pub fn flush(&self) -> Result<()> {
        let flushed = self.descriptor.check().and_then(|file| file.sync_data().map_err(Error::from_io));
        flushed.map_err(|error| error.while_doing(format_args!("cannot flush {}", self.name)))
    }

    /// Reads or writes without waiting for any stream, and returns the count. A write that falls short fails.
    pub(crate) fn transfer_unordered(
        &self,
        direction: Direction,
        buffer: Buffer,
        offset: u64,
    ) -> Result<usize> {
        self.transfer(direction, &buffer, offset, None).into_result()
    }

    /// The numbers of its device and its inode, which all descriptors of the file share.
    pub(crate) fn inode(&self) -> Option<(u64, u64)> {
        self.descriptor.mark.identity.map(Identity::inode)
    }

    /// Asks for a route, or for the automatic choice. A route that fails is still replaced by the next.
    pub fn prefer(&self, route: Option<Route>) {
        *self.preference.lock() = route;
    }

    /// The route of the latest transfer, and the reason.
    pub fn last_choice(&self) -> Option<Choice> {
        self.last_choice.lock().clone()
    }

    /// `direction` is the buffer's: a read goes to it.
    fn transfer(
        &self,
        direction: Direction,
        buffer: &Buffer,
        offset: u64,
        after: Option<Stream>,
    ) -> Progress {
        let attempt = || {
            self.check_range(direction, offset, buffer.len())?;
            if buffer.is_empty() {
                return Ok(Progress::default());
            }
            after.map_or(Ok(()), |stream| StreamWait::new(stream, buffer.owner.as_slice())?.finish())?;
            let file = self.descriptor.check()?;
            let end =
                if is_cut_to_size(direction, buffer.len()) { end_of_file(&file, offset)? } else { u64::MAX };
            let len = end.saturating_sub(offset).min(buffer.len() as u64) as usize;
            if len == 0 {
                return Ok(Progress::default());
            }
            let layout = Layout::from(Block::linear(offset, buffer.address, len));
            // SAFETY: the layout is the start of the buffer.
            let whole = unsafe { Part::new(&layout, 0..len, direction, buffer.copier()) };
            Ok(self.exchange_checked(file, whole.after(after, Monitor::default()), false))
        };
        let Progress { count, failure } = attempt().into();
        Progress { count, failure: failure.map(|error| self.explain(error, direction, offset, buffer.len())) }
    }

    pub(crate) fn explain(&self, error: Error, direction: Direction, offset: u64, len: usize) -> Error {
        let verb = if direction == Direction::ToDevice { "read" } else { "write" };
        error.while_doing(format_args!("cannot {verb} {len} bytes at offset {offset} of {}", self.name))
    }

    pub(crate) fn check_range(&self, direction: Direction, offset: u64, len: usize) -> Result<()> {
        match direction {
            Direction::ToDevice if !self.access.read => Err(not_open_for("reading")),
            Direction::FromDevice if !self.access.write => Err(not_open_for("writing")),
            _ if offset.checked_add(len as u64).is_none_or(|end| end > i64::MAX as u64) => {
                bail!(OutOfRange, "that is past the largest offset of any file")
            }
            _ => Ok(()),
        }
    }

    /// Where a read from `offset` on has to stop.
    pub(crate) fn end(&self, offset: u64) -> Result<u64> {
        let end = self.descriptor.check().and_then(|file| end_of_file(&file, offset));
        end.map_err(|error| error.while_doing(format_args!("cannot get the size of {}", self.name)))
    }
}

/// A large read is cut to the file's size, so that its route suits what it moves. That size is taken after the
/// stream's earlier work, which may be making the file longer.
pub(crate) fn is_cut_to_size(direction: Direction, len: usize) -> bool {
    direction == Direction::ToDevice && len >= plan::SMALLEST_STAGED_IO
}

fn end_of_file(file: &Checked, offset: u64) -> Result<u64> {
    match size_of_file(file)? {
        // A file in /proc has contents, but no size.
        0 if matches!(file.read_at(&mut [0], offset), Ok(1)) => Ok(u64::MAX),
        size => Ok(size),
    }
}

fn size_of_file(file: &Checked) -> Result<u64> {
    const BLKGETSIZE64: libc::Ioctl = libc::_IOR::<usize>(0x12, 114);
    let (metadata, mut size) = (file.metadata().map_err(Error::from_io)?, 0_u64);
    if metadata.is_file() {
        return Ok(metadata.len());
    }
    // A seek would tell a block device's size too, but the position may be the program's.
    // SAFETY: the request writes one 64-bit number.
    match unsafe { libc::ioctl(file.as_raw_fd(), BLKGETSIZE64, &raw mut size) } {
        0 => Ok(size),
        _ => Err(Error::from_io(std::io::Error::last_os_error())),
    }
}

fn not_open_for(purpose: &str) -> Error {
    error!(InvalidState, "it is not open for {purpose}").with_errno(libc::EBADF)
}
