//! The driver functions that the layer replaces, and when.

use std::cell::Cell;
use std::ffi::*;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_core::layer::Arguments::Linear;
use gpushim_core::layer::Declared::{Device, Either, Host};
use gpushim_core::layer::{AllocationId, Call, Options, StreamArgument, driver, gate, journal, pinning};
use gpushim_sys::cuda::*;
use gpushim_sys::{EntryPoint, cuda_function};

use super::arguments;
use super::handlers::{self, Errno, copy, guarded_call};

#[derive(Clone, Copy)]
enum When {
    Always,
    /// Where copies may go through the engine, or are noted.
    EngineOrJournal,
    Engine,
    /// For a report or a trace.
    Journal,
}

struct Replacement {
    entry: &'static EntryPoint,
    when: When,
    address: fn() -> *mut c_void,
    /// What it stands in front of. It is set before the replacement is handed out.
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
    Always: cuGetProcAddress => |call, _, function, version, _| look_up(call, function, version);
    Always: cuGetProcAddress_v2 => |call, _, function, version, _, _| look_up(call, function, version);
    Always: cuInit => |call, _| handlers::start(call);

    EngineOrJournal: cuMemcpy | cuMemcpy_ptds => |call, to, from, len|
        copy(call, Linear((Either, to), (Either, from), len), StreamArgument::BLOCKING);
    EngineOrJournal: cuMemcpyAsync | cuMemcpyAsync_ptsz => |call, to, from, len, stream|
        copy(call, Linear((Either, to), (Either, from), len), StreamArgument::on(stream));
    EngineOrJournal: cuMemcpyHtoD_v2 | cuMemcpyHtoD_v2_ptds => |call, to, from, len|
        copy(call, Linear((Device, to), (Host, from as u64), len), StreamArgument::BLOCKING);
    EngineOrJournal: cuMemcpyHtoDAsync_v2 | cuMemcpyHtoDAsync_v2_ptsz => |call, to, from, len, stream|
        copy(call, Linear((Device, to), (Host, from as u64), len), StreamArgument::on(stream));
    EngineOrJournal: cuMemcpyDtoH_v2 | cuMemcpyDtoH_v2_ptds => |call, to, from, len|
        copy(call, Linear((Host, to as u64), (Device, from), len), StreamArgument::BLOCKING);
    EngineOrJournal: cuMemcpyDtoHAsync_v2 | cuMemcpyDtoHAsync_v2_ptsz => |call, to, from, len, stream|
        copy(call, Linear((Host, to as u64), (Device, from), len), StreamArgument::on(stream));
    Journal: cuMemcpyDtoD_v2 | cuMemcpyDtoD_v2_ptds => |call, to, from, len|
        copy(call, Linear((Device, to), (Device, from), len), StreamArgument::BLOCKING);
    Journal: cuMemcpyDtoDAsync_v2 | cuMemcpyDtoDAsync_v2_ptsz => |call, to, from, len, stream|
        copy(call, Linear((Device, to), (Device, from), len), StreamArgument::on(stream));
    EngineOrJournal: cuMemcpy2D_v2 | cuMemcpy2D_v2_ptds | cuMemcpy2DUnaligned_v2 | cuMemcpy2DUnaligned_v2_ptds
        => |call, plane| copy(call, arguments::plane(plane), StreamArgument::BLOCKING);
    EngineOrJournal: cuMemcpy2DAsync_v2 | cuMemcpy2DAsync_v2_ptsz => |call, plane, stream|
        copy(call, arguments::plane(plane), StreamArgument::on(stream));
    EngineOrJournal: cuMemcpy3D_v2 | cuMemcpy3D_v2_ptds => |call, volume|
        copy(call, arguments::volume(volume), StreamArgument::BLOCKING);
    EngineOrJournal: cuMemcpy3DAsync_v2 | cuMemcpy3DAsync_v2_ptsz => |call, volume, stream|
        copy(call, arguments::volume(volume), StreamArgument::on(stream));
    EngineOrJournal: cuMemcpyBatchAsync | cuMemcpyBatchAsync_ptsz
        => |call, to, from, lens, count, attributes, starts, attribute_count, failed_index, stream| {
            let list = arguments::list((to, from, lens, count), (attributes, starts, attribute_count));
            handlers::copy_with_index(call, list, StreamArgument::on(stream), failed_index)
        };
    EngineOrJournal: cuMemcpyBatchAsync_v2 | cuMemcpyBatchAsync_v2_ptsz
        => |call, to, from, lens, count, attributes, starts, attribute_count, stream| {
            let list = arguments::list((to, from, lens, count), (attributes, starts, attribute_count));
            copy(call, list, StreamArgument::on(stream))
        };
    EngineOrJournal: cuMemcpy3DBatchAsync | cuMemcpy3DBatchAsync_ptsz => |call, count, boxes, failed_index, flags, stream|
        handlers::copy_with_index(call, arguments::boxes(boxes, count, flags), StreamArgument::on(stream), failed_index);
    EngineOrJournal: cuMemcpy3DBatchAsync_v2 | cuMemcpy3DBatchAsync_v2_ptsz => |call, count, boxes, flags, stream|
        copy(call, arguments::boxes(boxes, count, flags), StreamArgument::on(stream));
    EngineOrJournal: cuMemcpyWithAttributesAsync | cuMemcpyWithAttributesAsync_ptsz
        => |call, to, from, len, attributes, stream|
            copy(call, arguments::list((&to, &from, &len, 1), (attributes, &0, 1)), StreamArgument::on(stream));
    EngineOrJournal: cuMemcpy3DWithAttributesAsync | cuMemcpy3DWithAttributesAsync_ptsz => |call, one, flags, stream|
        copy(call, arguments::boxes(one, 1, flags), StreamArgument::on(stream));

    Engine: cuStreamCreate => |call, stream, flags| handlers::after(call, || gate::note_stream(*stream, flags));
    Engine: cuStreamCreateWithPriority => |call, stream, flags, _|
        handlers::after(call, || gate::note_stream(*stream, flags));
    Engine: cuGreenCtxStreamCreate => |call, stream, _, flags, _|
        handlers::after(call, || gate::note_stream(*stream, flags));
    Always: cuStreamDestroy | cuStreamDestroy_v2 => |call, stream| handlers::destroy_stream(call, stream, StreamArgument::on(stream));

    Always: cuStreamBeginCapture_v2 | cuStreamBeginCapture_v2_ptsz => |call, stream, _|
        handlers::after(call, || StreamArgument::on(stream).note_capture(call.entry, true));
    Always: cuStreamBeginCaptureToGraph | cuStreamBeginCaptureToGraph_ptsz => |call, stream, _, _, _, _, _|
        handlers::after(call, || StreamArgument::on(stream).note_capture(call.entry, true));
    Always: cuStreamEndCapture | cuStreamEndCapture_ptsz => |call, stream, _| handlers::end_capture(call, StreamArgument::on(stream));

    Always: cuCtxDestroy | cuCtxDestroy_v2 | cuCtxDetach | cuDevicePrimaryCtxRelease | cuDevicePrimaryCtxRelease_v2
        | cuDevicePrimaryCtxReset | cuDevicePrimaryCtxReset_v2 => |call, _| handlers::after(call, handlers::clean_up_after_context);
    Always: cuMemFree_v2 => |call, address| handlers::free(call, address);
    Always: cuMemFreeAsync | cuMemFreeAsync_ptsz => |call, address, _| handlers::free_in_stream(call, address);
    Always: cuMemUnmap => |call, address, len| handlers::unmap(call, address, len);

    Engine: cuMemHostAlloc => |call, address, len, flags|
        guarded_call(call, |call| pinning::allocate(call, address.as_mut(), len, flags));
    Engine: cuMemAllocHost_v2 => |call, address, len|
        guarded_call(call, |call| pinning::allocate(call, address.as_mut(), len, 0));
    Always: cuMemFreeHost => |call, address| guarded_call(call, |call| pinning::free(call, address as u64));
    Engine: cuMemHostRegister | cuMemHostRegister_v2 => |call, address, len, flags|
        guarded_call(call, |call| pinning::register(call, address as u64, len, flags));
    Engine: cuMemHostUnregister => |call, address| guarded_call(call, |call| pinning::unregister(call, address as u64));

    Journal: cuMemAlloc_v2 => |call, address, len|
        guarded_call(call, |call| journal::allocate(call, || (AllocationId::At(*address), len)));
    Journal: cuMemCreate => |call, handle, len, _, _|
        guarded_call(call, |call| journal::allocate(call, || (AllocationId::Handle(*handle), len)));
    Journal: cuMemAllocPitch_v2 => |call, address, pitch, _, height, _|
        guarded_call(call, |call| journal::allocate(call, || (AllocationId::At(*address), *pitch * height)));
    Journal: cuMemAllocManaged | cuMemAllocAsync | cuMemAllocAsync_ptsz => |call, address, len, _|
        guarded_call(call, |call| journal::allocate(call, || (AllocationId::At(*address), len)));
    Journal: cuMemAllocFromPoolAsync | cuMemAllocFromPoolAsync_ptsz => |call, address, len, _, _|
        guarded_call(call, |call| journal::allocate(call, || (AllocationId::At(*address), len)));
    Journal: cuMemRelease => |call, handle| guarded_call(call, |call| journal::free(call, AllocationId::Handle(handle)));
}

/// What is to be called in place of `function`, which does the job of the driver's `symbol`.
pub(super) fn in_front_of(symbol: &CStr, function: *mut c_void) -> *mut c_void {
    let options = Options::get();
    let listed =
        REPLACEMENTS.iter().copied().flatten().find(|replacement| replacement.entry.symbol == symbol);
    let wanted = listed.filter(|replacement| match replacement.when {
        When::Always => true,
        When::Engine => driver::may_use_engine(),
        When::EngineOrJournal => driver::may_use_engine() || options.keeps_journal(),
        When::Journal => options.keeps_journal(),
    });
    wanted.map_or(function, |replacement| {
        replacement.original.store(function, Ordering::Release);
        (replacement.address)()
    })
}

/// # Safety
/// The arguments are fit for `cuGetProcAddress`.
unsafe fn look_up(call: Call, function: *mut *mut c_void, version: c_int) -> CUresult {
    let code = (call.forward)();
    // SAFETY: the caller's promise.
    if let Some(function) = unsafe { function.as_mut() }.filter(|_| code == CUDA_SUCCESS) {
        *function = driver::export_for(*function, version);
    }
    code
}
