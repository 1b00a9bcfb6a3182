//! A simulated `libcuda.so.1`, strict on purpose: a lenient one would hide bugs.
//!
//! `docs/simulator-model.md` says what it models. It runs no kernels, and never claims to.
//!
//! Each group below imports only from itself and from the groups after it.

// The ways in: NVIDIA's functions, and ours for tests and for the other simulated libraries.
mod dispatch;
mod exports;
mod inspect;
mod kernel_modules;

// The bodies of NVIDIA's functions. They check arguments, and act on the model.
mod calls;

// The model.
mod context;
mod device;
mod memory;
mod stream;
mod work;

// What the model is made with.
mod files;
mod handle;
mod leaks;
mod outcome;
mod process;
mod skipped;
mod trace;
