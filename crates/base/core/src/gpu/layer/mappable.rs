//! `gpushim run --mappable`: the program's `cuMemAlloc` gets memory that the CPU can map with no kernel module.
//!
//! That is `cuMemCreate` memory, which belongs to no context and may share a block with other buffers. The
//! functions here make it behave as the program expects of what it asked for.

use std::collections::BTreeMap;
use std::ffi::{c_uint, c_ulonglong, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sys::cuda::*;

use super::reentry::Inside;
use super::{Call, Queue};
use crate::error::{Error, Result};
use crate::gpu::assigned::Assignment;
use crate::gpu::context::Context;
use crate::gpu::mappable::MappableBuffer;
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::{Device, DeviceRange, Provider, pointer};
use crate::sync::{Mutex, PerProcess};
use crate::vendor::cuda;

#[derive(Default)]
struct State {
    buffers: BTreeMap<CUdeviceptr, Owned>,
    /// Which context's memory is open to which device.
    peers: Vec<(Context, Device)>,
}

struct Owned {
    /// Before the buffer, whose addresses may be reused once it is dropped.
    assignment: Assignment,
    buffer: MappableBuffer,
    context: Context,
    syncs_memops: bool,
    /// A byte from the driver's own allocator, which lends the buffer its id. Allocating and freeing it gives
    /// the driver's verdict on those calls, which a graph capture may forbid and a fault makes fail.
    witness: CUdeviceptr,
}

static STATE: PerProcess<Mutex<State>> = PerProcess::new();

/// Runs `action` on the buffer that `address` lies in, if it is one of ours.
fn with_buffer<T>(address: CUdeviceptr, action: impl FnOnce(&mut Owned) -> T) -> Option<T> {
    let _inside = Inside::enter()?;
    let mut state = STATE.get().lock();
    let (start, owned) = state.buffers.range_mut(..=address).next_back()?;
    (address - start < owned.buffer.len() as u64).then(|| action(owned))
}

/// `cuMemAlloc`. Whatever keeps mappable memory from being made, the driver's own allocation is tried next.
///
/// # Safety
/// `address` is null or can be written.
pub unsafe fn allocate(call: Call, address: *mut CUdeviceptr, len: usize) -> CUresult {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let context = Context::current().ok().flatten().filter(|_| len > 0);
    // SAFETY: the caller's promise.
    let address = unsafe { address.as_mut() };
    if let (Some(address), Some(context), Some(_inside)) = (address, context, Inside::enter()) {
        match allocate_in(context, len) {
            Ok(Ok(start)) => {
                *address = start;
                return CUDA_SUCCESS;
            }
            Ok(Err(refusal)) => return code_of(Err(refusal)),
            Err(error) if HAS_WARNED.swap(true, Ordering::Relaxed) => log::debug!("{error}"),
            Err(error) => log::warn!("an allocation of {len} bytes will not be mappable: {error}"),
        }
    }
    (call.forward)()
}

/// The inner error is the driver's refusal of any allocation at this moment.
fn allocate_in(context: Context, len: usize) -> Result<Result<CUdeviceptr>> {
    // Before the witness, since freeing that waits for the device.
    let (device, relaxed) = (Device::implied()?, RelaxedCapture::begin()?);
    Provider::Window.check(device)?;
    drop(relaxed);
    let mut witness = 0;
    if let Err(refusal) = cuda::cuMemAlloc(&mut witness, 1) {
        return Ok(Err(refusal.into()));
    }
    // SAFETY: nothing has kept the byte.
    let free_witness = |_: &Error| _ = unsafe { cuda::cuMemFree(witness) };
    add_buffer(context, device, len, witness).inspect_err(free_witness).map(Ok)
}

fn add_buffer(context: Context, device: Device, len: usize, witness: CUdeviceptr) -> Result<CUdeviceptr> {
    let _relaxed = RelaxedCapture::begin()?;
    let buffer = MappableBuffer::new(device, len)?;
    let (start, mut state) = (buffer.address(), STATE.get().lock());
    let mut peers = state.peers.iter().filter(|(owner, _)| *owner == context);
    peers.try_for_each(|&(_, peer)| buffer.allow_access(peer))?;
    let assignment = Assignment::new(start..start + len as u64, context);
    state.buffers.insert(start, Owned { assignment, buffer, context, syncs_memops: false, witness });
    Ok(start)
}

/// `cuMemFree` and `cuMemFreeAsync`, which waits.
pub fn free(call: Call, address: CUdeviceptr, queue: Queue) -> CUresult {
    let is_ours = with_buffer(address, |owned| owned.buffer.address() == address) == Some(true);
    let Some(_inside) = is_ours.then(Inside::enter).flatten() else { return (call.forward)() };
    let Some(owned) = STATE.get().lock().buffers.remove(&address) else {
        return CUDA_ERROR_INVALID_VALUE;
    };
    if let Err(refusal) = free_witness(&owned, call, queue) {
        STATE.get().lock().buffers.insert(address, owned);
        return code_of(Err(refusal));
    }
    // Freeing waits for the work of the current context.
    let free = || {
        let (_entered, _relaxed) = (owned.context.enter()?, RelaxedCapture::begin()?);
        drop(owned.assignment);
        owned.buffer.free()
    };
    code_of(free())
}

/// Makes the program's call on the witness.
fn free_witness(owned: &Owned, call: Call, queue: Queue) -> Result<()> {
    // SAFETY: the byte is ours, and goes with the buffer if this succeeds.
    unsafe {
        match queue.is_async() {
            true => queue.stream(call.entry).free(owned.witness),
            false => Ok(cuda::cuMemFree(owned.witness)?),
        }
    }
}

/// `cuMemCreate`, with a descriptor among the ways to share the memory: the window needs one.
///
/// # Safety
/// The arguments are fit for the driver's function.
pub unsafe fn create(
    call: Call,
    handle: *mut CUmemGenericAllocationHandle,
    (len, properties, flags): (usize, *const CUmemAllocationProp, c_ulonglong),
) -> CUresult {
    // SAFETY: the caller's promise.
    if let (Some(handle), Some(&wanted)) = unsafe { (handle.as_mut(), properties.as_ref()) }
        && wanted.location.r#type == CU_MEM_LOCATION_TYPE_DEVICE
        && let Some(_inside) = Inside::enter()
    {
        let types = wanted.requestedHandleTypes | CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
        if cuda::cuMemCreate(
            handle,
            len,
            &CUmemAllocationProp { requestedHandleTypes: types, ..wanted },
            flags,
        )
        .is_ok()
        {
            return CUDA_SUCCESS;
        }
    }
    (call.forward)()
}

/// `cuMemGetAddressRange`, which gives the buffer and not its block.
///
/// # Safety
/// `base` and `len` are null or can be written.
pub unsafe fn address_range(
    call: Call,
    address: CUdeviceptr,
    base: *mut CUdeviceptr,
    len: *mut usize,
) -> CUresult {
    let attributes = [CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE];
    // SAFETY: the caller's promise, and the variables have those attributes' types.
    unsafe { get_attributes(call, address, (2, attributes.as_ptr(), [base.cast(), len.cast()].as_ptr())) }
}

/// `cuPointerGetAttributes`, with the answers that would betray the substitution put right.
///
/// # Safety
/// If the call succeeds, both arrays have `count` entries, and each value is null or of its attribute's type.
pub unsafe fn get_attributes(
    call: Call,
    address: CUdeviceptr,
    (count, attributes, values): (c_uint, *const CUpointer_attribute, *const *mut c_void),
) -> CUresult {
    let code = (call.forward)();
    let correct = |owned: &mut Owned| {
        // SAFETY: the caller's promise.
        (0..count as usize).for_each(|index| unsafe {
            let value = *values.add(index);
            match *attributes.add(index) {
                _ if value.is_null() => {}
                CU_POINTER_ATTRIBUTE_CONTEXT => *value.cast() = owned.context.as_raw(),
                CU_POINTER_ATTRIBUTE_RANGE_START_ADDR => *value.cast() = owned.buffer.address(),
                CU_POINTER_ATTRIBUTE_RANGE_SIZE => *value.cast() = owned.buffer.len(),
                id @ CU_POINTER_ATTRIBUTE_BUFFER_ID => _ = pointer::query(owned.witness, [(id, value)]),
                // A boolean, for which callers pass either one byte or a zeroed int.
                CU_POINTER_ATTRIBUTE_SYNC_MEMOPS => *value.cast() = owned.syncs_memops,
                _ => {}
            }
        })
    };
    if code == CUDA_SUCCESS {
        with_buffer(address, correct);
    }
    code
}

/// `cuPointerSetAttribute`. `cuMemCreate` memory takes no `SYNC_MEMOPS`, so its whole context gets the flag.
///
/// # Safety
/// The arguments are fit for the driver's function.
pub unsafe fn set_attribute(
    call: Call,
    value: *const c_void,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> CUresult {
    if attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS || value.is_null() {
        return (call.forward)();
    }
    // SAFETY: this attribute's value is an unsigned int.
    let is_on = unsafe { *value.cast::<c_uint>() } != 0;
    let set = |owned: &mut Owned| {
        if is_on {
            let _entered = owned.context.enter()?;
            // SAFETY: the buffer cannot be freed while it is borrowed.
            unsafe { DeviceRange::from_raw(address, 1) }?.set_sync_memops()?;
        }
        owned.syncs_memops = is_on;
        Ok(())
    };
    with_buffer(address, set).map_or_else(call.forward, code_of)
}

/// `cuCtxEnablePeerAccess`, which opens the memory of `owner` to the current device, now and later.
pub fn enable_peer_access(call: Call, owner: CUcontext) -> CUresult {
    let code = (call.forward)();
    let (CUDA_SUCCESS, Some(owner), Some(_inside)) = (code, Context::from_driver(owner), Inside::enter())
    else {
        return code;
    };
    let open = || {
        let (peer, mut state) = (Device::implied()?, STATE.get().lock());
        state.peers.push((owner, peer));
        let mut buffers = state.buffers.values().filter(|owned| owned.context == owner);
        buffers.try_for_each(|owned| owned.buffer.allow_access(peer))
    };
    code_of(open())
}

/// Frees the buffers of a context that has ended. Their witnesses have gone with it.
pub(super) fn after_context_end(context: Context) {
    let Some(mut state) = STATE.existing().map(Mutex::lock) else { return };
    state.peers.retain(|(owner, _)| *owner != context);
    let ended: Vec<_> = state.buffers.extract_if(.., |_, owned| owned.context == context).collect();
    drop(state);
    drop(ended);
}

fn code_of(outcome: Result<()>) -> CUresult {
    let code = |error: Error| match error.vendor_code() {
        Some(crate::error::VendorCode::Cuda(code)) => code,
        _ => CUDA_ERROR_UNKNOWN,
    };
    outcome.inspect_err(|error| log::debug!("{error}")).map_or_else(code, |()| CUDA_SUCCESS)
}
