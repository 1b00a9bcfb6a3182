//! The driver's own copy, which is both the baseline and the means of checking.

use std::ffi::{c_int, c_void};
use std::ptr;

use anyhow::{Result, ensure};
use gpushim::gpu::{Completion, Device, DeviceBuffer, DeviceRange, PinnedBuffer, Stream};
use gpushim::vendor::cuda;

type Memcpy = unsafe extern "C" fn(destination: u64, source: u64, len: usize) -> c_int;
type StreamSynchronize = unsafe extern "C" fn(stream: *mut c_void) -> c_int;

pub struct Plain {
    pub device: Device,
    memcpy: Memcpy,
    synchronize: StreamSynchronize,
}

impl Plain {
    /// Selects `device` on this thread.
    pub fn on(device: Device) -> Result<Self> {
        device.select()?;
        let memcpy = cuda::entry_point(c"cuMemcpy", 4000)?.as_ptr();
        let synchronize = cuda::entry_point(c"cuStreamSynchronize", 2000)?.as_ptr();
        // SAFETY: these are the signatures of those versions.
        unsafe {
            let memcpy = std::mem::transmute::<*mut c_void, Memcpy>(memcpy);
            let synchronize = std::mem::transmute::<*mut c_void, StreamSynchronize>(synchronize);
            Ok(Self { device, memcpy, synchronize })
        }
    }

    pub fn device_buffer(&self, len: usize) -> Result<DeviceBuffer> {
        Ok(DeviceBuffer::new(self.device, len)?)
    }

    pub fn pinned_buffer(&self, len: usize) -> Result<PinnedBuffer> {
        Ok(PinnedBuffer::new(self.device, len)?)
    }

    /// `cuMemcpy`. From pageable memory or within a device, it may return before the bytes have arrived.
    ///
    /// # Safety
    /// Both ends are valid for `len` bytes.
    pub unsafe fn copy(&self, destination: u64, source: u64, len: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        let code = unsafe { (self.memcpy)(destination, source, len) };
        ensure!(code == 0, "cuMemcpy failed with {code}");
        Ok(())
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: null is the default stream.
        let code = unsafe { (self.synchronize)(ptr::null_mut()) };
        ensure!(code == 0, "cuStreamSynchronize failed with {code}");
        Ok(())
    }

    /// To the start of `destination`.
    pub fn upload(&self, destination: DeviceRange, source: &[u8]) -> Result<()> {
        let destination = destination.slice(0, source.len())?.address();
        // SAFETY: both ends are that long.
        unsafe { self.copy(destination, source.as_ptr() as u64, source.len()) }
    }

    /// From the start of `source`.
    pub fn download(&self, destination: &mut [u8], source: DeviceRange) -> Result<()> {
        let source = source.slice(0, destination.len())?.address();
        // SAFETY: both ends are that long.
        unsafe { self.copy(destination.as_mut_ptr() as u64, source, destination.len()) }
    }
}

/// Spoils a destination, so that a copy which does nothing is caught.
pub fn clear(range: DeviceRange) -> Result<()> {
    Ok(range.fill(0xee, Stream::DEFAULT, Completion::Wait)?)
}
