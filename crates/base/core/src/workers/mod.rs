//! The library's threads: workers that share the pieces of a transfer, and background threads for whole jobs.
//!
//! `docs/maintainers/transfer-engine.md` has their protocol.

mod background;
mod caller;
mod crowding;
pub(crate) mod pieces;
mod pools;
mod progress;
#[cfg(test)]
mod tests;
mod thread_pool;

pub(crate) use self::background::in_background;
pub(crate) use self::caller::{thread_limit, threads_beside_caller};
pub(crate) use self::crowding::is_crowded;
pub(crate) use self::pieces::{Dispatcher, Split};
pub(crate) use self::pools::{keep_workers, worker_count};
pub(crate) use self::progress::Progress;
