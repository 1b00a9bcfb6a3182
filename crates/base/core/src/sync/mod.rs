//! Synchronisation that survives forks, and calls from constructors.

mod first_use;
pub(crate) mod fork;
pub mod handles;
mod mutex;

pub use first_use::FirstUse;
pub use fork::PerProcess;
pub use handles::Handles;
pub use mutex::Mutex;
