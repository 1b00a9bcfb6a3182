//! The pinned memory of requests that are queued in streams.
//!
//! A callback can neither pin memory nor wait for it, so a request gets its double buffer when it is submitted. Requests
//! that share a double buffer follow one another in the order of their submission.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::kernel::{LONGEST_COPY, ListedCopy, too_old};
use crate::cuda::{Context, Device, Event, Lease, PerContext, Stream};
use crate::pinned::{Slab, lease_slabs, slab_size};
use crate::vendor::cuda;
use crate::{Result, error};

/// For each context. That is half of the pinned memory that it has by default.
const MOST_BUFFERS: usize = 4;
/// The end of each slab holds the kernel's list.
const LIST: usize = 64 << 10;

/// From the least recently chosen on, each with the identity of the stream that it was last chosen for. parking_lot's lock
/// is safe here: a driver call comes first, and in a forked child that fails.
static BUFFERS: PerContext<Mutex<Vec<Chosen>>> = PerContext::new();

type Chosen = (Weak<DoubleBuffer>, usize);

/// The kernel uses one half while the CPU uses the other. They go back to the pool with the double buffer's last request.
pub(super) struct DoubleBuffer {
    halves: [Half; 2],
    /// Follows the work of the latest request. It is held while another is queued.
    pub(super) end: Mutex<Option<Arc<Lease<Event>>>>,
}

pub(super) struct Half {
    slab: Slab,
    /// Where the double buffer's context sees the slab.
    on_device: u64,
}

impl DoubleBuffer {
    /// The stream's own double buffer, or else a new one, or else the one that was chosen longest ago. `context` is current.
    pub(super) fn choose(context: Context, stream: Stream) -> Result<Arc<Self>> {
        let (buffers, stream) = (BUFFERS.get(context)?.ok_or_else(too_old)?, stream.identity());
        let mut buffers = buffers.lock();
        buffers.retain(|(buffer, _)| buffer.strong_count() > 0);
        let own = buffers.iter().position(|&(_, user)| user == stream);
        let chosen = match own.and_then(|index| buffers.remove(index).0.upgrade()) {
            None if buffers.len() < MOST_BUFFERS => Self::new(context)?,
            own => own,
        };
        let oldest = || (!buffers.is_empty()).then(|| buffers.remove(0).0.upgrade())?;
        let chosen =
            chosen.or_else(oldest).ok_or_else(|| error!(Unsupported, "no staging memory is free"))?;
        buffers.push((Arc::downgrade(&chosen), stream));
        Ok(chosen)
    }

    fn new(context: Context) -> Result<Option<Arc<Self>>> {
        let node = Device::current()?.and_then(Device::node);
        let slabs = [lease_slabs(context, node, 1)?, lease_slabs(context, node, 1)?];
        let halves = slabs.into_iter().flatten().map(Half::new).collect::<Result<Vec<_>>>()?;
        Ok(halves.try_into().ok().map(|halves| Arc::new(Self { halves, end: Mutex::default() })))
    }

    pub(super) fn half(&self, round: usize) -> &Half {
        &self.halves[round % 2]
    }
}

impl Half {
    fn new(slab: Slab) -> Result<Self> {
        let mut on_device = 0;
        slab.pin()?;
        // SAFETY: the address is that of pinned memory.
        unsafe { cuda::cuMemHostGetDevicePointer(&mut on_device, slab.start().cast(), 0) }?;
        Ok(Self { slab, on_device })
    }

    /// How many bytes of data one holds.
    pub(super) fn room() -> usize {
        slab_size() - LIST
    }

    /// How many ranges its list can describe, however they are cut up.
    pub(super) fn most_ranges() -> usize {
        (LIST - size_of::<u64>()) / size_of::<ListedCopy>() - Self::room() / LONGEST_COPY
    }

    pub(super) fn on_host(&self) -> u64 {
        self.slab.start() as u64
    }

    pub(super) fn on_device(&self) -> u64 {
        self.on_device
    }

    pub(super) fn list_on_device(&self) -> u64 {
        self.on_device + Self::room() as u64
    }

    /// # Safety
    /// No kernel is using the half, and no other thread.
    pub(super) unsafe fn write_list(&self, copies: impl Iterator<Item = ListedCopy>) {
        let list = self.slab.start().wrapping_add(Self::room()).cast::<u64>();
        let mut count = 0;
        // SAFETY: the list is the aligned end of the slab, and each entry is checked to lie in it.
        unsafe {
            for copy in copies {
                assert!(size_of::<u64>() + (count + 1) * size_of::<ListedCopy>() <= LIST);
                list.add(1).cast::<ListedCopy>().add(count).write(copy);
                count += 1;
            }
            list.write(count as u64);
        }
    }
}
