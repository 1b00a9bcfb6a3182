//! What the engine needs of ordinary memory or a file.

use std::ops::Range;

use super::{Part, Progress, caches};
use crate::error::Result;

/// The host end of a transfer. Offsets are those of its layout, and no two calls overlap.
pub(in crate::gpu) trait HostSide: Sync {
    /// Puts the bytes at `offset` into `piece`.
    fn produce(&self, offset: usize, piece: &mut [u8]) -> Progress;

    /// The same for one of a thread's last pieces, which no later one will push out of its cache.
    fn produce_last(&self, offset: usize, piece: &mut [u8]) -> Progress {
        let progress = self.produce(offset, piece);
        caches::demote(piece);
        progress
    }

    /// Readies `span` for [`HostSide::consume`], before a transfer through the ring.
    fn prepare_to_consume(&self, _span: Range<usize>) {}

    /// Takes `piece` as the bytes at `offset`.
    fn consume(&self, offset: usize, piece: &[u8]) -> Progress;

    /// Moves `part` without pinned memory, and waits for it.
    fn move_unstaged(&self, part: Part) -> Result<Progress>;

    /// The size of piece that suits a file, where each may wait for a disk.
    fn disk_piece(&self) -> Option<usize> {
        None
    }

    /// The most threads that are of use. A single one does the pieces in order.
    fn most_threads(&self) -> usize {
        usize::MAX
    }
}
