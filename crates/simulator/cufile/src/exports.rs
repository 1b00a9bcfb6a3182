//! cuFile's exports: every function in the registry, and the body of each that is modelled.

use std::ffi::{c_char, c_int};

use gpushim_sim_control::{Function, Library, Out, Outcome, settings_for, text};
use gpushim_sys::cuda::CUstream;
use gpushim_sys::cufile::*;

use crate::files;

gpushim_sim_control::exports! {
    rows: cufile_functions, types: cufile, enter: enter, not_modelled: CU_FILE_PLATFORM_NOT_SUPPORTED;

    Infallible {
        cuFileGetVersion => version,
        cuFileHandleDeregister => files::deregister,
    }

    Nothing {
        cuFileDriverOpen => files::start,
        cuFileHandleRegister => files::register,
        cuFileRead => files::read,
        cuFileWrite => files::write,
    }
}

fn enter<T>(function: &Function, _: bool, body: &mut dyn FnMut() -> Outcome<T>) -> Outcome<T> {
    if function.entry != entry_points::cuFileDriverOpen {
        return function.pass_gate().and_then(|()| body());
    }
    // The habits of start-up show whatever makes it fail, an injected fault too.
    files::leave_log();
    let fits = settings_for(Library::Cufile, FUNCTIONS).ok_or(CU_FILE_INVALID_VALUE);
    fits.and_then(|_| function.pass_gate())
        .and_then(|()| body())
        .inspect_err(|_| files::close_standard_input())
}

pub fn version(version: Out<c_int>) -> Outcome {
    version.map(|version| *version = 1150).ok_or(CU_FILE_INVALID_VALUE)
}

/// How many registered "files" exist; else -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_live(kind: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    if unsafe { text(kind) } == "files" { files::count() as i64 } else { -1 }
}
