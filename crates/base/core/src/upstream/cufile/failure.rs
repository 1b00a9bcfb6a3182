//! How cuFile reports a failure.

use std::ffi::c_int;

use gpushim_sys::cufile::*;

use crate::{Error, ErrorKind};

/// The result of a cuFile call.
pub type Outcome<T = ()> = Result<T, Failure>;

/// What the caller is told.
#[derive(Clone, Copy, Debug)]
pub enum Code {
    /// One of cuFile's own codes.
    Cufile(CUfileOpError),
    /// The operating system's.
    Errno(c_int),
}

/// A code, and the explanation if there is more to say than the code does.
#[derive(Debug)]
pub struct Failure {
    pub code: Code,
    pub cause: Option<Error>,
}

impl Failure {
    pub(super) fn new(code: CUfileOpError, cause: Error) -> Self {
        Self { code: Code::Cufile(code), cause: Some(cause) }
    }

    pub(super) fn of_transfer(cause: Error) -> Self {
        let code = match cause.kind() {
            ErrorKind::InvalidArgument => Code::Cufile(CU_FILE_CUDA_POINTER_INVALID),
            ErrorKind::OutOfRange => Code::Cufile(CU_FILE_CUDA_POINTER_RANGE_ERROR),
            ErrorKind::Driver => Code::Cufile(CU_FILE_CUDA_DRIVER_ERROR),
            _ => Code::Errno(cause.errno()),
        };
        Self { code, cause: Some(cause) }
    }
}

impl From<CUfileOpError> for Failure {
    fn from(code: CUfileOpError) -> Self {
        Self { code: Code::Cufile(code), cause: None }
    }
}

/// Refuses a call that lacks an argument.
pub fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(CU_FILE_INVALID_VALUE.into())
}

/// Refuses a call whose arguments do not meet `condition`.
pub fn valid(condition: bool) -> Outcome {
    required(condition.then_some(()))
}
