//! Allocations that grow with a caller's input. They fail with an error, where `Vec` would abort the program.

use crate::{Result, error};

/// Makes room for `more` items.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| {
        error!(OutOfMemory, "cannot allocate {} bytes of host memory", more.saturating_mul(size_of::<T>()))
    })
}

/// A vector of `len` default values.
pub(crate) fn defaults<T: Default>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len)?;
    items.resize_with(len, T::default);
    Ok(items)
}
