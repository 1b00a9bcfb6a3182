//! A program's objects that live for as long as it, a graph or a launch refers to them.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Weak};

use gpushim_sim_control::Mutex;

use super::Work;
use crate::handle::{self, Handle};
use crate::outcome::{Outcome, required};

static OBJECTS: Mutex<BTreeMap<Handle, Weak<UserObject>>> = Mutex::new(BTreeMap::new());

pub struct UserObject {
    pub handle: Handle,
    destructor: Work,
}

impl UserObject {
    /// # Safety
    /// Any thread can call `destroy` with `data`.
    pub unsafe fn new(destroy: unsafe extern "C" fn(*mut c_void), data: *mut c_void) -> Arc<Self> {
        let destructor = Work::HostFunction { function: destroy, user_data: data as usize };
        let object = Arc::new(Self { handle: handle::new(), destructor });
        OBJECTS.lock().insert(object.handle, Arc::downgrade(&object));
        object
    }

    pub fn of(handle: Handle) -> Outcome<Arc<Self>> {
        required(OBJECTS.lock().get(&handle).and_then(Weak::upgrade))
    }
}

impl Drop for UserObject {
    /// As on a GPU, the destructor runs on another thread, so it may wait for a lock that the releasing one holds.
    fn drop(&mut self) {
        OBJECTS.lock().remove(&self.handle);
        let destructor = self.destructor.clone();
        std::thread::spawn(move || destructor.run());
    }
}

/// The references that one owner holds, with their counts.
#[derive(Clone, Default)]
pub struct References(BTreeMap<Handle, (Arc<UserObject>, u64)>);

impl References {
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, object: Arc<UserObject>, count: u32) {
        self.0.entry(object.handle).or_insert((object, 0)).1 += u64::from(count);
    }

    pub fn remove(&mut self, handle: Handle, count: u32) -> Outcome {
        let (_, held) = required(self.0.get_mut(&handle))?;
        *held = required(held.checked_sub(count.into()))?;
        if *held == 0 {
            self.0.remove(&handle);
        }
        Ok(())
    }
}
