//! What the simulated libraries have in common: their settings, and the way from an export to its body.

pub mod codes;
mod convert;
mod driver;
mod exports;
mod gate;
mod hook;
pub mod identity;
mod library;
mod parse;
mod settings;
mod symbols;
mod sync;
mod system;

pub use convert::{Argument, Out, Outcome, Returned};
pub use driver::{Tracked, driver_export};
pub use exports::{Function, Needs, explain_not_modelled, gates, settings_for};
pub use gate::{Gate, calls_of, text};
pub use library::Library;
pub use parse::Leaks;
pub use settings::{Settings, settings};
pub use symbols::hide_exports;
pub use sync::{Mutex, PerProcess, Published};
pub use system::{above_standard_streams, complain, host_page, write_text};
