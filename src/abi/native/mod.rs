//! The library's own C API, `gpushim.h`.

pub mod availability;
pub mod copy;
pub mod device;
pub mod driver;
pub mod file;
pub mod import;
mod log;
pub mod mapping;
pub mod memory;
pub mod request;
pub mod status;

use self::status::gpushim_status;
use super::boundary::guard;
use gpushim_core::Result;

/// Callers of this family get a status and can ask for the message, so it logs failures quietly.
#[inline]
fn call(function: &str, body: impl FnOnce() -> Result<()>) -> gpushim_status {
    guard(function, ::log::Level::Info, body)
        .map_or_else(|error| error.kind().into(), |()| gpushim_status::GPUSHIM_OK)
}
