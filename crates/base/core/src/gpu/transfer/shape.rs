//! The sizes that a staged transfer works with. All were found by measuring.

use super::Direction;
use super::pipeline::Preference;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// About what one thread's pieces occupy of its core's own cache.
const CACHED_PER_THREAD: usize = MIB;

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// What a thread claims at once: a power of two, so that no piece straddles two slabs.
    pub(super) piece: usize,
    pub(super) ring: usize,
    pub(super) largest_copy: usize,
    /// A smaller copy goes only to a bus that is idle.
    pub(super) worthwhile_copy: usize,
    pub(super) preference: Preference,
    /// The offset from which pieces are their threads' last ones.
    pub(super) tail: usize,
}

impl Shape {
    pub(super) fn new(
        len: usize,
        direction: Direction,
        threads: usize,
        slab: usize,
        disk_piece: Option<usize>,
    ) -> Self {
        let from_disk = disk_piece.is_some() && threads > 1;
        // Small pieces let the bus start early, but few threads would spend too much on handing them over.
        let largest_piece = (2 * MIB / threads).clamp(128 * KIB, 512 * KIB);
        let piece = disk_piece.unwrap_or((len / (8 * threads)).clamp(32 * KIB, largest_piece));
        let piece = 1 << piece.min(slab / 2).ilog2();
        // A ring that fits in the cores' own caches slows the bus down, and one that overflows the
        // shared cache slows an upload's threads down. A disk wants a deep queue.
        let ring = match direction {
            _ if from_disk => 64 * MIB,
            Direction::ToDevice => 3 * threads * CACHED_PER_THREAD / 2,
            Direction::FromDevice => 3 * threads * CACHED_PER_THREAD,
        }
        .max(4 * piece);
        // Threads can start on a download only once a whole copy has arrived.
        let largest_copy = match direction {
            Direction::ToDevice => slab,
            Direction::FromDevice => (len / 8).min(ring / 4).max(1).next_multiple_of(piece),
        };
        let tail = if from_disk { len } else { len.saturating_sub(threads * CACHED_PER_THREAD) };
        let preference = if from_disk { Preference::AwaitCopy } else { Preference::DoPiece };
        // The bus idles until the first copy, and the threads during the last, so even a short upload gets several.
        let worthwhile_copy = match direction {
            Direction::ToDevice => (len / 8).max(384 * KIB).min(largest_copy),
            Direction::FromDevice => largest_copy,
        };
        Self { piece, ring: ring.min(len), largest_copy, worthwhile_copy, preference, tail }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn pieces_tile_slabs_and_copies(digits in 0..40_u32, more in prop_oneof![Just(0), 0..1_usize << 20], threads in 1..=256_usize, slab_digits in 20..24_u32, is_upload: bool, disk_piece in proptest::option::of(32 * KIB..=2 * MIB)) {
            let direction = if is_upload { Direction::ToDevice } else { Direction::FromDevice };
            let (len, slab) = ((1 << digits) + more, 1_usize << slab_digits);
            let Shape { piece, ring, largest_copy, tail, .. } = Shape::new(len, direction, threads, slab, disk_piece);
            prop_assert!(piece.is_multiple_of(4096) && slab.is_multiple_of(2 * piece));
            prop_assert!(largest_copy >= piece && largest_copy.is_multiple_of(piece));
            prop_assert!((1..=len).contains(&ring) && tail <= len);
        }
    }
}
