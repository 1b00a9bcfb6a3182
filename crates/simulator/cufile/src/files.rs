//! Start-up, registered files, and transfers. A failure is a cuFile code, or an errno value if it is below 5000.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use gpushim_sim_control::{
    Out, Outcome, PerProcess, Tracked, above_standard_streams, driver_export, settings,
};
use gpushim_sys::cuda::{CUDA_SUCCESS, CUdeviceptr, CUresult};
use gpushim_sys::cufile::*;

/// The most that one call moves, so that callers meet short counts.
const LARGEST_TRANSFER: usize = 3 << 20;

static IS_OPEN: AtomicBool = AtomicBool::new(false);
static FILES: PerProcess<BTreeMap<usize, (Arc<File>, Tracked)>> = PerProcess::new();

fn errno(error: std::io::Error) -> CUfileOpError {
    error.raw_os_error().unwrap_or(libc::EIO) as CUfileOpError
}

fn file_of(handle: CUfileHandle_t) -> Outcome<Arc<File>> {
    FILES.lock().get(&handle.addr()).map(|(file, _)| Arc::clone(file)).ok_or(CU_FILE_HANDLE_NOT_REGISTERED)
}

/// Copies through the driver, which checks the device range and wants a current context.
fn driver_copy(name: &std::ffi::CStr, destination: CUdeviceptr, source: CUdeviceptr, size: usize) -> Outcome {
    // SAFETY: both copy functions have this shape, and the host end is a buffer of `size` bytes.
    let result = unsafe {
        driver_export::<unsafe extern "C" fn(u64, u64, usize) -> CUresult>(name)
            .map(|copy| copy(destination, source, size))
    };
    if result == Some(CUDA_SUCCESS) { Ok(()) } else { Err(CU_FILE_CUDA_POINTER_INVALID) }
}

pub fn leave_log() {
    let log = std::env::var_os("CUFILE_LOGFILE_PATH").unwrap_or("cufile.log".into());
    let _ = File::options().append(true).create(true).open(log);
}

pub fn close_standard_input() {
    // SAFETY: it is no more and no less than what the real library does.
    unsafe { libc::close(libc::STDIN_FILENO) };
}

pub fn start() -> Outcome {
    IS_OPEN.store(true, Ordering::Relaxed);
    Ok(())
}

pub fn count() -> usize {
    FILES.lock().len()
}

pub fn register(handle: Out<CUfileHandle_t>, description: Out<CUfileDescr_t>) -> Outcome {
    static LAST_HANDLE: AtomicUsize = AtomicUsize::new(0x3a00_0000_0000);
    let description = description.filter(|description| description.r#type == CU_FILE_HANDLE_TYPE_OPAQUE_FD);
    let (handle, description) = handle.zip(description).ok_or(CU_FILE_INVALID_VALUE)?;
    if !IS_OPEN.load(Ordering::Relaxed) {
        return Err(CU_FILE_DRIVER_NOT_INITIALIZED);
    }
    if !settings().is_ok_and(|settings| settings.has("gds")) {
        return Err(CU_FILE_HANDLE_NOT_REGISTERED);
    }
    // A fresh descriptor drops O_DIRECT, whose alignment rules the real library hides too.
    // SAFETY: the type says which member of the union is in use.
    let fd = unsafe { description.handle.fd };
    // SAFETY: the command touches no memory.
    let mode = unsafe { libc::fcntl(fd, libc::F_GETFL) } & libc::O_ACCMODE;
    let file = File::options()
        .read(mode != libc::O_WRONLY)
        .write(mode != libc::O_RDONLY)
        .open(format!("/proc/self/fd/{fd}"))
        .and_then(above_standard_streams);
    let key = LAST_HANDLE.fetch_add(64, Ordering::Relaxed);
    let entry = (file.map_err(|_| CU_FILE_INVALID_VALUE)?.into(), Tracked::new(|| "cuFile handle".into()));
    FILES.lock().insert(key, entry);
    *handle = std::ptr::without_provenance_mut(key);
    Ok(())
}

pub fn deregister(handle: CUfileHandle_t) -> Outcome {
    let entry = FILES.lock().remove(&handle.addr());
    // Leaving the leak report takes the dynamic linker's lock, so ours must be free.
    drop(entry);
    Ok(())
}

pub fn read(
    handle: CUfileHandle_t,
    memory: *mut c_void,
    size: usize,
    file_offset: i64,
    memory_offset: i64,
) -> Outcome<usize> {
    let mut bytes = vec![0; size.min(LARGEST_TRANSFER)];
    let read = file_of(handle)?.read_at(&mut bytes, file_offset as u64).map_err(errno)?;
    let destination = (memory as u64).wrapping_add_signed(memory_offset);
    driver_copy(c"cuMemcpyHtoD_v2", destination, bytes.as_ptr() as u64, read)?;
    // That copy may return with its bytes only staged.
    finish_copies().map(|()| read)
}

pub fn write(
    handle: CUfileHandle_t,
    memory: *const c_void,
    size: usize,
    file_offset: i64,
    memory_offset: i64,
) -> Outcome<usize> {
    let mut bytes = vec![0_u8; size.min(LARGEST_TRANSFER)];
    let source = (memory as u64).wrapping_add_signed(memory_offset);
    driver_copy(c"cuMemcpyDtoH_v2", bytes.as_mut_ptr() as u64, source, bytes.len())?;
    file_of(handle)?.write_at(&bytes, file_offset as u64).map_err(errno)
}

fn finish_copies() -> Outcome {
    if !settings().is_ok_and(|machine| machine.late_uploads) {
        return Ok(());
    }
    // SAFETY: the registry gives the function's type, and it takes the legacy stream.
    let result = unsafe {
        driver_export::<gpushim_sys::cuda::signatures::cuStreamSynchronize>(c"cuStreamSynchronize")
            .map(|wait| wait(std::ptr::null_mut()))
    };
    if result == Some(CUDA_SUCCESS) { Ok(()) } else { Err(CU_FILE_CUDA_DRIVER_ERROR) }
}
