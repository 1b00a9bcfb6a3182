//! Handles for C callers: numbers that can be checked, so that a stale or made-up one is an error.
//!
//! Using a handle takes no lock and writes to no shared cache line. Changing or releasing it waits
//! until the threads that are using it are done.

mod hazards;
mod slot;
mod stable;

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use self::hazards::SharedHazards;
use self::slot::{Announcement, Slot};
use self::stable::{CAPACITY, StableArray};
use super::{Mutex, PerProcess, fork};
use crate::os::fallible;
use crate::{Error, bail, error};

/// The top byte of every handle. No user-space pointer has it.
const TAG: u64 = 0xb7 << 56;
const TAG_MASK: u64 = 0xff << 56;
const INDEX_BITS: u32 = CAPACITY.ilog2();

/// Whether `handle` has the form of one of ours, live or not.
#[inline]
pub fn is_ours(handle: u64) -> bool {
    handle & TAG_MASK == TAG
}

/// Values by handle. A forked child starts with none.
pub struct Handles<T: 'static> {
    /// What a value is called in messages.
    noun: &'static str,
    is_hot: bool,
    table: PerProcess<Table<T>>,
}

struct Table<T> {
    slots: StableArray<Slot<T>>,
    hazards: SharedHazards,
    /// Whoever changes a slot holds this lock.
    vacant: Mutex<Vacancies>,
}

#[derive(Default)]
struct Vacancies {
    released: Vec<usize>,
    first_unused: usize,
}

/// A value that cannot change or go away while this lives.
pub struct Borrowed<T> {
    value: *const T,
    _announcement: Announcement<'static>,
}

impl<T> Deref for Borrowed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: writers wait for the announcement, which lasts as long as `self`.
        unsafe { &*self.value }
    }
}

impl<T> Table<T> {
    #[inline(always)]
    fn borrow(&self, handle: u64, announcement: Announcement<'static>) -> Option<Borrowed<T>> {
        // SAFETY: the announcement is of this handle, on this thread's own hazard or one of this table's.
        let value = unsafe { self.slots.get(index_of(handle))?.read(handle) }?;
        Some(Borrowed { value, _announcement: announcement })
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { slots: StableArray::default(), hazards: SharedHazards::default(), vacant: Mutex::default() }
    }
}

impl<T: Send + Sync> Handles<T> {
    /// An empty table, whose values messages call `noun`.
    pub const fn new(noun: &'static str) -> Self {
        Self { noun, is_hot: false, table: PerProcess::new() }
    }

    /// For handles whose use is timed in nanoseconds. The first use in a process pays for that.
    pub const fn hot(noun: &'static str) -> Self {
        Self { noun, is_hot: true, table: PerProcess::new() }
    }

    /// Stores the value, and returns its handle.
    pub fn insert(&self, value: T) -> Result<u64, Error> {
        /// Shared by all tables, so that a handle of one kind is never valid as another.
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let table = self.table.get();
        let mut vacant = table.vacant.lock();
        let Vacancies { released, first_unused } = &mut *vacant;
        let index = released.last().copied().unwrap_or(*first_unused);
        if index == CAPACITY {
            bail!(OutOfMemory, "{CAPACITY} of {} are in use, which is the most; release some", self.noun);
        }
        let slot = table.slots.reach(index)?;
        if released.pop().is_none() {
            // Releasing must not need memory.
            fallible::reserve(released, index + 1)?;
            *first_unused += 1;
        }
        let handle = TAG | (SERIAL.fetch_add(1, Ordering::Relaxed) << INDEX_BITS & !TAG_MASK) | index as u64;
        // SAFETY: the slot is vacant, and the lock is held.
        unsafe { slot.change(handle, std::iter::empty(), |empty| *empty = Some(value)) };
        Ok(handle)
    }

    /// Runs `action` on the value, which stays as it is meanwhile.
    #[inline]
    pub fn with<R>(&self, handle: u64, action: impl FnOnce(&T) -> R) -> Result<R, Error> {
        let table = self.table.get();
        let announcement = hazards::announce_quickly(handle).unwrap_or_else(|| {
            if self.is_hot {
                hazards::claim_own();
            }
            table.hazards.announce(handle)
        });
        let value = table.borrow(handle, announcement);
        value.map(|value| action(&value)).ok_or_else(|| self.unknown(handle))
    }

    /// The value, unless the handle is bad or this thread has yet to use [`Handles::with`].
    #[inline(always)]
    pub fn borrow_quickly(&self, handle: u64) -> Option<Borrowed<T>> {
        let announcement = hazards::announce_quickly(handle)?;
        self.table.existing()?.borrow(handle, announcement)
    }

    /// Runs `action` on the value alone. Meanwhile other threads find the handle invalid.
    pub fn update<R>(&self, handle: u64, action: impl FnOnce(&mut T) -> R) -> Result<R, Error> {
        self.exclusively(handle, |value| value.as_mut().map(action))
    }

    /// Takes the value out, once no thread is using it.
    pub fn remove(&self, handle: u64) -> Result<T, Error> {
        self.exclusively(handle, Option::take)
    }

    /// The handles that are live now.
    pub fn all(&self) -> Vec<u64> {
        let table = self.table.get();
        let _no_changes = table.vacant.lock();
        table.slots.existing().filter_map(Slot::handle).collect()
    }

    fn exclusively<R>(
        &self,
        handle: u64,
        action: impl FnOnce(&mut Option<T>) -> Option<R>,
    ) -> Result<R, Error> {
        let table = self.table.get();
        let mut vacant = table.vacant.lock();
        let slot = table.slots.get(index_of(handle)).filter(|slot| slot.handle() == Some(handle));
        let slot = slot.ok_or_else(|| self.unknown(handle))?;
        // SAFETY: that is the slot's handle, and the lock is held.
        let result = unsafe { slot.change(handle, table.hazards.with_owned(), action) };
        if slot.handle().is_none() {
            vacant.released.push(index_of(handle));
        }
        result.ok_or_else(|| self.unknown(handle))
    }

    #[cold]
    fn unknown(&self, handle: u64) -> Error {
        let noun = self.noun;
        match handle {
            0 => error!(InvalidArgument, "the {noun} is NULL"),
            _ if !is_ours(handle) => error!(InvalidArgument, "{handle:#x} is not a {noun} from libgpushim"),
            _ if fork::generation() > 0 => {
                error!(
                    InvalidArgument,
                    "the {noun} has been released, or is from before this process was forked"
                )
            }
            _ => error!(InvalidArgument, "the {noun} has been released"),
        }
    }
}

#[inline]
fn index_of(handle: u64) -> usize {
    handle as usize % CAPACITY
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::thread;

    use super::*;

    #[test]
    fn a_released_handle_stays_invalid_when_its_slot_is_reused() {
        let words = Handles::new("word");
        let first = words.insert("first").unwrap();
        assert_eq!(words.remove(first).unwrap(), "first");
        let second = words.insert("second").unwrap();
        assert_eq!(index_of(first), index_of(second));
        assert_eq!(words.with(first, |word| *word).unwrap_err().to_string(), "the word has been released");
        assert_eq!(words.remove(0).unwrap_err().to_string(), "the word is NULL");
        assert_eq!(words.all(), [second]);
    }

    #[test]
    fn readers_never_see_a_value_change_under_them() {
        let pairs = Handles::hot("pair");
        let handle = pairs.insert([AtomicU64::new(0), AtomicU64::new(0)]).unwrap();
        let done = AtomicBool::new(false);
        let read = |[first, second]: &[AtomicU64; 2]| {
            let seen = first.load(Ordering::Relaxed);
            (0..50).for_each(|_| std::hint::spin_loop());
            assert_eq!(seen, second.load(Ordering::Relaxed));
        };
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    while !done.load(Ordering::Relaxed) {
                        let _ = pairs.with(handle, read);
                    }
                });
            }
            for round in 0..2000 {
                pairs.update(handle, |pair| *pair = [round.into(), round.into()]).unwrap();
            }
            done.store(true, Ordering::Relaxed);
        });
    }
}
