//! The contents of device memory: one sparse in-memory file, which takes RAM only where written.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use gpushim_sys::cuda::*;
use parking_lot::{Mutex, RwLock};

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
    layout: RwLock<Layout>,
    size: usize,
    pub device: CUdevice,
    pub rdma_capable: bool,
}

#[derive(Default)]
struct Layout {
    /// Ranges that have moved to a file of their own, because a dma-buf must start with its range.
    moved: BTreeMap<usize, (usize, File)>,
    /// While there are holds, nothing may move.
    holds: isize,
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
        Ok(Arc::new(Self { file, start, layout: RwLock::default(), size, device, rdma_capable }))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Calls `action` with each file that holds a part of the range, the offset there, and the part.
    fn each_part(
        &self,
        layout: &Layout,
        offset: usize,
        len: usize,
        mut action: impl FnMut(&File, u64, Range<usize>) -> io::Result<()>,
    ) -> Outcome {
        let mut at = offset;
        while at < offset + len {
            let (file, file_offset, limit) = match layout.moved.range(..=at).next_back() {
                Some((start, (size, file))) if at < start + size => (file, (at - start) as u64, start + size),
                _ => (
                    &*self.file,
                    self.start + at as u64,
                    layout.moved.range(at..).next().map_or(self.size, |(start, _)| *start),
                ),
            };
            let end = limit.min(offset + len);
            action(file, file_offset, at - offset..end - offset).map_err(system_error)?;
            at = end;
        }
        Ok(())
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Outcome {
        self.each_part(&self.layout.read(), offset, bytes.len(), |file, at, part| {
            file.read_exact_at(&mut bytes[part], at)
        })
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Outcome {
        self.each_part(&self.layout.read(), offset, bytes.len(), |file, at, part| {
            file.write_all_at(&bytes[part], at)
        })
    }

    pub fn count_hold(&self, change: isize) {
        self.layout.write().holds += change;
    }

    /// Makes whole pages of this memory appear at `target`.
    ///
    /// # Safety
    /// The caller owns the `len` bytes of address space at `target`.
    pub unsafe fn alias(&self, offset: usize, len: usize, target: *mut c_void) -> Outcome {
        self.each_part(&self.layout.read(), offset, len, |file, at, part| {
            let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_FIXED);
            // SAFETY: the caller's promise.
            let mapped = unsafe {
                libc::mmap(
                    target.byte_add(part.start),
                    part.len(),
                    access,
                    flags,
                    file.as_raw_fd(),
                    at as i64,
                )
            };
            if mapped == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
        })
    }

    /// A file that is exactly this range; `None` if the range is tied to other files already.
    pub fn as_file(&self, offset: usize, len: usize) -> Outcome<Option<File>> {
        let mut layout = self.layout.write();
        let is_free = layout.holds == 0
            && layout
                .moved
                .range(..offset + len)
                .next_back()
                .is_none_or(|(start, (size, _))| start + size <= offset);
        if is_free {
            let file = memory_file(0)?;
            let mut arena =
                File::open(format!("/proc/self/fd/{}", self.file.as_raw_fd())).map_err(system_error)?;
            arena.seek(SeekFrom::Start(self.start + offset as u64)).map_err(system_error)?;
            io::copy(&mut arena.take(len as u64), &mut &file).map_err(system_error)?;
            layout.moved.insert(offset, (len, file));
        }
        let exact = layout.moved.get(&offset).filter(|(size, _)| *size == len);
        exact.map(|(_, file)| file.try_clone().map_err(system_error)).transpose()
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
