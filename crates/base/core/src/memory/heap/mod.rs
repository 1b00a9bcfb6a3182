//! Device memory that every provider can map: `cuMemCreate` memory that can be exported as a descriptor.
//!
//! The driver hands that out in units of 2 MiB, so small buffers share blocks. The memory belongs to no
//! context: allocating it creates none, and it outlives a reset.

mod block;
mod buddies;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use gpushim_sys::cuda::CUDA_ERROR_OUT_OF_MEMORY;

pub(crate) use self::block::{DeviceBlock, PhysicalMemory};
use self::buddies::{Buddies, SHARED_BLOCK};
use crate::cuda::{Device, RelaxedCapture};
use crate::os::{Mutex, PerProcess};
use crate::vendor::cuda;
use crate::{Result, both, warn_of};

#[derive(Default)]
struct Heap {
    /// By device number.
    vacant: BTreeMap<usize, Buddies>,
    /// The one map of the library's own device allocations, by address.
    buffers: BTreeMap<u64, Listed>,
}

struct Listed {
    end: u64,
    block: Arc<DeviceBlock>,
    buffer: Weak<HeapBuffer>,
    /// The share of a C caller, who knows only the address.
    lent: Option<Arc<HeapBuffer>>,
}

static HEAP: PerProcess<Mutex<Heap>> = PerProcess::new();

/// Uninitialised memory on a GPU, freed when its last holder drops it.
#[derive(Debug)]
pub(crate) struct HeapBuffer {
    device: Device,
    pub(crate) address: u64,
    /// The size of its piece of a shared block.
    share: Option<u64>,
    /// `None` once it has been freed.
    block: Option<Arc<DeviceBlock>>,
}

impl HeapBuffer {
    /// It is aligned to `len` rounded up to a power of two, which is at least 512 and at most 2 MiB.
    pub(crate) fn new(device: Device, len: usize) -> Result<Arc<Self>> {
        let (share, mut heap) = (Buddies::size_for(len), HEAP.get().lock());
        let (address, block) = match share
            .and_then(|size| heap.vacant.entry(device.ordinal()).or_default().take(size))
        {
            Some(address) => {
                let neighbour = heap.buffers.range(address - address % SHARED_BLOCK..).next();
                (address, Arc::clone(&neighbour.expect("a block goes with its last buffer").1.block))
            }
            None => {
                // The driver may take long, and what is logged meanwhile may call back in.
                drop(heap);
                let block = DeviceBlock::new(device, len.max(SHARED_BLOCK as usize)).map_err(|error| {
                    error.while_doing(format_args!(
                        "cannot allocate {len} bytes of mappable memory for {device}"
                    ))
                })?;
                heap = HEAP.get().lock();
                let (start, vacant) = (block.range().start, heap.vacant.entry(device.ordinal()).or_default());
                (share.map_or(start, |size| vacant.split(start, SHARED_BLOCK, size)), Arc::new(block))
            }
        };
        let buffer = Arc::new(Self { device, address, share, block: Some(Arc::clone(&block)) });
        let listed = Listed { end: address + len as u64, block, buffer: Arc::downgrade(&buffer), lent: None };
        heap.buffers.insert(address, listed);
        Ok(buffer)
    }

    /// Further holders of the small buffers that have bytes in `range`.
    pub(crate) fn all_small_in(range: Range<u64>) -> Vec<Arc<Self>> {
        let heap = HEAP.get().lock();
        let inside = heap.buffers.range(..range.end).rev().take_while(|(_, listed)| listed.end > range.start);
        let small =
            inside.filter(|&(start, listed)| Buddies::size_for((listed.end - start) as usize).is_some());
        small.filter_map(|(_, listed)| listed.buffer.upgrade()).collect()
    }

    /// The addresses of the shared block that holds all of `range`, if there is one.
    pub(crate) fn shared_block_around(range: &Range<u64>) -> Option<Range<u64>> {
        let (start, heap) = (range.start - range.start % SHARED_BLOCK, HEAP.get().lock());
        let (_, neighbour) = heap.buffers.range(start..start + SHARED_BLOCK).next()?;
        Some(neighbour.block.range())
            .filter(|block| *block == (start..start + SHARED_BLOCK) && range.end <= block.end)
    }

    pub(crate) fn block(&self) -> &DeviceBlock {
        self.block.as_ref().expect("present until freed")
    }

    /// Keeps this share until [`HeapBuffer::take_back`].
    pub(crate) fn lend(self: Arc<Self>) {
        HEAP.get()
            .lock()
            .buffers
            .entry(self.address)
            .and_modify(|listed| listed.lent = Some(Arc::clone(&self)));
    }

    pub(crate) fn take_back(address: u64) -> Option<Arc<Self>> {
        HEAP.get().lock().buffers.get_mut(&address)?.lent.take()
    }

    /// The last holder waits for the device's work as `cuMemFree` does, frees it, and reports what dropping would only log.
    pub(crate) fn free(self: Arc<Self>) -> Result<()> {
        Arc::into_inner(self).map_or(Ok(()), |mut last| last.give_back())
    }

    fn give_back(&mut self) -> Result<()> {
        let Some(block) = self.block.take() else { return Ok(()) };
        let may_use_it = |device: &Device| *device == self.device || block.users.load(Relaxed) > 1;
        let waited =
            Device::all().and_then(|all| all.filter(may_use_it).map(wait_for_work).fold(Ok(()), both));
        let mut heap = HEAP.get().lock();
        heap.buffers.remove(&self.address);
        self.share
            .map(|size| heap.vacant.entry(self.device.ordinal()).or_default().give_back(self.address, size));
        drop(heap);
        both(waited, Arc::into_inner(block).map_or(Ok(()), DeviceBlock::free))
    }
}

impl Drop for HeapBuffer {
    fn drop(&mut self) {
        warn_of(self.give_back(), format_args!("free the memory at {:#x}", self.address));
    }
}

/// Programs count on a free to wait for the kernels that still use the memory, and `cuMemUnmap` does not.
///
/// Freeing a byte gives the driver's own wait. `cuCtxSynchronize` would spoil other threads' graph captures,
/// so it serves only where not even a byte is left.
fn wait_for_work(device: Device) -> Result<()> {
    let live = device.live_contexts()?;
    for context in &live.contexts {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin()?);
        let mut byte = 0;
        match cuda::cuMemAlloc(&mut byte, 1) {
            // SAFETY: the byte was just allocated, and is not used.
            Ok(()) => unsafe { cuda::cuMemFree(byte) }?,
            Err(error) if error.code == Some(CUDA_ERROR_OUT_OF_MEMORY) => cuda::cuCtxSynchronize()?,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
