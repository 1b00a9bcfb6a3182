//! Carrying out one read or write by each of the routes.

use std::ffi::c_int;
use std::ops::Range;

use super::descriptor::Checked;
use super::io::{self, FileSide};
use super::storage::Storage;
use super::write_mapping::{self, WriteMapping};
use super::{Choice, File, Route, cufile};
use crate::error::{Error, ErrorKind, Result, error};
use crate::gpu::transfer::{Part, Progress, thread_limit};
use crate::gpu::{Direction, host_memory};

/// A checked read or write, whose stream has been waited for. Its ranges are in the order of the file.
struct Transfer<'a> {
    file: Checked<'a>,
    whole: Part<'a>,
    /// `None` for a read.
    written_storage: Option<Storage>,
    will_be_flushed: bool,
}

impl Transfer<'_> {
    fn access(&self) -> c_int {
        if self.whole.direction == Direction::ToDevice { libc::O_RDONLY } else { libc::O_WRONLY }
    }

    fn through(&self, file: Checked, part: Part) -> Progress {
        let wants_one_writer =
            self.written_storage.is_some_and(|storage| storage.wants_one_writer(file.is_direct()));
        let (layout, disk_piece) = (part.layout(), disk_piece(&file, part));
        if wants_one_writer
            && self.written_storage == Some(Storage::Local)
            && let Some(span) = dense_span(part).filter(|_| thread_limit() > 1)
            && let Some(mapping) = WriteMapping::new(&file, span)
        {
            let (most_threads, mapping) = (write_mapping::MOST_THREADS, Some(&mapping));
            return FileSide { file: file.alias(), layout, most_threads, disk_piece, mapping }
                .move_part(part);
        }
        let most_threads = if wants_one_writer { 1 } else { usize::MAX };
        FileSide { file, layout, most_threads, disk_piece, mapping: None }.move_part(part)
    }

    /// The same for less than a block. Only a write needs the page cache for that.
    fn ragged_end(&self, part: Part) -> Progress {
        if part.len() == 0 || part.direction == Direction::ToDevice {
            return self.through(self.file.alias(), part);
        }
        match self.file.with_mode(false, self.access()) {
            Ok(cached) => self.through(cached, part),
            Err(obstacle) => {
                let Progress { count, failure } = self.through(self.file.alias(), part);
                let advice =
                    format!("a write that is not aligned to blocks needs the page cache, but {obstacle}");
                Progress { count, failure: failure.map(|failure| failure.with_advice(advice)) }
            }
        }
    }

    /// Fails for memory that our own code could not touch.
    fn check_host_memory(&self) -> Result<()> {
        let buffers = self.whole.blocks().map(|(_, block)| (block.device.start, block.len()));
        if self.whole.context().is_some() { Ok(()) } else { host_memory::check_all(buffers) }
    }
}

/// What a large part covers in the file, unless most of that is gaps.
fn dense_span(part: Part) -> Option<Range<u64>> {
    let mut runs = (part.len() as u64 >= write_mapping::SMALLEST).then(|| part.runs())?;
    let start = runs.next()?.0;
    let end = part.runs().map(|(offset, run)| offset + run.len() as u64).max()?;
    (end - start <= 2 * part.len() as u64).then_some(start..end)
}

/// The average length of the runs in the file, and the offset of one that is at least as long.
fn typical_run(part: Part) -> (u64, usize) {
    let count_and_longest = |(count, longest): (usize, (usize, u64)), (offset, run): (u64, Part)| {
        (count + 1, longest.max((run.len(), offset)))
    };
    let (count, (_, offset)) = part.runs().fold((0, (0, 0)), count_and_longest);
    (offset, part.len() / count.max(1))
}

/// A disk wants large requests, but a thread would wait for a piece's scattered runs one after another.
fn disk_piece(file: &Checked, part: Part) -> usize {
    const SMALLEST: usize = 32 << 10;
    const LARGEST: usize = 2 << 20;
    match file.is_direct() && part.runs().nth(1).is_some() {
        true => typical_run(part).1.clamp(SMALLEST, LARGEST),
        false => LARGEST,
    }
}

/// Like [`Part::runs`], but runs of whole blocks that follow one another are joined, so that they move side by side.
fn direct_steps(part: Part) -> impl Iterator<Item = (u64, Part)> {
    let is_whole = |&(offset, run): &(u64, Part)| io::is_whole_blocks(offset, run.len());
    let (mut runs, mut start) = (part.runs().peekable(), 0);
    std::iter::from_fn(move || {
        let first = runs.next()?;
        let mut len = first.1.len();
        while let Some((_, next)) = runs.next_if(|next| is_whole(&first) && is_whole(next)) {
            len += next.len();
        }
        start += len;
        Some((first.0, part.slice(start - len, len)))
    })
}

impl File {
    /// Moves a part whose ranges have passed [`File::check_range`], in the order of their offsets.
    pub(in crate::gpu) fn exchange(&self, whole: Part, will_be_flushed: bool) -> Result<Progress> {
        Ok(self.exchange_checked(self.descriptor.check()?, whole, will_be_flushed))
    }

    pub(super) fn exchange_checked(&self, file: Checked, whole: Part, will_be_flushed: bool) -> Progress {
        let written_storage = (whole.direction == Direction::FromDevice).then(|| self.storage(&file));
        self.by_best_route(&Transfer { file, whole, written_storage, will_be_flushed })
    }

    fn by_best_route(&self, transfer: &Transfer) -> Progress {
        let &Transfer { ref file, whole, will_be_flushed, .. } = transfer;
        let (direction, (offset, len)) = (whole.direction, typical_run(whole));
        let mut choice = self.choose(file, direction, whole.context().is_some(), offset, len);
        if will_be_flushed {
            choice = self.choose_before_flush(file, len, choice);
        }
        // Neither a second descriptor nor a second attempt would survive an object store.
        if transfer.written_storage == Some(Storage::Fuse) {
            *self.last_choice.lock() = Some(choice);
            return transfer.check_host_memory().map(|()| transfer.through(file.alias(), whole)).into();
        }
        let mut failed_directly = None;
        let (choice, progress) = loop {
            let Choice { route, reason } = &choice;
            log::debug!("{} bytes of {} go by the {route} route: {reason}", whole.len(), self.name);
            let progress = match route {
                Route::Cufile => self.by_cufile(transfer).into(),
                Route::Direct => self.by_direct_io(transfer).into(),
                Route::Buffered => match file.for_speed(false, transfer.access()) {
                    Ok(cached) => transfer.through(cached, whole),
                    // The descriptor has O_DIRECT, and is all that we can have.
                    Err(obstacle) => {
                        break failed_directly.unwrap_or_else(|| {
                            (choice.giving_way(Route::Direct, &obstacle), self.by_direct_io(transfer).into())
                        });
                    }
                },
            };
            let failure = progress.failure.as_ref().filter(|failure| failure.kind() != ErrorKind::Cancelled);
            let next = failure.and_then(|failure| {
                choice.after_failure(failure, self.suits_direct_io(file, direction, len))
            });
            let Some(next) = next else { break (choice, progress) };
            let failed = std::mem::replace(&mut choice, next);
            failed_directly = (failed.route == Route::Direct).then_some((failed, progress));
        };
        *self.last_choice.lock() = Some(choice);
        progress
    }

    fn by_cufile(&self, transfer: &Transfer) -> Result<Progress> {
        let &Transfer { ref file, whole, .. } = transfer;
        let _entered =
            whole.context().ok_or_else(|| error!(Unsupported, "it serves only device memory"))?.enter()?;
        cufile::start()?;
        let register = || cufile::Registration::new(file, self.access.flags() & libc::O_ACCMODE).into();
        let registration = self.cufile.get_or_init(register).as_ref().map_err(Error::clone)?;
        registration.exchange(file, whole)
    }

    fn by_direct_io(&self, transfer: &Transfer) -> Result<Progress> {
        let direct = self.direct_file(&transfer.file, transfer.access())?;
        // Parts may be copied by our own code, which would crash where the kernel refuses.
        transfer.check_host_memory()?;
        // Direct writes that make a file longer take turns.
        if let Some(span) = transfer.will_be_flushed.then(|| dense_span(transfer.whole)).flatten() {
            write_mapping::allocate(&direct, span);
        }
        let steps = direct_steps(transfer.whole).map(|step| (step.1.len(), step));
        Ok(Progress::of_each(steps, |(offset, run)| self.run_directly(transfer, &direct, offset, run)))
    }

    fn run_directly(&self, transfer: &Transfer, direct: &Checked, offset: u64, run: Part) -> Progress {
        let [head, blocks, tail] = io::split_at_blocks(offset, run.len());
        let progress = transfer.ragged_end(run.slice(0, head));
        if progress.falls_short_of(head) {
            return progress;
        }
        let progress = transfer.through(direct.alias(), run.slice(head, blocks));
        // A write also gets this code where a size limit cuts it off within a block.
        let is_refusal =
            |error: &&Error| run.direction == Direction::ToDevice && error.errno() == libc::EINVAL;
        if let Some(refusal) = progress.failure.as_ref().filter(is_refusal) {
            self.direct_refusal.get_or_init(|| refusal.clone().into());
        }
        if progress.falls_short_of(blocks) {
            return progress.after(head);
        }
        transfer.ragged_end(run.slice(head + blocks, tail)).after(head + blocks)
    }

    pub(super) fn direct_file<'a>(&self, file: &'a Checked, access: c_int) -> Result<Checked<'a>> {
        match self.direct_refusal.get() {
            Some(refusal) if !file.is_direct() => Err(refusal.clone()),
            _ => file.for_speed(true, access),
        }
    }
}
