//! Overlapping short reads that follow one another in a file.
//!
//! The bus idles while such a read's first pieces are read, and the workers idle while its last ones cross
//! the bus. So the workers end each read by putting the start of the next into the ring, and the next read
//! sends that at once. The file may have changed in between, which no timestamp reliably tells. Those bytes are
//! therefore read again and compared before the call returns.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::caches;
use crate::descriptors::Identity;
use crate::fallible;

/// Where a read of one range starts, in a file that is cheap and harmless to read twice.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct Source<'a> {
    pub(in crate::gpu) file: &'a File,
    pub(in crate::gpu) identity: Identity,
    pub(in crate::gpu) offset: u64,
}

/// What a read leaves with its slab, for a read that goes on where it has ended.
#[derive(Clone, Copy)]
pub(super) struct Bookmark {
    identity: Identity,
    offset: u64,
    /// How many bytes from there on are at the start of the slab. `None` once such bytes have been wrong,
    /// since a file that is being written would have every read done twice.
    held: Option<usize>,
}

/// One read's part in this. It works on the start of the ring, in pieces, once the bus has passed them.
pub(super) struct ReadAhead<'a> {
    source: Source<'a>,
    len: usize,
    held: Option<usize>,
    window: usize,
    /// Bytes that have been through [`ReadAhead::renew`], and those of them that it found to be right.
    renewed: AtomicUsize,
    confirmed: AtomicUsize,
    /// The first piece that it did not fetch.
    gap: AtomicUsize,
}

impl<'a> ReadAhead<'a> {
    /// For a read of `len` bytes into a slab that came with `bookmark`. It fetches `window` bytes or none.
    pub(super) fn new(source: Source<'a>, len: usize, window: usize, bookmark: Option<Bookmark>) -> Self {
        let (held, window) = match bookmark {
            Some(Bookmark { identity, offset, held })
                if (identity, offset) == (source.identity, source.offset) =>
            {
                (held.map(|held| held.min(window)), held.map_or(0, |_| window))
            }
            _ => (Some(0), 0),
        };
        Self { source, len, held, window, renewed: 0.into(), confirmed: 0.into(), gap: window.into() }
    }

    /// How many bytes of this read are in the ring already.
    pub(super) fn held(&self) -> usize {
        self.held.unwrap_or(0)
    }

    /// How much of the ring [`ReadAhead::renew`] should be given.
    pub(super) fn window(&self) -> usize {
        self.window
    }

    /// Checks the piece at `offset` if it was held, and replaces it with the same piece of the next read.
    ///
    /// A failure is left for the read that really needs those bytes to find.
    pub(super) fn renew(&self, offset: usize, piece: &mut [u8]) {
        // Only a thread's first piece is done in spare time. On a crowded machine, few threads get that far.
        let has_time = self.renewed.load(Relaxed) == 0;
        let Source { file, offset: start, .. } = self.source;
        let read = |bytes: &mut [u8], offset: usize| file.read_exact_at(bytes, start + offset as u64).is_ok();
        let is_same = |mut fresh: Vec<u8>| read(&mut fresh, offset) && fresh == piece;
        if offset < self.held() && fallible::defaults(piece.len()).is_ok_and(is_same) {
            self.confirmed.fetch_add(piece.len(), Relaxed);
        }
        if has_time && read(piece, self.len + offset) {
            caches::demote(piece);
        } else {
            self.gap.fetch_min(offset, Relaxed);
        }
        self.renewed.fetch_add(piece.len(), Relaxed);
    }

    /// Whether all that was held is known to be the file's. If not, the read has to be done again.
    pub(super) fn is_confirmed(&self) -> bool {
        self.confirmed.load(Relaxed) == self.held()
    }

    /// For the slab, once no piece is running.
    pub(super) fn bookmark(&self) -> Bookmark {
        let fetched = if self.renewed.load(Relaxed) == self.window { self.gap.load(Relaxed) } else { 0 };
        let held = self.held.filter(|_| self.is_confirmed()).map(|_| fetched);
        Bookmark { identity: self.source.identity, offset: self.source.offset + self.len as u64, held }
    }
}
