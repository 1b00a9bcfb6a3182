//! An open libgdrapi, and why one could not be opened.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::{Arc, Weak};

use gpushim_sys::cuda::CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED;
use gpushim_sys::gdrapi::*;

use super::lock_library;
use crate::cuda::Device;
use crate::loader::Version;
use crate::mapping::GPU_PAGE;
use crate::os::{Mutex, PerProcess, StandardDescriptors, page_size};
use crate::vendor::gdrapi;
use crate::{Error, Result, bail, error, warn_of};

const DEVICE_NODE: &str = "/dev/gdrdrv";

#[derive(Debug)]
pub(crate) struct Session {
    raw: NonNull<gdr>,
    /// gdrcopy 2.6 can work without its kernel module, by mapping dma-bufs.
    uses_dmabuf: bool,
}

// SAFETY: the handle is only passed to libgdrapi, in turn.
unsafe impl Send for Session {}
// SAFETY: as above.
unsafe impl Sync for Session {}

impl Session {
    pub(crate) fn open() -> Result<Arc<Self>> {
        let version = gdrapi::version()?;
        let raw = {
            let (_lock, _reserved) = (lock_library(), StandardDescriptors::reserve());
            gdrapi::gdr_open()?
        }
        .ok_or_else(|| explain_failed_open(version))?;
        let mut session = Self { raw, uses_dmabuf: false };
        if version >= (Version { major: 2, minor: 6 }) {
            session.uses_dmabuf = session.attribute(GDR_ATTR_USING_DMA_BUF_MMAP)? != 0;
        }
        log::debug!(
            "opened GDRCopy {version} on {}",
            if session.uses_dmabuf { "its dma-buf back end" } else { DEVICE_NODE }
        );
        Ok(Arc::new(session))
    }

    /// The session that the library's own mappings share.
    pub(crate) fn shared() -> Result<Arc<Self>> {
        static SHARED: PerProcess<Mutex<Weak<Session>>> = PerProcess::new();
        let existing = SHARED.get().lock().upgrade();
        let session = existing.map_or_else(Self::open, Ok)?;
        *SHARED.get().lock() = Arc::downgrade(&session);
        Ok(session)
    }

    /// Fails if it cannot map the memory of `device`.
    pub(crate) fn check(&self, device: Device) -> Result<()> {
        if !self.uses_dmabuf && !device.has(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED)? {
            bail!(
                Unsupported,
                "{device} lacks GPUDirect RDMA, which libgdrapi needs; GeForce cards do not have it"
            );
        }
        Ok(())
    }

    /// Gives up one share. The last closes the session, and reports a failure that dropping would only log.
    pub(crate) fn release(self: Arc<Self>) -> Result<()> {
        Arc::into_inner(self).map_or(Ok(()), |last| ManuallyDrop::new(last).close())
    }

    /// Only for a value that is about to be dropped or forgotten.
    fn close(&self) -> Result<()> {
        let _lock = lock_library();
        // SAFETY: the session is open, and each pin kept it alive until its own end.
        Ok(unsafe { gdrapi::gdr_close(self.raw()) }?)
    }

    pub(super) fn raw(&self) -> gdr_t {
        self.raw.as_ptr()
    }

    /// The alignment that a pin needs if it is to be mapped.
    pub(crate) fn granularity(&self) -> usize {
        if self.uses_dmabuf { page_size() } else { GPU_PAGE }
    }

    pub(crate) fn attribute(&self, attribute: gdr_attr_t) -> Result<c_int> {
        let (_lock, mut value) = (lock_library(), 0);
        // SAFETY: the session is open, and the result is one int.
        unsafe { gdrapi::gdr_get_attribute(self.raw(), attribute, &mut value) }?;
        Ok(value)
    }

    pub(crate) fn driver_version(&self) -> Result<Version> {
        // There is no module to ask, and libgdrapi would abort. It does the module's job itself.
        if self.uses_dmabuf {
            return gdrapi::version();
        }
        let (_lock, mut version) = (lock_library(), Version { major: 0, minor: 0 });
        // SAFETY: the session is open, and the results are two ints.
        unsafe { gdrapi::gdr_driver_get_version(self.raw(), &mut version.major, &mut version.minor) }?;
        Ok(version)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        warn_of(self.close(), "close libgdrapi");
    }
}

/// `gdr_open` gives no reason, so try what it tried.
fn explain_failed_open(version: Version) -> Error {
    let _reserved = StandardDescriptors::reserve();
    let error = match File::options().read(true).write(true).open(DEVICE_NODE) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => error!(
            Unsupported,
            "libgdrapi {version} is installed, but {DEVICE_NODE} does not exist; load the gdrdrv kernel module, \
             and give a container `--device {DEVICE_NODE}`"
        ),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => error!(
            PermissionDenied,
            "there is no permission to open {DEVICE_NODE}; make it readable and writable for this user, \
             and allow it in a container's device cgroup"
        ),
        Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => {
            return Error::from_io(error).while_doing(format_args!("cannot open {DEVICE_NODE}"));
        }
        Err(error) => {
            error!(Driver, "{DEVICE_NODE} cannot be opened: {error}; reload the gdrdrv kernel module")
        }
        Ok(_) => error!(
            Driver,
            "libgdrapi {version} refused the gdrdrv kernel module; GDRCOPY_ENABLE_LOGGING=1 makes it say why"
        ),
    };
    match version >= (Version { major: 2, minor: 6 }) {
        true => {
            error.with_advice("without the module it needs a CUDA 13.3 driver with an unversioned libcuda.so")
        }
        false => error,
    }
}
