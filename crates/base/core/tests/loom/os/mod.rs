//! First use, handles and rebinding.

#[path = "../../../src/os/sync/binding.rs"]
mod binding;
#[path = "../../../src/os/fallible.rs"]
pub(crate) mod fallible;
pub(crate) mod primitives;
#[path = "../../../src/os/sync/handles/slot.rs"]
mod slot;
#[path = "../../../src/os/sync/turns.rs"]
mod turns;

use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use loom::thread;

use self::primitives::{AtomicBool, AtomicUsize, UnsafeCell};
use self::slot::{Announcement, Hazard, Slot};
use crate::model;

/// The models have one NUMA node.
#[derive(Debug)]
pub(crate) enum Node {}

#[test]
#[expect(clippy::arc_with_non_send_sync, reason = "loom checks every access to the cell")]
fn first_use_computes_once_and_retries_after_a_failure() {
    model(3, || {
        let shared = Arc::new((turns::Turns::default(), AtomicBool::new(false), UnsafeCell::new(0)));
        let call = |thread| {
            let shared = Arc::clone(&shared);
            move || {
                let (turns, is_done, attempts) = &*shared;
                let _turn = turns.take(thread, Duration::MAX, || is_done.load(Acquire), || ()).unwrap();
                // The first attempt fails.
                if !is_done.load(Acquire) && increment(attempts) == 2 {
                    is_done.store(true, Release);
                }
            }
        };
        let others = [1, 2].map(|thread| thread::spawn(call(thread)));
        call(0)();
        others.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(increment(&shared.2), 3);
    });
}

fn increment(counter: &UnsafeCell<u32>) -> u32 {
    // SAFETY: loom fails the test if another access races with this one.
    counter.with_mut(|count| unsafe {
        *count += 1;
        *count
    })
}

fn a_reader_against_a_writer(announce: fn(&Hazard, u64) -> Option<Announcement>) {
    const FIRST: u64 = 7;
    const SECOND: u64 = 8;
    model(4, move || {
        let shared = Arc::new((Slot::<u64>::default(), Hazard::default()));
        let (slot, hazard) = &*shared;
        // SAFETY: only this thread changes the slot, and it gives the handle that is live.
        let set = |handle, value| unsafe { slot.change(handle, [hazard].into_iter(), |old| *old = value) };
        set(FIRST, Some(FIRST));
        let reader = thread::spawn({
            let shared = Arc::clone(&shared);
            move || {
                for handle in [FIRST, SECOND] {
                    let _announcement = announce(&shared.1, handle).unwrap();
                    // SAFETY: the handle is announced. Loom fails the test if the read races with a change.
                    let seen = unsafe { shared.0.read(handle).map(|value| *value) };
                    assert!(seen.is_none_or(|value| value == handle));
                }
            }
        });
        set(FIRST, Some(FIRST));
        set(FIRST, None);
        set(SECOND, Some(SECOND));
        reader.join().unwrap();
    });
}

#[test]
fn a_handle_is_not_changed_under_a_reader_with_its_own_hazard() {
    a_reader_against_a_writer(Hazard::announce_as_owner);
}

#[test]
fn a_handle_is_not_changed_under_a_reader_with_a_shared_hazard() {
    a_reader_against_a_writer(Hazard::announce);
}

#[test]
fn no_binding_to_a_replaced_driver_outlives_the_replacement() {
    const OLD: usize = 0x10000;
    const NEW: usize = 0x20000;
    model(2, || {
        let shared = Arc::new((binding::Binding::default(), AtomicUsize::new(OLD)));
        let call = |(binding, driver): &(binding::Binding, AtomicUsize)| {
            let look_up = || NonNull::new(ptr::without_provenance_mut(driver.load(Relaxed)));
            binding.get().or_else(|| binding.bind(look_up)).unwrap().addr().get()
        };
        let callers =
            [(); 2].map(|()| Arc::clone(&shared)).map(|shared| thread::spawn(move || call(&shared)));
        shared.1.store(NEW, Relaxed);
        shared.0.withdraw();
        assert_eq!(call(&shared), NEW);
        callers.into_iter().for_each(|thread| _ = thread.join().unwrap());
        assert_eq!(call(&shared), NEW);
    });
}
