//! A simulated `libcufile.so.0`: opening the driver, registering files, and plain reads and writes.
//!
//! It has the real one's bad habits: it leaves `cufile.log` in the working folder, and closes
//! standard input when it fails to start.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_int, c_void};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use gpushim_sim_control::{
    Gate, Library, PerProcess, Tracked, above_standard_streams, calls_of, driver_export, hide_exports,
    on_load, settings, text,
};
use gpushim_sys::cuda::{CUDA_SUCCESS, CUdeviceptr, CUresult};
use gpushim_sys::cufile::*;

/// The most that one call moves, so that callers meet short counts.
const LARGEST_TRANSFER: usize = 3 << 20;

static OPEN: Gate = Gate::new("cuFileDriverOpen");
static REGISTER: Gate = Gate::new("cuFileHandleRegister");
static READ: Gate = Gate::new("cuFileRead");
static WRITE: Gate = Gate::new("cuFileWrite");
static GATES: [&Gate; 4] = [&OPEN, &REGISTER, &READ, &WRITE];
static IS_OPEN: AtomicBool = AtomicBool::new(false);
static FILES: PerProcess<BTreeMap<usize, (Arc<File>, Tracked)>> = PerProcess::new();

/// A cuFile code, or an errno value if it is below 5000.
type Outcome<T = ()> = Result<T, CUfileOpError>;

on_load!(hide_absent_functions);

extern "C" fn hide_absent_functions() {
    hide_exports(|machine| GATES.into_iter().map(Gate::name).filter(|name| !machine.has(name)).collect());
}

fn pass(gate: &Gate) -> Outcome {
    gate.pass().map_or(Ok(()), |code| Err(code as CUfileOpError))
}

fn status(outcome: Outcome) -> CUfileError_t {
    CUfileError_t { err: outcome.err().unwrap_or(CU_FILE_SUCCESS), cu_err: CUDA_SUCCESS }
}

fn count(outcome: Outcome<usize>) -> isize {
    match outcome {
        Ok(count) => count as isize,
        Err(code @ 5000..) => -(code as isize),
        Err(errno) => {
            // SAFETY: this is the calling thread's errno.
            unsafe { *libc::__errno_location() = errno as c_int };
            -1
        }
    }
}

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

#[unsafe(no_mangle)]
extern "C" fn cuFileGetVersion(version: Option<&mut c_int>) -> CUfileError_t {
    status(version.map(|version| *version = 1150).ok_or(CU_FILE_INVALID_VALUE))
}

#[unsafe(no_mangle)]
extern "C" fn cuFileDriverOpen() -> CUfileError_t {
    let log = std::env::var_os("CUFILE_LOGFILE_PATH").unwrap_or("cufile.log".into());
    let _ = File::options().append(true).create(true).open(log);
    let fits = settings().is_ok_and(|machine| machine.fit(Library::Cufile, GATES.into_iter()));
    let outcome = if fits { pass(&OPEN) } else { Err(CU_FILE_INVALID_VALUE) }
        .inspect(|()| IS_OPEN.store(true, Ordering::Relaxed));
    if outcome.is_err() {
        // SAFETY: it is no more and no less than what the real library does.
        unsafe { libc::close(libc::STDIN_FILENO) };
    }
    status(outcome)
}

#[unsafe(no_mangle)]
extern "C" fn cuFileHandleRegister(
    handle: Option<&mut CUfileHandle_t>,
    description: Option<&mut CUfileDescr_t>,
) -> CUfileError_t {
    static LAST_HANDLE: AtomicUsize = AtomicUsize::new(0xf11e_0000_0000_0000);
    let register = || {
        pass(&REGISTER)?;
        let description =
            description.filter(|description| description.r#type == CU_FILE_HANDLE_TYPE_OPAQUE_FD);
        let (handle, description) = handle.zip(description).ok_or(CU_FILE_INVALID_VALUE)?;
        if !IS_OPEN.load(Ordering::Relaxed) {
            return Err(CU_FILE_DRIVER_NOT_INITIALIZED);
        }
        if !settings().is_ok_and(|settings| settings.has("gds")) {
            return Err(CU_FILE_HANDLE_NOT_REGISTERED);
        }
        // A fresh descriptor drops O_DIRECT, whose alignment rules the real library hides too.
        let fd = description.handle as c_int;
        // SAFETY: the command touches no memory.
        let mode = unsafe { libc::fcntl(fd, libc::F_GETFL) } & libc::O_ACCMODE;
        let file = File::options()
            .read(mode != libc::O_WRONLY)
            .write(mode != libc::O_RDONLY)
            .open(format!("/proc/self/fd/{fd}"))
            .and_then(above_standard_streams);
        let key = LAST_HANDLE.fetch_add(1, Ordering::Relaxed);
        let entry =
            (file.map_err(|_| CU_FILE_INVALID_VALUE)?.into(), Tracked::new(|| "cuFile handle".into()));
        FILES.lock().insert(key, entry);
        *handle = std::ptr::without_provenance_mut(key);
        Ok(())
    };
    status(register())
}

#[unsafe(no_mangle)]
extern "C" fn cuFileHandleDeregister(handle: CUfileHandle_t) {
    let entry = FILES.lock().remove(&handle.addr());
    // Leaving the leak report takes the dynamic linker's lock, so ours must be free.
    drop(entry);
}

#[unsafe(no_mangle)]
extern "C" fn cuFileRead(
    handle: CUfileHandle_t,
    memory: *mut c_void,
    size: usize,
    file_offset: i64,
    memory_offset: i64,
) -> isize {
    count(pass(&READ).and_then(|()| {
        let mut bytes = vec![0; size.min(LARGEST_TRANSFER)];
        let read = file_of(handle)?.read_at(&mut bytes, file_offset as u64).map_err(errno)?;
        driver_copy(
            c"cuMemcpyHtoD_v2",
            (memory as u64).wrapping_add_signed(memory_offset),
            bytes.as_ptr() as u64,
            read,
        )
        .map(|()| read)
    }))
}

#[unsafe(no_mangle)]
extern "C" fn cuFileWrite(
    handle: CUfileHandle_t,
    memory: *const c_void,
    size: usize,
    file_offset: i64,
    memory_offset: i64,
) -> isize {
    count(pass(&WRITE).and_then(|()| {
        let mut bytes = vec![0_u8; size.min(LARGEST_TRANSFER)];
        driver_copy(
            c"cuMemcpyDtoH_v2",
            bytes.as_mut_ptr() as u64,
            (memory as u64).wrapping_add_signed(memory_offset),
            bytes.len(),
        )?;
        file_of(handle)?.write_at(&bytes, file_offset as u64).map_err(errno)
    }))
}

/// How often a function has been called, or -1 if it is not counted.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    calls_of(GATES, unsafe { text(name) })
}

/// How many registered "files" exist; else -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_live(kind: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    if unsafe { text(kind) } == "files" { FILES.lock().len() as i64 } else { -1 }
}
