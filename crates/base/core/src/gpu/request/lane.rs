//! The pinned memory of requests that are queued in streams.
//!
//! A callback can neither pin memory nor wait for it, so a request gets its lane when it is submitted. Requests
//! that share a lane follow one another in the order of their submission.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::error::{Result, error};
use crate::gpu::Stream;
use crate::gpu::context::Context;
use crate::gpu::copy_kernel::{LONGEST_COPY, ListedCopy};
use crate::gpu::recycler::Lease;
use crate::gpu::stream::Event;
use crate::gpu::transfer::staging::{self, Slab};
use crate::vendor::cuda;

/// For each context. That is half of the pinned memory that it has by default.
const MOST_LANES: usize = 4;
/// The end of each slab holds the kernel's list.
const LIST: usize = 64 << 10;

/// From the least recently chosen on. parking_lot's lock is safe here: a driver call comes first, and in a forked
/// child that fails.
static LANES: Mutex<Vec<Chosen>> = Mutex::new(Vec::new());

struct Chosen {
    lane: Weak<Lane>,
    /// The context's generation.
    context: u64,
    /// The identity of the stream that it was last chosen for.
    stream: usize,
}

/// The kernel uses one slot while the CPU uses the other. They go back to the pool with the lane's last request.
pub(super) struct Lane {
    slots: [Slot; 2],
    /// Follows the work of the latest request. It is held while another is queued.
    pub(super) end: Mutex<Option<Arc<Lease<Event>>>>,
}

pub(super) struct Slot {
    slab: Slab,
    /// Where the lane's context sees the slab.
    on_device: u64,
}

impl Lane {
    /// The stream's own lane, or else a new one, or else the one that was chosen longest ago. `context` is current.
    pub(super) fn choose(context: Context, stream: Stream) -> Result<Arc<Self>> {
        let (owner, context, stream) = (context, context.generation()?, stream.identity());
        let mut lanes = LANES.lock();
        lanes.retain(|chosen| chosen.lane.strong_count() > 0);
        let has_room = lanes.iter().filter(|chosen| chosen.context == context).count() < MOST_LANES;
        let mut take = |suits: &dyn Fn(&Chosen) -> bool| {
            let index = lanes.iter().position(|chosen| chosen.context == context && suits(chosen))?;
            lanes.remove(index).lane.upgrade()
        };
        let lane = match take(&|chosen| chosen.stream == stream) {
            None if has_room => Self::new(owner)?,
            own => own,
        };
        let lane = lane
            .or_else(|| take(&|_| true))
            .ok_or_else(|| error!(Unsupported, "no staging memory is free"))?;
        lanes.push(Chosen { lane: Arc::downgrade(&lane), context, stream });
        Ok(lane)
    }

    fn new(context: Context) -> Result<Option<Arc<Self>>> {
        let slots = [staging::lease(context, 1)?, staging::lease(context, 1)?]
            .into_iter()
            .flatten()
            .map(Slot::new)
            .collect::<Result<Vec<_>>>()?;
        Ok(slots.try_into().ok().map(|slots| Arc::new(Self { slots, end: Mutex::default() })))
    }

    pub(super) fn slot(&self, round: usize) -> &Slot {
        &self.slots[round % 2]
    }
}

impl Slot {
    fn new(slab: Slab) -> Result<Self> {
        let mut on_device = 0;
        slab.pin()?;
        // SAFETY: the address is that of pinned memory.
        unsafe { cuda::cuMemHostGetDevicePointer(&mut on_device, slab.start().cast(), 0) }?;
        Ok(Self { slab, on_device })
    }

    /// How many bytes of data one holds.
    pub(super) fn room() -> usize {
        staging::slab_size() - LIST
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
    /// No kernel is using the slot, and no other thread.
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
