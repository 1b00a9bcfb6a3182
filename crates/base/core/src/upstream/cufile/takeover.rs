//! Putting the drop-in in the place of NVIDIA's cuFile where the library path does not.
//!
//! PyTorch and other wheels find cuFile by a run path, which comes first. But cuFile is of no use without the driver, so
//! the driver's drop-in can see to it as it is loaded.

use std::ffi::CStr;
use std::path::Path;

use gpushim_sys::cufile::ENTRY_POINTS;

use crate::loader::{Image, drop_in};
use crate::vendor::cufile;

const SONAME: &str = "libcufile.so.0";

/// `driver` is the file of the driver's drop-in. The command puts cuFile's beside it, unless that is to be kept.
pub fn take_over(driver: &Path) {
    // Once loaded, it answers every later request for the soname.
    let Some(ours) = drop_in::load(&driver.with_file_name(SONAME)) else { return };
    let loaded = Image::all();
    let Some(ours) = loaded.iter().find(|image| image.holds(ours)) else { return };
    let moves = Vec::from_iter(
        ENTRY_POINTS.iter().filter_map(|entry| Some((entry.symbol, ours.export(entry.symbol)?))),
    );
    for theirs in loaded.iter().filter(|image| image.soname == SONAME && !image.is_drop_in) {
        // A call that is under way may yet give the program a handle of NVIDIA's.
        if !drop_in::is_calling(theirs) && !loaded.iter().any(is_object_client) {
            // SAFETY: the drop-in has cuFile's functions under their own names.
            let outcome = unsafe { drop_in::redirect_calls(theirs, &moves, &loaded) };
            outcome.unwrap_or_else(|error| log::warn!("cannot replace {}: {error}", theirs.path.display()));
        }
    }
}

/// NVIDIA's function `symbol`, if the drop-in has to pass its calls on.
pub fn passed_on(symbol: &CStr) -> Option<std::ptr::NonNull<std::ffi::c_void>> {
    Image::all().iter().any(is_object_client).then_some(())?;
    cufile::search().ok()?.library().ok()?.object().own_symbol(symbol)
}

/// NVIDIA's client for object stores shares state with its own cuFile.
fn is_object_client(image: &Image) -> bool {
    image.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libcuobjclient"))
}
