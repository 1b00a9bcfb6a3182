//! Overlapping short reads that follow one another in a file.
//!
//! The bus idles while such a read's first pieces are read, and the workers idle while its last ones cross
//! the bus. So the workers end each read by fetching the start of the next into the ring, and the next read
//! sends that at once. The file may have changed in between, which no timestamp reliably tells. Those bytes are
//! therefore read again and compared before the call returns.
//!
//! This is done by extra pieces, which wrap around to the start of the ring once the bus has passed it:
//!
//! ```text
//! 0          held                         len            len + window
//! | skipped  | read as usual              | compare, then fetch |
//! ```

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::caches;
use crate::descriptors::{Identity, read_if_cached};
use crate::fallible;

/// Where a read of one range starts.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct FileOffset<'a> {
    pub(in crate::gpu) file: &'a File,
    pub(in crate::gpu) identity: Identity,
    pub(in crate::gpu) offset: u64,
}

/// What a read leaves with its slab, for a read that goes on where it has ended.
#[derive(Clone, Copy)]
pub(super) struct Bookmark {
    identity: Identity,
    offset: u64,
    /// How many bytes from there on are at the start of the slab.
    held: usize,
    /// Held bytes have been wrong before. A file that is being written would have every read done twice.
    has_changed: bool,
}

/// One read's part in this.
pub(super) struct ReadAhead<'a> {
    start: FileOffset<'a>,
    len: usize,
    /// How many bytes of this read are in the ring already.
    pub(super) held: usize,
    /// The length of the extra pieces.
    pub(super) window: usize,
    has_changed: bool,
    /// Bytes that have been through [`ReadAhead::renew`], and those of them that it found to be right.
    renewed: AtomicUsize,
    confirmed: AtomicUsize,
    /// The first piece that it did not fetch.
    gap: AtomicUsize,
}

impl<'a> ReadAhead<'a> {
    /// For a read of `len` bytes into a slab that came with `bookmark`. It fetches `most` bytes or fewer.
    pub(super) fn new(start: FileOffset<'a>, len: usize, most: usize, bookmark: Option<Bookmark>) -> Self {
        let earlier = bookmark.filter(|mark| (mark.identity, mark.offset) == (start.identity, start.offset));
        let has_changed = earlier.is_some_and(|earlier| earlier.has_changed);
        let window = if earlier.is_some() && !has_changed { most } else { 0 };
        let held = earlier.map_or(0, |earlier| earlier.held.min(window));
        Self {
            start,
            len,
            held,
            window,
            has_changed,
            renewed: 0.into(),
            confirmed: 0.into(),
            gap: window.into(),
        }
    }

    /// Checks the ring's piece at `offset` if it was held, and replaces it with the same piece of the next read.
    ///
    /// A failure is left for the read that really needs those bytes to find.
    pub(super) fn renew(&self, offset: usize, piece: &mut [u8]) {
        // Threads that run side by side have begun all pieces when half are done. A crowded machine fetches less.
        let has_time = self.renewed.load(Relaxed) <= self.window / 2;
        let (file, at) = (self.start.file, self.start.offset + offset as u64);
        let is_same = |mut fresh: Vec<u8>| file.read_exact_at(&mut fresh, at).is_ok() && fresh == piece;
        if offset < self.held && fallible::defaults(piece.len()).is_ok_and(is_same) {
            self.confirmed.fetch_add(piece.len(), Relaxed);
        }
        let next = at + self.len as u64;
        if has_time && read_if_cached(file.as_raw_fd(), piece, next).ok() == Some(piece.len()) {
            caches::demote(piece);
        } else {
            self.gap.fetch_min(offset, Relaxed);
        }
        self.renewed.fetch_add(piece.len(), Relaxed);
    }

    /// Whether all that was held is known to be the file's.
    pub(super) fn is_confirmed(&self) -> bool {
        self.confirmed.load(Relaxed) == self.held
    }

    /// For the slab, once no piece is running.
    pub(super) fn bookmark(&self) -> Bookmark {
        Bookmark {
            identity: self.start.identity,
            offset: self.start.offset + self.len as u64,
            held: if self.renewed.load(Relaxed) == self.window { self.gap.load(Relaxed) } else { 0 },
            has_changed: self.has_changed || !self.is_confirmed(),
        }
    }
}
