//! The driver layer: what the drop-in `libcuda.so.1` does with the calls of a program that has never heard
//! of libgpushim. It changes a call's speed and nothing else, and in any doubt passes the call on untouched.

mod arguments;
mod call;
mod checks;
mod copy;
pub mod driver;
pub mod gate;
mod loops;
mod options;
mod outlook;
pub mod pinning;
mod reason;
mod reentry;
mod report;
mod roles;
mod start;

pub use crate::mapping::{expect_every_free, revoke_stale_mappings, while_freeing};
pub use arguments::{Arguments, Declared};
pub use call::{Call, StreamArgument};
pub use copy::{copy, is_of_no_interest};
pub use options::{Options, TALLIES};
pub use outlook::check_helps;
pub use report::{AllocationId, Report, journal, start_trace};
pub use roles::Role;
pub use start::after_start;
