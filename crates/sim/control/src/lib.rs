//! What the simulated libraries have in common: their settings, and the gate that each call passes.

mod driver;
mod gate;
mod hook;
mod settings;

pub use driver::driver_export;
pub use gate::{Gate, calls_of, text};
pub use settings::{Settings, settings};
