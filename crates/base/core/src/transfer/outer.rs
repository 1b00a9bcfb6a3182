//! What the engine needs of the outer end of a transfer.

use super::{Part, Shape};
use crate::Result;
use crate::workers::Progress;

/// Host memory or a file, as the outer end of parts. Parts that run side by side never overlap.
pub(crate) trait Outer: Sync {
    /// Runs before a part goes through the ring.
    fn prepare(&self, _part: Part, _shape: &Shape) {}

    /// Asks for all of a piece at once, where touching it would fetch it bit by bit.
    fn read_ahead(&self, _part: Part) {}

    /// Moves the part to or from `place`, where its bytes lie back to back. What `is_past_caches` should not stay in the
    /// core's own cache.
    fn exchange(&self, part: Part, place: &mut [u8], is_past_caches: bool) -> Progress;

    /// Moves a part whose buffers are host memory.
    fn exchange_in_place(&self, part: Part) -> Progress;

    /// Moves a part with the driver's own copies, and waits for them.
    fn exchange_by_driver(&self, part: Part) -> Result<Progress>;
}
