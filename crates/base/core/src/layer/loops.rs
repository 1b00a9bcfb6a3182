//! Choosing the small copies that are worth staging: those of a thread that makes one after another.
//!
//! Workers stay awake for a moment after a copy. Waking them would cost a lone small copy more than it gains.

use std::cell::Cell;
use std::time::Duration;

use crate::Direction;
use crate::os::{LONGEST_SPIN, now};
use crate::pinned::pinned_bytes;

/// After this many copies in a row, more are likely to follow.
const COPIES_BEFORE_WAKING: u32 = 8;
/// The driver takes about as long for this much as starting workers and pinning a slab does.
const BYTES_BEFORE_STARTING: usize = 32 << 20;
/// A copy that moves fewer bytes than this in a microsecond is waiting for a disk or for a kernel.
const SLOWEST_OF_USE: u32 = 500;
/// The bus surely moves this many.
const SLOWEST_BUS: u32 = 5000;
const MOST_SKIPPED: u32 = 255;

#[derive(Default)]
struct Loop {
    /// When the thread's latest copy returned.
    last_return: Cell<Duration>,
    /// By then its latest staged upload has left the stream.
    bus_free_at: Cell<Duration>,
    copies_in_a_row: Cell<u32>,
    bytes_so_far: Cell<usize>,
    /// For uploads and for downloads.
    back_offs: [Cell<BackOff>; 2],
}

/// After each attempt in vain, twice as many copies go to the driver untried.
#[derive(Clone, Copy, Default)]
struct BackOff {
    left: u32,
    length: u32,
}

thread_local! {
    static LOOP: Loop = Loop::default();
}

/// Whether a small copy that begins now follows closely on the thread's last one.
pub(super) fn is_in_a_loop() -> bool {
    LOOP.with(|own| {
        let is_close = now().saturating_sub(own.last_return.get()) < LONGEST_SPIN;
        own.copies_in_a_row.update(|copies| if is_close { copies } else { 0 });
        is_close
    })
}

/// Notes that a copy has returned. One that `was_staged` has left the workers awake.
pub(super) fn note_return(was_staged: bool) {
    LOOP.with(|own| {
        own.last_return.set(now());
        was_staged.then(|| own.copies_in_a_row.set(COPIES_BEFORE_WAKING));
    });
}

/// A try at staging a small copy. It counts as in vain unless it [`Attempt::succeeded`].
pub(super) struct Attempt {
    direction: Direction,
    len: usize,
    start: Duration,
}

impl Attempt {
    /// `None` if the copy had better go to the driver.
    pub(super) fn begin(direction: Direction, len: usize) -> Option<Self> {
        LOOP.with(|own| {
            own.bytes_so_far.update(|bytes| bytes.saturating_add(len));
            own.copies_in_a_row.update(|copies| copies.saturating_add(1));
            let is_worth_starting = own.bytes_so_far.get() >= BYTES_BEFORE_STARTING || pinned_bytes() > 0;
            (is_worth_starting && own.copies_in_a_row.get() > COPIES_BEFORE_WAKING).then_some(())?;
            let back_off = &own.back_offs[direction as usize];
            let BackOff { left, length } = back_off.get();
            let next = if left > 0 { length } else { (2 * length + 1).min(MOST_SKIPPED) };
            back_off.set(BackOff { left: left.checked_sub(1).unwrap_or(next), length: next });
            (left == 0).then(|| Self { direction, len, start: now() })
        })
    }

    /// Whether a busy stream may be busy only with the thread's last upload, which is worth waiting for.
    pub(super) fn expects_idle_stream(&self) -> bool {
        now() < LOOP.with(|own| own.bus_free_at.get())
    }

    pub(super) fn succeeded(self) {
        let (end, time_at) =
            (now(), |speed: u32| Duration::from_micros(20 + u64::from(self.len as u32 / speed)));
        LOOP.with(|own| {
            own.bus_free_at.set(end + time_at(SLOWEST_BUS));
            if end.saturating_sub(self.start) < time_at(SLOWEST_OF_USE) {
                own.back_offs[self.direction as usize].take();
            }
        });
    }
}
