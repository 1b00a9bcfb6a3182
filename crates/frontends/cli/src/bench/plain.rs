//! The driver's own copy, which is both the baseline and the means of checking.

use std::ffi::{CStr, c_void};
use std::ptr;

use anyhow::{Result, ensure};
use gpushim::gpu::{Completion, Device, DeviceBuffer, DeviceRange, PinnedBuffer, Stream};
use gpushim_core::vendor::cuda;
use gpushim_sys::cuda::{CUresult, signatures};

pub struct Plain {
    pub device: Device,
    memcpy: signatures::cuMemcpy,
    synchronize: signatures::cuStreamSynchronize,
    host_to_device: signatures::cuMemcpyHtoD_v2,
    device_to_host: signatures::cuMemcpyDtoH_v2,
    memory_info: signatures::cuMemGetInfo_v2,
}

impl Plain {
    /// Selects `device` on this thread.
    pub fn on(device: Device) -> Result<Self> {
        device.select()?;
        // SAFETY: each field has the signature of its version.
        unsafe {
            Ok(Self {
                device,
                memcpy: function(c"cuMemcpy", 4000)?,
                synchronize: function(c"cuStreamSynchronize", 2000)?,
                host_to_device: function(c"cuMemcpyHtoD", 3020)?,
                device_to_host: function(c"cuMemcpyDtoH", 3020)?,
                memory_info: function(c"cuMemGetInfo", 3020)?,
            })
        }
    }

    pub fn free_memory(&self) -> Result<usize> {
        let mut free = 0;
        // SAFETY: both results are sizes.
        check("cuMemGetInfo", unsafe { (self.memory_info)(&mut free, &mut 0) }).map(|()| free)
    }

    /// # Safety
    /// Both ends are valid for `len` bytes.
    pub unsafe fn host_to_device(&self, destination: u64, source: *const c_void, len: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        check("cuMemcpyHtoD", unsafe { (self.host_to_device)(destination, source, len) })
    }

    /// # Safety
    /// Both ends are valid for `len` bytes.
    pub unsafe fn device_to_host(&self, destination: *mut c_void, source: u64, len: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        check("cuMemcpyDtoH", unsafe { (self.device_to_host)(destination, source, len) })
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
        check("cuMemcpy", unsafe { (self.memcpy)(destination, source, len) })
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: null is the default stream.
        check("cuStreamSynchronize", unsafe { (self.synchronize)(ptr::null_mut()) })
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

/// # Safety
/// `F` is the signature of that version.
unsafe fn function<F>(name: &CStr, version: i32) -> Result<F> {
    // SAFETY: the caller's promise.
    Ok(unsafe { std::mem::transmute_copy(&cuda::entry_point(name, version)?) })
}

fn check(function: &str, code: CUresult) -> Result<()> {
    ensure!(code == 0, "{function} failed with {code}");
    Ok(())
}

/// Spoils a destination, so that a copy which does nothing is caught.
pub fn clear(range: DeviceRange) -> Result<()> {
    Ok(range.fill(0xee, Stream::DEFAULT, Completion::Wait)?)
}
