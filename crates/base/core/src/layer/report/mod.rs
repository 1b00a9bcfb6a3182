//! What `gpushim run --report` and `--trace` tell of a program's calls.

mod counting;
pub(super) mod estimate;
pub mod journal;
pub(super) mod record;
mod summary;
mod tally;
mod trace;

pub use self::record::AllocationId;
pub use self::summary::Report;
pub use self::trace::start_trace;
