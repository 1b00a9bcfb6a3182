//! What the simulated libraries have in common: their settings, and the gate that each call passes.

pub mod codes;
mod driver;
mod gate;
mod hook;
mod parse;
mod settings;
mod symbols;

pub use driver::{Tracked, driver_export};
pub use gate::{Gate, calls_of, text};
pub use settings::{Leaks, Library, Settings, complain, settings};
pub use symbols::hide_exports;

/// The size of a host page, which is 64 KiB on some machines.
pub fn host_page() -> usize {
    // SAFETY: sysconf only reads a system constant.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
