//! Host memory as the outer end of a transfer.

use std::ops::Range;

use super::{Outer, Part, Shape, caches};
use crate::os::{HUGE_PAGE, copy_shared, host_memory, page_size, signals};
use crate::workers::{Progress, Split, pieces};
use crate::{Direction, Result};

pub(crate) struct HostMemory {
    is_pinned: bool,
    /// The kernel copies, so that a protected page gives an error in place of a signal.
    is_by_kernel: bool,
}

impl HostMemory {
    /// # Safety
    /// The outer ends of each part that this is run with are host memory, which can be written if it is the destination.
    /// With `is_pinned`, CUDA knows it.
    pub(crate) unsafe fn new(is_pinned: bool) -> Self {
        Self { is_pinned, is_by_kernel: false }
    }

    /// A program that handles faults, as to track writes, expects them on the thread that has asked for the copy.
    pub(crate) fn taking_no_fault(self) -> Self {
        Self { is_by_kernel: [libc::SIGSEGV, libc::SIGBUS].into_iter().any(signals::is_handled), ..self }
    }
}

impl Outer for HostMemory {
    /// Has the kernel back a destination that was never written, with one thread for each huge page's worth.
    ///
    /// The ring's pieces are smaller. Threads that fault on one huge page would each clear a copy of it, and on small pages
    /// they would queue for the lock of one page table.
    fn prepare(&self, part: Part, shape: &Shape) {
        if !shape.faults_in || !part.middle().is_some_and(host_memory::faults_to_write) {
            return;
        }
        let populate = |piece: Range<usize>| {
            for (start, place) in
                part.slice(piece.clone()).runs().filter(|(_, place)| place.len() >= 16 * page_size())
            {
                let pages = (start as usize).next_multiple_of(page_size())..start as usize + place.len();
                let _ = host_memory::advise(pages, libc::MADV_POPULATE_WRITE);
            }
            Progress::done(piece.len())
        };
        let _ = pieces::share_all(Split { len: part.len, piece: HUGE_PAGE, ..shape.split }, &populate, drop);
    }

    fn read_ahead(&self, part: Part) {
        part.runs()
            .for_each(|(start, place)| host_memory::read_ahead(start as usize..start as usize + place.len()));
    }

    fn exchange(&self, part: Part, place: &mut [u8], is_past_caches: bool) -> Progress {
        if self.is_by_kernel {
            let runs = part.runs().map(|(start, place)| (start as *mut u8, place.len()));
            // SAFETY: the promise that `new` was given, and the place is borrowed exclusively.
            let copied =
                unsafe { host_memory::copy_by_kernel(part.direction, runs, place[..part.len].as_mut_ptr()) };
            caches::demote(if part.direction == Direction::ToDevice { place } else { &[] });
            return copied.map(|()| Progress::done(part.len)).into();
        }
        for (start, within) in part.runs() {
            let (len, place) = (within.len(), place[within].as_mut_ptr());
            let (to, from) = part.direction.order(place, start as *mut u8);
            // SAFETY: the promise that `new` was given. Staging memory is apart from any outer end.
            unsafe {
                match is_past_caches {
                    true => caches::copy_past(std::slice::from_raw_parts(from, len), to),
                    false => to.copy_from_nonoverlapping(from, len),
                }
            }
        }
        Progress::done(part.len)
    }

    fn exchange_in_place(&self, part: Part) -> Progress {
        for (_, block) in part.blocks() {
            // SAFETY: both ends hold the block. Other threads may be using the buffer, which this copy allows.
            unsafe {
                copy_shared(part.direction, block.buffer.start as usize, block.outer.start as _, block.len())
            };
        }
        Progress::done(part.len)
    }

    fn exchange_by_driver(&self, part: Part) -> Result<Progress> {
        // SAFETY: the promise that `new` was given.
        unsafe { part.copy(None, self.is_pinned) }
    }
}
