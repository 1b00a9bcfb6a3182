//! The `ft_cuda_*` functions of libfabric's fabtests, in place of `common/hmem_cuda.c`.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::fd::IntoRawFd;

use log::Level;

use super::arguments::{output, with_range};
use super::boundary::guard;
use gpushim_core::cuda::{Completion, Device, DeviceRange, DmaBufMapping, Stream};
use gpushim_core::memory::{DeviceBuffer, PinnedBuffer};
use gpushim_core::upstream::fabtests::{
    self, NetworkAccess, named_device, require_init, require_init_to_free,
};
use gpushim_core::{ErrorKind, Result, bail};

// libfabric's codes are Linux's errno values.
const FI_EIO: c_int = libc::EIO;
const FI_ENOMEM: c_int = libc::ENOMEM;
const FI_ENODATA: c_int = libc::ENODATA;
const FI_EOPNOTSUPP: c_int = libc::EOPNOTSUPP;

/// How a network card can reach device memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ft_cuda_memory_support {
    /// `ft_cuda_init` has not succeeded.
    FT_CUDA_NOT_INITIALIZED = -1,
    /// In neither way.
    FT_CUDA_NOT_SUPPORTED = 0,
    /// By dma-buf.
    FT_CUDA_DMA_BUF_ONLY = 1,
    /// By GPUDirect RDMA's peer-memory interface.
    FT_CUDA_GDR_ONLY = 2,
    /// In both ways.
    FT_CUDA_DMABUF_GDR_BOTH = 3,
}

fn call(function: &str, failure: c_int, body: impl FnOnce() -> Result<()>) -> c_int {
    guard(function, Level::Error, body).map_or(-failure, |()| 0)
}

/// # Safety
/// As for [`with_range`].
unsafe fn on_memory(
    function: &str,
    device: u64,
    buf: *const c_void,
    size: usize,
    work: impl FnOnce(DeviceRange) -> Result<()>,
) -> c_int {
    call(function, FI_EIO, || {
        // SAFETY: the caller's promise.
        named_device(device).and_then(|_| unsafe { with_range(buf, size, Stream::DEFAULT, work) })
    })
}

/// Starts the driver. On a thread with no context, selects the device that `GPUSHIM_DEVICE` names, or
/// device 0. May be called again. Returns 0 or -FI_ENODATA. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn ft_cuda_init() -> c_int {
    call("ft_cuda_init", FI_ENODATA, fabtests::initialise)
}

/// Makes `device` the calling thread's current device. Returns 0 or -FI_EIO. Thread-safe; other threads
/// keep their devices.
#[unsafe(no_mangle)]
pub extern "C" fn ft_cuda_init_thread(device: u64) -> c_int {
    call("ft_cuda_init_thread", FI_EIO, || named_device(device)?.select())
}

/// Ends what `ft_cuda_init` began. Memory stays valid and can still be freed. Returns 0. Thread-safe, but
/// it takes effect for all threads.
#[unsafe(no_mangle)]
pub extern "C" fn ft_cuda_cleanup() -> c_int {
    fabtests::clean_up();
    0
}

/// Allocates memory on `device` with SYNC_MEMOPS set; release it with `ft_cuda_free`. Returns 0,
/// -FI_ENOMEM, or -FI_EIO if the attribute is refused. `*buf` is NULL after a failure. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_alloc(device: u64, buf: *mut *mut c_void, size: usize) -> c_int {
    let mut failure = FI_ENOMEM;
    let outcome = guard("ft_cuda_alloc", Level::Error, || {
        // SAFETY: the header's rule for pointers.
        let buf = unsafe { output(buf, "buf", std::ptr::null_mut()) }?;
        let buffer = DeviceBuffer::new(named_device(device)?, size)?;
        failure = FI_EIO;
        buffer.range().set_sync_memops()?;
        *buf = buffer.into_raw() as *mut c_void;
        Ok(())
    });
    outcome.map_or(-failure, |()| 0)
}

/// Allocates pinned host memory that every device can use; release it with `ft_cuda_free_host`. Returns 0
/// or -FI_ENOMEM. `*buf` is NULL after a failure. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_alloc_host(buf: *mut *mut c_void, size: usize) -> c_int {
    call("ft_cuda_alloc_host", FI_ENOMEM, || {
        // SAFETY: the header's rule for pointers.
        let buf = unsafe { output(buf, "buf", std::ptr::null_mut()) }?;
        require_init()?;
        *buf = PinnedBuffer::allocate_raw(Device::implied()?, size)?;
        Ok(())
    })
}

/// Frees device memory; NULL is accepted. Returns 0 or -FI_EIO. Thread-safe, if no other call is using the
/// memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_free(buf: *mut c_void) -> c_int {
    call("ft_cuda_free", FI_EIO, || {
        require_init_to_free(buf.addr())?;
        // SAFETY: the caller hands the memory over.
        unsafe { DeviceBuffer::free_raw(buf as u64) }
    })
}

/// Frees pinned host memory; NULL is accepted. Returns 0 or -FI_EIO. Thread-safe, if no other call is using
/// the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_free_host(buf: *mut c_void) -> c_int {
    call("ft_cuda_free_host", FI_EIO, || {
        require_init_to_free(buf.addr())?;
        // SAFETY: the caller hands the memory over.
        unsafe { PinnedBuffer::free_raw(buf) }
    })
}

/// Sets `size` bytes of device memory to the low byte of `value`, and waits. Returns 0 or -FI_EIO.
/// Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_memset(device: u64, buf: *mut c_void, value: c_int, size: usize) -> c_int {
    // SAFETY: the header's rule for pointers.
    unsafe {
        on_memory("ft_cuda_memset", device, buf, size, |range| {
            range.fill(value as u8, Stream::DEFAULT, Completion::Wait)
        })
    }
}

/// Copies to device memory after the default stream's earlier work, and waits. Returns 0 or -FI_EIO. The
/// caller keeps both buffers. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_copy_to_hmem(
    device: u64,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    unsafe {
        on_memory("ft_cuda_copy_to_hmem", device, dst, size, |range| {
            range.write_raw(src as u64, Stream::DEFAULT, Completion::Wait)
        })
    }
}

/// Copies from device memory after the default stream's earlier work, and waits. Returns 0 or -FI_EIO. The
/// caller keeps both buffers. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_copy_from_hmem(
    device: u64,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    unsafe {
        on_memory("ft_cuda_copy_from_hmem", device, src, size, |range| {
            range.read_raw(dst as u64, Stream::DEFAULT, Completion::Wait)
        })
    }
}

/// Exports the host pages that hold `len` bytes at `buf` as a dma-buf, in which `buf` lies at `*offset`.
/// Release `*fd` with `ft_cuda_put_dmabuf_fd`. Returns 0, -FI_EOPNOTSUPP if the device or driver cannot, or
/// -FI_EIO. `*fd` is -1 after a failure. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_get_dmabuf_fd(
    buf: *mut c_void,
    len: usize,
    fd: *mut c_int,
    offset: *mut u64,
) -> c_int {
    let outcome = guard("ft_cuda_get_dmabuf_fd", Level::Error, || {
        // SAFETY: the header's rule for pointers.
        let (fd, offset) = unsafe { (output(fd, "fd", -1)?, output(offset, "offset", 0)?) };
        require_init()?;
        // SAFETY: as above.
        let dmabuf =
            unsafe { DeviceRange::from_raw(buf as u64, len) }?.export_dmabuf(DmaBufMapping::PreferPcie)?;
        (*fd, *offset) = (dmabuf.fd.into_raw_fd(), dmabuf.offset);
        Ok(())
    });
    match outcome {
        Ok(()) => 0,
        Err(error) if error.kind() == ErrorKind::Unsupported => -FI_EOPNOTSUPP,
        Err(_) => -FI_EIO,
    }
}

/// Closes a descriptor from `ft_cuda_get_dmabuf_fd`. Returns 0; a bad descriptor is only logged.
/// Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_cuda_put_dmabuf_fd(fd: c_int) -> c_int {
    let _ = guard("ft_cuda_put_dmabuf_fd", Level::Warn, || {
        // SAFETY: the caller hands the descriptor over.
        if unsafe { libc::close(fd) } != 0 {
            bail!(InvalidArgument, "cannot close descriptor {fd}: {}", io::Error::last_os_error());
        }
        Ok(())
    });
    0
}

/// Returns how a network card can reach the memory of the thread's device, or else of the device that
/// `GPUSHIM_DEVICE` names, or of device 0. If the driver cannot be asked, that is `FT_CUDA_NOT_SUPPORTED`.
/// Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn ft_cuda_memory_support() -> ft_cuda_memory_support {
    use ft_cuda_memory_support::*;
    match guard("ft_cuda_memory_support", Level::Error, fabtests::network_access) {
        Ok(None) => FT_CUDA_NOT_INITIALIZED,
        Ok(Some(NetworkAccess { dmabuf: true, peer_memory: true })) => FT_CUDA_DMABUF_GDR_BOTH,
        Ok(Some(NetworkAccess { dmabuf: true, .. })) => FT_CUDA_DMA_BUF_ONLY,
        Ok(Some(NetworkAccess { peer_memory: true, .. })) => FT_CUDA_GDR_ONLY,
        Ok(Some(_)) | Err(_) => FT_CUDA_NOT_SUPPORTED,
    }
}
