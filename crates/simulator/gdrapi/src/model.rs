//! Sessions, pins and mappings.
//!
//! Safety, for every function here: handles are live ones from this library, and other pointers are valid.

use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicUsize, fence};

use gpushim_sim_control::{Tracked, complain, host_page, settings};
use gpushim_sys::gdrapi::*;
use libc::{EAGAIN, EBADF, EINVAL, ENODEV, ENOMEM, EOPNOTSUPP};

use crate::driver::Hold;

/// The result of a call, with its errno.
pub type Outcome<T = ()> = Result<T, c_int>;

const GPU_PAGE: usize = 64 << 10;
const SESSIONS: usize = 0;
const PINS: usize = 1;
const MAPPINGS: usize = 2;

/// Open sessions, pins and mappings.
pub static LIVE: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

pub fn version() -> i32 {
    settings().map_or(2060, |settings| settings.gdrcopy_version)
}

pub fn die(complaint: &str) -> ! {
    complain(complaint);
    std::process::abort()
}

pub fn major_and_minor() -> (c_int, c_int) {
    (version() / 1000, version() % 1000 / 10)
}

struct Session {
    uses_dmabuf: bool,
    pins: Vec<gdr_mh_t>,
    _tracked: Tracked,
}

struct Pin {
    hold: Hold,
    info: gdr_info_v2,
    is_aligned: bool,
    mapping: Option<(*mut c_void, usize, Tracked)>,
    _tracked: Tracked,
}

unsafe fn session_of<'a>(handle: gdr_t) -> &'a mut Session {
    // SAFETY: see the top of the file.
    unsafe { &mut *handle.cast() }
}

unsafe fn pin_of<'a>(handle: gdr_mh_t) -> &'a mut Pin {
    // SAFETY: see the top of the file.
    unsafe { &mut *(handle.h as *mut Pin) }
}

/// The definition of one of our exports that the dynamic linker prefers, which may be another library's.
unsafe fn linked<F: Copy>(name: &CStr) -> F {
    // SAFETY: the caller names an export of type `F`, and ours is found if no other is.
    unsafe { std::mem::transmute_copy(&libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr())) }
}

fn outcome(code: c_int) -> Outcome {
    if code == 0 { Ok(()) } else { Err(code) }
}

pub fn open() -> Outcome<gdr_t> {
    if !settings().is_ok_and(|settings| settings.has("gdrcopy")) {
        return Err(ENODEV);
    }
    let uses_dmabuf =
        version() >= 2060 && std::env::var_os("GDRCOPY_USE_DMABUF_MMAP").is_some_and(|value| value == "1");
    LIVE[SESSIONS].fetch_add(1, Relaxed);
    let _tracked = Tracked::new(|| "GDRCopy session".into());
    Ok(Box::into_raw(Box::new(Session { uses_dmabuf, pins: Vec::new(), _tracked })).cast())
}

pub unsafe fn close(session: gdr_t) -> Outcome {
    // SAFETY: see the top of the file.
    unsafe {
        for pin in session_of(session).pins.clone() {
            outcome(linked::<unsafe extern "C" fn(gdr_t, gdr_mh_t) -> c_int>(c"gdr_unpin_buffer")(
                session, pin,
            ))?;
        }
        drop(Box::from_raw(session.cast::<Session>()));
    }
    LIVE[SESSIONS].fetch_sub(1, Relaxed);
    Ok(())
}

pub unsafe fn pin_with_tokens(
    session: gdr_t,
    address: c_ulong,
    size: usize,
    _: u64,
    _: u32,
    handle: Option<&mut gdr_mh_t>,
) -> Outcome {
    // SAFETY: see the top of the file.
    unsafe { pin(session, address, size, GDR_PIN_FLAG_DEFAULT, handle) }
}

pub unsafe fn pin(
    session: gdr_t,
    address: c_ulong,
    size: usize,
    flags: u32,
    handle: Option<&mut gdr_mh_t>,
) -> Outcome {
    // SAFETY: see the top of the file.
    let session = unsafe { session_of(session) };
    // Forcing PCIe needs a platform with a second way to the memory.
    let handle = handle.filter(|_| flags == GDR_PIN_FLAG_DEFAULT && size > 0).ok_or(EINVAL)?;
    let page = if session.uses_dmabuf { host_page() } else { GPU_PAGE };
    let skew = address as usize % page;
    let (va, mapped_size) =
        (address - skew as u64, size.checked_add(skew + page - 1).ok_or(EINVAL)? / page * page);
    let hold = Hold::take(va, mapped_size).ok_or(EINVAL)?;
    let info =
        gdr_info_v2 { va, mapped_size: mapped_size as u64, page_size: page as u32, ..Default::default() };
    let _tracked = Tracked::new(|| format!("GDRCopy pin of {size} bytes"));
    handle.h = Box::into_raw(Box::new(Pin { hold, info, is_aligned: skew == 0, mapping: None, _tracked }))
        as c_ulong;
    session.pins.push(*handle);
    LIVE[PINS].fetch_add(1, Relaxed);
    Ok(())
}

pub unsafe fn unpin(session: gdr_t, handle: gdr_mh_t) -> Outcome {
    type Unmap = unsafe extern "C" fn(gdr_t, gdr_mh_t, *mut c_void, usize) -> c_int;
    // SAFETY: see the top of the file.
    unsafe {
        if let Some((start, size, _)) = pin_of(handle).mapping {
            linked::<Unmap>(c"gdr_unmap")(session, handle, start, size);
        }
        session_of(session).pins.retain(|&pin| pin != handle);
        drop(Box::from_raw(handle.h as *mut Pin));
    }
    LIVE[PINS].fetch_sub(1, Relaxed);
    Ok(())
}

/// Mappings are persistent: freeing the memory never revokes one.
pub fn callback_flag(_: gdr_t, _: gdr_mh_t, flag: &mut c_int) -> Outcome {
    *flag = 0;
    Ok(())
}

pub unsafe fn info(_: gdr_t, handle: gdr_mh_t, info: &mut gdr_info_v2) -> Outcome {
    // SAFETY: see the top of the file.
    *info = unsafe { pin_of(handle) }.info;
    Ok(())
}

/// Upstream asks the kernel module here even when it is not using one.
pub unsafe fn old_info(session: gdr_t, handle: gdr_mh_t, info: &mut gdr_info) -> Outcome {
    // SAFETY: see the top of the file.
    let (session, pin) = unsafe { (session_of(session), pin_of(handle)) };
    if session.uses_dmabuf {
        return Err(EBADF);
    }
    *info = pin.info.into();
    Ok(())
}

pub unsafe fn map_by_default(
    session: gdr_t,
    handle: gdr_mh_t,
    mapped: &mut *mut c_void,
    size: usize,
) -> Outcome {
    type Map = unsafe extern "C" fn(gdr_t, gdr_mh_t, &mut *mut c_void, usize, c_int) -> c_int;
    // SAFETY: see the top of the file.
    unsafe {
        match version() {
            2050.. => outcome(linked::<Map>(c"gdr_map_v2")(session, handle, mapped, size, 0)),
            _ => map(session, handle, mapped, size, 0),
        }
    }
}

pub unsafe fn map(
    session: gdr_t,
    handle: gdr_mh_t,
    mapped: &mut *mut c_void,
    size: usize,
    flags: c_int,
) -> Outcome {
    // SAFETY: see the top of the file.
    let (session, pin) = unsafe { (session_of(session), pin_of(handle)) };
    match flags as gdr_map_flags_t {
        _ if pin.mapping.is_some() => return Err(EAGAIN),
        GDR_MAP_FLAG_DEFAULT | GDR_MAP_FLAG_REQ_WC_MAPPING => {}
        GDR_MAP_FLAG_REQ_CACHE_MAPPING | GDR_MAP_FLAG_REQ_DEVICE_MAPPING if !session.uses_dmabuf => {
            return Err(EOPNOTSUPP);
        }
        _ => return Err(EINVAL),
    }
    if !pin.is_aligned || size == 0 || size as u64 > pin.info.mapped_size {
        return Err(EINVAL);
    }
    let size = size.next_multiple_of(host_page());
    *mapped = pin.hold.map(size).ok_or(ENOMEM)?.as_ptr();
    pin.mapping = Some((*mapped, size, Tracked::new(|| format!("GDRCopy mapping of {size} bytes"))));
    pin.info = pin.info.with_mapping_type(GDR_MAPPING_TYPE_WC);
    LIVE[MAPPINGS].fetch_add(1, Relaxed);
    Ok(())
}

pub unsafe fn unmap(_: gdr_t, handle: gdr_mh_t, mapped: *mut c_void, size: usize) -> Outcome {
    // SAFETY: see the top of the file.
    let pin = unsafe { pin_of(handle) };
    // SAFETY: as above.
    if pin.mapping.is_none() || unsafe { libc::munmap(mapped, size) } != 0 {
        return Err(EINVAL);
    }
    (pin.mapping, pin.info) = (None, pin.info.with_mapping_type(GDR_MAPPING_TYPE_NONE));
    LIVE[MAPPINGS].fetch_sub(1, Relaxed);
    Ok(())
}

pub unsafe fn copy(handle: gdr_mh_t, destination: *mut c_void, source: *const c_void, size: usize) -> c_int {
    // SAFETY: see the top of the file. Copies may overlap in time, so they only share the pin.
    unsafe {
        if (*(handle.h as *const Pin)).mapping.is_none() {
            return EINVAL;
        }
        destination.copy_from(source, size);
    }
    fence(SeqCst);
    0
}

pub unsafe fn driver_version(session: gdr_t, major: &mut c_int, minor: &mut c_int) -> Outcome {
    // SAFETY: see the top of the file.
    if unsafe { session_of(session) }.uses_dmabuf {
        die("gdr_driver_get_version fails an assertion on the dma-buf back end");
    }
    (*major, *minor) = major_and_minor();
    Ok(())
}

pub unsafe fn attribute(session: gdr_t, attribute: gdr_attr_t, value: &mut c_int) -> Outcome {
    // SAFETY: see the top of the file.
    let uses_dmabuf = unsafe { session_of(session) }.uses_dmabuf;
    *value = match attribute {
        GDR_ATTR_USE_PERSISTENT_MAPPING => 1,
        GDR_ATTR_SUPPORT_PIN_FLAG_FORCE_PCIE => uses_dmabuf.into(),
        GDR_ATTR_USING_DMA_BUF_MMAP if version() >= 2060 => uses_dmabuf.into(),
        _ => return Err(EINVAL),
    };
    Ok(())
}

pub fn type_name(kind: gdr_mapping_type_t, name: &mut *const c_char) -> Outcome {
    *name = MAPPING_TYPE_NAMES.get(kind as usize).ok_or(EINVAL)?.as_ptr();
    Ok(())
}
