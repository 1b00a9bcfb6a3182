//! The times at which the layer leaves every copy to the driver.
//!
//! A copy through the engine is many driver calls where the program made one. A graph capture that began
//! between two of them could be spoilt, and a context that ended would unpin the staging memory that it had pinned.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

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
        Some(Self(counts)).filter(|_| counts.pauses.load(SeqCst) == 0)
    }
}

impl Drop for Copying {
    fn drop(&mut self) {
        self.0.copies.fetch_sub(1, SeqCst);
    }
}

/// While it lives, no copy goes through the engine.
pub(super) struct Pause(&'static Counts);

impl Pause {
    /// Waits for the copies that are moving data.
    pub(super) fn begin() -> Self {
        let counts = COUNTS.get();
        counts.pauses.fetch_add(1, SeqCst);
        while counts.copies.load(SeqCst) > 0 {
            std::thread::sleep(Duration::from_micros(50));
        }
        Self(counts)
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.pauses.fetch_sub(1, SeqCst);
    }
}
