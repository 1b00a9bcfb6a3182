//! A simulated `libgdrapi.so.2`, with upstream's results, and its faults too.
//!
//! Like upstream it trusts its handles, is not thread-safe, and calls some of its own functions
//! through the dynamic linker. It aborts if two calls other than copies overlap.

mod driver;
mod model;

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::sync::atomic::{AtomicU32, Ordering};

use gpushim_sim_control::{Gate, Library, calls_of, hide_exports, on_load, settings, text};
use gpushim_sys::gdrapi::*;

use crate::model::{LIVE, Outcome, die, version};

/// A line reads `fn name(parameters) = first version => handler;`.
macro_rules! exports {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) = $version:literal => $handler:path;)*) => {
        static GATES: &[&Gate] = &[&OPEN, $(&$name::GATE),*];

        const FIRST_VERSIONS: &[(&str, i32)] = &[$((stringify!($name), $version)),*];
        $(
            mod $name {
                pub static GATE: super::Gate = super::Gate::new(stringify!($name));
            }

            #[unsafe(no_mangle)]
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe extern "C" fn $name($($parameter: $type),*) -> c_int {
                // SAFETY: a handler asks no more of its arguments than upstream does.
                alone(&$name::GATE, $version, || unsafe { $handler($($parameter),*) }).err().unwrap_or(0)
            }
        )*
    };
}

exports! {
    fn gdr_close(session: gdr_t) = 2000 => model::close;
    fn gdr_pin_buffer(session: gdr_t, address: c_ulong, size: usize, token: u64, space: u32, pin: Option<&mut gdr_mh_t>) = 2000 => model::pin_with_tokens;
    fn gdr_pin_buffer_v2(session: gdr_t, address: c_ulong, size: usize, flags: u32, pin: Option<&mut gdr_mh_t>) = 2050 => model::pin;
    fn gdr_unpin_buffer(session: gdr_t, pin: gdr_mh_t) = 2000 => model::unpin;
    fn gdr_get_callback_flag(session: gdr_t, pin: gdr_mh_t, flag: &mut c_int) = 2000 => model::callback_flag;
    fn gdr_get_info(session: gdr_t, pin: gdr_mh_t, info: &mut gdr_info) = 2000 => model::old_info;
    fn gdr_get_info_v2(session: gdr_t, pin: gdr_mh_t, info: &mut gdr_info_v2) = 2040 => model::info;
    fn gdr_map(session: gdr_t, pin: gdr_mh_t, mapped: &mut *mut c_void, size: usize) = 2000 => model::map_by_default;
    fn gdr_map_v2(session: gdr_t, pin: gdr_mh_t, mapped: &mut *mut c_void, size: usize, flags: c_int) = 2050 => model::map;
    fn gdr_unmap(session: gdr_t, pin: gdr_mh_t, mapped: *mut c_void, size: usize) = 2000 => model::unmap;
    fn gdr_driver_get_version(session: gdr_t, major: &mut c_int, minor: &mut c_int) = 2000 => model::driver_version;
    fn gdr_get_attribute(session: gdr_t, attribute: gdr_attr_t, value: &mut c_int) = 2050 => model::attribute;
    fn gdr_get_mapping_type_string(kind: gdr_mapping_type_t, name: &mut *const c_char) = 2050 => model::type_name;
}

on_load!(hide_absent_functions);

extern "C" fn hide_absent_functions() {
    let all =
        FIRST_VERSIONS.iter().copied().chain([&OPEN, &COPY_TO, &COPY_FROM].map(|gate| (gate.name(), 2000)));
    hide_exports(|machine| {
        all.filter(|(name, since)| *since > machine.gdrcopy_version || !machine.has(name))
            .map(|(name, _)| name)
            .collect()
    });
}

static OPEN: Gate = Gate::new("gdr_open");
static COPY_TO: Gate = Gate::new("gdr_copy_to_mapping");
static COPY_FROM: Gate = Gate::new("gdr_copy_from_mapping");

fn alone<T>(gate: &Gate, since: i32, handler: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    /// The process that is in a call, or 0. A forked child may find its parent's number here.
    static CALLER: AtomicU32 = AtomicU32::new(0);
    thread_local! {
        static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
    }
    let (process, is_nested) = (std::process::id(), IS_INSIDE.replace(true));
    if !is_nested && CALLER.swap(process, Ordering::Acquire) == process {
        die("libgdrapi is not thread-safe, but two calls overlap");
    }
    if since > version() {
        die(&format!("{} does not exist in this version of libgdrapi", gate.name()));
    }
    let outcome = gate.pass().map_or_else(handler, Err);
    if !is_nested {
        IS_INSIDE.set(false);
        CALLER.store(0, Ordering::Release);
    }
    outcome
}

#[unsafe(no_mangle)]
extern "C" fn gdr_open() -> gdr_t {
    let gates = GATES.iter().copied().chain([&COPY_TO, &COPY_FROM]);
    if !settings().is_ok_and(|machine| machine.fit(Library::Gdrapi, gates)) {
        return gdr_t::default();
    }
    alone(&OPEN, 2000, model::open).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn gdr_runtime_get_version(major: &mut c_int, minor: &mut c_int) {
    (*major, *minor) = model::major_and_minor();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gdr_copy_to_mapping(
    pin: gdr_mh_t,
    mapped: *mut c_void,
    host: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: upstream's contract.
    COPY_TO.pass_uncounted().unwrap_or_else(|| unsafe { model::copy(pin, mapped, host, size) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gdr_copy_from_mapping(
    pin: gdr_mh_t,
    host: *mut c_void,
    mapped: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: upstream's contract.
    COPY_FROM.pass_uncounted().unwrap_or_else(|| unsafe { model::copy(pin, host, mapped, size) })
}

/// How often a function other than the copies has been called, or -1 if there is none.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    calls_of(GATES.iter().copied(), unsafe { text(name) })
}

/// How many "sessions", "pins" or "mappings" exist; else -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_live(kind: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    let kind = unsafe { text(kind) };
    let index = ["sessions", "pins", "mappings"].iter().position(|&known| known == kind);
    index.map_or(-1, |index| LIVE[index].load(Ordering::Relaxed) as i64)
}
