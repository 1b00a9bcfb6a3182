//! Carrying out one read or write by each of the routes.

use std::ffi::c_int;

use super::descriptor::Checked;
use super::io::{self, FileSide};
use super::storage::Storage;
use super::{Buffer, Choice, File, Route, cufile};
use crate::error::{Error, Result, error};
use crate::gpu::transfer::Progress;
use crate::gpu::{Direction, Stream};

/// A checked request, whose stream has been waited for.
pub(super) struct Transfer<'a> {
    pub(super) file: Checked<'a>,
    pub(super) direction: Direction,
    pub(super) buffer: Buffer<'a>,
    pub(super) offset: u64,
    pub(super) stream: Stream,
    /// `None` for a read.
    pub(super) written_storage: Option<Storage>,
}

impl Transfer<'_> {
    fn access(&self) -> c_int {
        if self.direction == Direction::ToDevice { libc::O_RDONLY } else { libc::O_WRONLY }
    }

    /// Moves `len` bytes, from `skipped` bytes into the request on, through `file`.
    fn part(&self, file: &Checked, skipped: usize, len: usize) -> Progress {
        let is_sequential =
            self.written_storage.is_some_and(|storage| storage.wants_one_writer(file.is_direct()));
        let side = FileSide { file, start: self.offset + skipped as u64, is_sequential };
        self.buffer.slice(skipped, len).map(|part| part.exchange(self.direction, &side, self.stream)).into()
    }

    /// The same for less than a block. Only a write needs the page cache for that.
    fn ragged_end(&self, skipped: usize, len: usize) -> Progress {
        if len == 0 || self.direction == Direction::ToDevice {
            return self.part(&self.file, skipped, len);
        }
        match self.file.with_mode(false, self.access()) {
            Ok(cached) => self.part(&cached, skipped, len),
            Err(obstacle) => {
                let Progress { count, failure } = self.part(&self.file, skipped, len);
                let advice =
                    format!("a write that is not aligned to blocks needs the page cache, but {obstacle}");
                Progress { count, failure: failure.map(|failure| failure.with_advice(advice)) }
            }
        }
    }
}

impl File {
    pub(super) fn by_best_route(&self, transfer: &Transfer) -> Progress {
        let &Transfer { ref file, direction, ref buffer, offset, .. } = transfer;
        let mut choice = self.choose(file, direction, buffer.is_on_device(), offset, buffer.len());
        // Neither a second descriptor nor a second attempt would survive an object store.
        if transfer.written_storage == Some(Storage::Fuse) {
            *self.last_choice.lock() = Some(choice);
            return buffer.check_host_memory().map(|()| transfer.part(file, 0, buffer.len())).into();
        }
        let mut failed_directly = None;
        let (choice, progress) = loop {
            let Choice { route, reason } = &choice;
            log::debug!("{} bytes of {} go by the {route} route: {reason}", buffer.len(), self.name);
            let progress = match route {
                Route::Cufile => self.by_cufile(transfer).into(),
                Route::Direct => self.by_direct_io(transfer).into(),
                Route::Buffered => match file.for_speed(false, transfer.access()) {
                    Ok(cached) => transfer.part(&cached, 0, buffer.len()),
                    // The descriptor has O_DIRECT, and is all that we can have.
                    Err(obstacle) => {
                        break failed_directly.unwrap_or_else(|| {
                            (choice.giving_way(Route::Direct, &obstacle), self.by_direct_io(transfer).into())
                        });
                    }
                },
            };
            let next = progress.failure.as_ref().and_then(|failure| {
                choice.after_failure(failure, self.suits_direct_io(file, direction, buffer.len()))
            });
            let Some(next) = next else { break (choice, progress) };
            let failed = std::mem::replace(&mut choice, next);
            failed_directly = (failed.route == Route::Direct).then_some((failed, progress));
        };
        *self.last_choice.lock() = Some(choice);
        progress
    }

    fn by_cufile(&self, transfer: &Transfer) -> Result<Progress> {
        let &Transfer { ref file, direction, ref buffer, offset, .. } = transfer;
        let range = buffer.on_device().ok_or_else(|| error!(Unsupported, "it serves only device memory"))?;
        let _entered = range.context().enter()?;
        cufile::start()?;
        let register = || cufile::Registration::new(file, self.access.flags() & libc::O_ACCMODE).into();
        let registration = self.cufile.get_or_init(register).as_ref().map_err(Error::clone)?;
        registration.exchange(file, direction, &range, offset)
    }

    fn by_direct_io(&self, transfer: &Transfer) -> Result<Progress> {
        let direct = self.direct_file(&transfer.file, transfer.access())?;
        // Parts may be copied by our own code, which would crash where the kernel refuses.
        transfer.buffer.check_host_memory()?;
        let [head, blocks, tail] = io::split_at_blocks(transfer.offset, transfer.buffer.len());
        let progress = transfer.ragged_end(0, head);
        if progress.falls_short_of(head) {
            return Ok(progress);
        }
        let progress = transfer.part(&direct, head, blocks);
        // A write also gets this code where a size limit cuts it off within a block.
        let is_refusal =
            |error: &&Error| transfer.direction == Direction::ToDevice && error.errno() == libc::EINVAL;
        if let Some(refusal) = progress.failure.as_ref().filter(is_refusal) {
            self.direct_refusal.get_or_init(|| refusal.clone().into());
        }
        if progress.falls_short_of(blocks) {
            return Ok(progress.after(head));
        }
        Ok(transfer.ragged_end(head + blocks, tail).after(head + blocks))
    }

    pub(super) fn direct_file<'a>(&self, file: &'a Checked, access: c_int) -> Result<Checked<'a>> {
        match self.direct_refusal.get() {
            Some(refusal) if !file.is_direct() => Err(refusal.clone()),
            _ => file.for_speed(true, access),
        }
    }
}
