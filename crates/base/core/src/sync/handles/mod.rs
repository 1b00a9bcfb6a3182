//! Handles for C callers: numbers that can be checked, so that a stale or made-up one is an error.
//!
//! Using a handle takes no lock and writes to no shared cache line. Changing or releasing it waits
//! until the threads that are using it are done.

mod readers;
mod stable;

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use self::stable::{CAPACITY, StableArray};
use crate::error::{Error, bail, error};
use crate::sync::Mutex;
use crate::sync::fork::{self, PerProcess};

/// The top byte of every handle. No user-space pointer has it.
const TAG: u64 = 0xb7 << 56;
const TAG_MASK: u64 = 0xff << 56;
const INDEX_BITS: u32 = CAPACITY.ilog2();
const VACANT: u64 = 0;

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
    /// Whoever changes a slot holds this lock.
    vacant: Mutex<Vacancies>,
}

#[derive(Default)]
struct Vacancies {
    released: Vec<usize>,
    first_unused: usize,
}

struct Slot<T> {
    /// The value's handle while threads may read it.
    handle: AtomicU64,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: `value` is shared while `handle` is published, and changed only after its readers have left.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { handle: VACANT.into(), value: None.into() }
    }
}

impl<T> Slot<T> {
    #[inline(always)]
    fn is_published_as(&self, handle: u64) -> bool {
        handle != VACANT && self.handle.load(Ordering::Acquire) == handle
    }
}

/// A value that cannot change or go away while this lives.
pub struct Borrowed<T> {
    value: *const T,
    _reading: readers::Reading,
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
    fn borrow(&self, handle: u64, reading: readers::Reading) -> Option<Borrowed<T>> {
        let slot = self.slots.get(index_of(handle)).filter(|slot| slot.is_published_as(handle))?;
        // SAFETY: a writer that has not yet withdrawn the handle will see the announcement, and wait.
        Some(Borrowed { value: unsafe { &*slot.value.get() }.as_ref()?, _reading: reading })
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { slots: StableArray::default(), vacant: Mutex::default() }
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
        let index = vacant.released.pop().unwrap_or(vacant.first_unused);
        if index == CAPACITY {
            bail!(OutOfMemory, "{CAPACITY} of {} are in use, which is the most; release some", self.noun);
        }
        vacant.first_unused = vacant.first_unused.max(index + 1);
        let handle = TAG | (SERIAL.fetch_add(1, Ordering::Relaxed) << INDEX_BITS & !TAG_MASK) | index as u64;
        let slot = table.slots.reach(index);
        // SAFETY: the slot is vacant, so it has no readers, and the lock is held.
        unsafe { *slot.value.get() = Some(value) };
        slot.handle.store(handle, Ordering::Release);
        Ok(handle)
    }

    /// Runs `action` on the value, which stays as it is meanwhile.
    #[inline]
    pub fn with<R>(&self, handle: u64, action: impl FnOnce(&T) -> R) -> Result<R, Error> {
        let value = self.table.get().borrow(handle, readers::announce(handle, self.is_hot));
        value.map(|value| action(&value)).ok_or_else(|| self.unknown(handle))
    }

    /// The value, unless the handle is bad or this thread has yet to use [`Handles::with`].
    #[inline(always)]
    pub fn borrow_quickly(&self, handle: u64) -> Option<Borrowed<T>> {
        let reading = readers::announce_quickly(handle)?;
        self.table.existing()?.borrow(handle, reading)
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
        table
            .slots
            .existing()
            .map(|slot| slot.handle.load(Ordering::Relaxed))
            .filter(|&handle| handle != VACANT)
            .collect()
    }

    fn exclusively<R>(
        &self,
        handle: u64,
        action: impl FnOnce(&mut Option<T>) -> Option<R>,
    ) -> Result<R, Error> {
        let table = self.table.get();
        let mut vacant = table.vacant.lock();
        let slot = table.slots.get(index_of(handle)).filter(|slot| slot.is_published_as(handle));
        let slot = slot.ok_or_else(|| self.unknown(handle))?;
        slot.handle.store(VACANT, Ordering::Relaxed);
        readers::wait_until_gone(handle);
        // SAFETY: the readers have left, no new one can get in, and the lock is held.
        let value = unsafe { &mut *slot.value.get() };
        let result = action(value);
        match value {
            Some(_) => slot.handle.store(handle, Ordering::Release),
            None => vacant.released.push(index_of(handle)),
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
