//! The planner, which decides how a transfer moves. Every threshold is here, and all were found by measuring.

use std::time::Duration;

use derive_more::with_trait::Display;

use super::Part;
use crate::Direction;
use crate::pinned::{slab_limit, slab_size};
use crate::workers::{Split, is_crowded, thread_limit};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// Below this, waking workers costs about as much as they save.
pub(crate) const SMALLEST_STAGED_COPY: usize = 2 * MIB;
/// In a loop the workers are awake, and copies gain from this size on.
pub(crate) const SMALLEST_COPY_IN_A_LOOP: usize = 256 * KIB;
/// More threads than this do not speed up such a copy.
const MOST_THREADS_IN_A_LOOP: usize = 8;
/// A shorter copy gains less than it loses if one of its threads has to wait for a CPU.
const SMALLEST_COPY_IN_A_CROWD: usize = 16 * MIB;
/// What [`SMALLEST_STAGED_COPY`] is for memory, for a file.
pub(crate) const SMALLEST_STAGED_IO: usize = MIB;
/// Below this, the kernel's read-ahead serves a run of reads better than bypassing the page cache does.
pub(crate) const SMALLEST_UNBUFFERED_IO: usize = 8 * MIB;
/// One thread stages this many bytes in the time that a call of the driver takes.
const COST_OF_A_CALL: usize = 64 * KIB;
/// Each row takes a `memcpy`, and a narrower one costs more than is gained.
const NARROWEST_ROW: usize = 256;
/// What moves at once without the ring: through a file's bounce buffer, in place, or while the pool is in use.
pub(super) const SHORT_CHUNK: usize = 2 * MIB;
/// The same for the driver's own copies of memory. A request can be cancelled between two.
const LONG_CHUNK: usize = 64 * MIB;
/// The driver may buffer an upload up to this size, and return before the GPU has taken any of it. Driver 580 does so at
/// 2 MiB, and waits at 2.5.
const LARGEST_BUFFERED_UPLOAD: usize = 4 * MIB;
/// How long a piece may be held up where the driver's own copy might have returned. Streams share the GPU's hardware
/// queues, so even an idle one can be stuck behind another that waits for this thread.
const PATIENCE: Duration = Duration::from_millis(50);
/// About what one thread's pieces occupy of its core's own cache.
const CACHED_PER_THREAD: usize = MIB;
/// One thread copies faster past the caches, but more threads than this then exhaust the memory's bandwidth.
const MOST_THREADS_PAST_CACHES: usize = 8;
/// In a shorter upload, too little follows the first pieces to push them out of the cores' own caches.
const LONGEST_PAST_CACHES: usize = 48 * MIB;
/// A shorter destination has too few huge pages to keep the threads busy.
const SHORTEST_FAULTED_IN: usize = 16 * MIB;
/// A piece of memory that takes this long has waited for a disk or a server.
pub(super) const SLOW_PIECE: Duration = Duration::from_millis(1);
/// The kernel's own read-ahead is cheaper than asking for pages, and is left alone while it delivers this many bytes in a
/// microsecond. Its first read may take the head start.
pub(super) const READ_AHEAD_PACE: usize = 1000;
pub(super) const READ_AHEAD_HEAD_START: Duration = Duration::from_millis(6);
/// How far ahead a slower source is asked for.
pub(super) const READ_AHEAD: usize = 4 * MIB;

/// What the outer end of a part is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    Pageable,
    Pinned,
    File { is_direct: bool },
}

pub(crate) enum Plan {
    /// The buffers are host memory, so threads move the bytes with no help from the GPU.
    InPlace(Split),
    /// The driver's own copies, `chunk` bytes at a time.
    Driver { why: Obstacle, chunk: usize },
    /// Through the ring of pinned memory.
    Ring(Shape),
}

/// Why a transfer does not go through the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub(crate) enum Obstacle {
    #[display("too small")]
    Small,
    #[display("not between pageable and device memory")]
    OtherMemory,
    #[display("rows or entries too small")]
    Fragmented,
    #[display("a graph capture, or a context's end")]
    CaptureOrContextEnd,
    #[display("fewer than two threads may be used")]
    OneThread,
    #[display("no idle CPUs")]
    Crowded,
    #[display("GPUSHIM_THREADS or GPUSHIM_STAGING turns staging off")]
    Off,
    #[display("the staging pool was in use")]
    PoolInUse,
}

/// Which stream the ring's copies go on, and when the transfer returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// A private stream, and when all has arrived. Without a ring, the driver's own copies do the job.
    Private,
    /// When all has arrived. Every ending but `Private` uses the part's stream, and does nothing without a ring.
    Arrival,
    /// The same, but it fails if a piece is held up for this long.
    ArrivalWithin(Duration),
    /// When the whole upload is in the ring and queued, so that it never waits for the GPU.
    Queued,
}

/// The sizes that a transfer through the ring works with.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// A piece is a power of two, so that none straddles two slabs.
    pub(super) split: Split,
    pub(super) ring: usize,
    pub(super) largest_copy: usize,
    /// A smaller copy goes only to a bus that is idle.
    pub(super) worthwhile_copy: usize,
    /// A smaller copy does not go even then, unless it is the last.
    pub(super) smallest_copy: usize,
    /// Whether the source may be a mapped file that is slow to read.
    pub(super) reads_ahead: bool,
    /// Whether a piece keeps its thread away for milliseconds, so that the caller had better see to the bus.
    pub(super) has_slow_pieces: bool,
    /// How many of the last bytes are written past the caches.
    pub(super) past_caches: usize,
    /// Whether a destination that was never written is faulted in first.
    pub(super) faults_in: bool,
    /// For the driver's own copies, should the ring fail.
    pub(super) chunk: usize,
    pub(crate) ending: Ending,
}

impl Plan {
    /// For a transfer of the library's own.
    pub(crate) fn new(part: Part, medium: Medium) -> Self {
        let is_large = match medium {
            _ if part.context.is_none() => return Self::InPlace(in_place(part, medium)),
            Medium::Pinned => return Self::Driver { why: Obstacle::OtherMemory, chunk: LONG_CHUNK },
            Medium::File { .. } => part.len >= SMALLEST_STAGED_IO,
            Medium::Pageable => part.len >= SMALLEST_STAGED_COPY,
        };
        // Even one thread gains where the ring saves the driver many calls, or overlaps a file with the bus.
        let is_many = || part.blocks().nth(SMALLEST_STAGED_COPY / COST_OF_A_CALL).is_some();
        let shape = match medium == Medium::Pageable {
            true if is_many() => Shape::new(part, medium, thread_limit()),
            _ if !is_large => Err(Obstacle::Small),
            true => {
                threads_to_beat_the_driver(part.len).and_then(|threads| Shape::new(part, medium, threads))
            }
            false => Shape::new(part, medium, thread_limit()),
        };
        shape.map_or_else(|why| Self::Driver { why, chunk: chunk_for(medium) }, Self::Ring)
    }
}

impl Shape {
    /// For a program's own copy of pageable memory, which must not block where the driver's would not.
    pub(crate) fn for_program(
        part: Part,
        threads: usize,
        is_batch: bool,
        is_async: bool,
    ) -> Result<Self, Obstacle> {
        let is_upload = part.direction == Direction::ToDevice;
        let ending = match is_batch || is_upload && part.len <= LARGEST_BUFFERED_UPLOAD {
            false => Ending::Arrival,
            true if is_upload && is_async => Ending::Queued,
            true => Ending::ArrivalWithin(PATIENCE),
        };
        Ok(Self { ending, ..Self::new(part, Medium::Pageable, threads)? })
    }

    fn new(part: Part, medium: Medium, threads: usize) -> Result<Self, Obstacle> {
        if threads == 0 || slab_limit() == 0 {
            return Err(Obstacle::Off);
        }
        let threads = threads_of_use(part, medium, threads);
        let (len, is_upload, disk_piece) =
            (part.len, part.direction == Direction::ToDevice, disk_piece(part, medium));
        let has_slow_pieces = disk_piece.is_some() && threads > 1;
        // Small pieces let the bus start early, but few threads would spend too much on handing them over.
        let largest_piece = (2 * MIB / threads).clamp(128 * KIB, 512 * KIB);
        let smallest_piece = if is_upload { 32 * KIB } else { 16 * KIB };
        let piece = disk_piece.unwrap_or((len / (8 * threads)).clamp(smallest_piece, largest_piece));
        let piece = 1 << piece.min(slab_size() / 2).ilog2();
        // A ring that fits in the cores' own caches slows the bus down, and one that overflows the shared cache slows an
        // upload's threads down. A disk wants a deep queue.
        let cached = threads * CACHED_PER_THREAD;
        let ring = if has_slow_pieces { 64 * MIB } else { 3 * cached / if is_upload { 2 } else { 1 } }
            .max(4 * piece);
        // Threads can start on a download only once a whole copy has arrived.
        let largest_copy = if is_upload {
            slab_size()
        } else {
            (len / 8).max(len.div_ceil(2).min(256 * KIB)).min(ring / 4).next_multiple_of(piece)
        };
        // The bus idles until the first copy, and the threads during the last, so even a short upload gets several.
        let worthwhile_copy =
            if is_upload { (len / 8).max(384 * KIB).min(largest_copy) } else { largest_copy };
        let past_caches = match medium {
            Medium::Pageable
                if !is_upload || threads <= MOST_THREADS_PAST_CACHES || len <= LONGEST_PAST_CACHES =>
            {
                len
            }
            _ if is_upload && !has_slow_pieces => cached,
            _ => 0,
        };
        Ok(Self {
            split: Split { len, piece, threads, node: None },
            ring,
            largest_copy,
            worthwhile_copy,
            smallest_copy: (256 * KIB).min(worthwhile_copy).min(ring / 4),
            reads_ahead: medium == Medium::Pageable && is_upload,
            has_slow_pieces,
            past_caches,
            faults_in: !is_upload && len >= SHORTEST_FAULTED_IN,
            chunk: chunk_for(medium),
            ending: Ending::Private,
        })
    }
}

/// The threads for a copy of `len` bytes of pageable memory. One thread cannot beat the driver's own copy.
pub(crate) fn threads_to_beat_the_driver(len: usize) -> Result<usize, Obstacle> {
    let most = if len < SMALLEST_STAGED_COPY { MOST_THREADS_IN_A_LOOP } else { usize::MAX };
    match thread_limit().min(most) {
        0 | 1 => Err(Obstacle::OneThread),
        threads if len < SMALLEST_COPY_IN_A_CROWD && is_crowded(threads) => Err(Obstacle::Crowded),
        threads => Ok(threads),
    }
}

/// Whether a program's copy of `len` bytes in so many `blocks`, with rows of that `width`, is too finely cut to gain.
pub(crate) fn is_fragmented(len: usize, blocks: usize, width: Option<usize>) -> bool {
    blocks > (len / COST_OF_A_CALL).max(1) || width.is_some_and(|width| width < NARROWEST_ROW)
}

fn in_place(part: Part, medium: Medium) -> Split {
    let len = part.len;
    if len <= SHORT_CHUNK {
        return Split { len, piece: len, threads: 1, node: None };
    }
    let threads = threads_of_use(part, medium, thread_limit()).max(1);
    let piece = disk_piece(part, medium).unwrap_or((len / threads).clamp(512 * KIB, SHORT_CHUNK));
    // Each piece takes a flag, and nobody has checked that this much memory exists.
    Split { len, piece: piece.max(len >> 20).next_power_of_two(), threads, node: None }
}

/// One thread writes a file, so that the pieces reach it in order.
fn threads_of_use(part: Part, medium: Medium, threads: usize) -> usize {
    if matches!(medium, Medium::File { .. }) && part.direction == Direction::FromDevice { 1 } else { threads }
}

fn chunk_for(medium: Medium) -> usize {
    if matches!(medium, Medium::File { .. }) { SHORT_CHUNK } else { LONG_CHUNK }
}

/// The size of piece that suits a file, unless the pieces only read the page cache.
fn disk_piece(part: Part, medium: Medium) -> Option<usize> {
    let Medium::File { is_direct } = medium else { return None };
    match (part.direction, is_direct) {
        (Direction::ToDevice, false) => None,
        // A disk wants large requests, but a thread would wait for a piece's scattered runs one after another.
        (Direction::ToDevice, true) => Some(part.typical_run().1.clamp(32 * KIB, 2 * MIB)),
        // The bus works on the next pieces meanwhile. The page cache's largest folios need a write of 2 MiB.
        (Direction::FromDevice, false) => Some((part.len / 8).clamp(256 * KIB, 4 * MIB)),
        // The disk's queue holds only the one write.
        (Direction::FromDevice, true) => Some(32 * MIB),
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn pieces_tile_slabs_and_copies(digits in 0..40_u32, more in 0..1_usize << 20, threads in 1..=256_usize, is_upload: bool, is_direct: Option<bool>) {
        let direction = if is_upload { Direction::ToDevice } else { Direction::FromDevice };
        let layout = super::Layout::from(super::Block::linear(0, 0, (1 << digits) + more % (1 << digits)));
        // SAFETY: the part is never run.
        let part = unsafe { Part::new(&layout, 0..layout.len(), direction, None) };
        let medium = is_direct.map_or(Medium::Pageable, |is_direct| Medium::File { is_direct });
        let Shape { split: Split { piece, .. }, ring, largest_copy, smallest_copy, .. } = Shape::new(part, medium, threads).unwrap();
        assert!(piece.is_multiple_of(4096) && slab_size().is_multiple_of(2 * piece) && ring >= 4 * piece);
        assert!(smallest_copy + piece <= ring && largest_copy >= piece && largest_copy.is_multiple_of(piece));
    }
}
