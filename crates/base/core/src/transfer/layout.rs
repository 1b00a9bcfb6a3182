//! Where the bytes of a transfer lie: in one run, in the rows of a pitched copy, or in many ranges.
//!
//! The buffer end is the caller's memory, usually on a GPU. The outer end is host memory, or offsets in a file. The ring
//! carries the bytes back to back, and an offset into the transfer counts those packed bytes.

use std::ops::Range;

use crate::Result;
use crate::cuda::Rows;
use crate::os::fallible;

/// Rows of equal width, at both ends of a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub(crate) outer: Rows,
    pub(crate) buffer: Rows,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

impl Rows {
    fn address(self, row: usize, column: usize) -> u64 {
        self.start + (row * self.pitch + column) as u64
    }
}

impl Block {
    /// One run of bytes.
    pub(crate) fn linear(outer: u64, buffer: u64, len: usize) -> Self {
        let rows = |start| Rows { start, pitch: len };
        Self { outer: rows(outer), buffer: rows(buffer), width: len, height: 1 }
    }

    pub(crate) fn len(&self) -> usize {
        self.width * self.height
    }

    /// Whether the rows adjoin at that end.
    pub(crate) fn is_packed(&self, end: Rows) -> bool {
        self.height == 1 || end.pitch == self.width
    }

    /// The packed bytes `part`, as the end of a row, whole rows, and the start of a row.
    fn cut(self, part: Range<usize>) -> impl Iterator<Item = Self> {
        let whole_start = part.start.next_multiple_of(self.width).min(part.end);
        let whole_end = (part.end - part.end % self.width).max(whole_start);
        let parts = [part.start..whole_start, whole_start..whole_end, whole_end..part.end];
        parts.into_iter().filter(|part| !part.is_empty()).map(move |part| {
            let moved = |end: Rows| Rows {
                start: end.address(part.start / self.width, part.start % self.width),
                ..end
            };
            let width = part.len().min(self.width);
            Self { outer: moved(self.outer), buffer: moved(self.buffer), width, height: part.len() / width }
        })
    }
}

/// All the blocks of a transfer.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// Each with the offset at which it ends.
    blocks: Vec<(Block, usize)>,
}

impl Layout {
    /// Adds a block that is not empty.
    pub(crate) fn push(&mut self, mut block: Block) {
        if block.is_packed(block.outer) && block.is_packed(block.buffer) {
            block = Block::linear(block.outer.start, block.buffer.start, block.len());
        }
        self.blocks.push((block, self.len() + block.len()));
    }

    /// An empty layout with room for `count` blocks.
    pub(crate) fn with_room(count: usize) -> Result<Self> {
        let mut blocks = Vec::new();
        fallible::reserve(&mut blocks, count).map(|()| Self { blocks })
    }

    /// Adds one run of bytes. If it continues the last block at both ends, the two become one.
    pub(crate) fn extend(&mut self, outer: u64, buffer: u64, len: usize) {
        let follows = |last: &Block| {
            last.height == 1
                && [last.outer, last.buffer].map(|end| end.address(0, last.width)) == [outer, buffer]
        };
        let block = match self.blocks.pop_if(|(last, _)| follows(last)) {
            Some((last, _)) => Block::linear(last.outer.start, last.buffer.start, last.width + len),
            None => Block::linear(outer, buffer, len),
        };
        self.push(block);
    }

    pub(crate) fn len(&self) -> usize {
        self.blocks.last().map_or(0, |&(_, end)| end)
    }

    /// The blocks that make up `part`, each with its offset from the start of `part`.
    pub(crate) fn cut(&self, part: Range<usize>) -> impl Iterator<Item = (usize, Block)> {
        let first = self.blocks.partition_point(|&(_, end)| end <= part.start);
        let spans = self.blocks[first..].iter().map(|&(block, end)| (block, end - block.len()..end));
        let touched = spans.take_while(move |(_, span)| span.start < part.end);
        let cuts = touched.flat_map(move |(block, span)| {
            block.cut(part.start.max(span.start) - span.start..part.end.min(span.end) - span.start)
        });
        cuts.scan(0, |offset, block| Some((std::mem::replace(offset, *offset + block.len()), block)))
    }

    /// The longest runs of adjoining outer addresses that make up `part`: the first address of each, and its
    /// place from the start of `part`.
    pub(crate) fn outer_runs(&self, part: Range<usize>) -> impl Iterator<Item = (u64, Range<usize>)> {
        let rows = self.cut(part).flat_map(|(start, block)| {
            let run = if block.is_packed(block.outer) { block.len() } else { block.width };
            (0..block.len() / run)
                .map(move |row| (block.outer.address(row, 0), start + row * run..start + (row + 1) * run))
        });
        let mut rows = rows.peekable();
        std::iter::from_fn(move || {
            let (address, mut place) = rows.next()?;
            while let Some((_, next)) = rows.next_if(|(next, _)| *next == address + place.len() as u64) {
                place.end = next.end;
            }
            Some((address, place))
        })
    }
}

impl From<Block> for Layout {
    fn from(block: Block) -> Self {
        let mut layout = Self::default();
        layout.push(block);
        layout
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The outer and buffer address of each byte, in the ring's order.
    fn bytes(block: &Block) -> Vec<(u64, u64)> {
        let address = |end: Rows, index: usize| {
            end.start + (index / block.width * end.pitch + index % block.width) as u64
        };
        (0..block.len()).map(|index| (address(block.outer, index), address(block.buffer, index))).collect()
    }

    fn block() -> impl Strategy<Value = Block> {
        (1..9_usize, 1..6_usize, [0..3_usize, 0..3], [0..999_u64, 0..999]).prop_map(
            |(width, height, gaps, starts)| {
                let [outer, buffer] = [0, 1].map(|end| Rows { start: starts[end], pitch: width + gaps[end] });
                Block { outer, buffer, width, height }
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cut_holds_exactly_the_bytes_of_its_part(blocks in prop::collection::vec(block(), 1..5), ends: [usize; 2]) {
            let (mut layout, all): (_, Vec<_>) = (Layout::default(), blocks.iter().flat_map(bytes).collect());
            blocks.into_iter().for_each(|block| layout.push(block));
            prop_assert_eq!(layout.len(), all.len());
            let [a, b] = ends.map(|end| end % (all.len() + 1));
            let (part, mut found) = (a.min(b)..a.max(b), Vec::new());
            for (offset, block) in layout.cut(part.clone()) {
                prop_assert_eq!(offset, found.len());
                found.extend(bytes(&block));
            }
            prop_assert_eq!(&found, &all[part.clone()]);
            let runs: Vec<_> = layout.outer_runs(part).map(|(start, place)| start..start + place.len() as u64).collect();
            prop_assert!(runs.iter().cloned().flatten().eq(found.iter().map(|&(outer, _)| outer)));
            prop_assert!(runs.windows(2).all(|pair| pair[0].end != pair[1].start));
        }

        #[test]
        fn only_neighbours_at_both_ends_are_merged(steps in prop::collection::vec(([0..2_u64, 0..2], 1..4_usize), 1..20)) {
            let (mut layout, mut all, mut ends) = (Layout::default(), Vec::new(), [0, 1000]);
            for &(gaps, len) in &steps {
                let [outer, buffer] = [ends[0] + gaps[0], ends[1] + gaps[1]];
                layout.extend(outer, buffer, len);
                all.extend(bytes(&Block::linear(outer, buffer, len)));
                ends = [outer + len as u64, buffer + len as u64];
            }
            prop_assert_eq!(layout.blocks.len(), 1 + steps[1..].iter().filter(|(gaps, _)| *gaps != [0, 0]).count());
            prop_assert_eq!(layout.cut(0..layout.len()).flat_map(|(_, block)| bytes(&block)).collect::<Vec<_>>(), all);
        }
    }
}
