//! What the engine needs of ordinary memory or a file.

use super::{Progress, caches};
use crate::error::Result;
use crate::gpu::{DeviceRange, Direction, Stream};

/// The host end of a transfer. Offsets count from its start, and no two calls overlap.
pub(in crate::gpu) trait HostSide: Sync {
    /// Puts the bytes at `offset` into `piece`.
    fn produce(&self, offset: usize, piece: &mut [u8]) -> Progress;

    /// The same for one of a thread's last pieces, which no later one will push out of its cache.
    fn produce_last(&self, offset: usize, piece: &mut [u8]) -> Progress {
        let progress = self.produce(offset, piece);
        caches::demote(piece);
        progress
    }

    /// Readies all of it for [`HostSide::consume`], before a transfer through the ring.
    fn prepare_to_consume(&self) {}

    /// Takes `piece` as the bytes at `offset`.
    fn consume(&self, offset: usize, piece: &[u8]) -> Progress;

    /// Moves one piece without pinned memory, and waits for it.
    fn move_unstaged(
        &self,
        direction: Direction,
        offset: usize,
        piece: &DeviceRange,
        stream: Stream,
    ) -> Result<Progress>;

    /// Whether each piece is a request to a disk, which wants them large and many.
    fn waits_for_storage(&self) -> bool {
        false
    }

    /// Whether one thread has to do all the pieces, in order.
    fn is_sequential(&self) -> bool {
        false
    }
}
