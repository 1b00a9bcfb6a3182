//! The transfer engine, which moves a caller's buffers to or from host memory or a file.
//!
//! The driver stages a pageable copy on one thread, so it runs at the speed of one `memcpy`. Here several threads fill or
//! empty a ring of pinned memory, and the bus is the limit. A caller describes a [`Part`], has a [`Plan`] made for it, and
//! hands both to [`run`].

pub(crate) mod caches;
mod copy;
mod host;
mod layout;
mod outer;
mod part;
pub(crate) mod plan;
mod ring;
mod run;

pub(crate) use self::host::HostMemory;
pub(crate) use self::layout::{Block, Layout};
pub(crate) use self::outer::Outer;
pub(crate) use self::part::{Monitor, Part};
pub(crate) use self::plan::{Ending, Medium, Obstacle, Plan, Shape};
pub(crate) use self::run::run;
pub use self::run::{Stats, stats};
