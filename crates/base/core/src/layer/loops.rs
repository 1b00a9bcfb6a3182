//! Choosing the small copies that are worth staging: those of a thread that makes one after another, while that pays.
//!
//! Workers stay awake for a moment after a copy. Waking them would cost a lone small copy more than it gains. Whether
//! a loop gains depends on the CPUs and their caches, so both ways are timed.

use std::cell::Cell;
use std::time::Duration;

use crate::Direction;
use crate::os::{LONGEST_SPIN, now};
use crate::pinned::pinned_bytes;

/// After this many copies in a row, more are likely to follow.
const COPIES_BEFORE_WAKING: u32 = 8;
/// The driver takes about as long for this much as starting workers and pinning a slab does.
const BYTES_BEFORE_STARTING: usize = 32 << 20;
/// The bus, and the driver's copy, surely move this many bytes in a microsecond.
const SLOWEST_BUS: usize = 5000;
const SLOWEST_DRIVER: usize = 2000;
/// A call costs about as much as this many bytes do.
const COST_OF_A_CALL: usize = 128 << 10;
/// The driver gets one of this many copies, so that its pace stays known.
const COPIES_FOR_ONE_OF_THE_DRIVERS: u32 = 64;
/// The seconds that a try at staging may lose, and the most of earlier gains that it may lose again.
const STAKE: f32 = 300e-6;
const MOST_CREDIT: f32 = 5e-3;
/// This share of the driver's time goes into further tries.
const SHARE_FOR_TRIES: f32 = 1.0 / 64.0;

#[derive(Default)]
struct Loop {
    /// When the thread's latest copy returned, or if that is not noted, by when it will have.
    last_return: Cell<Duration>,
    /// By then its latest staged upload has left the stream.
    bus_free_at: Cell<Duration>,
    copies_in_a_row: Cell<u32>,
    bytes_so_far: Cell<usize>,
    /// For uploads and for downloads.
    accounts: [Cell<Account>; 2],
}

#[derive(Clone, Copy, Default)]
struct Account {
    /// Seconds for each byte.
    drivers_pace: Option<f32>,
    /// The seconds that staging has saved of late. It pauses below `-STAKE`, until this is 0 again.
    credit: f32,
    is_paused: bool,
    staged_in_a_row: u32,
}

thread_local! {
    static LOOP: Loop = Loop::default();
}

fn time_for(len: usize, bytes_in_a_microsecond: usize) -> Duration {
    Duration::from_micros((len / bytes_in_a_microsecond) as u64)
}

/// Whether a small copy that begins now is alone, or among the first of a row. It then needs no [`note_return`].
pub(super) fn is_too_early(len: usize) -> bool {
    LOOP.with(|own| {
        let start = now();
        let is_close = start.saturating_sub(own.last_return.get()) < LONGEST_SPIN;
        let before = if is_close { own.copies_in_a_row.get() } else { 0 };
        own.bytes_so_far.update(|bytes| bytes.saturating_add(len));
        own.copies_in_a_row.set(before.saturating_add(1));
        own.last_return.set(start + time_for(len, SLOWEST_DRIVER));
        before < COPIES_BEFORE_WAKING
    })
}

/// Notes that a copy has returned. One that `was_staged` has left the workers awake.
pub(super) fn note_return(was_staged: bool) {
    LOOP.with(|own| {
        own.last_return.set(now());
        was_staged.then(|| own.copies_in_a_row.set(COPIES_BEFORE_WAKING));
    });
}

/// A small copy in a loop.
pub(super) struct Turn {
    direction: Direction,
    len: usize,
    start: Duration,
    pub(super) is_worth_staging: bool,
    /// What the engine's start costs is paid only once.
    starts_engine: bool,
}

impl Turn {
    pub(super) fn begin(direction: Direction, len: usize) -> Self {
        LOOP.with(|own| {
            let (account, starts_engine) = (own.accounts[direction as usize].get(), pinned_bytes() == 0);
            let is_worth_staging = (!starts_engine || own.bytes_so_far.get() >= BYTES_BEFORE_STARTING)
                && account.drivers_pace.is_some()
                && !account.is_paused
                && account.staged_in_a_row + 1 < COPIES_FOR_ONE_OF_THE_DRIVERS;
            Self { direction, len, start: now(), is_worth_staging, starts_engine }
        })
    }

    /// Whether a busy stream may be busy only with the thread's last upload, which is worth waiting for.
    pub(super) fn expects_idle_stream(&self) -> bool {
        now() < LOOP.with(|own| own.bus_free_at.get())
    }

    /// The copy has returned. `handed_over` is when the driver got it, if it did.
    pub(super) fn end(self, handed_over: Option<Duration>) {
        let (end, work) = (now(), (self.len + COST_OF_A_CALL) as f32);
        let seconds = |from: Duration, to: Duration| to.saturating_sub(from).as_secs_f32();
        LOOP.with(|own| {
            let mut account = own.accounts[self.direction as usize].get();
            match handed_over {
                Some(since) => {
                    let pace = seconds(since, end) / work;
                    // One copy that has waited for a kernel must not make staging look good for long.
                    account.drivers_pace = Some(
                        account.drivers_pace.map_or(pace, |known| known.midpoint(pace.min(2.0 * known))),
                    );
                    account.credit += seconds(since, end) * SHARE_FOR_TRIES;
                    account.credit -= if self.is_worth_staging { seconds(self.start, since) } else { 0.0 };
                    account.staged_in_a_row = 0;
                }
                None => {
                    let saved = account.drivers_pace.unwrap_or_default() * work - seconds(self.start, end);
                    account.credit += if self.starts_engine { 0.0 } else { saved };
                    account.staged_in_a_row += 1;
                    own.bus_free_at.set(end + time_for(self.len + COST_OF_A_CALL, SLOWEST_BUS));
                }
            }
            account.credit = account.credit.clamp(-MOST_CREDIT, MOST_CREDIT);
            account.is_paused = account.credit < if account.is_paused { 0.0 } else { -STAKE };
            own.accounts[self.direction as usize].set(account);
        });
    }
}
