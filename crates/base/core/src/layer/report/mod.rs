//! What `gpushim run --report` and `--trace` tell of a program's calls.

pub mod journal;
pub(super) mod record;
pub(super) mod summary;
mod trace;

pub use self::record::AllocationId;
pub use self::trace::start_trace;
