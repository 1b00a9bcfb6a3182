//! From a C function's arguments to a body's, and from the body's outcome to the C result.

use std::ffi::{CStr, c_char, c_int, c_long};

use gpushim_sys::cuda::CUDA_SUCCESS;
use gpushim_sys::cudart::cudaChannelFormatDesc;
use gpushim_sys::cufile::CUfileError_t;

/// The result of a body, with the vendor's code for a failure.
pub type Outcome<T = ()> = Result<T, u32>;

/// A caller's variable for a result.
pub type Out<'a, T> = Option<&'a mut T>;

/// A type that a body may take where the C function has a `C`.
pub trait Argument<C> {
    /// # Safety
    /// A pointer that becomes a reference is null, or valid for the call.
    unsafe fn from_c(argument: C) -> Self;
}

impl<T> Argument<T> for T {
    unsafe fn from_c(argument: T) -> Self {
        argument
    }
}

impl<T> Argument<*mut T> for Option<&mut T> {
    unsafe fn from_c(argument: *mut T) -> Self {
        // SAFETY: the caller's promise.
        unsafe { argument.as_mut() }
    }
}

impl<T> Argument<*const T> for Option<&T> {
    unsafe fn from_c(argument: *const T) -> Self {
        // SAFETY: the caller's promise.
        unsafe { argument.as_ref() }
    }
}

/// A type that a vendor's function returns.
pub trait Returned {
    /// What its body gives when it succeeds.
    type Success;

    /// Puts an outcome into the function's way of reporting it.
    fn from_outcome(outcome: Outcome<Self::Success>) -> Self;
}

/// A result code, with 0 for success.
impl Returned for u32 {
    type Success = ();

    fn from_outcome(outcome: Outcome) -> Self {
        outcome.err().unwrap_or(0)
    }
}

impl Returned for () {
    type Success = ();

    fn from_outcome(_: Outcome) {}
}

impl Returned for *const c_char {
    type Success = &'static CStr;

    fn from_outcome(outcome: Outcome<&'static CStr>) -> Self {
        outcome.unwrap_or_default().as_ptr()
    }
}

impl Returned for cudaChannelFormatDesc {
    type Success = Self;

    fn from_outcome(outcome: Outcome<Self>) -> Self {
        outcome.unwrap_or(Self { x: 0, y: 0, z: 0, w: 0, f: 0 })
    }
}

impl Returned for CUfileError_t {
    type Success = ();

    fn from_outcome(outcome: Outcome) -> Self {
        Self { err: u32::from_outcome(outcome), cu_err: CUDA_SUCCESS }
    }
}

/// cuFile's count of bytes. A code below 5000 is an errno value.
impl Returned for isize {
    type Success = usize;

    fn from_outcome(outcome: Outcome<usize>) -> Self {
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
}

/// cuFile's count of users.
impl Returned for c_long {
    type Success = Self;

    fn from_outcome(outcome: Outcome<Self>) -> Self {
        outcome.unwrap_or(-1)
    }
}
