//! The end of a context, which takes its mappable memory along.

use std::collections::BTreeMap;

use gpushim_sys::cuda::*;

use super::reentry::Inside;
use super::{Call, mappable};
use crate::gpu::context::Context;
use crate::sync::{Mutex, PerProcess};
use crate::vendor::cuda;

/// The primary contexts that the program has retained.
static PRIMARIES: PerProcess<Mutex<BTreeMap<CUdevice, Context>>> = PerProcess::new();

/// Remembers which context is the primary one of `device`.
pub fn note_primary(device: CUdevice, context: CUcontext) {
    let entry = Context::from_driver(context).map(|context| (device, context));
    PRIMARIES.get().with_signals_held(|primaries| primaries.extend(entry));
}

/// Makes a call that destroys `context`.
pub fn destroy(call: Call, context: CUcontext) -> CUresult {
    end(call, || Context::from_driver(context))
}

/// Makes a call that releases or resets the primary context of `device`.
pub fn release_primary(call: Call, device: CUdevice) -> CUresult {
    end(call, || {
        let context = PRIMARIES.get().with_signals_held(|primaries| primaries.get(&device).copied())?;
        let mut is_active = 1;
        cuda::cuDevicePrimaryCtxGetState(device, &mut 0, &mut is_active).ok()?;
        (is_active == 0).then_some(context)
    })
}

fn end(call: Call, ended: impl FnOnce() -> Option<Context>) -> CUresult {
    let code = (call.forward)();
    if let Some(_inside) = Inside::enter()
        && let Some(context) = (code == CUDA_SUCCESS).then(ended).flatten()
    {
        mappable::after_context_end(context);
    }
    code
}
