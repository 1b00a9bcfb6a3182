//! A drop-in `libcuda.so.1`. It exports every driver function in the registry, and asks libgpushim where
//! each should lead: to the real driver, or to the layer's replacement. `docs/driver-layer.md` describes it.

mod exports;

use std::ffi::{c_char, c_void};

use gpushim_sys::cuda::CUresult;

// `src/abi/layer` defines and documents these.
unsafe extern "C" {
    safe fn gpushim_private_layer_load(drop_in: *mut c_void);
    safe fn gpushim_private_layer_unload();
    fn gpushim_private_layer_bind(drop_in: *mut c_void, symbol: *const c_char) -> *mut c_void;
    fn gpushim_private_layer_absent(symbol: *const c_char) -> CUresult;
    fn gpushim_private_layer_failed(symbol: *const c_char, code: CUresult);
}

/// Tells libgpushim which library this is.
fn own_address() -> *mut c_void {
    load as *mut c_void
}

extern "C" fn load() {
    gpushim_private_layer_load(own_address());
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = load;

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = gpushim_private_layer_unload;
