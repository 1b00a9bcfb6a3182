//! Keeping new descriptors off the numbers 0, 1 and 2.
//!
//! A daemon may have closed those, and whatever is then printed would go into the file that took their place.

use std::ffi::c_int;

use crate::sync::{Mutex, PerProcess};

#[derive(Default)]
struct Reservations {
    count: usize,
    placeholders: Vec<c_int>,
}

static RESERVATIONS: PerProcess<Mutex<Reservations>> = PerProcess::new();

/// While it lives, nothing that we or a vendor library open gets a standard number.
///
/// The vacant ones hold `O_PATH` descriptors meanwhile, on which I/O fails as it does on closed ones.
/// Moving a descriptor afterwards would be too late for another thread's output.
pub(crate) struct StandardDescriptors(&'static Mutex<Reservations>);

impl StandardDescriptors {
    pub(crate) fn reserve() -> Self {
        let shared = RESERVATIONS.get();
        let mut reservations = shared.lock();
        reservations.count += 1;
        for _ in (0..=libc::STDERR_FILENO).filter(|&fd| status_flags(fd).is_none()) {
            // SAFETY: the path is a C string.
            let placeholder = unsafe { libc::open(c"/".as_ptr(), libc::O_PATH | libc::O_CLOEXEC) };
            reservations.placeholders.extend((placeholder >= 0).then_some(placeholder));
        }
        Self(shared)
    }
}

impl Drop for StandardDescriptors {
    fn drop(&mut self) {
        let mut reservations = self.0.lock();
        reservations.count -= 1;
        if reservations.count > 0 {
            return;
        }
        // The host may have put a file of its own there since, with `dup2`.
        let is_ours = |&fd: &c_int| status_flags(fd).is_some_and(|flags| flags & libc::O_PATH != 0);
        for placeholder in std::mem::take(&mut reservations.placeholders).into_iter().filter(is_ours) {
            // SAFETY: it is the descriptor that `reserve` opened.
            unsafe { libc::close(placeholder) };
        }
    }
}

/// The access mode and status flags of `fd`, or `None` if it is not open.
pub(crate) fn status_flags(fd: c_int) -> Option<c_int> {
    // SAFETY: the command touches no memory, and changes nothing.
    Some(unsafe { libc::fcntl(fd, libc::F_GETFL) }).filter(|&flags| flags >= 0)
}
