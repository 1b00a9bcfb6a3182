//! The contents of device memory. They are in sparse files, and take RAM only where written.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use gpushim_sys::cuda::*;

use super::arena::{Charge, Slot};
use crate::files::{self, system_error};
use crate::outcome::Outcome;

/// One allocation of a device's memory.
pub struct Physical {
    file: Arc<File>,
    start: u64,
    layout: RwLock<Layout>,
    size: usize,
    pub device: CUdevice,
    pub rdma_capable: bool,
    /// Its name in the driver's requests to the kernel module.
    pub object: u32,
    /// Memory of another process has neither.
    slot: Option<Slot>,
    _charge: Option<Charge>,
}

/// Ranges that have moved to a file of their own, because a dma-buf must start with its range.
pub type Moved = BTreeMap<usize, (usize, File)>;

#[derive(Default)]
struct Layout {
    moved: Moved,
    /// While there are holds, nothing may move.
    holds: isize,
}

fn new_object() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0x5c00_0000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Physical {
    pub fn allocate(device: CUdevice, size: usize, rdma_capable: bool) -> Outcome<Arc<Self>> {
        let (_charge, slot) = (Some(Charge::new(device, size)?), Slot::new(size)?);
        let (file, start, layout) = (Arc::clone(&slot.file), slot.start, RwLock::default());
        Ok(Arc::new(Self {
            file,
            start,
            layout,
            size,
            device,
            rdma_capable,
            object: new_object(),
            slot: Some(slot),
            _charge,
        }))
    }

    /// Memory at `range` of a file that other processes have, or may get.
    pub fn shared(
        file: File,
        range: Range<u64>,
        moved: Moved,
        device: CUdevice,
        rdma_capable: bool,
        charge: Option<Charge>,
    ) -> Arc<Self> {
        let (file, layout) = (Arc::new(file), RwLock::new(Layout { moved, holds: 0 }));
        let (start, size) = (range.start, (range.end - range.start) as usize);
        Arc::new(Self {
            file,
            start,
            layout,
            size,
            device,
            rdma_capable,
            object: new_object(),
            slot: None,
            _charge: charge,
        })
    }

    fn layout(&self) -> RwLockReadGuard<'_, Layout> {
        self.layout.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn layout_mut(&self) -> RwLockWriteGuard<'_, Layout> {
        self.layout.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its file, and where in that it starts.
    pub fn home(&self) -> (&File, u64) {
        (&self.file, self.start)
    }

    /// The offset, size and descriptor of each range that has moved.
    pub fn moved(&self) -> Vec<[u64; 3]> {
        let layout = self.layout();
        layout
            .moved
            .iter()
            .map(|(at, (size, file))| [*at as u64, *size as u64, file.as_raw_fd() as u64])
            .collect()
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
        self.each_part(&self.layout(), offset, bytes.len(), |file, at, part| {
            file.read_exact_at(&mut bytes[part], at)
        })
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Outcome {
        self.each_part(&self.layout(), offset, bytes.len(), |file, at, part| {
            file.write_all_at(&bytes[part], at)
        })
    }

    pub fn count_hold(&self, change: isize) {
        self.layout_mut().holds += change;
    }

    /// Makes whole pages of this memory appear at `target`.
    ///
    /// # Safety
    /// The caller owns the `len` bytes of address space at `target`.
    pub unsafe fn alias(&self, offset: usize, len: usize, target: *mut c_void) -> Outcome {
        self.each_part(&self.layout(), offset, len, |file, at, part| {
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
        let is_whole_file = || self.file.metadata().is_ok_and(|file| file.len() == len as u64);
        if self.slot.is_none() && len == self.size && is_whole_file() {
            return self.file.try_clone().map(Some).map_err(system_error);
        }
        let mut layout = self.layout_mut();
        let is_free = self.slot.is_some()
            && layout.holds == 0
            && layout
                .moved
                .range(..offset + len)
                .next_back()
                .is_none_or(|(start, (size, _))| start + size <= offset);
        if is_free {
            let (file, start) = (files::create("dma-buf", len as u64)?, self.start + offset as u64);
            files::move_range(&self.file, start..start + len as u64, &file).map_err(system_error)?;
            layout.moved.insert(offset, (len, file));
        }
        let exact = layout.moved.get(&offset).filter(|(size, _)| *size == len);
        exact.map(|(_, file)| file.try_clone().map_err(system_error)).transpose()
    }
}

/// A part of one allocation, which it keeps alive.
pub struct Extent {
    pub physical: Arc<Physical>,
    pub offset: usize,
    pub len: usize,
}
