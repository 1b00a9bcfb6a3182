//! A buddy allocator over addresses. Blocks are aligned to their size, so a buddy differs in one bit.

use std::collections::BTreeSet;

/// The size and alignment of a block that buffers share.
pub(crate) const SHARED_BLOCK: u64 = 2 << 20;
/// What `cuMemAlloc` aligns to in practice.
const SMALLEST: u64 = 512;

/// The vacant pieces, as (size, address).
#[derive(Debug, Default)]
pub(crate) struct Buddies(BTreeSet<(u64, u64)>);

impl Buddies {
    /// The size of the piece for `len` bytes, unless they should have a block of their own.
    pub(crate) fn size_for(len: usize) -> Option<u64> {
        (len as u64).max(SMALLEST).checked_next_power_of_two().filter(|&size| size < SHARED_BLOCK)
    }

    /// Takes `size` bytes from the smallest piece that has them.
    pub(crate) fn take(&mut self, size: u64) -> Option<u64> {
        let (found, address) = *self.0.range((size, 0)..).next()?;
        self.0.remove(&(found, address));
        Some(self.split(address, found, size))
    }

    /// Takes the first `wanted` bytes of a piece that is not on the list, and lists the rest.
    pub(crate) fn split(&mut self, address: u64, mut size: u64, wanted: u64) -> u64 {
        while size > wanted {
            size /= 2;
            self.0.insert((size, address + size));
        }
        address
    }

    /// Returns whether that left the whole block vacant. Such a block is no longer on the list.
    pub(crate) fn give_back(&mut self, mut address: u64, mut size: u64) -> bool {
        while self.0.remove(&(size, address ^ size)) {
            (address, size) = (address & !size, size * 2);
        }
        if size < SHARED_BLOCK {
            self.0.insert((size, address));
        }
        size == SHARED_BLOCK
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 200, ..crate::seeded() })]

    #[test]
    fn pieces_never_overlap_and_every_block_comes_back(
        steps in proptest::collection::vec((0..=20_u32, 0..1_usize << 20, proptest::bool::weighted(0.4)), 1..100),
    ) {
        let (mut buddies, mut taken) = (Buddies::default(), Vec::<(u64, u64)>::new());
        let (mut made, mut returned) = (0, 0);
        for (bits, number, frees) in steps {
            if frees && !taken.is_empty() {
                let (address, size) = taken.swap_remove(number % taken.len());
                returned += u64::from(buddies.give_back(address, size));
                continue;
            }
            let len = number % (1 << bits) + 1;
            let size = Buddies::size_for(len).unwrap();
            let address = buddies.take(size).unwrap_or_else(|| {
                made += 1;
                buddies.split(made * SHARED_BLOCK, SHARED_BLOCK, size)
            });
            assert!(size >= len as u64 && address.is_multiple_of(size));
            assert!(taken.iter().all(|&(start, other)| start + other <= address || address + size <= start));
            taken.push((address, size));
        }
        returned += taken.into_iter().filter(|&(address, size)| buddies.give_back(address, size)).count() as u64;
        assert_eq!((returned, buddies.0.len()), (made, 0));
    }
}
