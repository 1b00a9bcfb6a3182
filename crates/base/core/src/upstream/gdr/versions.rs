//! The versions of GDRCopy that callers are told, and those that they demand.

use gpushim_sys::gdrapi::gdr_t;

use super::api::{self, IMPLEMENTED};
use super::{Demand, offer};
use crate::loader::Version;
use crate::mapping::Providers;
use crate::vendor::gdrapi;
use crate::{Result, bail, settings, warn_of};

const OLDEST_MODULE: Version = Version { major: 2, minor: 1 };
const FIRST_WITH_PIN_FLAGS: Version = Version { major: 2, minor: 5 };

fn of_libgdrapi() -> Option<Version> {
    let choice = settings::GDR.get().ok()?.unwrap_or_default();
    choice.libgdrapi.then(|| gdrapi::version().ok())?
}

/// That of libgdrapi if it is installed and allowed, and otherwise our own.
pub fn of_library() -> Version {
    of_libgdrapi().unwrap_or(IMPLEMENTED)
}

/// The same, but it fails if there is no libgdrapi, and nothing else would serve a session.
pub fn of_working_library() -> Result<Version> {
    of_libgdrapi().map_or_else(
        || offer::first_provider(&Providers::open()?, Demand::AnyMemory).map(|_| IMPLEMENTED),
        Ok,
    )
}

/// Fails unless this version of libgdrapi has `gdr_pin_buffer_v2`.
pub fn require_pin_flags(version: Version) -> Result<()> {
    if version < FIRST_WITH_PIN_FLAGS {
        bail!(Unsupported, "libgdrapi is version {version}, and this call needs {FIRST_WITH_PIN_FLAGS}");
    }
    Ok(())
}

/// Opens a session, unless the kernel module is too old for TensorRT-LLM.
pub fn open_recent(demand: Demand) -> Result<gdr_t> {
    let session = api::open(demand)?;
    let is_recent = api::driver_version(session).and_then(|version| match version < OLDEST_MODULE {
        true => {
            bail!(Unsupported, "the gdrdrv kernel module is version {version}, and {OLDEST_MODULE} is needed")
        }
        false => Ok(()),
    });
    is_recent.inspect_err(|_| warn_of(api::close(session), "close a session")).map(|()| session)
}
