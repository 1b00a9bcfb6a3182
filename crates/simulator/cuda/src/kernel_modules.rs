//! Exports for the other simulated libraries, which in real life would ask a kernel module.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;
use std::sync::Arc;

use gpushim_sim_control::text;

use crate::memory::{Allocation, Extent, Hold, Physical, SPACE, Shareable, Use, used_bytes};
use crate::process::is_initialised;
use crate::{context, device, leaks};

/// Adds a line to the leak report, until `gpushim_sim_forget`.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_track(what: *const c_char) -> u64 {
    // SAFETY: the caller passes a C string.
    leaks::track(unsafe { text(what) })
}

#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_forget(serial: u64) {
    leaks::forget(serial);
}

/// The memory of a descriptor from `cuMemExportToShareableHandle`, with its size and its GPU's index. Null for any other.
#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_hold_descriptor(
    descriptor: c_int,
    size: &mut usize,
    gpu: &mut usize,
) -> Option<Box<Hold>> {
    hold_whole(Allocation::import(Shareable::open(descriptor).ok()?).ok()?.physical, size, gpu)
}

/// The same for an object that the driver has named to the kernel module.
#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_hold_object(object: c_int, size: &mut usize, gpu: &mut usize) -> Option<Box<Hold>> {
    let named = SPACE
        .lock()
        .windows
        .values()
        .find(|window| window.physical.object == object as u32)?
        .physical
        .clone();
    hold_whole(named, size, gpu)
}

fn hold_whole(physical: Arc<Physical>, size: &mut usize, gpu: &mut usize) -> Option<Box<Hold>> {
    (*size, *gpu) = (physical.size(), device::index(physical.device).ok()?);
    Some(Box::new(Hold::new(vec![Extent { physical, offset: 0, len: *size }])))
}

/// Makes whole pages of what one of those two has held appear at `target`, which is the caller's to replace.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_alias(hold: &Hold, offset: usize, len: usize, target: *mut c_void) -> bool {
    // SAFETY: the caller's promise.
    unsafe { hold.0[0].physical.alias(offset, len, target) }.is_ok()
}

/// The bytes that this process has on the GPU with this index, or -1 if it has neither memory nor a context there.
#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_used_bytes(gpu: usize) -> i64 {
    let device = is_initialised().then(|| device::with_index(gpu).ok()).flatten();
    let used = device.map(|device| (device, used_bytes(device)));
    used.filter(|&(device, used)| used > 0 || context::exists_on(device)).map_or(-1, |(_, used)| used as i64)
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
