//! An array that grows without moving its items, and is read without a lock.

use once_cell::race::OnceBox;

use crate::Result;
use crate::os::fallible;

const BLOCK: usize = 256;
const BLOCKS: usize = 4096;
pub(super) const CAPACITY: usize = BLOCK * BLOCKS;

/// Blocks of one size make a lookup two loads, which a small copy notices.
pub(super) struct StableArray<T>(Box<[OnceBox<[T; BLOCK]>; BLOCKS]>);

/// Takes its items from the heap, since the program's thread may have a small stack.
fn boxed<T, const N: usize>(items: Vec<T>) -> Box<[T; N]> {
    items.into_boxed_slice().try_into().unwrap_or_else(|_| unreachable!("there are N items"))
}

impl<T> Default for StableArray<T> {
    fn default() -> Self {
        Self(boxed((0..BLOCKS).map(|_| OnceBox::new()).collect()))
    }
}

impl<T: Default> StableArray<T> {
    /// The item at `index` modulo the capacity, if its block exists.
    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<&T> {
        Some(&self.0[index / BLOCK % BLOCKS].get()?[index % BLOCK])
    }

    /// The item at `index`, which is below the capacity. Blocks must be reached in order.
    pub(super) fn reach(&self, index: usize) -> Result<&T> {
        Ok(&self.0[index / BLOCK].get_or_try_init(|| fallible::defaults(BLOCK).map(boxed))?[index % BLOCK])
    }

    /// The items of the blocks that exist.
    pub(super) fn existing(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map_while(OnceBox::get).flatten()
    }
}
