//! What the simulated libraries have in common: their settings, and the gate that each call passes.

pub mod codes;
mod driver;
mod gate;
mod hook;
mod parse;
mod settings;
mod symbols;
mod sync;
mod system;

pub use driver::{Tracked, driver_export};
pub use gate::{Gate, calls_of, text};
pub use settings::{Leaks, Library, Settings, settings};
pub use symbols::hide_exports;
pub use sync::{Mutex, PerProcess};
pub use system::{above_standard_streams, complain, host_page};
