//! `cuIpcGetMemHandle` and its relatives.

use std::ffi::c_uint;

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::leaks::Entry;
use crate::memory::{Foreign, Region, RegionKind, SPACE, Tenancy, Ticket, Use};
use crate::outcome::{Out, Outcome, required, valid};
use crate::process::need;
use crate::{device, stream};

pub fn export(handle: Out<CUipcMemHandle>, address: CUdeviceptr) -> Outcome {
    need("ipc")?;
    Context::current()?;
    let (handle, mut space) = (required(handle)?, SPACE.lock());
    let (base, region) = required(space.region(address))?;
    *handle = match &region.kind {
        RegionKind::Device { ticket: Some(ticket) } => ticket.handle(),
        RegionKind::Device { ticket: None } => {
            let extent = space.extents(base, region.size, Use::Export)?.remove(0);
            let ticket = Ticket::write(extent)?;
            let handle = ticket.handle();
            space.region_mut(base)?.kind = RegionKind::Device { ticket: Some(ticket) };
            handle
        }
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    Ok(())
}

pub fn open(address: Out<CUdeviceptr>, handle: CUipcMemHandle, flags: c_uint) -> Outcome {
    need("ipc")?;
    let (context, address) = (Context::current()?, required(address)?);
    valid(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)?;
    let Foreign { identity, window, offset, size } = Foreign::read(handle)?;
    let (gpu, entry) = (window.device, Entry::new(format_args!("IPC mapping of {size} bytes")));
    if gpu != context.device && !device::can_reach(context.device, gpu)? {
        return Err(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    }
    let mut space = SPACE.lock();
    let tenancy = Tenancy::Imported(context, identity);
    let base = match space.windows.iter().find(|(_, window)| window.tenancy == tenancy) {
        Some((base, _)) => *base,
        None => space.add_window(window, tenancy)?,
    };
    *address = base + offset;
    match space.regions.get_mut(address) {
        Some(Region { kind: RegionKind::Imported { opens }, .. }) => *opens += 1,
        _ => space.add_region(*address, size, gpu, Some(context), RegionKind::Imported { opens: 1 }, entry),
    }
    Ok(())
}

pub fn close(address: CUdeviceptr) -> Outcome {
    Context::current()?;
    stream::finish_everything();
    let mut space = SPACE.lock();
    match &mut required(space.regions.get_mut(&address))?.kind {
        RegionKind::Imported { opens: 1 } => space.remove(address),
        RegionKind::Imported { opens } => *opens -= 1,
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    }
    Ok(())
}
