//! Anonymous mappings.

use std::ffi::{c_int, c_void};
use std::ptr;

use gpushim_sim_control::host_page;
use gpushim_sys::cuda::CUDA_ERROR_OUT_OF_MEMORY;

use crate::outcome::Outcome;

/// Faults pages in, as pinning them does. False if one is unmapped, or does not allow the access.
pub fn fault_in(address: u64, size: usize, for_writing: bool) -> bool {
    let advice = if for_writing { libc::MADV_POPULATE_WRITE } else { libc::MADV_POPULATE_READ };
    let skew = address as usize % host_page();
    // SAFETY: this advice changes the contents of no page.
    let succeeds =
        |size| unsafe { libc::madvise((address as usize - skew) as *mut c_void, size, advice) } == 0;
    // A kernel from before Linux 5.14 refuses the advice even for no bytes, and leaves us unable to tell.
    size.checked_add(skew).is_some_and(|size| succeeds(size) || !succeeds(0))
}

/// A range of this process's addresses, unmapped on drop.
pub struct Pages {
    mapping: usize,
    mapped: usize,
    start: u64,
    size: usize,
}

impl Pages {
    /// Addresses on which the CPU faults.
    pub fn inaccessible(size: usize, alignment: usize) -> Outcome<Self> {
        Self::map(size, alignment, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_NORESERVE)
    }

    /// Ordinary memory.
    pub fn accessible(size: usize) -> Outcome<Self> {
        Self::map(size, host_page(), libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE)
    }

    /// Memory that a forked child shares.
    pub fn shared(size: usize) -> Outcome<Self> {
        Self::map(size, host_page(), libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED)
    }

    fn map(size: usize, alignment: usize, access: c_int, flags: c_int) -> Outcome<Self> {
        let mapped = size.checked_add(alignment - host_page()).ok_or(CUDA_ERROR_OUT_OF_MEMORY)?;
        // SAFETY: a new anonymous mapping aliases nothing.
        let mapping =
            unsafe { libc::mmap(ptr::null_mut(), mapped, access, libc::MAP_ANONYMOUS | flags, -1, 0) };
        if mapping == libc::MAP_FAILED {
            return Err(CUDA_ERROR_OUT_OF_MEMORY);
        }
        let mapping = mapping.expose_provenance();
        Ok(Self { mapping, mapped, start: mapping.next_multiple_of(alignment) as u64, size })
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        unsafe { libc::munmap(self.mapping as *mut c_void, self.mapped) };
    }
}
