//! Device memory that every provider can map: `cuMemCreate` memory that can be exported as a descriptor.
//!
//! The driver hands that out in units of 2 MiB, so small buffers share blocks. The memory belongs to no
//! context: allocating it creates none, and it outlives a reset.

mod block;
mod buddies;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use gpushim_sys::cuda::CUDA_ERROR_OUT_OF_MEMORY;

pub(super) use self::block::{Block, Handle};
use self::buddies::{Buddies, SHARED_BLOCK};
use super::Device;
use super::mapping::Viewed;
use super::stream::RelaxedCapture;
use crate::error::{Result, bail, both};
use crate::sync::{Mutex, PerProcess};
use crate::vendor::cuda;

#[derive(Default)]
struct Heap {
    /// By device number.
    vacant: BTreeMap<usize, Buddies>,
    /// By address.
    blocks: BTreeMap<u64, Arc<SharedBlock>>,
    /// The buffers in those, by address, each with its end.
    buffers: BTreeMap<u64, (u64, Weak<Buffer>)>,
}

static HEAP: PerProcess<Mutex<Heap>> = PerProcess::new();

/// A block of small buffers.
#[derive(Debug)]
pub(super) struct SharedBlock {
    block: Block,
    /// Its mapping for the CPU, while any of the buffers has one.
    pub(super) view: Mutex<Weak<Viewed>>,
}

impl SharedBlock {
    /// The one that holds all of `range`, if there is one.
    pub(super) fn holding(range: &Range<u64>) -> Option<Arc<Self>> {
        let start = range.start - range.start % SHARED_BLOCK;
        HEAP.get().lock().blocks.get(&start).filter(|_| range.end <= start + SHARED_BLOCK).cloned()
    }

    pub(super) fn range(&self) -> Range<u64> {
        self.block.start()..self.block.start() + SHARED_BLOCK
    }
}

#[derive(Debug)]
enum Place {
    Shared { block: Arc<SharedBlock>, size: u64 },
    Alone(Block),
}

/// Uninitialised memory on a GPU, freed when its last holder drops it.
#[derive(Debug)]
pub(super) struct MappableBuffer(Arc<Buffer>);

#[derive(Debug)]
struct Buffer {
    device: Device,
    address: u64,
    len: usize,
    /// `None` once it has been freed.
    place: Option<Place>,
}

impl MappableBuffer {
    /// It is aligned to `len` rounded up to a power of two, which is at least 512 and at most 2 MiB.
    pub(super) fn new(device: Device, len: usize) -> Result<Self> {
        let placed = match Buddies::size_for(len) {
            _ if len == 0 => bail!(InvalidArgument, "cannot allocate 0 bytes of mappable memory"),
            Some(size) => share_a_block(device, size),
            None => Block::new(device, len).map(|block| (block.start(), Place::Alone(block))),
        };
        let (address, place) = placed.map_err(|error| {
            error.while_doing(format_args!("cannot allocate {len} bytes of mappable memory for {device}"))
        })?;
        let is_shared = matches!(place, Place::Shared { .. });
        let buffer = Arc::new(Buffer { device, address, len, place: Some(place) });
        if is_shared {
            HEAP.get().lock().buffers.insert(address, (address + len as u64, Arc::downgrade(&buffer)));
        }
        Ok(Self(buffer))
    }

    /// Further holders of the small buffers that have bytes in `range`.
    pub(super) fn all_in(range: Range<u64>) -> Vec<Self> {
        let heap = HEAP.get().lock();
        let inside = heap.buffers.range(..range.end).rev().take_while(|(_, (end, _))| *end > range.start);
        inside.filter_map(|(_, (_, buffer))| buffer.upgrade().map(Self)).collect()
    }

    /// The address of the first byte, as kernels see it.
    pub(super) fn address(&self) -> u64 {
        self.0.address
    }

    /// Lets `peer` read and write it, and the buffers that share its block.
    pub(super) fn allow_access(&self, peer: Device) -> Result<()> {
        match &self.0.place {
            Some(Place::Shared { block, .. }) => block.block.allow_access(peer),
            Some(Place::Alone(block)) => block.allow_access(peer),
            None => Ok(()),
        }
    }

    /// The last holder waits for the device's work as `cuMemFree` does, frees it, and reports what dropping would only log.
    pub(super) fn free(self) -> Result<()> {
        Arc::into_inner(self.0).map_or(Ok(()), |mut last| last.give_back())
    }
}

impl Buffer {
    fn give_back(&mut self) -> Result<()> {
        let Some(place) = self.place.take() else { return Ok(()) };
        let waited = wait_for_work(self.device);
        let unused = match place {
            Place::Alone(block) => Some(block),
            Place::Shared { block, size } => {
                let mut heap = HEAP.get().lock();
                heap.buffers.remove(&self.address);
                if heap.vacant.entry(self.device.ordinal()).or_default().give_back(self.address, size) {
                    heap.blocks.remove(&block.block.start());
                }
                drop(heap);
                Arc::into_inner(block).map(|last| last.block)
            }
        };
        both(waited, unused.map_or(Ok(()), Block::free))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Err(error) = self.give_back() {
            log::warn!("could not free {} bytes at {:#x}: {error}", self.len, self.address);
        }
    }
}

fn share_a_block(device: Device, size: u64) -> Result<(u64, Place)> {
    let mut heap = HEAP.get().lock();
    let address = match heap.vacant.entry(device.ordinal()).or_default().take(size) {
        Some(address) => address,
        None => {
            // The driver may take long, and what is logged meanwhile may call back in.
            drop(heap);
            let block = Block::new(device, SHARED_BLOCK as usize)?;
            let start = block.start();
            heap = HEAP.get().lock();
            heap.blocks.insert(start, Arc::new(SharedBlock { block, view: Mutex::default() }));
            heap.vacant.entry(device.ordinal()).or_default().split(start, SHARED_BLOCK, size)
        }
    };
    let block = Arc::clone(&heap.blocks[&(address - address % SHARED_BLOCK)]);
    Ok((address, Place::Shared { block, size }))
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
