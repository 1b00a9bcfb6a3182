//! libcuda, the driver: `cuda.h`, and the headers for OpenGL, EGL, VDPAU and the profiler.

use core::ffi::*;

include!("generated/cuda_types.rs");
include!("generated/cuda_functions.rs");

cuda_functions!(define_entry_points);
cuda_functions!(define_lookup { $ cuda_function });

/// The function that `cuGetProcAddress` gives for a name at a CUDA version: the newest form that is no newer.
///
/// With `per_thread`, that is its per-thread-stream form, if it has one.
pub fn find(name: &CStr, version: i32, per_thread: bool) -> Option<&'static crate::EntryPoint> {
    let first = ENTRY_POINTS.partition_point(|entry| entry.name < name);
    let forms = ENTRY_POINTS[first..].iter().take_while(|entry| entry.name == name);
    forms
        .filter(|entry| entry.version <= version && (per_thread || entry.per_thread_form_of.is_none()))
        .last()
}

// The rest are simpler forms of NVIDIA's items, which have the suffix `_full`.

pub const CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE: c_ulonglong =
    CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE_full as c_ulonglong;

/// An unnamed struct in `cuda.h`.
pub type AllocFlags = CUmemAllocationProp_st__bindgen_ty_1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUctxCreateParams {
    pub execAffinityParams: *mut c_void,
    pub numExecAffinityParams: c_int,
    pub cigParams: *mut c_void,
}
assert_same_layout!(CUctxCreateParams, CUctxCreateParams_full, cigParams = cigParams);

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUmemLocation {
    pub r#type: CUmemLocationType,
    pub id: c_int,
}
assert_same_layout!(CUmemLocation, CUmemLocation_full, id = __bindgen_anon_1.id);

/// A union, of which only the size matters here.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUstreamBatchMemOpParams {
    pub pad: [u64; 6],
}
assert_same_layout!(CUstreamBatchMemOpParams, CUstreamBatchMemOpParams_full);

#[repr(C)]
pub struct CUlaunchAttribute {
    pub id: CUlaunchAttributeID,
    /// A union.
    pub value: [u64; 8],
}
assert_same_layout!(CUlaunchAttribute, CUlaunchAttribute_full, value = value);
