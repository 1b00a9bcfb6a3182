//! `cuMemMap` memory that stands in for a context's own, and is to be used in that context.

use std::collections::BTreeMap;
use std::ops::Range;

use super::context::Context;
use crate::sync::{Mutex, PerProcess};

/// By start address, each with its end.
static ASSIGNED: PerProcess<Mutex<BTreeMap<u64, (u64, Context)>>> = PerProcess::new();

/// While it lives, [`context_at`] knows the range that starts here.
pub(super) struct Assignment(u64);

impl Assignment {
    pub(super) fn new(range: Range<u64>, context: Context) -> Self {
        ASSIGNED.get().with_signals_held(|assigned| assigned.insert(range.start, (range.end, context)));
        Self(range.start)
    }
}

impl Drop for Assignment {
    fn drop(&mut self) {
        ASSIGNED.get().with_signals_held(|assigned| assigned.remove(&self.0));
    }
}

pub(super) fn context_at(address: u64) -> Option<Context> {
    ASSIGNED.existing()?.with_signals_held(|assigned| {
        let (_, &(end, context)) = assigned.range(..=address).next_back()?;
        (address < end).then_some(context)
    })
}
