//! A drop-in `libcufile.so.0`, for programs that NVIDIA's own refuses to serve.
//!
//! It defines every function of `cufile.h`, so that none falls through to NVIDIA's library. The first call loads libgpushim,
//! which serves them all.

use std::ffi::*;

use gpushim_drop_in::{Export, Library, exports, unnoticed};
use gpushim_sys::cuda::*;
use gpushim_sys::cufile::*;

#[unsafe(export_name = "gpushim_drop_in")]
static NO_LIBRARY_BEHIND: u8 = 0;

/// What a function gives if nothing serves it.
trait Failure {
    const VALUE: Self;
}

impl Failure for CUfileError_t {
    const VALUE: Self = Self { err: CU_FILE_DRIVER_NOT_INITIALIZED, cu_err: CUDA_SUCCESS };
}

impl Failure for isize {
    const VALUE: Self = -(CU_FILE_DRIVER_NOT_INITIALIZED as isize);
}

impl Failure for c_long {
    const VALUE: Self = 0;
}

impl Failure for () {
    const VALUE: Self = ();
}

macro_rules! export {
    ($(fn $symbol:ident $parameters:tt -> $result:ty = $name:ident @ $version:literal, $form:ident;)*) => {
        exports! { bind;
            $(fn $symbol $parameters -> $result = Failure::VALUE;)*
            // NVIDIA's libcuobjclient needs these too, which no header declares. Only NVIDIA's cuFile can serve them.
            fn _Z20cuFileRDMADescStrGetPKvmm12CUfileOpcodePPc(memory: usize, len: usize, offset: usize, opcode: c_uint, text: usize) -> isize = -1;
            fn _Z23cuFileRDMADescStrGet_v2PKvmm12CUfileOpcodePPc(memory: usize, len: usize, offset: usize, opcode: c_uint, text: usize) -> isize = -1;
            fn _Z20cuFileRDMADescStrPutPc(text: usize) -> isize = -1;
            fn _Z23cuFileRDMADescStrPut_v2Pci(text: usize, flags: c_int) -> isize = -1;
            fn _Z19cuFileGetRDMAPDListP16cuFileRDMAPDInfoi(list: usize, count: c_int) -> isize = -1;
            fn _ZN10cuFileInfo19cuFileGetBufferSizeEPv(memory: usize) -> isize = -1;
            fn _ZN10cuFileInfo19cuFileGetMemoryTypeEPKv(memory: usize) -> isize = -1;
        }
    };
}

gpushim_sys::cufile_functions!(export);

fn bind() {
    type Serve = unsafe extern "C" fn(*const Export, usize);
    unnoticed(|| {
        let serve = Library::core()?.symbol(c"gpushim_private_serve_cufile")?;
        // SAFETY: `src/abi/cufile` defines the function.
        unsafe { std::mem::transmute::<*mut c_void, Serve>(serve.as_ptr())(EXPORTS.as_ptr(), EXPORTS.len()) };
        Some(())
    });
}
