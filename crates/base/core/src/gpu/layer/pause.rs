//! The times at which the layer leaves every copy to the driver.
//!
//! A copy through the engine is many driver calls where the program made one. A graph capture that began
//! between two of them could be spoilt, and a context that ended would unpin the staging memory that it had pinned.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use gpushim_sys::cuda::{CUDA_SUCCESS, CUresult};

use super::Call;
use super::Queue;
use crate::sync::PerProcess;

#[derive(Default)]
struct Counts {
    pauses: AtomicUsize,
    copies: AtomicUsize,
}

static COUNTS: PerProcess<Counts> = PerProcess::new();

/// While it lives, no pause begins.
pub(super) struct Copying(&'static Counts);

impl Copying {
    /// `None` during a pause.
    pub(super) fn begin() -> Option<Self> {
        let counts = COUNTS.get();
        counts.copies.fetch_add(1, SeqCst);
        Some(Self(counts)).filter(|_| !is_paused())
    }
}

impl Drop for Copying {
    fn drop(&mut self) {
        self.0.copies.fetch_sub(1, SeqCst);
    }
}

pub(super) fn is_paused() -> bool {
    COUNTS.get().pauses.load(SeqCst) > 0
}

fn pause() {
    let counts = COUNTS.get();
    counts.pauses.fetch_add(1, SeqCst);
    while counts.copies.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_micros(50));
    }
}

/// A capture that ends may have been begun by a function that is newer than the registry.
fn resume() {
    let _ = COUNTS.get().pauses.fetch_update(SeqCst, SeqCst, |pauses| pauses.checked_sub(1));
}

/// Makes a call that may end a context.
pub fn during(call: Call) -> CUresult {
    pause();
    let code = (call.forward)();
    resume();
    code
}

/// Makes a call that begins a graph capture.
pub fn begin_capture(call: Call) -> CUresult {
    pause();
    let code = (call.forward)();
    if code != CUDA_SUCCESS {
        resume();
    }
    code
}

/// Makes a call that ends a graph capture. Some failures end it too, so the stream is asked.
pub fn end_capture(call: Call, queue: Queue) -> CUresult {
    let is_capturing = || queue.stream(call.entry).is_capturing().unwrap_or(false);
    let was_capturing = is_capturing();
    let code = (call.forward)();
    if was_capturing && !is_capturing() {
        resume();
    }
    code
}
