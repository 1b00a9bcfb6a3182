//! What is open and registered. There is no driver to open, so its users are only counted.
//!
//! A forked child starts with nothing.

use std::collections::{HashMap, VecDeque};
use std::ffi::{c_int, c_long};
use std::sync::Arc;

use gpushim_sys::cufile::*;

use super::parameters::Parameters;
use super::{Failure, Outcome, required, valid};
use crate::cuda::MemoryKind;
use crate::file::{Buffer, File};
use crate::os::{Handles, Identity, Mutex, PerProcess, pause, status_flags};
use crate::request::Pending;
use crate::{ErrorKind, error};

/// The version of `cufile.h` whose functions are all here.
pub const API_VERSION: c_int = 1200;

/// A descriptor's number alone may have been closed, and given to another file.
type Descriptor = (c_int, Option<Identity>);

static FILES: Handles<Registered> = Handles::new("CUfileHandle_t");
static SESSION: PerProcess<Mutex<Session>> = PerProcess::new();

struct Registered {
    file: Arc<File>,
    descriptor: Descriptor,
    queue: Arc<Queue>,
}

/// A file's calls in streams, from the oldest that may not have ended.
#[derive(Default)]
pub(super) struct Queue(Mutex<VecDeque<Pending<'static>>>);

impl Queue {
    pub(super) fn push(&self, pending: Pending<'static>) {
        let mut queue = self.0.lock();
        queue.push_back(pending);
        while queue.pop_front_if(|oldest| oldest.report().is_some()).is_some() {}
    }
}

#[derive(Default)]
struct Session {
    users: c_long,
    /// Each with its handle.
    descriptors: HashMap<Descriptor, u64>,
    /// Each address with its length. Registration makes nothing faster here, but programs rely on its checks.
    buffers: HashMap<usize, usize>,
    /// Each stream's handle with its flags.
    streams: HashMap<usize, u32>,
    parameters: Parameters,
}

/// `cuFileDriverOpen`.
pub fn open() {
    SESSION.get().lock().users += 1;
}

/// As in NVIDIA's library, registering something opens the driver if nobody has.
pub(super) fn open_implicitly() {
    let mut session = SESSION.get().lock();
    session.users = session.users.max(1);
}

/// `cuFileDriverClose`. The last one releases every handle, buffer and stream, and forgets the parameters.
pub fn close() -> Outcome {
    let mut session = SESSION.get().lock();
    if session.users == 0 {
        return Err(CU_FILE_DRIVER_NOT_INITIALIZED.into());
    }
    session.users -= 1;
    if session.users == 0 {
        let ended = std::mem::take(&mut *session);
        drop(session);
        ended.descriptors.into_values().filter_map(|handle| FILES.remove(handle).ok()).for_each(retire);
    }
    Ok(())
}

/// How often the driver is open.
pub fn users() -> c_long {
    SESSION.get().lock().users
}

/// Lends the parameters to a getter or setter.
pub fn with_parameters<T>(call: impl FnOnce(&mut Parameters) -> T) -> T {
    call(&mut SESSION.get().lock().parameters)
}

pub(super) fn with_streams<T>(call: impl FnOnce(&mut HashMap<usize, u32>) -> T) -> T {
    call(&mut SESSION.get().lock().streams)
}

/// Registers the program's own descriptor, and returns a handle for it.
///
/// # Safety
/// If the descriptor is open, the caller may use it.
pub unsafe fn register_file(description: &CUfileDescr_t) -> Outcome<u64> {
    if description.r#type != CU_FILE_HANDLE_TYPE_OPAQUE_FD {
        return Err(CU_FILE_IO_NOT_SUPPORTED.into());
    }
    open_implicitly();
    // SAFETY: the type says which member of the union is in use.
    let fd = unsafe { description.handle.fd };
    required(status_flags(fd))?;
    // SAFETY: the caller's promise.
    let file = unsafe { File::borrow_raw_fd(fd) }.map_err(|error| match error.kind() {
        ErrorKind::InvalidArgument => Failure::new(CU_FILE_INVALID_FILE_TYPE, error),
        _ => Failure::new(CU_FILE_GETNEWFD_FAILED, error),
    })?;
    let (descriptor, mut session) = ((fd, Identity::of(fd)), SESSION.get().lock());
    if session.descriptors.contains_key(&descriptor) {
        return Err(CU_FILE_HANDLE_ALREADY_REGISTERED.into());
    }
    session.descriptors.try_reserve(1).map_err(|_| out_of_memory())?;
    let handle = FILES
        .insert(Registered { file: file.into(), descriptor, queue: Arc::default() })
        .map_err(|error| Failure::new(CU_FILE_INTERNAL_ERROR, error))?;
    session.descriptors.insert(descriptor, handle);
    Ok(handle)
}

/// Releases a handle. One that is not registered is ignored.
pub fn deregister_file(handle: u64) {
    let mut session = SESSION.get().lock();
    if let Ok(registered) = FILES.remove(handle) {
        session.descriptors.remove(&registered.descriptor);
        drop(session);
        retire(registered);
    }
}

/// Waits for the file's queued and running requests, since the program may now reuse the descriptor's number.
fn retire(Registered { mut file, queue, .. }: Registered) {
    while Arc::get_mut(&mut file).is_none() {
        let queued = std::mem::take(&mut *queue.0.lock());
        queued.iter().for_each(|pending| _ = pending.wait());
        pause();
    }
}

pub(super) fn file(handle: u64) -> Outcome<Arc<File>> {
    with_registered(handle, |registered| Arc::clone(&registered.file))
}

pub(super) fn file_and_queue(handle: u64) -> Outcome<(Arc<File>, Arc<Queue>)> {
    with_registered(handle, |registered| (Arc::clone(&registered.file), Arc::clone(&registered.queue)))
}

fn with_registered<T>(handle: u64, take: impl FnOnce(&Registered) -> T) -> Outcome<T> {
    FILES.with(handle, take).map_err(|_| CU_FILE_HANDLE_NOT_REGISTERED.into())
}

/// `cuFileBufRegister`.
pub fn register_buffer(base: usize, length: usize) -> Outcome {
    valid(base != 0 && length > 0 && base.checked_add(length).is_some())?;
    check_allocation(base as u64, length)?;
    open_implicitly();
    let buffers = &mut SESSION.get().lock().buffers;
    if buffers.contains_key(&base) {
        return Err(CU_FILE_MEMORY_ALREADY_REGISTERED.into());
    }
    buffers.try_reserve(1).map_err(|_| out_of_memory())?;
    buffers.insert(base, length);
    Ok(())
}

/// As in NVIDIA's library, host memory is taken on trust. Whatever else is wrong, a transfer will report.
fn check_allocation(base: u64, length: usize) -> Outcome {
    // SAFETY: the buffer is never used.
    match unsafe { Buffer::from_raw(base, length) } {
        Err(error)
            if error.kind() == ErrorKind::OutOfRange
                && MemoryKind::at(base).ok() != Some(MemoryKind::Pinned) =>
        {
            Err(Failure::of_transfer(error))
        }
        _ => Ok(()),
    }
}

/// `cuFileBufDeregister`.
pub fn deregister_buffer(base: usize) -> Outcome {
    SESSION.get().lock().buffers.remove(&base).map(drop).ok_or(CU_FILE_MEMORY_NOT_REGISTERED.into())
}

/// A transfer from a registered base must stay inside what was registered.
pub(super) fn check_range(base: usize, offset: usize, size: usize) -> Outcome {
    match SESSION.get().lock().buffers.get(&base) {
        Some(&length) if offset.checked_add(size).is_none_or(|end| end > length) => {
            Err(CU_FILE_INVALID_MAPPING_RANGE.into())
        }
        _ => Ok(()),
    }
}

fn out_of_memory() -> Failure {
    Failure::new(
        CU_FILE_INTERNAL_ERROR,
        error!(OutOfMemory, "cannot allocate host memory for one more registration"),
    )
}
