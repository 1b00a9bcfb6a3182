//! Opened shared objects.

use std::ffi::{CStr, c_void};
use std::fmt;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use libloading::os::unix;

use super::{Candidate, Origin, Rejection, Version};
use crate::sync::NoFork;

/// A file that is open for vetting, and is closed again unless it becomes a [`Library`].
#[derive(Debug)]
pub(crate) struct SharedObject {
    handle: ManuallyDrop<unix::Library>,
}

impl SharedObject {
    pub(super) fn open(path: &Path) -> Result<Self, Rejection> {
        let _no_fork = NoFork::begin().map_err(|error| Rejection::Unloadable(error.to_string()))?;
        // SAFETY: this runs the constructors of a vendor library from a folder that the dynamic
        // linker or the user trusts. RTLD_NOW turns a missing import into an error, not an abort.
        match unsafe { super::unwrapped::open(Some(path), unix::RTLD_NOW | unix::RTLD_LOCAL) } {
            Ok(handle) => Ok(Self { handle: ManuallyDrop::new(handle) }),
            Err(reason) => {
                let own_name = format!("{}: ", path.display());
                Err(Rejection::Unloadable(reason.trim_start_matches(&own_name).into()))
            }
        }
    }

    pub(crate) fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is taken as an untyped address.
        NonNull::new(unsafe { self.function(name) }.ok()?)
    }

    /// # Safety
    /// `F` is the symbol's pointer type, and the pointer is not used once the object is closed.
    pub(crate) unsafe fn function<F: Copy>(&self, name: &CStr) -> Result<F, Rejection> {
        // SAFETY: the caller's promise.
        let symbol = unsafe { self.handle.get::<F>(name) };
        symbol.map(|symbol| *symbol).map_err(|_| Rejection::MissingSymbol(name.to_string_lossy().into()))
    }

    pub(crate) fn require(&self, name: &CStr) -> Result<(), Rejection> {
        // SAFETY: the symbol is taken as an untyped address.
        unsafe { self.function::<*mut c_void>(name) }.map(drop)
    }
}

impl Drop for SharedObject {
    fn drop(&mut self) {
        if let Ok(_no_fork) = NoFork::begin() {
            // SAFETY: the handle is not used again.
            unsafe { ManuallyDrop::drop(&mut self.handle) };
        }
    }
}

/// A vetted vendor library. It is never unloaded, since pointers and threads outlive `dlclose`.
#[derive(Debug)]
pub struct Library {
    object: ManuallyDrop<SharedObject>,
    file: Candidate,
    version: Option<Version>,
}

impl Library {
    pub(super) fn new(object: SharedObject, file: Candidate, version: Option<Version>) -> Self {
        Self { object: ManuallyDrop::new(object), file, version }
    }

    /// The path that was opened.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The path with its links resolved. A driver's ends in its release number.
    pub fn real_path(&self) -> PathBuf {
        self.file.real_path()
    }

    /// The step of the search that found it.
    pub fn origin(&self) -> Origin {
        self.file.origin
    }

    /// Its version, if it tells.
    pub fn version(&self) -> Option<Version> {
        self.version
    }

    pub(crate) fn object(&self) -> &SharedObject {
        &self.object
    }
}

impl fmt::Display for Library {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.file)?;
        self.version.map_or(Ok(()), |version| write!(out, ", version {version}"))
    }
}
