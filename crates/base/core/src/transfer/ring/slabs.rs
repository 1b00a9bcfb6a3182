//! The slabs that one transfer holds, used in turn.

use std::ops::{Range, RangeInclusive};

use crate::Result;
use crate::cuda::Context;
use crate::os::{HUGE_PAGE, page_size};
use crate::pinned::{Slab, lease_slabs, slab_size};
use crate::workers::{Progress, Split, pieces};

/// Pinned memory in which offset `n` of a transfer shares its place with `n + len()`.
pub(super) struct Ring {
    pub(super) slabs: Vec<Slab>,
}

impl Ring {
    /// As many of the `wanted` bytes as the pool has, or `None` if that is too few. `context` is current.
    ///
    /// Only the first slab is pinned here. The others are pinned while the first pieces move.
    pub(super) fn lease(
        context: Context,
        wanted: RangeInclusive<usize>,
        split: Split,
    ) -> Result<Option<Self>> {
        let slabs = lease_slabs(context, split.node, wanted.end().div_ceil(slab_size()))?;
        let is_enough = slabs.len() * slab_size() >= *wanted.start();
        let Some(first) = slabs.first().filter(|_| is_enough) else { return Ok(None) };
        first.pin()?;
        fault_in(&slabs, split);
        Ok(Some(Self { slabs }))
    }

    pub(super) fn len(&self) -> usize {
        self.slabs.len() * slab_size()
    }

    /// Where the run of adjoining bytes that starts at `offset` ends.
    pub(super) fn end_of_slab(&self, offset: usize) -> usize {
        (offset + 1).next_multiple_of(slab_size())
    }

    /// The place of `part`, which lies within one slab.
    pub(super) fn place(&self, part: &Range<usize>) -> *mut [u8] {
        assert!(part.end <= self.end_of_slab(part.start));
        let start = self.slab(part.start).start().wrapping_add(part.start % slab_size());
        std::ptr::slice_from_raw_parts_mut(start, part.len())
    }

    /// Call before the bus moves the bytes from `offset` on.
    pub(super) fn prepare_for_bus(&self, offset: usize) {
        let is_first_use = (1..self.len()).contains(&offset) && offset.is_multiple_of(slab_size());
        if is_first_use && let Err(error) = self.slab(offset).pin() {
            log::debug!("the driver has to stage part of this transfer itself: {error}");
        }
    }

    fn slab(&self, offset: usize) -> &Slab {
        &self.slabs[offset / slab_size() % self.slabs.len()]
    }
}

/// Each new huge page gets one thread. Threads that fault on the same one would each clear a copy of it.
fn fault_in(slabs: &[Slab], split: Split) {
    let (size, fresh) = (slab_size(), Vec::from_iter(slabs.iter().filter(|slab| slab.is_fresh())));
    if fresh.is_empty() {
        return;
    }
    let split = Split { len: fresh.len() * size, piece: HUGE_PAGE.min(size), ..split };
    let touch = |piece: Range<usize>| {
        let start = fresh[piece.start / size].start().wrapping_add(piece.start % size);
        for offset in (0..piece.len()).step_by(page_size()) {
            // SAFETY: the byte is inside a slab that is not in use yet, and in no other piece.
            unsafe { start.add(offset).write_volatile(0) };
        }
        Progress::done(piece.len())
    };
    let _ = pieces::share_all(split, &touch, drop);
}
