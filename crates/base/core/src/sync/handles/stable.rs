//! An array that grows without moving its items, and is read without a lock.

use once_cell::race::OnceBox;

const BLOCK: usize = 256;
const BLOCKS: usize = 4096;
pub(super) const CAPACITY: usize = BLOCK * BLOCKS;

/// Blocks of one size make a lookup two loads, which a small copy notices.
pub(super) struct StableArray<T>(Box<[OnceBox<[T; BLOCK]>; BLOCKS]>);

/// Builds it in place, since the host's thread may have a small stack.
fn boxed<T: Default, const N: usize>() -> Box<[T; N]> {
    let items: Box<[T]> = std::iter::repeat_with(T::default).take(N).collect();
    items.try_into().unwrap_or_else(|_| unreachable!("there are N items"))
}

impl<T> Default for StableArray<T> {
    fn default() -> Self {
        Self(boxed())
    }
}

impl<T: Default> StableArray<T> {
    /// The item at `index` modulo the capacity, if its block exists.
    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<&T> {
        Some(&self.0[index / BLOCK % BLOCKS].get()?[index % BLOCK])
    }

    /// The item at `index`, which is below the capacity. Blocks must be reached in order.
    pub(super) fn reach(&self, index: usize) -> &T {
        &self.0[index / BLOCK].get_or_init(boxed)[index % BLOCK]
    }

    /// The items of the blocks that exist.
    pub(super) fn existing(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map_while(OnceBox::get).flatten()
    }
}
