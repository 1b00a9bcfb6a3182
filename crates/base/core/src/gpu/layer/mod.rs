//! The driver layer: what the drop-in `libcuda.so.1` does with the calls of a program that has never heard
//! of libgpushim. It changes a call's speed and nothing else, and in any doubt passes the call on untouched.

mod arguments;
mod call;
mod copy;
pub mod driver;
mod event;
mod fitness;
pub mod gate;
pub mod journal;
mod options;
mod reason;
mod reentry;
mod report;
mod roles;
mod trace;

pub use super::mapping::{expect_every_free, revoke_stale_mappings, while_freeing};
pub use arguments::{Arguments, Declared};
pub use call::{Call, Queue};
pub use copy::{copy, is_of_no_interest};
pub use event::Memory;
pub use options::Options;
pub use roles::Role;
pub use trace::start_trace;
