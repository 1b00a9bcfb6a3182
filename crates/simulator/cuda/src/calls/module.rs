//! Modules and libraries. They load only if launches are skipped, and then any kernel can be found in them.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_uint, c_void};

use gpushim_sim_control::{Mutex, text};
use gpushim_sys::cuda::*;

use super::kernel::check_skipping;
use super::{copy_kernel, kernel_attributes};
use crate::context::Context;
use crate::handle::{self, Handle};
use crate::outcome::{Out, Outcome, required, valid};

/// The kernels that have been looked up in each. A library is its own module, and a kernel its own function.
static LOADED: Mutex<BTreeMap<Handle, BTreeMap<String, Handle>>> = Mutex::new(BTreeMap::new());

/// The code is not read.
fn add<T, U>(module: Out<*mut T>, source: *const U) -> Outcome {
    check_skipping()?;
    valid(!source.is_null())?;
    let (module, handle) = (required(module)?, handle::new());
    LOADED.lock().insert(handle, BTreeMap::new());
    *module = handle::to_c(handle);
    Ok(())
}

/// Unlike a library, a module needs a context.
fn add_module<U>(module: Out<CUmodule>, source: *const U) -> Outcome {
    check_skipping()?;
    Context::current()?;
    add(module, source)
}

pub fn load_file(module: Out<CUmodule>, path: *const c_char) -> Outcome {
    add_module(module, path)
}

/// # Safety
/// `image` is null, or the start of a module's code.
pub unsafe fn load(module: Out<CUmodule>, image: *const c_void) -> Outcome {
    // SAFETY: the caller's promise.
    if unsafe { copy_kernel::is_image(image) } {
        Context::current()?;
        return required(module).map(|module| *module = copy_kernel::handle());
    }
    add_module(module, image)
}

pub fn load_with_options(
    module: Out<CUmodule>,
    image: *const c_void,
    _: c_uint,
    _: *mut CUjit_option,
    _: *mut *mut c_void,
) -> Outcome {
    add_module(module, image)
}

#[allow(clippy::too_many_arguments)]
pub fn load_library<T>(
    library: Out<CUlibrary>,
    source: *const T,
    _: *mut CUjit_option,
    _: *mut *mut c_void,
    _: c_uint,
    _: *mut CUlibraryOption,
    _: *mut *mut c_void,
    _: c_uint,
) -> Outcome {
    add(library, source)
}

/// # Safety
/// `name` is null or a C string.
pub unsafe fn find(function: Out<CUfunction>, module: CUmodule, name: *const c_char) -> Outcome {
    if module == copy_kernel::handle() {
        return required(function).map(|function| *function = copy_kernel::handle());
    }
    // SAFETY: the caller's promise.
    unsafe { find_in(function, module, name) }
}

/// # Safety
/// `name` is null or a C string.
pub unsafe fn find_in<T, U>(function: Out<*mut T>, module: *mut U, name: *const c_char) -> Outcome {
    check_skipping()?;
    valid(!name.is_null())?;
    let (function, mut loaded) = (required(function)?, LOADED.lock());
    let kernels = loaded.get_mut(&module.addr()).ok_or(CUDA_ERROR_INVALID_HANDLE)?;
    // SAFETY: the caller's promise.
    *function = handle::to_c(*kernels.entry(unsafe { text(name) }.into()).or_insert_with(handle::new));
    Ok(())
}

/// A library's module, or a kernel's function.
pub fn in_context<T, U>(found: Out<*mut T>, handle: *mut U) -> Outcome {
    check_skipping()?;
    Context::current()?;
    if handle.is_null() {
        return Err(CUDA_ERROR_INVALID_HANDLE);
    }
    *required(found)? = handle.cast();
    Ok(())
}

pub fn unload<T>(module: *mut T) -> Outcome {
    if module == copy_kernel::handle() {
        return Ok(());
    }
    check_skipping()?;
    let kernels = LOADED.lock().remove(&module.addr()).ok_or(CUDA_ERROR_INVALID_HANDLE)?;
    kernels.into_values().for_each(kernel_attributes::forget);
    Ok(())
}
