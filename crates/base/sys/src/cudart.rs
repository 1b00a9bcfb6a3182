//! libcudart, the runtime of CUDA 12 and 13, for the simulator. The library itself never uses it.
//!
//! Where the releases give one symbol different signatures, the row has the newer.

use core::ffi::*;

use crate::cuda::*;

include!("generated/cudart_types.rs");
include!("generated/cudart_functions.rs");

cudart_functions!(define_entry_points);

/// As in CUDA 12. `cudaPointerAttributes_full` has the fields that later releases add at the end.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cudaPointerAttributes {
    pub r#type: cudaMemoryType,
    pub device: c_int,
    pub devicePointer: *mut c_void,
    pub hostPointer: *mut c_void,
}
const _: () = assert!(
    core::mem::offset_of!(cudaPointerAttributes, hostPointer)
        == core::mem::offset_of!(cudaPointerAttributes_full, hostPointer)
);
