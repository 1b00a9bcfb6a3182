//! A wrapper for each function of the registry, which takes its calls through the gate and notes their failures.

use std::any::Any;
use std::ffi::*;
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering};

use gpushim_core::layer::gate::{Passage, Target};
use gpushim_core::layer::{Options, Role, StreamArgument, driver, journal};
use gpushim_sys::EntryPoint;
use gpushim_sys::cuda::*;

use super::handlers::guarded;

struct Watcher {
    entry: &'static EntryPoint,
    takes_stream: fn() -> bool,
    address: *const c_void,
    /// The real driver's function, and its [`Role`]. Both are set before the watcher is handed out.
    original: AtomicPtr<c_void>,
    role: AtomicU8,
}

// SAFETY: the address is that of a function.
unsafe impl Sync for Watcher {}

fn is_stream<T: Any>() -> bool {
    [std::any::TypeId::of::<CUstream>(), std::any::TypeId::of::<*const CUlaunchConfig>()]
        .contains(&std::any::TypeId::of::<T>())
}

/// Where a call works, if this parameter is a context or a device. The compiler leaves one branch.
#[inline(always)]
fn scope_of(parameter: &dyn Any) -> Target {
    Target::all_streams(parameter.downcast_ref().copied(), parameter.downcast_ref().copied())
}

/// The stream that a parameter names, if it is of a type that does. The compiler leaves one branch.
///
/// # Safety
/// The parameter is fit for the driver.
#[inline(always)]
unsafe fn stream_in(parameter: &dyn Any) -> Option<CUstream> {
    let configured = || {
        // SAFETY: the caller's promise.
        unsafe { parameter.downcast_ref::<*const CUlaunchConfig>()?.as_ref() }.map(|launch| launch.hStream)
    };
    parameter.downcast_ref().copied().or_else(configured)
}

impl Watcher {
    /// # Safety
    /// The stream is fit for the driver.
    #[inline(never)]
    unsafe fn pass_gate(&self, stream: Option<CUstream>, first: Option<Target>) -> Option<Passage> {
        const QUEUES: u8 = Role::Queues as u8;
        const ENDS_CONTEXT: u8 = Role::EndsContext as u8;
        const EVERYWHERE: u8 = Role::Everywhere as u8;
        Passage::take(match self.role.load(Ordering::Relaxed) {
            QUEUES => {
                // SAFETY: the caller's promise.
                stream
                    .map_or(StreamArgument::BLOCKING, |stream| unsafe { StreamArgument::on(stream) })
                    .target(self.entry)
            }
            ENDS_CONTEXT => first?,
            EVERYWHERE => Target::all_streams(None, None),
            _ => return None,
        })
    }

    #[cold]
    fn note_failure(&self, code: CUresult) {
        if code != CUDA_ERROR_NOT_READY && Options::get().keeps_journal() {
            guarded((), || journal::failure(self.entry.symbol, code));
        }
    }
}

macro_rules! watchers {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty
        = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*) => {
        #[allow(non_camel_case_types)]
        enum Index { $($symbol),* }

        static WATCHERS: [Watcher; [$(Index::$symbol),*].len()] = [$(Watcher {
            entry: &entry_points::$symbol,
            takes_stream: || false $(|| is_stream::<$type>())*,
            address: $symbol as *const _,
            original: AtomicPtr::new(ptr::null_mut()),
            role: AtomicU8::new(0),
        }),*];
    $(
        // A callback's exception, or a thread's cancellation, must be able to unwind through.
        #[allow(non_snake_case, clippy::too_many_arguments)]
        unsafe extern "C-unwind" fn $symbol($($parameter: $type),*) -> CUresult {
            type Function = unsafe extern "C-unwind" fn($($type),*) -> $result;
            let watcher = &WATCHERS[Index::$symbol as usize];
            // SAFETY: the original has this signature, and nothing here asks more of the arguments than it does.
            let code = unsafe {
                let _passage = watcher.pass_gate(None $(.or(stream_in(&$parameter)))*, None $(.or(Some(scope_of(&$parameter))))*);
                std::mem::transmute::<*mut c_void, Function>(watcher.original.load(Ordering::Acquire))($($parameter),*)
            };
            if code != CUDA_SUCCESS {
                watcher.note_failure(code);
            }
            code
        }
    )*};
}

gpushim_sys::cuda_functions!(watchers);

/// What is to be called in place of `function`, which is the driver's `symbol`.
pub(super) fn in_front_of(symbol: &CStr, function: *mut c_void) -> *mut c_void {
    // The registry is sorted by name, which is the start of the symbol.
    let after = WATCHERS.partition_point(|watcher| watcher.entry.name <= symbol);
    let Some(watcher) = WATCHERS[..after].iter().rfind(|watcher| watcher.entry.symbol == symbol) else {
        return function;
    };
    let role = if driver::may_use_engine() {
        Role::of(watcher.entry, (watcher.takes_stream)())
    } else {
        Role::Bystander
    };
    watcher.original.store(function, Ordering::Release);
    watcher.role.store(role as u8, Ordering::Relaxed);
    if role != Role::Bystander || Options::get().keeps_journal() {
        watcher.address.cast_mut()
    } else {
        function
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each function of the registry up to this version has been read for its role. After `make registry`, read the new
    /// ones, list in `roles.rs` those that need it, and raise both numbers.
    const READ_UP_TO: (i32, usize) = (13050, 723);

    fn role_of(symbol: &str) -> Role {
        let watcher = WATCHERS.iter().find(|watcher| watcher.entry.symbol.to_str() == Ok(symbol)).unwrap();
        Role::of(watcher.entry, (watcher.takes_stream)())
    }

    #[test]
    fn no_function_is_newer_than_the_roles() {
        let newest = WATCHERS.iter().map(|watcher| watcher.entry.version).max().unwrap();
        let unread = Vec::from_iter(
            WATCHERS
                .iter()
                .filter(|watcher| watcher.entry.version > READ_UP_TO.0)
                .map(|watcher| watcher.entry.symbol),
        );
        assert_eq!((newest, WATCHERS.len()), READ_UP_TO, "{unread:?}");
    }

    #[test]
    fn whatever_looks_as_if_it_queues_work_captures_or_ends_a_context_passes_the_gate() {
        let words = ["Async", "Begin", "Launch", "Memcpy", "Memset", "Record", "Wait", "WriteValue"];
        let endings = ["Destroy", "Detach", "Release", "Reset"];
        let only_describes = |name: &str| {
            name.starts_with("cuGraph") && name.contains("Node")
                || name.contains("AsyncNotification")
                || name == "cuCtxResetPersistingL2Cache"
        };
        for entry in WATCHERS.iter().map(|watcher| watcher.entry) {
            let (name, symbol) = (entry.name.to_str().unwrap(), entry.symbol.to_str().unwrap());
            let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
            if (has(&words) || name.contains("Ctx") && has(&endings)) && !only_describes(name) {
                assert_ne!(role_of(symbol), Role::Bystander, "{symbol}");
            }
        }
    }

    #[test]
    fn a_stream_is_found_wherever_it_is_and_inquiries_pass() {
        for symbol in ["cuLaunchKernelEx", "cuGraphLaunch_ptsz", "cuMemsetD8_v2", "cuStreamBeginCaptureToCig"]
        {
            assert_eq!(role_of(symbol), Role::Queues, "{symbol}");
        }
        for symbol in ["cuCtxDetach", "cuDevicePrimaryCtxReset_v2"] {
            assert_eq!(role_of(symbol), Role::EndsContext, "{symbol}");
        }
        assert_eq!(role_of("cuGreenCtxDestroy"), Role::Everywhere);
        for symbol in ["cuStreamQuery", "cuStreamSynchronize_ptsz", "cuMemAlloc_v2"] {
            assert_eq!(role_of(symbol), Role::Bystander, "{symbol}");
        }
    }

    #[test]
    fn every_symbol_finds_its_watcher() {
        for watcher in &WATCHERS {
            let function = ptr::from_ref(watcher).cast_mut().cast();
            in_front_of(watcher.entry.symbol, function);
            assert_eq!(watcher.original.load(Ordering::Relaxed), function, "{:?}", watcher.entry.symbol);
        }
    }
}
