//! How long a call that names no stream lets the default stream's earlier work go first.
//!
//! NVIDIA's library never waits, so a program that forgets to synchronise moves stale bytes. Waiting for
//! ever would hang a program whose queued work needs the transfer. A limit serves both.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use once_cell::race::OnceBox;

use crate::Result;
use crate::cuda::{Context, StreamWait};
use crate::settings::{self, CufileWait};

const LIMIT: Duration = Duration::from_secs(1);

/// The work that a transfer lets go first: what was on the default stream when the caller asked for it.
#[derive(Clone)]
pub(super) struct EarlierWork {
    wait: StreamWait,
    since: Instant,
}

impl EarlierWork {
    /// For memory of `owners`. Must be called on the caller's thread, whose context has the default stream.
    pub(super) fn note(owners: &[Context]) -> Result<Self> {
        let wait = StreamWait::beside_default(if setting() == CufileWait::Never { &[] } else { owners })?;
        Ok(Self { wait, since: Instant::now() })
    }

    /// Waits as the setting says. False if `is_cancelled` ended the wait.
    pub(super) fn wait(&self, is_cancelled: impl Fn() -> bool) -> Result<bool> {
        let is_late = |waited| setting() != CufileWait::Always && self.since.elapsed().max(waited) > LIMIT;
        if self.wait.poll(None, |waited| is_cancelled() || is_late(waited))? {
            return Ok(true);
        }
        if is_cancelled() {
            return Ok(false);
        }
        static HAS_WARNED: AtomicBool = AtomicBool::new(false);
        if !HAS_WARNED.swap(true, Relaxed) {
            log::warn!(
                "a cuFile transfer goes ahead of the default stream, which is still busy after {LIMIT:?}; \
                 set GPUSHIM_CUFILE_WAIT to always if the transfer needs that work, or to off if not"
            );
        }
        self.wait.abandon();
        Ok(true)
    }
}

fn setting() -> CufileWait {
    static SETTING: OnceBox<CufileWait> = OnceBox::new();
    *SETTING.get_or_init(|| settings::CUFILE_WAIT.get_or(CufileWait::Limited).into())
}
