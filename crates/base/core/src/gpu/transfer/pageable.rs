//! Ordinary host memory as the host end of a transfer.

use std::ops::Range;

use super::layout::Layout;
use super::pieces::{self, Split};
use super::staging::HUGE_PAGE;
use super::{HostSide, Part, Progress, caches};
use crate::error::Result;
use crate::gpu::{Direction, host_memory, mapping};

/// One thread copies faster past the caches, but more threads than this then exhaust the memory's bandwidth.
const MOST_THREADS_PAST_THE_CACHES: usize = 8;
/// In a shorter upload, too little follows the first pieces to push them out of the cores' own caches.
const LONGEST_PAST_THE_CACHES: usize = 48 << 20;
/// A shorter destination has too few huge pages to keep the threads busy.
const SHORTEST_FAULTED_IN: usize = 16 << 20;

pub(super) struct Pageable<'a> {
    layout: &'a Layout,
    threads: usize,
    /// The kernel copies, so that a protected page gives an error in place of a signal.
    is_by_kernel: bool,
}

impl<'a> Pageable<'a> {
    /// # Safety
    /// The layout's host ends stay valid while this value lives, and for writing if they are the destination.
    pub(super) unsafe fn new(layout: &'a Layout, threads: usize) -> Self {
        Self { layout, threads, is_by_kernel: false }
    }

    /// A program that handles faults, as to track writes, expects them on the thread that has asked for the copy.
    pub(super) fn taking_no_fault(self) -> Self {
        Self { is_by_kernel: host_memory::are_faults_handled(), ..self }
    }

    /// # Safety
    /// `piece` is valid, and for writing in an upload.
    unsafe fn copy_by_kernel(&self, direction: Direction, offset: usize, piece: *mut [u8]) -> Progress {
        let runs = self.runs(offset, piece.len()).map(|(address, place)| (address, place.len()));
        // SAFETY: the caller's promise, and that which `new` was given.
        unsafe { host_memory::copy_by_kernel(direction, runs, piece.cast()) }
            .map(|()| Progress::done(piece.len()))
            .into()
    }

    /// The runs of adjoining host bytes that make up `len` bytes at `offset`: the address of each, and its
    /// place among those bytes.
    fn runs(&self, offset: usize, len: usize) -> impl Iterator<Item = (*mut u8, Range<usize>)> {
        assert!(offset <= self.layout.len() && len <= self.layout.len() - offset);
        self.layout.host_runs(offset..offset + len).map(|(address, place)| (address as *mut u8, place))
    }

    /// Has the kernel back a destination that was never written, with one thread for each huge page's worth.
    ///
    /// The pieces of a transfer are smaller. Threads that fault on one huge page would each clear a copy of it,
    /// and on small pages they would queue for the lock of one page table.
    fn fault_in(&self, span: Range<usize>) {
        let (len, page) = (span.len(), crate::gpu::page_size());
        if len < SHORTEST_FAULTED_IN
            || self
                .runs(span.start + len / 2, 1)
                .all(|(address, _)| !populate_page(address.map_addr(|address| address - address % page)))
        {
            return;
        }
        let _ = pieces::share_all(Split { len, piece: HUGE_PAGE, threads: self.threads }, &|part| {
            for (address, place) in
                self.runs(span.start + part.start, part.len()).filter(|(_, place)| place.len() >= 16 * page)
            {
                let skipped = address.align_offset(page);
                // SAFETY: it changes no byte, and these pages are about to be written. Before Linux 5.14 it fails.
                unsafe {
                    libc::madvise(
                        address.add(skipped).cast(),
                        place.len() - skipped,
                        libc::MADV_POPULATE_WRITE,
                    )
                };
            }
            Progress::done(part.len())
        });
    }

    /// For a part of this layout whose device ends are host memory too. Other threads may be using those.
    pub(super) fn copy_in_place(&self, part: Part) -> Progress {
        assert!(std::ptr::eq(part.layout(), self.layout) && part.context().is_none());
        for (_, block) in part.blocks() {
            let (shared, borrowed) = (block.device.start as usize, block.host.start as *mut u8);
            // SAFETY: both ends hold the block, and the destination can be written.
            unsafe { mapping::copy_shared(part.direction, shared, borrowed, block.len()) };
        }
        Progress::done(part.len())
    }

    fn gather(&self, offset: usize, piece: &mut [u8], copy: impl Fn(&[u8], &mut [u8])) -> Progress {
        for (address, place) in self.runs(offset, piece.len()) {
            // SAFETY: the bytes are inside a host end, which nothing writes while it is a source.
            copy(unsafe { std::slice::from_raw_parts(address, place.len()) }, &mut piece[place]);
        }
        Progress::done(piece.len())
    }
}

/// Backs a page that is about to be written, and tells whether that took a fault. System-call filters forbid `mincore`.
fn populate_page(page: *mut u8) -> bool {
    // SAFETY: the record is valid when zeroed, and the call only fills it.
    let faults = || unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_minflt + usage.ru_majflt
    };
    let before = faults();
    // SAFETY: it changes no byte.
    unsafe { libc::madvise(page.cast(), 1, libc::MADV_POPULATE_WRITE) };
    faults() != before
}

impl HostSide for Pageable<'_> {
    fn produce(&self, offset: usize, piece: &mut [u8]) -> Progress {
        if self.is_by_kernel
            || self.threads <= MOST_THREADS_PAST_THE_CACHES
            || self.layout.len() <= LONGEST_PAST_THE_CACHES
        {
            return self.produce_last(offset, piece);
        }
        self.gather(offset, piece, |source, place| place.copy_from_slice(source))
    }

    fn produce_last(&self, offset: usize, piece: &mut [u8]) -> Progress {
        if self.is_by_kernel {
            // SAFETY: the piece is borrowed exclusively.
            let progress = unsafe { self.copy_by_kernel(Direction::ToDevice, offset, piece) };
            caches::demote(piece);
            return progress;
        }
        // SAFETY: the place is borrowed exclusively, and is as long as the source.
        self.gather(offset, piece, |source, place| unsafe { caches::copy_past(source, place.as_mut_ptr()) })
    }

    fn prepare_to_consume(&self, span: Range<usize>) {
        self.fault_in(span);
    }

    fn consume(&self, offset: usize, piece: &[u8]) -> Progress {
        if self.is_by_kernel {
            // SAFETY: the piece is only read.
            return unsafe {
                self.copy_by_kernel(Direction::FromDevice, offset, std::ptr::from_ref(piece).cast_mut())
            };
        }
        for (address, place) in self.runs(offset, piece.len()) {
            // SAFETY: the destination is inside a host end, which is not staging memory.
            unsafe { caches::copy_past(&piece[place], address) };
        }
        Progress::done(piece.len())
    }

    fn move_unstaged(&self, part: Part) -> Result<Progress> {
        assert!(std::ptr::eq(part.layout(), self.layout));
        // SAFETY: a host end holds its block, and can be written if it is the destination.
        unsafe { part.copy_plainly(|_, block| block.host.start) }.map(|()| Progress::done(part.len()))
    }
}
