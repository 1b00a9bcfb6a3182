//! The contents of device memory: one sparse in-memory file, which takes RAM only where written.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use gpushim_sys::cuda::*;
use parking_lot::Mutex;

use crate::Outcome;
use crate::dispatch::machine;

static ARENA: Mutex<Arena> = Mutex::new(Arena { file: None, end: 0, used: [0; 64] });

struct Arena {
    file: Option<Arc<File>>,
    /// Offsets are never reused.
    end: u64,
    /// Bytes allocated on each device.
    used: [u64; 64],
}

pub fn system_error(_: io::Error) -> CUresult {
    CUDA_ERROR_OPERATING_SYSTEM
}

pub fn memory_file(size: u64) -> Outcome<File> {
    // SAFETY: the name is a C string.
    let fd = unsafe { libc::memfd_create(c"gpushim-sim".as_ptr(), libc::MFD_CLOEXEC) };
    if fd < 0 {
        return Err(CUDA_ERROR_OPERATING_SYSTEM);
    }
    // SAFETY: the descriptor is new, and ours.
    let file = unsafe { File::from_raw_fd(fd) };
    file.set_len(size).map_err(system_error)?;
    Ok(file)
}

pub fn free_bytes(device: CUdevice) -> Outcome<u64> {
    Ok(machine()?.memory - ARENA.lock().used[device as usize])
}

/// One allocation of a device's memory.
pub struct Physical {
    file: Arc<File>,
    start: u64,
    size: usize,
    pub device: CUdevice,
    pub rdma_capable: bool,
}

impl Physical {
    pub fn allocate(device: CUdevice, size: usize, rdma_capable: bool) -> Outcome<Arc<Self>> {
        let mut arena = ARENA.lock();
        if size as u64 > machine()?.memory - arena.used[device as usize] {
            return Err(CUDA_ERROR_OUT_OF_MEMORY);
        }
        let file = match &arena.file {
            Some(file) => Arc::clone(file),
            None => Arc::clone(arena.file.insert(Arc::new(memory_file(0)?))),
        };
        let start = arena.end;
        file.set_len(start + size as u64).map_err(system_error)?;
        arena.end += size as u64;
        arena.used[device as usize] += size as u64;
        Ok(Arc::new(Self { file, start, size, device, rdma_capable }))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Outcome {
        self.file.read_exact_at(bytes, self.start + offset as u64).map_err(system_error)
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Outcome {
        self.file.write_all_at(bytes, self.start + offset as u64).map_err(system_error)
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        let punch = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: this only discards our own part of the file.
        unsafe { libc::fallocate(self.file.as_raw_fd(), punch, self.start as i64, self.size as i64) };
        ARENA.lock().used[self.device as usize] -= self.size as u64;
    }
}

/// A part of one allocation, which it keeps alive.
pub struct Extent {
    pub physical: Arc<Physical>,
    pub offset: usize,
    pub len: usize,
}
