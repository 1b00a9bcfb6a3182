//! How much a program needs a driver function whose address it keeps.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use crate::{ErrorKind, Result};

#[derive(Clone, Copy)]
pub(super) enum Need {
    Required,
    Optional,
}

impl Need {
    /// Null for an optional function that the driver lacks. Any other failure of the lookup stays one.
    pub(super) fn address(self, found: Result<NonNull<c_void>>) -> Result<*mut c_void> {
        match (self, found) {
            (Self::Optional, Err(error)) if error.kind() == ErrorKind::Unsupported => Ok(ptr::null_mut()),
            (_, found) => found.map(NonNull::as_ptr),
        }
    }
}
