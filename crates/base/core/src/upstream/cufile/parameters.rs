//! cuFile's tuning parameters. Each starts at a value that describes the drop-in, and keeps what it is given.
//!
//! They tune parts of NVIDIA's library that do not exist here, so none changes a transfer.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_uint};
use std::ops::RangeInclusive;

use gpushim_sys::cufile::*;

use super::{Failure, Outcome, required, valid};
use crate::os::fallible;
use crate::transfer::plan;
use crate::workers::thread_limit;

/// The most requests in a batch, as in NVIDIA's library at its highest setting.
pub(super) const LARGEST_BATCH: u32 = 256;
/// How NVIDIA's library says "no limit" of a size in KiB.
const UNLIMITED_KIB: usize = (usize::MAX >> 10) & !3;

const SIZES: usize = CUFILE_PARAM_PROPERTIES_BATCH_IO_TIMEOUT_MS as usize + 1;
const SWITCHES: usize = CUFILE_PARAM_GDS_FALLBACK_IO as usize + 1;
const TEXTS: usize = CUFILE_PARAM_RDMA_TRANSPORT as usize + 1;

/// What the program has set, by each parameter's number.
#[derive(Default)]
pub struct Parameters {
    /// Valgrind takes the optimised code for an array of options to use uninitialised memory.
    sizes: BTreeMap<CUFileSizeTConfigParameter_t, usize>,
    switches: [Option<bool>; SWITCHES],
    texts: [CString; TEXTS],
    peer_flags: [CUfileP2PFlags_t; CU_FILE_MAX_TARGET_TYPES as usize],
    /// Each slab's size and count.
    pools: [Vec<(usize, usize)>; 2],
}

/// The buffer pools that a program can lay out.
#[derive(Clone, Copy)]
pub enum BufferPool {
    Posix,
    GpuBounce,
}

fn default_size(parameter: CUFileSizeTConfigParameter_t) -> usize {
    match parameter {
        CUFILE_PARAM_EXECUTION_MAX_IO_QUEUE_DEPTH | CUFILE_PARAM_PROPERTIES_IO_BATCHSIZE => {
            LARGEST_BATCH as usize
        }
        CUFILE_PARAM_EXECUTION_MAX_IO_THREADS | CUFILE_PARAM_EXECUTION_MAX_REQUEST_PARALLELISM => {
            thread_limit()
        }
        CUFILE_PARAM_EXECUTION_MIN_IO_THRESHOLD_SIZE_KB => plan::SMALLEST_STAGED_IO >> 10,
        // Any size works. Programs cut their reads and size their buffers by this, so it is NVIDIA's largest.
        CUFILE_PARAM_PROPERTIES_MAX_DIRECT_IO_SIZE_KB => 16 << 10,
        CUFILE_PARAM_PROPERTIES_MAX_DEVICE_PINNED_MEM_SIZE_KB => UNLIMITED_KIB,
        // NVIDIA's smallest, since programs pass it back to cuFileDriverSetPollMode.
        CUFILE_PARAM_POLLTHRESHOLD_SIZE_KB => 4,
        // There are no statistics, no cache in device memory and no timeout.
        _ => 0,
    }
}

/// The values that a parameter can have. A setter's value is brought into this range.
pub fn range_of(parameter: CUFileSizeTConfigParameter_t) -> Outcome<RangeInclusive<usize>> {
    valid((parameter as usize) < SIZES)?;
    Ok(match parameter {
        CUFILE_PARAM_PROPERTIES_IO_BATCHSIZE => 1..=LARGEST_BATCH as usize,
        CUFILE_PARAM_PROPERTIES_MAX_DIRECT_IO_SIZE_KB => 4..=UNLIMITED_KIB,
        _ => 0..=UNLIMITED_KIB,
    })
}

impl Parameters {
    pub fn size(&self, parameter: CUFileSizeTConfigParameter_t) -> Outcome<usize> {
        range_of(parameter)
            .map(|_| self.sizes.get(&parameter).copied().unwrap_or_else(|| default_size(parameter)))
    }

    pub fn set_size(&mut self, parameter: CUFileSizeTConfigParameter_t, value: usize) -> Outcome {
        let (least, most) = range_of(parameter)?.into_inner();
        self.sizes.insert(parameter, value.clamp(least, most));
        Ok(())
    }

    pub fn switch(&self, parameter: CUFileBoolConfigParameter_t) -> Outcome<bool> {
        let default = matches!(
            parameter,
            CUFILE_PARAM_PROPERTIES_ALLOW_COMPAT_MODE
                | CUFILE_PARAM_EXECUTION_PARALLEL_IO
                | CUFILE_PARAM_PROPERTIES_ALLOW_SYSTEM_MEMORY
        );
        Ok(required(self.switches.get(parameter as usize))?.unwrap_or(default))
    }

    pub fn set_switch(&mut self, parameter: CUFileBoolConfigParameter_t, value: bool) -> Outcome {
        required(self.switches.get_mut(parameter as usize)).map(|switch| *switch = Some(value))
    }

    pub fn text(&self, parameter: CUFileStringConfigParameter_t) -> Outcome<&CStr> {
        required(self.texts.get(parameter as usize)).map(CString::as_c_str)
    }

    pub fn set_text(&mut self, parameter: CUFileStringConfigParameter_t, value: &CStr) -> Outcome {
        // The longest is a path.
        valid(value.count_bytes() < libc::PATH_MAX as usize)?;
        required(self.texts.get_mut(parameter as usize)).map(|text| *text = value.into())
    }

    pub fn peer_flags(&mut self, target: CUfileDriverStatusFlags_t) -> Outcome<&mut CUfileP2PFlags_t> {
        required(self.peer_flags.get_mut(target as usize))
    }

    /// The caller must know the number of slabs, as with NVIDIA's library.
    pub fn slabs(&self, pool: BufferPool, count: usize) -> Outcome<&[(usize, usize)]> {
        required(Some(&self.pools[pool as usize][..]).filter(|slabs| slabs.len() == count))
    }

    pub fn set_slabs(&mut self, pool: BufferPool, sizes: &[usize], counts: &[usize]) -> Outcome {
        let mut slabs = Vec::new();
        fallible::reserve(&mut slabs, sizes.len())
            .map_err(|error| Failure::new(CU_FILE_INTERNAL_ERROR, error))?;
        slabs.extend(sizes.iter().copied().zip(counts.iter().copied()));
        self.pools[pool as usize] = slabs;
        Ok(())
    }

    /// They claim no kernel module, and no file system with direct transfers.
    pub fn properties(&self) -> Outcome<CUfileDrvProps_t> {
        let narrow = |parameter| self.size(parameter).map(|size| size.try_into().unwrap_or(c_uint::MAX & !3));
        let flag = |parameter, bit: c_uint| self.switch(parameter).map(|is_on| c_uint::from(is_on) << bit);
        Ok(CUfileDrvProps_t {
            nvfs: NvfsProperties {
                poll_thresh_size: self.size(CUFILE_PARAM_POLLTHRESHOLD_SIZE_KB)?,
                max_direct_io_size: self.size(CUFILE_PARAM_PROPERTIES_MAX_DIRECT_IO_SIZE_KB)?,
                dcontrolflags: flag(CUFILE_PARAM_PROPERTIES_USE_POLL_MODE, CU_FILE_USE_POLL_MODE)?
                    | flag(CUFILE_PARAM_PROPERTIES_ALLOW_COMPAT_MODE, CU_FILE_ALLOW_COMPAT_MODE)?,
                ..Default::default()
            },
            fflags: 1 << CU_FILE_BATCH_IO_SUPPORTED
                | 1 << CU_FILE_STREAMS_SUPPORTED
                | 1 << CU_FILE_PARALLEL_IO_SUPPORTED,
            max_device_cache_size: narrow(CUFILE_PARAM_PROPERTIES_MAX_DEVICE_CACHE_SIZE_KB)?,
            per_buffer_cache_size: narrow(CUFILE_PARAM_PROPERTIES_PER_BUFFER_CACHE_SIZE_KB)?,
            max_device_pinned_mem_size: narrow(CUFILE_PARAM_PROPERTIES_MAX_DEVICE_PINNED_MEM_SIZE_KB)?,
            max_batch_io_size: narrow(CUFILE_PARAM_PROPERTIES_IO_BATCHSIZE)?,
            max_batch_io_timeout_msecs: narrow(CUFILE_PARAM_PROPERTIES_BATCH_IO_TIMEOUT_MS)?,
        })
    }
}
