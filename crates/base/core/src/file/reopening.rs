//! A second descriptor, for a transfer that wants other flags than the file's own has.
//!
//! Closing a descriptor that can write raises `IN_CLOSE_WRITE`, which tells watchers that the file is finished. So a
//! read opens its own for reading alone, and one for writing stays open for as long as the file does.

use std::sync::OnceLock;

use super::descriptor::{Checked, Descriptor};
use super::storage::Storage;
use super::{File, closing};
use crate::os::Mutex;
use crate::{Direction, Result, bail, both};

/// The descriptors for writing without and with `O_DIRECT`. Neither has `O_APPEND`.
#[derive(Debug, Default)]
pub(super) struct SecondWriters {
    opened: [OnceLock<Descriptor>; 2],
    /// Of two threads that opened one side by side, the loser would have to close its own.
    opening: Mutex<()>,
}

impl SecondWriters {
    pub(super) fn close(self) -> Result<()> {
        self.opened.into_iter().filter_map(OnceLock::into_inner).map(Descriptor::close).fold(Ok(()), both)
    }
}

impl File {
    /// The file with or without `O_DIRECT`, for a caller who can do without.
    pub(super) fn in_mode<'a>(
        &'a self,
        file: &'a Checked,
        direction: Direction,
        is_direct: bool,
    ) -> Result<Checked<'a>> {
        if file.is_direct() == is_direct {
            return Ok(file.alias());
        }
        if let Some(refusal) = self.direct_refusal.get().filter(|_| is_direct) {
            return Err(refusal.clone());
        }
        if closing::has_record_lock(file) {
            bail!(
                InvalidState,
                "the program holds a record lock on it, which closing a second descriptor would release"
            );
        }
        match direction {
            Direction::ToDevice => self.reopen(file, libc::O_RDONLY, is_direct).map(Checked::from),
            Direction::FromDevice => self.second_writer(file, is_direct),
        }
    }

    pub(super) fn second_writer(&self, file: &Checked, is_direct: bool) -> Result<Checked<'_>> {
        let (slot, _opening) =
            (&self.second_writers.opened[usize::from(is_direct)], self.second_writers.opening.lock());
        if let Some(descriptor) = slot.get() {
            return descriptor.check();
        }
        // A server may put off a failure until the close, and cuFile's deregistration has no way to report one.
        let access = libc::O_WRONLY | if self.storage(file) == Storage::Local { 0 } else { libc::O_DSYNC };
        let descriptor = self.reopen(file, access, is_direct)?;
        slot.get_or_init(|| descriptor).check()
    }

    fn reopen(&self, file: &Checked, access: libc::c_int, is_direct: bool) -> Result<Descriptor> {
        if self.access.write && self.storage(file) == Storage::Fuse {
            bail!(Unsupported, "a FUSE mount may end an upload when a second descriptor is used");
        }
        let (flag, word) = if is_direct { (libc::O_DIRECT, "with") } else { (0, "without") };
        let reopened = file.reopen(access | flag);
        reopened.map_err(|error| error.while_doing(format_args!("cannot open it {word} O_DIRECT")))
    }
}
