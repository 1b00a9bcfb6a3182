//! `cuIpcGetMemHandle` and its relatives.
//!
//! The exporter writes a ticket, which describes the allocation, into its arena, and a handle says
//! where. The importer opens the arena through `/proc`. Freeing the allocation wipes the ticket.

use std::ffi::c_uint;
use std::hash::{BuildHasher, RandomState};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::Arc;

use gpushim_sys::cuda::*;

use super::arena::Slot;
use super::files::{Descriptor, FileId, system_error};
use super::hold::Hold;
use super::physical::{Moved, Physical};
use super::{Region, RegionKind, SPACE, Space, Tenancy, Use};
use crate::context::Context;
use crate::dispatch::need;
use crate::leaks::Entry;
use crate::{Out, Outcome, device, peer, required, stream, valid};

const MAGIC: u64 = u64::from_le_bytes(*b"gpushim1");
/// More would be a damaged handle.
const LONGEST_TICKET: u64 = 1 << 20;

/// Tells one window of another process from all others: its arena, and where in that it starts.
pub type Identity = (FileId, u64);

/// Keeps an allocation open to other processes.
pub struct Ticket {
    handle: [u64; 8],
    _slot: Slot,
    /// Importers have been told where the memory is.
    _hold: Hold,
}

fn to_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn to_words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect()
}

impl Space {
    fn write_ticket(&self, address: u64, size: usize) -> Outcome<Ticket> {
        let (base, window) = required(self.window(address))?;
        let (physical, hold) = (&window.physical, Hold::new(self.extents(address, size, Use::Export)?));
        // Process and descriptor numbers are reused, so a stale handle might lead to some other ticket.
        let serial = RandomState::new().hash_one(address) | 1;
        let mut words = vec![serial, physical.home().1, physical.size() as u64, physical.device as u64];
        words.extend([address - base, size as u64]);
        words.extend(physical.moved().as_flattened());
        let (bytes, process) = (to_bytes(&words), std::process::id().into());
        let slot = Slot::new(bytes.len())?;
        slot.file.write_all_at(&bytes, slot.start).map_err(system_error)?;
        let handle =
            [MAGIC, process, slot.file.as_raw_fd() as u64, slot.start, bytes.len() as u64, serial, 0, 0];
        Ok(Ticket { handle, _slot: slot, _hold: hold })
    }
}

pub fn export(handle: Out<CUipcMemHandle>, address: CUdeviceptr) -> Outcome {
    need("ipc")?;
    Context::current()?;
    let (handle, mut space) = (required(handle)?, SPACE.lock());
    let (base, region) = required(space.region(address))?;
    let words = match &region.kind {
        RegionKind::Device { ticket: Some(ticket) } => ticket.handle,
        RegionKind::Device { ticket: None } => {
            let ticket = space.write_ticket(base, region.size)?;
            let words = ticket.handle;
            space.region_mut(base)?.kind = RegionKind::Device { ticket: Some(ticket) };
            words
        }
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    handle.reserved.iter_mut().zip(to_bytes(&words)).for_each(|(to, byte)| *to = byte as _);
    Ok(())
}

/// An allocation of another process.
struct Foreign {
    identity: Identity,
    window: Arc<Physical>,
    offset: u64,
    size: usize,
}

fn read_ticket(handle: CUipcMemHandle) -> Outcome<Foreign> {
    let [MAGIC, process, arena, at, len @ 0..LONGEST_TICKET, serial, ..] =
        to_words(&handle.reserved.map(|byte| byte as u8))[..]
    else {
        return Err(CUDA_ERROR_INVALID_VALUE);
    };
    if process == std::process::id().into() {
        return Err(CUDA_ERROR_INVALID_CONTEXT);
    }
    let open = |number: u64| {
        let (process, number) = required(process.try_into().ok().zip(number.try_into().ok()))?;
        Descriptor { process, number }.open()
    };
    let (arena, mut bytes) = (open(arena)?, vec![0; len as usize]);
    valid(arena.read_exact_at(&mut bytes, at).is_ok())?;
    let words = to_words(&bytes);
    let (&[found, start, window_size, gpu, offset, size], moved) = required(words.split_first_chunk())?;
    valid(found == serial && found != 0)?;
    let moved =
        moved.as_chunks().0.iter().map(|&[at, size, file]| Ok((at as usize, (size as usize, open(file)?))));
    let (moved, gpu) = (moved.collect::<Outcome<Moved>>()?, device::check(gpu as CUdevice)?);
    let identity = (arena.metadata().map_err(system_error)?.ino(), start);
    let window = Physical::shared(arena, start..start + window_size, moved, gpu, false, None);
    Ok(Foreign { identity, window, offset, size: size as usize })
}

pub fn open(address: Out<CUdeviceptr>, handle: CUipcMemHandle, flags: c_uint) -> Outcome {
    need("ipc")?;
    let (context, address) = (Context::current()?, required(address)?);
    valid(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)?;
    let Foreign { identity, window, offset, size } = read_ticket(handle)?;
    let (gpu, entry) = (window.device, Entry::new(format_args!("IPC mapping of {size} bytes")));
    if gpu != context.device && !peer::is_reachable(context.device, gpu)? {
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
    stream::finish_everything()?;
    let mut space = SPACE.lock();
    match &mut required(space.regions.get_mut(&address))?.kind {
        RegionKind::Imported { opens: 1 } => space.remove(address),
        RegionKind::Imported { opens } => *opens -= 1,
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    }
    Ok(())
}
