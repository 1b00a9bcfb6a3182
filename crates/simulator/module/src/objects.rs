//! The memory that clients hold.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int, c_void};
use std::ptr::NonNull;

use gpushim_sim_control::{PerProcess, driver_export};
use gpushim_sys::nvidia_module::NvHandle;

use crate::machine::{Gpu, MACHINE};

/// By client and handle. Unlike real ones, they outlive a client whose descriptors have all been closed.
pub static OBJECTS: PerProcess<BTreeMap<(NvHandle, NvHandle), Object>> = PerProcess::new();

pub struct Object {
    /// The simulated driver's hold on the memory.
    hold: usize,
    pub size: usize,
    pub gpu: Gpu,
    /// How much of the window it takes.
    pub exposed: u64,
}

impl Object {
    /// For a descriptor that the driver has exported.
    pub fn of_descriptor(descriptor: c_int) -> Option<Self> {
        Self::held_by(c"gpushim_sim_hold_descriptor", descriptor)
    }

    pub fn of_the_drivers(object: NvHandle) -> Option<Self> {
        Self::held_by(c"gpushim_sim_hold_object", object as c_int)
    }

    fn held_by(function: &CStr, name: c_int) -> Option<Self> {
        type Hold = extern "C" fn(c_int, &mut usize, &mut usize) -> Option<NonNull<c_void>>;
        let (mut size, mut gpu) = (0, 0);
        // SAFETY: both exports have this type.
        let hold = unsafe { driver_export::<Hold>(function) }?(name, &mut size, &mut gpu)?;
        Some(Self { hold: hold.addr().get(), size, gpu: Gpu(gpu as u32), exposed: 0 })
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: this is the export's type, and the hold is not used again.
        unsafe { driver_export::<extern "C" fn(usize)>(c"gpushim_sim_release") }
            .inspect(|release| release(self.hold));
    }
}

/// False if there is no such object.
///
/// # Safety
/// The `len` bytes at `target` are the caller's to replace.
pub unsafe fn alias(name: (NvHandle, NvHandle), offset: u64, len: usize, target: *mut c_void) -> bool {
    type Alias = unsafe extern "C" fn(usize, usize, usize, *mut c_void) -> bool;
    let hold = OBJECTS.lock().get(&name).map(|object| object.hold);
    // SAFETY: this is the export's type, and the caller's promise is the one that it asks for.
    unsafe {
        hold.zip(driver_export::<Alias>(c"gpushim_sim_alias"))
            .is_some_and(|(hold, alias)| alias(hold, offset as usize, len, target))
    }
}

pub fn has_room(gpu: Gpu, len: u64) -> bool {
    let used: u64 =
        OBJECTS.lock().values().filter(|object| object.gpu == gpu).map(|object| object.exposed).sum();
    used + len <= MACHINE.lock().window_size
}

pub fn is_driver_simulated() -> bool {
    // SAFETY: the function is not called.
    unsafe { driver_export::<extern "C" fn()>(c"gpushim_sim_alias") }.is_some()
}
