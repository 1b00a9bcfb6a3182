//! Pools, from which memory is allocated in stream order. They keep count, and hold no memory in reserve.

use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::Location;
use crate::handle::{self, Handle};
use crate::outcome::{Outcome, not_modelled, required, valid};
use crate::process::machine;

/// A real pool grows in steps of this size, and rounds its limit up to them.
const STEP: usize = 32 << 20;

/// There is a default pool, and a current one, of each kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PoolKind {
    pub location: Location,
    pub is_managed: bool,
}

pub struct Pool {
    pub handle: Handle,
    pub kind: PoolKind,
    /// 0 for none.
    limit: usize,
    is_default: bool,
    /// The value of each attribute.
    attributes: Mutex<BTreeMap<CUmemPool_attribute, u64>>,
    /// What other devices may do with its memory. Copies need no such right.
    pub access: Mutex<BTreeMap<CUdevice, CUmemAccess_flags>>,
}

struct Pools {
    all: BTreeMap<Handle, Arc<Pool>>,
    /// For the kinds whose current pool is not the default one.
    chosen: BTreeMap<PoolKind, Arc<Pool>>,
}

static POOLS: Mutex<Pools> = Mutex::new(Pools { all: BTreeMap::new(), chosen: BTreeMap::new() });

const CURRENT_AND_HIGH: [(CUmemPool_attribute, CUmemPool_attribute); 2] = [
    (CU_MEMPOOL_ATTR_USED_MEM_CURRENT, CU_MEMPOOL_ATTR_USED_MEM_HIGH),
    (CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH),
];

impl Pools {
    fn add(&mut self, kind: PoolKind, limit: usize, is_default: bool) -> Arc<Pool> {
        let all = CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES..=CU_MEMPOOL_ATTR_USED_MEM_HIGH;
        let attributes =
            Mutex::new(all.map(|attribute| (attribute, Pool::is_switch(attribute).into())).collect());
        let pool = Arc::new(Pool {
            handle: handle::new(),
            kind,
            limit,
            is_default,
            attributes,
            access: Mutex::default(),
        });
        self.all.insert(pool.handle, Arc::clone(&pool));
        pool
    }
}

impl Pool {
    pub fn create(kind: PoolKind, limit: usize) -> Arc<Self> {
        POOLS.lock().add(kind, limit, false)
    }

    pub fn of(handle: CUmemoryPool) -> Outcome<Arc<Self>> {
        required(POOLS.lock().all.get(&handle.addr()).cloned())
    }

    pub fn default_of(kind: PoolKind) -> Arc<Self> {
        let mut pools = POOLS.lock();
        let found = pools.all.values().find(|pool| pool.is_default && pool.kind == kind).cloned();
        found.unwrap_or_else(|| pools.add(kind, 0, true))
    }

    pub fn current_of(kind: PoolKind) -> Arc<Self> {
        let chosen = POOLS.lock().chosen.get(&kind).cloned();
        chosen.unwrap_or_else(|| Self::default_of(kind))
    }

    pub fn has_room_for(&self, size: usize) -> bool {
        let used = self.attributes.lock()[&CU_MEMPOOL_ATTR_USED_MEM_CURRENT] as usize;
        self.limit == 0 || used.saturating_add(size).div_ceil(STEP) <= self.limit.div_ceil(STEP)
    }

    pub fn make_current(self: Arc<Self>) {
        POOLS.lock().chosen.insert(self.kind, self);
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
        match self.attributes.lock().get(&attribute) {
            // The later ones describe the pool, and came with CUDA 13.2.
            None if attribute > 0 && machine()?.cuda_version >= 13020 => {
                not_modelled(&format!("pool attribute {attribute}"))
            }
            value => required(value.copied()),
        }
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
