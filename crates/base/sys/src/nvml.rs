//! libnvidia-ml, from `nvml.h`.

use core::ffi::*;

include!("generated/nvml_types.rs");
include!("generated/nvml_functions.rs");

nvml_functions!(define_entry_points);
