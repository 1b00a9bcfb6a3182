//! How an IPC handle leads another process to an allocation.
//!
//! The exporter writes a ticket, which describes the allocation, into its arena, and a handle says
//! where. The importer opens the arena through `/proc`. Freeing the allocation wipes the ticket.

use std::hash::{BuildHasher, RandomState};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::Arc;

use gpushim_sys::cuda::*;

use super::arena::Slot;
use super::hold::Hold;
use super::physical::{Extent, Moved, Physical};
use crate::device;
use crate::files::{Descriptor, FileId, system_error};
use crate::outcome::{Outcome, required, valid};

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

impl Ticket {
    pub fn write(extent: Extent) -> Outcome<Self> {
        let (physical, offset, size) = (Arc::clone(&extent.physical), extent.offset, extent.len);
        let hold = Hold::new(vec![extent]);
        // Process and descriptor numbers are reused, so a stale handle might lead to some other ticket.
        let serial = RandomState::new().hash_one(offset) | 1;
        let mut words = vec![serial, physical.home().1];
        words
            .extend([physical.size(), device::index(physical.device)?, offset, size].map(|word| word as u64));
        words.extend(physical.moved().as_flattened());
        let (bytes, process) = (to_bytes(&words), std::process::id().into());
        let slot = Slot::new(bytes.len())?;
        slot.file.write_all_at(&bytes, slot.start).map_err(system_error)?;
        let handle =
            [MAGIC, process, slot.file.as_raw_fd() as u64, slot.start, bytes.len() as u64, serial, 0, 0];
        Ok(Self { handle, _slot: slot, _hold: hold })
    }

    pub fn handle(&self) -> CUipcMemHandle {
        let bytes = to_bytes(&self.handle);
        CUipcMemHandle { reserved: std::array::from_fn(|index| bytes[index] as _) }
    }
}

/// An allocation of another process.
pub struct Foreign {
    pub identity: Identity,
    pub window: Arc<Physical>,
    pub offset: u64,
    pub size: usize,
}

impl Foreign {
    pub fn read(handle: CUipcMemHandle) -> Outcome<Self> {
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
        let moved = moved
            .as_chunks()
            .0
            .iter()
            .map(|&[at, size, file]| Ok((at as usize, (size as usize, open(file)?))));
        let (moved, gpu) = (moved.collect::<Outcome<Moved>>()?, device::with_index(gpu as usize)?);
        let identity = (arena.metadata().map_err(system_error)?.ino(), start);
        let window = Physical::shared(arena, start..start + window_size, moved, gpu, false, None);
        Ok(Self { identity, window, offset, size: size as usize })
    }
}
