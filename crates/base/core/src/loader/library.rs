//! Opened shared objects.

use std::error::Error as _;
use std::ffi::OsStr;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use gpushim_sys::drop_in::MARK;
use libloading::os::unix;

use super::{Candidate, Image, Origin, Rejection, Version, linker};
use crate::os::NoFork;

/// A file that is open for vetting, and is closed again unless it becomes a [`Library`].
#[derive(Debug)]
pub(crate) struct SharedObject {
    handle: ManuallyDrop<unix::Library>,
    raw: usize,
}

impl SharedObject {
    pub(super) fn open(path: &Path) -> Result<Self, Rejection> {
        let _no_fork = NoFork::begin().map_err(|error| Rejection::Unloadable(error.to_string()))?;
        // SAFETY: this runs the constructors of a vendor library from a folder that the dynamic
        // linker or the user trusts. RTLD_NOW turns a missing import into an error, not an abort.
        match unsafe { unix::Library::open(Some(path), unix::RTLD_NOW | unix::RTLD_LOCAL) } {
            Ok(handle) => Ok(Self::around(handle)),
            Err(error) => {
                let reason = error.source().map_or_else(|| error.to_string(), ToString::to_string);
                let own_name = format!("{}: ", path.display());
                Err(Rejection::Unloadable(reason.trim_start_matches(&own_name).into()))
            }
        }
    }

    fn around(library: unix::Library) -> Self {
        let raw = library.into_raw();
        // SAFETY: the handle has just been taken out of such a value.
        let handle = ManuallyDrop::new(unsafe { unix::Library::from_raw(raw) });
        Self { handle, raw: raw.expose_provenance() }
    }

    /// Its own `name`, whatever a GPU sharer's wrapper of `dlsym` would answer.
    pub(crate) fn own_symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the handle is open.
        unsafe { linker::unwrapped_symbol(self.raw as *mut _, name) }
    }

    /// For a drop-in, the library that it forwards to. That is empty if it forwards to none.
    pub(super) fn library_behind(&self) -> Option<PathBuf> {
        // SAFETY: the mark is a C string, which its drop-in writes only while it is being loaded.
        let path = unsafe { CStr::from_ptr(self.own_symbol(MARK)?.as_ptr().cast()) };
        Some(OsStr::from_bytes(path.to_bytes()).into())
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
#[derive(Debug, derive_more::Display)]
#[display("{file}{}", version.map(|version| format!(", version {version}")).unwrap_or_default())]
pub struct Library {
    object: ManuallyDrop<SharedObject>,
    file: Candidate,
    version: Option<Version>,
}

impl Library {
    pub(super) fn new(object: SharedObject, file: Candidate, version: Option<Version>) -> Self {
        Self { object: ManuallyDrop::new(object), file, version }
    }

    pub(super) fn found_as(self, file: Candidate) -> Self {
        Self { file, ..self }
    }

    /// The path that was opened. Under the driver layer, it is that of the driver behind it.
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

    /// Whether its function `name` now leads to one of our drop-ins.
    pub(crate) fn is_redirected(&self, name: &CStr) -> bool {
        let leads_to =
            |image: &Image| self.object.symbol(name).is_some_and(|found| image.holds(found.addr().get()));
        Image::all().iter().any(|image| image.is_drop_in && leads_to(image))
    }

    pub(crate) fn object(&self) -> &SharedObject {
        &self.object
    }
}
