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

impl CUmemLocation {
    pub const fn new(r#type: CUmemLocationType, id: c_int) -> Self {
        Self { r#type, __bindgen_anon_1: CUmemLocation_st__bindgen_ty_1 { id } }
    }

    pub const fn id(&self) -> c_int {
        // SAFETY: the union's members are integers, and this one is the widest.
        unsafe { self.__bindgen_anon_1.id }
    }
}

impl Default for CUmemAllocationProp {
    fn default() -> Self {
        // SAFETY: the fields are numbers and a pointer.
        unsafe { core::mem::zeroed() }
    }
}

/// An unnamed struct in `cuda.h`.
pub type AllocFlags = CUmemAllocationProp_st__bindgen_ty_1;
