//! The driver layer: what the drop-in `libcuda.so.1` does with the calls of a program that has never heard
//! of libgpushim. It changes a call's speed and nothing else, and in any doubt passes the call on untouched.

mod arguments;
mod call;
pub mod captures;
pub mod contexts;
mod copy;
mod event;
mod fitness;
pub mod forwarding;
pub mod journal;
pub mod mappable;
mod options;
mod pause;
mod reason;
mod reentry;
mod report;
mod trace;

pub use arguments::{Arguments, Declared};
pub use call::{Call, Queue};
pub use copy::{copy, is_of_no_interest};
pub use event::Memory;
pub use options::Options;
pub use trace::start_trace;
