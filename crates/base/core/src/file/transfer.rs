//! Carrying out one read or write by each of the routes.
//!
//! A write is a series of `pwrite` calls by one thread, in the order of the file. Whatever stops it, what has been
//! written is a prefix. Threads would gain little anyway, since a local file system locks the file for each write.

use std::ops::Range;

use super::descriptor::Checked;
use super::io::{self, FileEnd};
use super::{Choice, File, cufile};
use crate::os::host_memory;
use crate::settings::Route;
use crate::transfer::Part;
use crate::workers::Progress;
use crate::{Direction, Error, ErrorKind, Result, error};

/// A checked read or write, whose stream has been waited for. Its ranges are in the order of the file.
struct Transfer<'a> {
    owner: &'a File,
    file: Checked<'a>,
    direction: Direction,
    will_be_flushed: bool,
}

impl File {
    /// Moves a part whose ranges have passed [`File::check_range`], in the order of their offsets.
    pub(crate) fn exchange(&self, whole: Part, will_be_flushed: bool) -> Result<Progress> {
        Ok(self.exchange_checked(self.descriptor.check()?, whole, will_be_flushed))
    }

    pub(super) fn exchange_checked(&self, file: Checked, whole: Part, will_be_flushed: bool) -> Progress {
        let transfer = Transfer { owner: self, file, direction: whole.direction, will_be_flushed };
        let (choice, progress) = transfer.by_best_route(whole);
        *self.last_choice.lock() = Some(choice);
        progress
    }
}

impl Transfer<'_> {
    /// A route that takes over from another goes on where that one has stopped.
    fn by_best_route(&self, whole: Part) -> (Choice, Progress) {
        let &Self { owner, ref file, direction, .. } = self;
        let (offset, run_len) = whole.typical_run();
        let mut choice = owner.choose(file, direction, whole.context.is_some(), offset, run_len);
        let (mut count, mut direct_failure) = (0, None);
        loop {
            let (rest, Choice { route, reason }) = (whole.slice(count..whole.len), &choice);
            log::debug!("{} bytes of {} go by the {route} route: {reason}", rest.len, owner.name);
            let progress = match route {
                Route::Cufile => self.by_cufile(rest).into(),
                Route::Direct => self.by_direct_io(rest).into(),
                Route::Buffered => match owner.in_mode(file, direction, false) {
                    Ok(cached) => self.through(cached, rest, false),
                    // The descriptor has O_DIRECT, and is all that we can have.
                    Err(obstacle) => {
                        return direct_failure.unwrap_or_else(|| {
                            let progress = Progress::from(self.by_direct_io(rest)).after(count);
                            (choice.replaced_by(Route::Direct, &obstacle), progress)
                        });
                    }
                },
            }
            .after(count);
            let failure = progress.failure.as_ref().filter(|failure| self.may_try_another_route(failure));
            let suits_direct_io = || owner.suits_direct_io(file, direction, run_len);
            let Some(next) = failure.and_then(|failure| choice.after_failure(failure, suits_direct_io()))
            else {
                return (choice, progress);
            };
            let failed = std::mem::replace(&mut choice, next);
            count = progress.count;
            direct_failure = (failed.route == Route::Direct).then_some((failed, progress));
        }
    }

    /// A write is not tried again after a failure of the storage, since that would hide what it has reported.
    fn may_try_another_route(&self, failure: &Error) -> bool {
        failure.kind() != ErrorKind::Cancelled
            && (self.direction == Direction::ToDevice || !failure.is_from_storage())
    }

    fn by_cufile(&self, part: Part) -> Result<Progress> {
        let _entered =
            part.context.ok_or_else(|| error!(Unsupported, "it serves only device memory"))?.enter()?;
        cufile::start()?;
        self.owner.cufile.register(&self.file)?.exchange(part)
    }

    fn by_direct_io(&self, part: Part) -> Result<Progress> {
        let direct = self.owner.in_mode(&self.file, self.direction, true)?;
        if part.context.is_none() {
            // Our own code may copy some of it, and would crash where the kernel refuses.
            host_memory::check_all(part.blocks().map(|(_, block)| (block.buffer.start, block.len())))?;
        }
        Ok(Progress::of_each(
            direct_steps(part).map(|(at, run)| (run.len, self.run_directly(&direct, at, run))),
        ))
    }

    fn run_directly(&self, direct: &Checked, offset: u64, run: Part) -> Progress {
        let [head, blocks, tail] = io::split_at_blocks(offset, run.len);
        let ragged_end = |part: Part| self.through(self.file.alias(), part, false);
        let progress = ragged_end(run.slice(0..head));
        if progress.falls_short_of(head) {
            return progress;
        }
        let progress = self.through(direct.alias(), run.slice(head..head + blocks), true);
        // A write also gets this code where a size limit cuts it off within a block.
        let is_refusal =
            |error: &&Error| run.direction == Direction::ToDevice && error.errno() == libc::EINVAL;
        if let Some(refusal) = progress.failure.as_ref().filter(is_refusal) {
            self.owner.direct_refusal.get_or_init(|| refusal.clone().into());
        }
        if progress.falls_short_of(blocks) {
            return progress.after(head);
        }
        ragged_end(run.slice(head + blocks..head + blocks + tail)).after(head + blocks)
    }

    /// Moves the part through `file`. If its flags make the kernel refuse a write, a second descriptor takes the
    /// rest: one without `O_APPEND`, and with `O_DIRECT` only if that `is_wanted_direct`.
    fn through(&self, file: Checked, part: Part, is_wanted_direct: bool) -> Progress {
        let move_part =
            |file, part: Part| FileEnd { file, will_be_flushed: self.will_be_flushed }.move_part(part);
        let has_unwanted_flag = file.appends() || file.is_direct() != is_wanted_direct;
        let Progress { count, failure } = move_part(file, part);
        let is_refused = |failure: &Error| {
            self.direction == Direction::FromDevice && has_unwanted_flag && failure.errno() == libc::EINVAL
        };
        let refusal = match failure {
            Some(refusal) if is_refused(&refusal) => refusal,
            failure => return Progress { count, failure },
        };
        let advice = match self.owner.second_writer(&self.file, is_wanted_direct) {
            Ok(second) => return move_part(second, part.slice(count..part.len)).after(count),
            Err(obstacle) if self.file.appends() => obstacle.to_string(),
            Err(obstacle) => {
                format!("a write that is not aligned to blocks needs the page cache, but {obstacle}")
            }
        };
        Progress { count, failure: Some(refusal.with_advice(advice)) }
    }
}

/// Like [`Part::runs`], but runs of whole blocks that follow one another are joined into one run of the engine.
fn direct_steps(part: Part) -> impl Iterator<Item = (u64, Part)> {
    let is_whole = |(offset, place): &(u64, Range<usize>)| io::is_whole_blocks(*offset, place.len());
    let mut runs = part.runs().peekable();
    std::iter::from_fn(move || {
        let first = runs.next()?;
        let last = std::iter::from_fn(|| runs.next_if(|next| is_whole(&first) && is_whole(next))).last();
        Some((first.0, part.slice(first.1.start..last.as_ref().unwrap_or(&first).1.end)))
    })
}
