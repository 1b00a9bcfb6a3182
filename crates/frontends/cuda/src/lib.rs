//! The template of the driver layer's `libcuda.so.1`. `docs/maintainers/layer.md` says how `gpushim run` fits it to a driver.
//!
//! Every export leads to the real driver, until libgpushim points some of them at the layer's own functions.

use std::ffi::*;
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_drop_in::{Export, Library, exports, on_load, unnoticed};
use gpushim_sys::cuda::*;
use gpushim_sys::drop_in::{PATH_CAPACITY, PLACEHOLDER};

/// The path of the real driver, which the command fills in.
#[unsafe(export_name = "gpushim_drop_in")]
static mut DRIVER: [u8; PATH_CAPACITY] = PLACEHOLDER;

macro_rules! export {
    ($(fn $symbol:ident $parameters:tt -> $result:ty = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*) => {
        exports! { bind; $(fn $symbol $parameters -> $result = CUDA_ERROR_NOT_SUPPORTED;)* }
    };
}

gpushim_sys::cuda_functions!(export);
on_load!(bind);

/// All is done at once, since the program may later change its root, or hold a lock that the dynamic linker needs.
extern "C" fn bind() {
    type Serve = unsafe extern "C" fn(*const Export, usize, *mut [u8; PATH_CAPACITY]);
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    if HAS_BEGUN.swap(true, Ordering::Relaxed) {
        return;
    }
    // SAFETY: the path is a C string. `src/abi/layer` defines the function, which may write the path just now.
    unnoticed(|| unsafe {
        Library::loaded(CStr::from_ptr((&raw const DRIVER).cast()))?.serve(&EXPORTS);
        let serve = Library::core()?.symbol(c"gpushim_private_serve_driver")?;
        std::mem::transmute::<*mut c_void, Serve>(serve.as_ptr())(
            EXPORTS.as_ptr(),
            EXPORTS.len(),
            &raw mut DRIVER,
        );
        Some(())
    });
}
