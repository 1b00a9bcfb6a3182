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
