//! What the simulated libgdrapi uses in place of a kernel module.

use std::ffi::c_void;
use std::ptr;

use super::physical::Extent;
use super::{SPACE, Use};
use crate::dispatch::is_initialised;

/// Keeps device memory alive, and where it is, for mappings to alias.
pub struct Hold(Vec<Extent>);

impl Hold {
    pub fn new(extents: Vec<Extent>) -> Self {
        extents.iter().for_each(|extent| extent.physical.count_hold(1));
        Self(extents)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.iter().for_each(|extent| extent.physical.count_hold(-1));
    }
}

/// Null unless the range is RDMA-capable device memory.
#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_hold(address: u64, size: usize) -> Option<Box<Hold>> {
    if !is_initialised() {
        return None;
    }
    let extents = SPACE.lock().extents(address, size, Use::Read).ok()?;
    extents.iter().all(|extent| extent.physical.rdma_capable).then(|| Box::new(Hold::new(extents)))
}

#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_release(hold: Box<Hold>) {
    // In a forked child the memory is still the parent's, and must not be emptied.
    if !is_initialised() {
        std::mem::forget(hold);
    }
}

/// Maps the first `size` bytes, a whole number of pages. Like the real mappings, it is not inherited.
#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_map(hold: &Hold, size: usize) -> *mut c_void {
    if !is_initialised() {
        return ptr::null_mut();
    }
    // SAFETY: the calls only make, and then replace or remove, a mapping that nobody else knows yet.
    unsafe {
        let start = libc::mmap(
            ptr::null_mut(),
            size,
            libc::PROT_NONE,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
            -1,
            0,
        );
        if start == libc::MAP_FAILED {
            return ptr::null_mut();
        }
        let mut done = 0;
        for extent in &hold.0 {
            let len = extent.len.min(size - done);
            if extent.physical.alias(extent.offset, len, start.byte_add(done)).is_err() {
                libc::munmap(start, size);
                return ptr::null_mut();
            }
            done += len;
        }
        libc::madvise(start, size, libc::MADV_DONTFORK);
        start
    }
}
