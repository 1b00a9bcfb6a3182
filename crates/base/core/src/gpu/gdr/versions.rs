//! The versions of GDRCopy that callers are told, and those that they demand.

use super::registry;
use crate::error::{Result, bail, both};
use crate::loader::Version;
use crate::settings::{self, GdrMode};
use crate::vendor::gdrapi;

const OLDEST_MODULE: Version = Version { major: 2, minor: 1 };
const FIRST_WITH_PIN_FLAGS: Version = Version { major: 2, minor: 5 };

/// Loads libgdrapi, unless it is turned off.
pub fn library() -> Result<Version> {
    if settings::GDR.get()? == Some(GdrMode::Off) {
        bail!(Unsupported, "GPUSHIM_GDR turns GDRCopy off");
    }
    gdrapi::version()
}

/// Fails unless this version of libgdrapi has `gdr_pin_buffer_v2`.
pub fn require_pin_flags(version: Version) -> Result<()> {
    if version < FIRST_WITH_PIN_FLAGS {
        bail!(Unsupported, "libgdrapi is version {version}, and this call needs {FIRST_WITH_PIN_FLAGS}");
    }
    Ok(())
}

/// Fails unless a session opens on a kernel module that TensorRT-LLM accepts. None stays open.
pub fn probe() -> Result<()> {
    let session = registry::open()?;
    let is_recent = registry::driver_version(session).and_then(|version| match version < OLDEST_MODULE {
        true => {
            bail!(Unsupported, "the gdrdrv kernel module is version {version}, and {OLDEST_MODULE} is needed")
        }
        false => Ok(()),
    });
    both(is_recent, registry::close(session))
}
