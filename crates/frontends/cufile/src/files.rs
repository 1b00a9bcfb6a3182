//! File handles, and plain and vector transfers.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use gpushim_sys::cuda::CUstream;
use gpushim_sys::cufile::*;

use crate::registry::registry;
use crate::{Outcome, buffers, driver, lock, required, shim, status, valid};

/// A descriptor's number, device and inode. The number alone may have been closed and reused.
pub type Identity = (c_int, u64, u64);

/// Why a transfer failed.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Cufile(CUfileOpError),
    Errno(c_int),
}

impl From<CUfileOpError> for Failure {
    fn from(code: CUfileOpError) -> Self {
        Self::Cufile(code)
    }
}

/// One read or write. Addresses are numbers, so that another thread can carry it out.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub opcode: CUfileOpcode_t,
    pub handle: shim::File,
    pub base: usize,
    pub size: usize,
    pub file_offset: i64,
    pub memory_offset: i64,
}

impl Request {
    /// The address to use, if the request is well formed.
    pub fn check(&self) -> Outcome<usize> {
        if !lock(&registry().files).contains_key(&self.handle) {
            return Err(CU_FILE_HANDLE_NOT_REGISTERED);
        }
        valid(
            self.opcode <= CUFILE_WRITE
                && self.file_offset >= 0
                && self.memory_offset >= 0
                && (self.base != 0 || self.size == 0),
        )?;
        buffers::check_range(self.base, self.memory_offset as usize, self.size)?;
        required(self.base.checked_add(self.memory_offset as usize))
    }

    /// # Safety
    /// Host memory that the request names is valid, and so is the stream.
    pub unsafe fn run(&self, stream: CUstream) -> Result<usize, Failure> {
        let (memory, offset, mut count) = (self.check()? as *mut c_void, self.file_offset as u64, 0);
        // SAFETY: the caller's promise; libgpushim checks all other memory.
        let outcome = shim::check(unsafe {
            match self.opcode {
                CUFILE_READ => {
                    shim::gpushim_file_pread(self.handle, memory, self.size, offset, stream, &mut count)
                }
                _ => shim::gpushim_file_pwrite(self.handle, memory, self.size, offset, stream, &mut count),
            }
        });
        // A write that got part of the way fails too: many callers look only for a negative result.
        match outcome {
            Ok(()) => Ok(count),
            Err(shim::INVALID_ARGUMENT) => Err(CU_FILE_CUDA_POINTER_INVALID.into()),
            Err(shim::OUT_OF_RANGE) => Err(CU_FILE_CUDA_POINTER_RANGE_ERROR.into()),
            Err(shim::DRIVER) => Err(CU_FILE_CUDA_DRIVER_ERROR.into()),
            Err(_) => Err(Failure::Errno(shim::gpushim_last_errno())),
        }
    }
}

/// Runs a transfer, and gives its result in cuFile's form: a count, -1 with errno, or a negated code.
pub fn count(transfer: impl FnOnce() -> Result<usize, Failure>) -> isize {
    match panic::catch_unwind(AssertUnwindSafe(transfer)).unwrap_or(Err(CU_FILE_INTERNAL_ERROR.into())) {
        Ok(count) => count as isize,
        Err(Failure::Cufile(code)) => -(code as isize),
        Err(Failure::Errno(errno)) => {
            // SAFETY: this is the calling thread's errno.
            unsafe { *libc::__errno_location() = errno };
            -1
        }
    }
}

pub fn release_all() {
    for file in std::mem::take(&mut *lock(&registry().files)).into_keys() {
        // The driver is closing, so nobody is left to hear of a failure.
        let _ = shim::check(shim::gpushim_file_close(file));
    }
}

fn identify(fd: c_int) -> Outcome<Identity> {
    let mut status = MaybeUninit::<libc::stat>::uninit();
    // SAFETY: fstat fills the record when it succeeds.
    let status =
        required(unsafe { (libc::fstat(fd, status.as_mut_ptr()) == 0).then(|| status.assume_init()) })?;
    Ok((fd, status.st_dev, status.st_ino))
}

#[unsafe(no_mangle)]
extern "C" fn cuFileHandleRegister(
    handle: Option<&mut CUfileHandle_t>,
    description: Option<&CUfileDescr_t>,
) -> CUfileError_t {
    status(|| {
        let (handle, description) = (required(handle)?, required(description)?);
        if description.r#type != CU_FILE_HANDLE_TYPE_OPAQUE_FD {
            return Err(CU_FILE_IO_NOT_SUPPORTED);
        }
        driver::open_implicitly();
        let (identity, mut file) = (identify(description.handle as c_int)?, 0);
        let mut files = lock(&registry().files);
        if files.values().any(|known| *known == identity) {
            return Err(CU_FILE_HANDLE_ALREADY_REGISTERED);
        }
        shim::check(shim::gpushim_file_adopt(identity.0, &mut file)).map_err(|status| match status {
            shim::INVALID_ARGUMENT => CU_FILE_INVALID_FILE_TYPE,
            _ => CU_FILE_GETNEWFD_FAILED,
        })?;
        files.insert(file, identity);
        *handle = ptr::without_provenance_mut(file as usize);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFileHandleDeregister(handle: CUfileHandle_t) {
    if lock(&registry().files).remove(&(handle as shim::File)).is_some() {
        let _ = shim::check(shim::gpushim_file_close(handle as shim::File));
    }
}

/// # Safety
/// `vectors` is null or has `vector_count` entries, whose host memory is valid.
unsafe fn run_vectors(
    opcode: CUfileOpcode_t,
    handle: CUfileHandle_t,
    vectors: *const CUfileIOVec_t,
    vector_count: usize,
    file_offset: i64,
    flags: c_uint,
) -> Result<usize, Failure> {
    valid(!vectors.is_null() && vector_count <= c_int::MAX as usize && flags == 0)?;
    let mut total = 0;
    // SAFETY: the caller's promise.
    for vector in unsafe { std::slice::from_raw_parts(vectors, vector_count) } {
        let file_offset = required(file_offset.checked_add(total as i64))?;
        let request = Request {
            opcode,
            handle: handle as shim::File,
            base: vector.base as usize,
            size: vector.len,
            file_offset,
            memory_offset: 0,
        };
        // SAFETY: as above.
        let moved = unsafe { request.run(ptr::null_mut()) }?;
        total += moved;
        if moved < vector.len {
            break;
        }
    }
    Ok(total)
}

macro_rules! transfers {
    ($($opcode:ident: $plain:ident, $vectored:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $plain(handle: CUfileHandle_t, base: *mut c_void, size: usize, file_offset: i64, memory_offset: i64) -> isize {
            let request = Request { opcode: $opcode, handle: handle as shim::File, base: base as usize, size, file_offset, memory_offset };
            // SAFETY: cuFile's contract.
            count(|| unsafe { request.run(ptr::null_mut()) })
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $vectored(handle: CUfileHandle_t, vectors: *const CUfileIOVec_t, vector_count: usize, file_offset: i64, flags: c_uint) -> isize {
            // SAFETY: cuFile's contract.
            count(|| unsafe { run_vectors($opcode, handle, vectors, vector_count, file_offset, flags) })
        }
    )*};
}

transfers! {
    CUFILE_READ: cuFileRead, cuFileReadv;
    CUFILE_WRITE: cuFileWrite, cuFileWritev;
}
