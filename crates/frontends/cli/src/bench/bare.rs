//! The least that a copy through a mapping can do: the instructions, with no check and no call.
//!
//! Safety, for every function here: both sides are valid for `len` bytes, which is 8 or a multiple of 32, and the
//! mapped side is aligned to 32.

use std::ffi::c_void;

use gpushim::gpu::store_fence;

#[inline(always)]
pub unsafe fn write(mapped: *mut c_void, host: *const c_void, len: usize) {
    // SAFETY: see the top of the file.
    unsafe {
        match len {
            8 => mapped.cast::<u64>().write_volatile(host.cast::<u64>().read_unaligned()),
            #[cfg(target_arch = "x86_64")]
            _ if is_x86_feature_detected!("avx2") => avx2::write(mapped.cast(), host.cast(), len / 32),
            _ => mapped.copy_from_nonoverlapping(host, len),
        }
    }
    store_fence();
}

#[inline(always)]
pub unsafe fn read(host: *mut c_void, mapped: *const c_void, len: usize) {
    // SAFETY: see the top of the file.
    unsafe {
        match len {
            8 => host.cast::<u64>().write_unaligned(mapped.cast::<u64>().read_volatile()),
            #[cfg(target_arch = "x86_64")]
            _ if is_x86_feature_detected!("avx2") => avx2::read(host.cast(), mapped.cast(), len / 32),
            _ => host.copy_from_nonoverlapping(std::hint::black_box(mapped), len),
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    pub unsafe fn write(mapped: *mut __m256i, host: *const __m256i, count: usize) {
        // SAFETY: see the top of the file.
        (0..count)
            .for_each(|at| unsafe { _mm256_stream_si256(mapped.add(at), _mm256_loadu_si256(host.add(at))) });
    }

    #[target_feature(enable = "avx2")]
    pub unsafe fn read(host: *mut __m256i, mapped: *const __m256i, count: usize) {
        // SAFETY: see the top of the file.
        (0..count).for_each(|at| unsafe {
            _mm256_storeu_si256(host.add(at), _mm256_stream_load_si256(mapped.add(at)))
        });
    }
}
