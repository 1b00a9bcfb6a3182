//! What the drop-in remembers.
//!
//! A forked child starts afresh: its parent's files are refused there, its batches have no threads,
//! and its locks may be held for good.

use std::collections::BTreeMap;
use std::ffi::c_long;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex};

use crate::batch::Batch;
use crate::files::Identity;
use crate::shim;

#[derive(Default)]
pub struct Registry {
    /// How often the driver is open.
    pub uses: Mutex<c_long>,
    /// A handle is the number of its libgpushim file.
    pub files: Mutex<BTreeMap<shim::File, Identity>>,
    /// Each registered address with its length.
    pub buffers: Mutex<BTreeMap<usize, usize>>,
    pub batches: Mutex<BTreeMap<usize, Arc<Batch>>>,
}

static CURRENT: AtomicPtr<Registry> = AtomicPtr::new(ptr::null_mut());

pub fn registry() -> &'static Registry {
    // SAFETY: a published registry is never freed.
    unsafe { CURRENT.load(Ordering::Acquire).as_ref() }.unwrap_or_else(start_afresh)
}

#[cold]
fn start_afresh() -> &'static Registry {
    extern "C" fn in_child() {
        CURRENT.store(ptr::null_mut(), Ordering::Relaxed);
    }
    // SAFETY: the library is never unloaded, and the handler may run any number of times.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    let fresh = Box::into_raw(Box::default());
    if CURRENT.compare_exchange(ptr::null_mut(), fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
        // SAFETY: another thread's registry won, so nobody has seen this one.
        drop(unsafe { Box::from_raw(fresh) });
    }
    registry()
}
