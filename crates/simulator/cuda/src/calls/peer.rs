//! Access from one device to another. With no kernels, enabling it changes only what these calls return.

use std::ffi::{c_int, c_uint};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::device::can_reach;
use crate::outcome::{Out, Outcome, required, valid};

/// Each context with one that it has enabled.
static ENABLED: Mutex<Vec<(Context, Context)>> = Mutex::new(Vec::new());

pub fn can_access(answer: Out<c_int>, from: CUdevice, to: CUdevice) -> Outcome {
    *required(answer)? = can_reach(from, to)?.into();
    Ok(())
}

pub fn enable(peer: CUcontext, flags: c_uint) -> Outcome {
    valid(flags == 0)?;
    let (pair, mut enabled) = ((Context::current()?, Context::of(peer)?), ENABLED.lock());
    if !can_reach(pair.0.device, pair.1.device)? {
        return Err(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    }
    if enabled.contains(&pair) {
        return Err(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    }
    enabled.push(pair);
    Ok(())
}

pub fn disable(peer: CUcontext) -> Outcome {
    let (pair, mut enabled) = ((Context::current()?, Context::of(peer)?), ENABLED.lock());
    let position =
        enabled.iter().position(|other| *other == pair).ok_or(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)?;
    enabled.swap_remove(position);
    Ok(())
}
