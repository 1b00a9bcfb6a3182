//! How long a call that names no stream lets the default stream's earlier work go first.
//!
//! NVIDIA's library never waits, so a program that forgets to synchronise moves stale bytes. Waiting for
//! ever would hang a program whose queued work needs the transfer. A limit serves both.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use once_cell::race::OnceBox;

use crate::error::Result;
use crate::gpu::backlog::Backlog;
use crate::settings::{self, CufileWait};

const LIMIT: Duration = Duration::from_secs(1);

/// The work that a transfer lets go first: what was on the default stream when the caller asked for it.
#[derive(Clone)]
pub(super) struct EarlierWork {
    backlog: Backlog,
    since: Instant,
}

impl EarlierWork {
    /// Must be called on the caller's thread, whose context has the default stream.
    pub(super) fn note(backlog: impl FnOnce() -> Result<Backlog>) -> Result<Self> {
        let backlog = if setting() == CufileWait::Never { Backlog::default() } else { backlog()? };
        Ok(Self { backlog, since: Instant::now() })
    }

    /// Waits as the setting says. False if `is_cancelled` ended the wait.
    pub(super) fn give_way(&self, is_cancelled: impl Fn() -> bool) -> Result<bool> {
        let is_late = |waited| setting() != CufileWait::Always && self.since.elapsed().max(waited) > LIMIT;
        if self.backlog.wait(None, |waited| is_cancelled() || is_late(waited))? {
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
        self.backlog.abandon();
        Ok(true)
    }
}

fn setting() -> CufileWait {
    static SETTING: OnceBox<CufileWait> = OnceBox::new();
    *SETTING.get_or_init(|| settings::CUFILE_WAIT.get_or_default().into())
}
