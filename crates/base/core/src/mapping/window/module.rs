//! Requests to the nvidia kernel module, and what it tells about itself.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use gpushim_sys::nvidia_module::*;

use crate::os::StandardDescriptors;
use crate::{Error, Result, bail, error};

pub(super) const CONTROL_NODE: &str = "/dev/nvidiactl";

/// A GPU as the module knows it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Card {
    pub(super) branch: u32,
    pub(super) id: u32,
    pub(super) minor_number: u32,
    pub(super) window_size: u64,
}

/// An open control node, of a module whose interface is known.
pub(super) struct Control {
    file: File,
    branch: u32,
}

impl Control {
    pub(super) fn open() -> Result<Self> {
        let file = open_node(CONTROL_NODE)?;
        let mut query = nv_ioctl_rm_api_version_t { cmd: NV_RM_API_VERSION_CMD_QUERY, ..Default::default() };
        // SAFETY: this is the request's type. Every branch answers it, so that mismatches can be told.
        unsafe { request(&file, NV_ESC_CHECK_VERSION_STR, &mut query, "tell its version") }?;
        let version = CStr::from_bytes_until_nul(&query.versionString).unwrap_or_default().to_string_lossy();
        match version.split('.').next().and_then(|branch| branch.parse().ok()) {
            Some(branch) if CHECKED_BRANCHES.contains(&branch) => Ok(Self { file, branch }),
            _ => bail!(
                Unsupported,
                "the nvidia kernel module is version {version:?}, and its interface has been checked only in \
                 the branches {CHECKED_BRANCHES:?}"
            ),
        }
    }

    fn cards(&self) -> Result<Vec<nv_ioctl_card_info_t>> {
        let mut cards = [nv_ioctl_card_info_t::default(); NV_MAX_DEVICES];
        // SAFETY: the request takes any number of these.
        unsafe { request(&self.file, NV_ESC_CARD_INFO, &mut cards, "list its GPUs") }?;
        Ok(cards.into_iter().filter(|card| card.valid != 0).collect())
    }

    pub(super) fn smallest_window(&self) -> Result<u64> {
        Ok(self.cards()?.iter().map(|card| card.fb_size).min().unwrap_or(0))
    }

    /// The GPU at a PCI domain, bus and slot. Neither CUDA's numbers nor the list's order tell its node.
    pub(super) fn card_at(&self, address @ (domain, bus, slot): (u32, u8, u8)) -> Result<Card> {
        let cards = self.cards()?;
        let is_there = |card: &&nv_ioctl_card_info_t| {
            (card.pci_info.domain, card.pci_info.bus, card.pci_info.slot) == address
        };
        match cards.iter().filter(is_there).collect::<Vec<_>>()[..] {
            [card] => Ok(Card {
                branch: self.branch,
                id: card.gpu_id,
                minor_number: card.minor_number,
                window_size: card.fb_size,
            }),
            ref found => bail!(
                Unsupported,
                "the nvidia kernel module lists {} GPUs at {domain:04x}:{bus:02x}:{slot:02x}",
                found.len()
            ),
        }
    }
}

pub(super) fn address_of<T>(parameters: &mut T) -> u64 {
    std::ptr::from_mut(parameters).expose_provenance() as u64
}

pub(super) fn open_node(path: &str) -> Result<File> {
    let _reserved = StandardDescriptors::reserve();
    File::options().read(true).write(true).open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            error!(
                Unsupported,
                "{path} does not exist; it comes with NVIDIA's kernel module, which WSL lacks"
            )
        }
        _ => Error::from_io(error).while_doing(format_args!("cannot open {path}")),
    })
}

/// # Safety
/// `T` is the type that the request takes, and any pointer in it is valid.
pub(super) unsafe fn request<T>(node: &File, number: u32, argument: &mut T, purpose: &str) -> Result<()> {
    // SAFETY: the caller's promise. The size of the argument is part of the request.
    while unsafe {
        libc::ioctl(node.as_raw_fd(), libc::_IOWR::<T>(NV_IOCTL_MAGIC, number), &raw mut *argument)
    } != 0
    {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(
                Error::from_io(error).while_doing(format!("the nvidia kernel module did not {purpose}"))
            );
        }
    }
    Ok(())
}

pub(super) fn check(status: u32, purpose: &str) -> Result<()> {
    use crate::ErrorKind::*;
    let (kind, meaning) = match status {
        NV_OK => return Ok(()),
        NV_ERR_NO_MEMORY | NV_ERR_INSUFFICIENT_RESOURCES => (OutOfMemory, "it is out of resources"),
        NV_ERR_INSUFFICIENT_PERMISSIONS => (PermissionDenied, "this process lacks permission"),
        NV_ERR_NOT_SUPPORTED => (Unsupported, "that is not supported, as under confidential computing"),
        _ => (Driver, "see nvstatuscodes.h"),
    };
    Err(Error::new(
        kind,
        format!("the nvidia kernel module did not {purpose}: status {status:#x}, {meaning}"),
    ))
}
