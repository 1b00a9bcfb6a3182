//! libcufile, from `cufile.h`.

use core::ffi::*;

use crate::cuda::*;

include!("generated/cufile_types.rs");
include!("generated/cufile_functions.rs");

cufile_functions!(define_entry_points);
cufile_functions!(define_lookup { $ cufile_function });

/// An unnamed struct in `cufile.h`.
pub type NvfsProperties = CUfileDrvProps__bindgen_ty_1;

/// The only member of an unnamed union in `cufile.h`.
pub type BatchRange = CUfileIOParams__bindgen_ty_1__bindgen_ty_1;

impl CUfileDescr_t {
    /// The description of an ordinary descriptor.
    pub const fn of(fd: c_int) -> Self {
        let mut handle = CUfileDescr_t__bindgen_ty_1 { handle: core::ptr::null_mut() };
        handle.fd = fd;
        Self { r#type: CU_FILE_HANDLE_TYPE_OPAQUE_FD, handle, fs_ops: core::ptr::null() }
    }
}
