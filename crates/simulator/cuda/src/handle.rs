//! The values of contexts, streams, events, graphs and pools, as a program sees them.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A handle's value. None is ever reused, or shared between two kinds of object.
pub type Handle = usize;

/// It looks like a pointer, as language bindings expect. Linux maps nothing there unasked, so reading one faults.
pub fn new() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x3c00_0000_0000);
    NEXT.fetch_add(64, Ordering::Relaxed)
}

pub fn to_c<T>(handle: Handle) -> *mut T {
    ptr::without_provenance_mut(handle)
}
