//! libcudart, the runtime of CUDA 12 and 13, for the simulator. The library itself never uses it.
//!
//! Where the releases give one symbol different signatures, the row has the newer.

use core::ffi::*;

use crate::cuda::*;

include!("generated/cudart_types.rs");
include!("generated/cudart_functions.rs");

cudart_functions!(define_entry_points);
