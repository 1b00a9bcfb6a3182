//! A simulated `libcuda.so.1`, strict on purpose: a lenient one would hide bugs.
//!
//! `docs/simulator.md` says what it models. It runs no kernels, and never claims to.

mod context;
mod copy;
mod device;
mod dispatch;
mod errors;
mod inspect;
mod leaks;
mod memory;
mod memory_ops;
mod peer;
mod stream;
mod table;

use gpushim_sys::cuda::{CUDA_ERROR_INVALID_VALUE, CUresult};

/// The result of a driver call, with its failure code.
type Outcome<T = ()> = Result<T, CUresult>;

/// A caller's variable for a result.
type Out<'a, T> = Option<&'a mut T>;

fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(CUDA_ERROR_INVALID_VALUE)
}

fn valid(condition: bool) -> Outcome {
    required(condition.then_some(()))
}
