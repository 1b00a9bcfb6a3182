//! Pools, from which memory is allocated in stream order. They keep count, and hold no memory in reserve.

use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use crate::device;
use crate::handle::{self, Handle};
use crate::outcome::{Outcome, required, valid};

pub struct Pool {
    pub handle: Handle,
    pub device: CUdevice,
    is_default: bool,
    /// The value of each attribute.
    attributes: Mutex<BTreeMap<CUmemPool_attribute, u64>>,
    /// What other devices may do with its memory. Copies need no such right.
    pub access: Mutex<BTreeMap<CUdevice, CUmemAccess_flags>>,
}

struct Pools {
    all: BTreeMap<Handle, Arc<Pool>>,
    /// For the devices that do not use their default one.
    chosen: BTreeMap<CUdevice, Arc<Pool>>,
}

static POOLS: Mutex<Pools> = Mutex::new(Pools { all: BTreeMap::new(), chosen: BTreeMap::new() });

const CURRENT_AND_HIGH: [(CUmemPool_attribute, CUmemPool_attribute); 2] = [
    (CU_MEMPOOL_ATTR_USED_MEM_CURRENT, CU_MEMPOOL_ATTR_USED_MEM_HIGH),
    (CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH),
];

impl Pools {
    fn add(&mut self, device: CUdevice, is_default: bool) -> Arc<Pool> {
        let all = CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES..=CU_MEMPOOL_ATTR_USED_MEM_HIGH;
        let attributes =
            Mutex::new(all.map(|attribute| (attribute, Pool::is_switch(attribute).into())).collect());
        let pool = Arc::new(Pool {
            handle: handle::new(),
            device,
            is_default,
            attributes,
            access: Mutex::default(),
        });
        self.all.insert(pool.handle, Arc::clone(&pool));
        pool
    }
}

impl Pool {
    pub fn create(device: CUdevice) -> Arc<Self> {
        POOLS.lock().add(device, false)
    }

    pub fn of(handle: CUmemoryPool) -> Outcome<Arc<Self>> {
        required(POOLS.lock().all.get(&handle.addr()).cloned())
    }

    pub fn default_of(device: CUdevice) -> Outcome<Arc<Self>> {
        device::check(device)?;
        let mut pools = POOLS.lock();
        let found = pools.all.values().find(|pool| pool.is_default && pool.device == device).cloned();
        Ok(found.unwrap_or_else(|| pools.add(device, true)))
    }

    pub fn current_of(device: CUdevice) -> Outcome<Arc<Self>> {
        let chosen = POOLS.lock().chosen.get(&device).cloned();
        chosen.map_or_else(|| Self::default_of(device), Ok)
    }

    pub fn make_current(self: Arc<Self>) {
        POOLS.lock().chosen.insert(self.device, self);
    }

    /// Its allocations stay usable until they are freed.
    pub fn destroy(&self) -> Outcome {
        valid(!self.is_default)?;
        let mut pools = POOLS.lock();
        pools.all.remove(&self.handle);
        pools.chosen.retain(|_, pool| pool.handle != self.handle);
        Ok(())
    }

    /// Such an attribute is an int, and starts at 1. The others have 64 bits, and start at 0.
    pub fn is_switch(attribute: CUmemPool_attribute) -> bool {
        attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    }

    pub fn get(&self, attribute: CUmemPool_attribute) -> Outcome<u64> {
        required(self.attributes.lock().get(&attribute).copied())
    }

    pub fn set(&self, attribute: CUmemPool_attribute, value: u64) -> Outcome {
        valid(
            CURRENT_AND_HIGH
                .iter()
                .all(|&(current, high)| attribute != current && (attribute != high || value == 0)),
        )?;
        *required(self.attributes.lock().get_mut(&attribute))? = value;
        Ok(())
    }

    /// Counts bytes that have been allocated, or freed if negative.
    pub fn count(&self, change: i64) {
        let mut attributes = self.attributes.lock();
        for (current, high) in CURRENT_AND_HIGH {
            let now = attributes[&current].wrapping_add_signed(change);
            let highest = now.max(attributes[&high]);
            attributes.extend([(current, now), (high, highest)]);
        }
    }
}
