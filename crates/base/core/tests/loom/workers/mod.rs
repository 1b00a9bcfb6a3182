//! The pieces, over a stand-in for the pool.

#[path = "../../../src/workers/pieces.rs"]
pub(crate) mod pieces;
pub(crate) mod pools;
#[path = "../../../src/workers/progress.rs"]
mod progress;

pub(crate) use self::pieces::{Dispatcher, Split};
use self::pools as thread_pool;
pub(crate) use self::progress::Progress;
