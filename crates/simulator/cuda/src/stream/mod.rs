//! Streams, events and graphs: where submitted work goes, and when it runs.

pub mod capture;
mod event;
mod graph;
mod queue;
mod table;
mod watchdog;

pub use self::event::Event;
pub use self::graph::Graph;
pub use self::queue::{Kind, Stream};
pub use self::table::{finish_context, finish_everything};

use crate::context::Context;

/// Finishes a context's work, and forgets its streams and events.
pub fn end_context(context: Context) {
    let _ = finish_context(context);
    table::forget_context(context);
    event::forget_context(context);
}
