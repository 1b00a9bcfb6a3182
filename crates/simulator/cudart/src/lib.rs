//! A simulated `libcudart.so`: devices, memory, copies, streams and IPC, by way of the driver.
//!
//! The real one reaches the driver through private tables, which the simulated driver lacks.

mod devices;
mod dispatch;
mod driver;
mod memory;
mod table;
mod unsupported;

use gpushim_sys::cuda::CUDA_ERROR_INVALID_VALUE;
use gpushim_sys::cudart::cudaError_t;

/// The result of a call. The runtime's codes have the numbers of the driver's.
type Outcome<T = ()> = Result<T, cudaError_t>;

fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(CUDA_ERROR_INVALID_VALUE)
}
