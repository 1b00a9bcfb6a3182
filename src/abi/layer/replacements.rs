//! The driver functions that the layer replaces, and when. All others lead straight to the real driver.

use std::cell::Cell;
use std::ffi::*;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_core::gpu::layer::Declared::{Device, Either, Host};
use gpushim_core::gpu::layer::{
    Arguments, Call, Memory, Options, Queue, captures, contexts, forwarding, journal, mappable,
};
use gpushim_core::loader::drop_in;
use gpushim_sys::cuda::*;
use gpushim_sys::{EntryPoint, cuda_function};

use super::handlers::{self, Errno, copy, guarded_call};

#[derive(Clone, Copy)]
enum When {
    Always,
    /// For a report or a trace.
    Journal,
    Mappable,
    JournalOrMappable,
    /// Where no real driver was found.
    NoDriver,
}

struct Replacement {
    entry: &'static EntryPoint,
    when: When,
    address: fn() -> *mut c_void,
    /// The real driver's function. It is set before the replacement is handed out.
    original: &'static AtomicPtr<c_void>,
}

/// A line reads `when: symbol | symbol => |call, parameters| body;`. The signatures are the registry's.
macro_rules! replacements {
    (@line $when:ident [$($symbol:ident)+] $handler:tt) => {
        &[$(cuda_function!(symbol $symbol => replacements { @one $when $handler })),+]
    };
    (@one $when:ident { ($($name:pat_param),+) $body:expr } fn $symbol:ident($($parameter:ident: $type:ty),*) $($rest:tt)*) => {{
        static ORIGINAL: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

        #[allow(non_snake_case, clippy::macro_metavars_in_unsafe)]
        unsafe extern "C-unwind" fn replacement($($parameter: $type),*) -> CUresult {
            type Function = unsafe extern "C-unwind" fn($($type),*) -> CUresult;
            // SAFETY: the original has this signature, and no body asks more of the arguments than it does.
            unsafe {
                let original = std::mem::transmute::<*mut c_void, Option<Function>>(ORIGINAL.load(Ordering::Acquire));
                let errno = Cell::new(Errno::now());
                let forward = || {
                    errno.get().restore();
                    let code = original.map_or(CUDA_ERROR_NOT_SUPPORTED, |original| original($($parameter),*));
                    errno.set(Errno::now());
                    code
                };
                let ($($name),+) = (Call { entry: &entry_points::$symbol, forward: &forward }, $($parameter),*);
                let code = $body;
                errno.get().restore();
                code
            }
        }

        Replacement { entry: &entry_points::$symbol, when: When::$when, address: || replacement as *mut _, original: &ORIGINAL }
    }};
    ($($when:ident: $($symbol:ident)|+ => |$($name:pat_param),+| $body:expr;)*) => {
        static REPLACEMENTS: &[&[Replacement]] =
            &[$(replacements!(@line $when [$($symbol)+] { ($($name),+) $body })),*];
    };
}

replacements! {
    Always: cuGetProcAddress => |call, name, function, _, _| look_up(call, name, function);
    Always: cuGetProcAddress_v2 => |call, name, function, _, _, _| look_up(call, name, function);
    Always: cuInit => |call, _| handlers::start(call);
    NoDriver: cuGetErrorName => |_, code, text| handlers::explain(forwarding::error_name, code, text.as_mut());
    NoDriver: cuGetErrorString => |_, code, text| handlers::explain(forwarding::error_text, code, text.as_mut());

    Always: cuMemcpy | cuMemcpy_ptds => |call, to, from, len|
        copy(call, Arguments::linear((Either, to), (Either, from), len), Queue::BLOCKING);
    Always: cuMemcpyAsync | cuMemcpyAsync_ptsz => |call, to, from, len, stream|
        copy(call, Arguments::linear((Either, to), (Either, from), len), Queue::on(stream));
    Always: cuMemcpyHtoD_v2 | cuMemcpyHtoD_v2_ptds => |call, to, from, len|
        copy(call, Arguments::linear((Device, to), (Host, from as u64), len), Queue::BLOCKING);
    Always: cuMemcpyHtoDAsync_v2 | cuMemcpyHtoDAsync_v2_ptsz => |call, to, from, len, stream|
        copy(call, Arguments::linear((Device, to), (Host, from as u64), len), Queue::on(stream));
    Always: cuMemcpyDtoH_v2 | cuMemcpyDtoH_v2_ptds => |call, to, from, len|
        copy(call, Arguments::linear((Host, to as u64), (Device, from), len), Queue::BLOCKING);
    Always: cuMemcpyDtoHAsync_v2 | cuMemcpyDtoHAsync_v2_ptsz => |call, to, from, len, stream|
        copy(call, Arguments::linear((Host, to as u64), (Device, from), len), Queue::on(stream));
    Journal: cuMemcpyDtoD_v2 | cuMemcpyDtoD_v2_ptds => |call, to, from, len|
        copy(call, Arguments::linear((Device, to), (Device, from), len), Queue::BLOCKING);
    Journal: cuMemcpyDtoDAsync_v2 | cuMemcpyDtoDAsync_v2_ptsz => |call, to, from, len, stream|
        copy(call, Arguments::linear((Device, to), (Device, from), len), Queue::on(stream));
    Always: cuMemcpy2D_v2 | cuMemcpy2D_v2_ptds | cuMemcpy2DUnaligned_v2 | cuMemcpy2DUnaligned_v2_ptds
        => |call, plane| copy(call, Arguments::plane(plane), Queue::BLOCKING);
    Always: cuMemcpy2DAsync_v2 | cuMemcpy2DAsync_v2_ptsz => |call, plane, stream|
        copy(call, Arguments::plane(plane), Queue::on(stream));
    Always: cuMemcpy3D_v2 | cuMemcpy3D_v2_ptds => |call, volume|
        copy(call, Arguments::volume(volume), Queue::BLOCKING);
    Always: cuMemcpy3DAsync_v2 | cuMemcpy3DAsync_v2_ptsz => |call, volume, stream|
        copy(call, Arguments::volume(volume), Queue::on(stream));
    Always: cuMemcpyBatchAsync | cuMemcpyBatchAsync_ptsz
        => |call, to, from, lens, count, attributes, starts, attribute_count, failed_index, stream| {
            let list = Arguments::list((to, from, lens, count), (attributes, starts, attribute_count));
            handlers::copy_with_index(call, list, Queue::on(stream), failed_index)
        };
    Always: cuMemcpyBatchAsync_v2 | cuMemcpyBatchAsync_v2_ptsz
        => |call, to, from, lens, count, attributes, starts, attribute_count, stream| {
            let list = Arguments::list((to, from, lens, count), (attributes, starts, attribute_count));
            copy(call, list, Queue::on(stream))
        };
    Always: cuMemcpy3DBatchAsync | cuMemcpy3DBatchAsync_ptsz => |call, count, boxes, failed_index, flags, stream|
        handlers::copy_with_index(call, Arguments::boxes(boxes, count, flags), Queue::on(stream), failed_index);
    Always: cuMemcpy3DBatchAsync_v2 | cuMemcpy3DBatchAsync_v2_ptsz => |call, count, boxes, flags, stream|
        copy(call, Arguments::boxes(boxes, count, flags), Queue::on(stream));

    Always: cuStreamBeginCapture | cuStreamBeginCapture_ptsz => |call, stream|
        guarded_call(|| captures::begin(call, Queue::on(stream)));
    Always: cuStreamBeginCapture_v2 | cuStreamBeginCapture_v2_ptsz => |call, stream, _|
        guarded_call(|| captures::begin(call, Queue::on(stream)));
    Always: cuStreamBeginCaptureToGraph | cuStreamBeginCaptureToGraph_ptsz => |call, stream, _, _, _, _, _|
        guarded_call(|| captures::begin(call, Queue::on(stream)));
    Always: cuStreamEndCapture | cuStreamEndCapture_ptsz => |call, stream, _|
        guarded_call(|| captures::end(call, Queue::on(stream)));
    Always: cuStreamDestroy | cuStreamDestroy_v2 => |call, stream|
        handlers::after(call, || captures::after_stream_end(stream.addr()));
    Always: cuDevicePrimaryCtxRetain => |call, context, device|
        handlers::after(call, || contexts::note_primary(device, *context));
    Always: cuCtxDestroy | cuCtxDestroy_v2 => |call, context| guarded_call(|| contexts::destroy(call, context));
    Always: cuDevicePrimaryCtxRelease | cuDevicePrimaryCtxRelease_v2 | cuDevicePrimaryCtxReset
        | cuDevicePrimaryCtxReset_v2 => |call, device| guarded_call(|| contexts::release_primary(call, device));

    JournalOrMappable: cuMemAlloc_v2 => |call, address, len|
        handlers::allocate(call, |call| mappable::allocate(call, address, len), || (Memory::At(*address), len));
    JournalOrMappable: cuMemCreate => |call, handle, len, properties, flags| {
        let mappably = |call: Call| mappable::create(call, handle, (len, properties, flags));
        handlers::allocate(call, mappably, || (Memory::Handle(*handle), len))
    };
    Journal: cuMemAllocPitch_v2 => |call, address, pitch, _, height, _|
        guarded_call(|| journal::allocate(call, || (Memory::At(*address), *pitch * height)));
    Journal: cuMemAllocManaged | cuMemAllocAsync | cuMemAllocAsync_ptsz => |call, address, len, _|
        guarded_call(|| journal::allocate(call, || (Memory::At(*address), len)));
    Journal: cuMemAllocFromPoolAsync | cuMemAllocFromPoolAsync_ptsz => |call, address, len, _, _|
        guarded_call(|| journal::allocate(call, || (Memory::At(*address), len)));
    JournalOrMappable: cuMemFree_v2 => |call, address| handlers::free(call, address, Queue::BLOCKING);
    JournalOrMappable: cuMemFreeAsync | cuMemFreeAsync_ptsz => |call, address, stream|
        handlers::free(call, address, Queue::on(stream));
    Journal: cuMemRelease => |call, handle| guarded_call(|| journal::free(call, Memory::Handle(handle)));

    Mappable: cuCtxEnablePeerAccess => |call, owner, _| guarded_call(|| mappable::enable_peer_access(call, owner));
    Mappable: cuMemGetAddressRange_v2 => |call, base, len, address|
        guarded_call(|| mappable::address_range(call, address, base, len));
    Mappable: cuPointerGetAttribute => |call, value, attribute, address|
        guarded_call(|| mappable::get_attributes(call, address, (1, &attribute, &value)));
    Mappable: cuPointerGetAttributes => |call, count, attributes, values, address|
        guarded_call(|| mappable::get_attributes(call, address, (count, attributes, values)));
    Mappable: cuPointerSetAttribute => |call, value, attribute, address|
        guarded_call(|| mappable::set_attribute(call, value, attribute, address));
}

fn replacement_of(symbol: &CStr) -> Option<&'static Replacement> {
    let (options, has_driver) = (Options::get(), forwarding::driver().is_ok());
    let listed =
        REPLACEMENTS.iter().copied().flatten().find(|replacement| replacement.entry.symbol == symbol);
    listed.filter(|replacement| match replacement.when {
        When::NoDriver => !has_driver,
        When::Always => true,
        When::Journal => options.keeps_journal(),
        When::Mappable => options.mappable,
        When::JournalOrMappable => options.keeps_journal() || options.mappable,
    })
}

/// What the drop-in's export `symbol` is to call.
pub(super) fn bind(symbol: &CStr) -> Option<NonNull<c_void>> {
    let Some(replacement) = replacement_of(symbol) else { return forwarding::function(symbol) };
    if !matches!(replacement.when, When::NoDriver) {
        replacement.original.store(forwarding::function(symbol)?.as_ptr(), Ordering::Release);
    }
    NonNull::new((replacement.address)())
}

/// Whether a lookup must give the drop-in's export, and not the real driver's function. A journal notes the
/// failures of all functions.
pub(super) fn is_wanted(symbol: &CStr) -> bool {
    Options::get().keeps_journal() || replacement_of(symbol).is_some()
}

/// The drop-in's export for what `cuGetProcAddress` has found, if it is wanted. The driver chooses by name,
/// version and flags, and its choice is known by its address.
fn export_for(name: &CStr, found: NonNull<c_void>) -> Option<NonNull<c_void>> {
    let forms = REPLACEMENTS.iter().copied().flatten().filter(|replacement| replacement.entry.name == name);
    let replaced =
        forms.map(|replacement| replacement.entry.symbol).find(|symbol| forwarding::is_at(symbol, found));
    let noted = || Options::get().keeps_journal().then(|| forwarding::symbol_at(name, found))?;
    let symbol = replaced.or_else(noted).filter(|symbol| is_wanted(symbol))?;
    drop_in::exports()?.get(symbol)
}

/// # Safety
/// The arguments are fit for `cuGetProcAddress`.
unsafe fn look_up(call: Call, name: *const c_char, function: *mut *mut c_void) -> CUresult {
    // SAFETY: the caller's promise.
    handlers::after(call, || unsafe {
        if let Some(function) = function.as_mut().filter(|_| !name.is_null())
            && let Some(export) =
                NonNull::new(*function).and_then(|found| export_for(CStr::from_ptr(name), found))
        {
            *function = export.as_ptr();
        }
    })
}
