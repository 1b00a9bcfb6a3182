//! The bodies of the driver's functions, grouped as its documentation groups them.

pub mod allocation;
pub mod batch_copy;
pub mod capture;
pub mod context;
pub mod copy;
mod copy_kernel;
pub mod device;
pub mod device_attributes;
pub mod device_memory;
pub mod dmabuf;
pub mod errors;
pub mod event;
pub mod fill;
pub mod graph;
pub mod host_memory;
pub mod ipc;
pub mod kernel;
pub mod kernel_attributes;
pub mod managed_memory;
pub mod memory_ops;
pub mod module;
pub mod peer;
pub mod pitched_copy;
pub mod pointer;
pub mod pool;
pub mod stream;
pub mod virtual_memory;
