//! libcufile, from `cufile.h`.

use core::ffi::*;

use crate::cuda::*;

include!("generated/cufile_types.rs");
include!("generated/cufile_functions.rs");

cufile_functions!(define_entry_points);
cufile_functions!(define_lookup { $ cufile_function });

// The rest are simpler forms of NVIDIA's items, which have the suffix `_full`.

/// An unnamed struct in `cufile.h`.
pub type NvfsProperties = CUfileDrvProps__bindgen_ty_1;

/// The only member of an unnamed union in `cufile.h`.
pub type BatchRange = CUfileIOParams__bindgen_ty_1__bindgen_ty_1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileDescr_t {
    pub r#type: CUfileFileHandleType,
    /// A union, whose low half is the descriptor on little-endian machines.
    pub handle: u64,
    pub fs_ops: *const c_void,
}
assert_same_layout!(CUfileDescr_t, CUfileDescr_t_full, handle = handle, fs_ops = fs_ops);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileIOParams_t {
    pub mode: CUfileBatchMode_t,
    pub u: BatchRange,
    pub fh: CUfileHandle_t,
    pub opcode: CUfileOpcode_t,
    pub cookie: *mut c_void,
}
assert_same_layout!(
    CUfileIOParams_t,
    CUfileIOParams_t_full,
    u = u,
    fh = fh,
    opcode = opcode,
    cookie = cookie
);
