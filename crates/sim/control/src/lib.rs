//! What the simulated libraries have in common: their settings, and the gate that each call passes.

mod gate;
mod settings;

pub use gate::Gate;
pub use settings::{Settings, settings};
