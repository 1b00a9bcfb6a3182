//! A simulated `libcudart.so`: devices, memory, copies, streams and IPC, by way of the driver.
//!
//! The real one reaches the driver through private tables, which the simulated driver lacks. The runtime's
//! result codes, attributes and flags have the numbers of the driver's.
//!
//! Safety, for every body: its pointers are what the runtime's documentation asks for. The simulated driver checks
//! handles, device addresses and null pointers.

mod compiler_support;
mod copies;
mod devices;
mod dispatch;
mod driver;
mod errors;
mod exports;
mod kernels;
mod memory;
mod properties;
mod streams;
