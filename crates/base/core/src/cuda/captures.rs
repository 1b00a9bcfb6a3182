//! Whether a graph is being captured, as far as the library can know.

use std::collections::BTreeSet;

use super::Stream;
use crate::os::{Mutex, PerProcess};

/// The streams on which the driver layer has seen a capture begin.
static CAPTURING: PerProcess<Mutex<BTreeSet<usize>>> = PerProcess::new();

/// Notes that a capture has begun or ended on `stream`.
pub(crate) fn note(stream: Stream, is_capturing: bool) {
    let stream = stream.identity();
    CAPTURING
        .get()
        .with_signals_held(|all| if is_capturing { all.insert(stream) } else { all.remove(&stream) });
}

/// Without the layer, the driver tells only of streams that take turns with the current context's legacy stream.
pub(crate) fn is_any_known() -> bool {
    CAPTURING.existing().is_some_and(|all| all.with_signals_held(|all| !all.is_empty()))
        || Stream::DEFAULT.is_capturing().unwrap_or(true)
}
