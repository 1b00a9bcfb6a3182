//! Copies through a mapping, against bare instructions and the driver's copies; and the cost of small mappings.

use std::ffi::{CStr, c_int, c_void};
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gpushim::abi::gdrapi::{gdr_close, gdr_copy_from_mapping, gdr_copy_to_mapping};
use gpushim::abi::native::status::gpushim_last_error;
use gpushim::abi::trtllm::gdrcopy::{
    gpushim_gdr_alloc, gpushim_gdr_free, gpushim_gdr_memory, gpushim_gdr_open,
};
use gpushim::gpu::{DeviceBuffer, DeviceRange, Mapping, Provider};
use gpushim_sys::gdrapi::{gdr_mh_t, gdr_t};
use indicatif::ProgressBar;
use serde::Serialize;

use super::parallel::{check_equal, fill_with_pattern};
use super::plain::{Plain, clear};
use super::race::{Race, Row, Way, timed};
use super::{KIB, MIB, bare};

const SIZES: [usize; 3] = [8, 4 * KIB, MIB];
pub const ROWS: usize = 2 * SIZES.len();

type Copy = unsafe extern "C" fn(gdr_mh_t, *mut c_void, *const c_void, usize) -> c_int;

#[derive(Default, Serialize)]
pub struct Report {
    /// Why nothing was timed.
    pub problem: Option<String>,
    pub provider: Option<&'static str>,
    pub rows: Vec<Row>,
    pub small_buffers: Option<SmallBuffers>,
    /// The median for a page of `cuMemAlloc` memory, if that can be mapped.
    pub pin_and_map_ms: Option<f64>,
}

#[derive(Serialize)]
pub struct SmallBuffers {
    pub count: usize,
    pub bytes_each: usize,
    pub first_ms: f64,
    /// For all the others together.
    pub rest_ms: f64,
    pub gpu_memory_bytes: usize,
}

pub fn measure(plain: &Plain, progress: &ProgressBar) -> Result<Report> {
    let checks = Provider::OF_DEVICE_MEMORY.iter().map(|&provider| (provider, provider.check(plain.device)));
    let Some((provider, _)) = checks.into_iter().find(|(_, check)| check.is_ok()) else {
        let problem = Some("no provider maps device memory here (`gpushim doctor` says why)".into());
        return Ok(Report { problem, ..Default::default() });
    };
    let (pages, mut rows) = (Pages::new()?, Vec::new());
    for (work, is_write) in [("write to a mapping", true), ("read from a mapping", false)] {
        for bytes in SIZES {
            let race = Race { work, bytes, rounds: 41, ways: &[Way::Bare, Way::Plain, Way::Gpushim] };
            rows.push(race.run(progress, |way| pages.sample(plain, way, is_write, bytes))?);
        }
    }
    // These come last, since they set SYNC_MEMOPS, which would slow the driver's copies down. They start afresh.
    drop(pages);
    let small_buffers = Some(small_buffers(plain, provider)?);
    Ok(Report {
        problem: None,
        provider: Some(provider.name()),
        rows,
        small_buffers,
        pin_and_map_ms: pin_and_map_ms(plain)?,
    })
}

fn require(succeeded: bool) -> Result<()> {
    // SAFETY: the message is always a C string.
    ensure!(succeeded, "{}", unsafe { CStr::from_ptr(gpushim_last_error()) }.to_string_lossy());
    Ok(())
}

/// Mapped memory for the longest copy, with the handle that `gdr_copy_*` take.
struct Pages {
    session: gdr_t,
    memory: gpushim_gdr_memory,
}

impl Pages {
    fn new() -> Result<Self> {
        let (session, mut memory) = (gpushim_gdr_open(), MaybeUninit::uninit());
        require(!session.is_null())?;
        // SAFETY: the call fills `memory` if it succeeds.
        unsafe {
            require(gpushim_gdr_alloc(session, MIB, memory.as_mut_ptr()) == 0)?;
            Ok(Self { session, memory: memory.assume_init() })
        }
    }

    fn sample(&self, plain: &Plain, way: Way, is_write: bool, len: usize) -> Result<Duration> {
        let address = self.memory.allocation as u64 + self.memory.offset as u64;
        // SAFETY: the memory is this value's.
        let on_device = unsafe { DeviceRange::from_raw(address, len) }?;
        let mut original = vec![0; len];
        fill_with_pattern(0, &mut original);
        let mut host = if is_write { original.clone() } else { vec![0xee; len] };
        if is_write {
            clear(on_device)?;
        } else {
            plain.upload(on_device, &original)?;
            plain.synchronize()?;
        }

        let repeats = match (len, way) {
            (MIB, _) => 8,
            (_, Way::Plain) => 100,
            _ => 500,
        };
        let (gpushim_gdr_memory { pin, mapping, .. }, bytes) =
            (self.memory, host.as_mut_ptr().cast::<c_void>());
        // Through pointers, so that they are calls, as from C.
        let (to_mapping, from_mapping): (Copy, Copy) =
            black_box((gdr_copy_to_mapping, gdr_copy_from_mapping));
        // SAFETY: both sides are `len` bytes long, which suits the bare copies, and the mapping starts on a page.
        let time = timed(|| unsafe {
            match (way, is_write) {
                (Way::Plain, true) => {
                    (0..repeats).try_for_each(|_| plain.host_to_device(address, bytes, len))?
                }
                (Way::Plain, false) => {
                    (0..repeats).try_for_each(|_| plain.device_to_host(bytes, address, len))?
                }
                (Way::Gpushim, true) => {
                    require((0..repeats).all(|_| to_mapping(pin, mapping, bytes, len) == 0))?
                }
                (Way::Gpushim, false) => {
                    require((0..repeats).all(|_| from_mapping(pin, bytes, mapping, len) == 0))?
                }
                (_, true) => (0..repeats).for_each(|_| bare::write(mapping, bytes, len)),
                (_, false) => (0..repeats).for_each(|_| bare::read(bytes, mapping, len)),
            }
            // Writes may still be under way. A read cannot overtake them.
            match way {
                _ if !is_write => {}
                Way::Plain => plain.synchronize()?,
                _ => _ = mapping.cast::<u64>().read_volatile(),
            }
            Ok(())
        })?;

        if is_write {
            plain.download(&mut host, on_device)?;
        }
        check_equal(&host, &original, 0).map(|()| (time / repeats).max(Duration::from_nanos(1)))
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: both are this value's, and are not used again.
        unsafe { (gpushim_gdr_free(self.session, self.memory), gdr_close(self.session)) };
    }
}

fn pin_and_map_ms(plain: &Plain) -> Result<Option<f64>> {
    const PAGE: usize = 64 * KIB;
    let memory = DeviceBuffer::new(plain.device, 101 * PAGE)?;
    let mut times = Vec::new();
    for offset in (0..memory.range().len()).step_by(PAGE) {
        let (page, start) = (memory.range().slice(offset, PAGE)?, Instant::now());
        let Ok(_mapping) = Mapping::of(page) else { return Ok(None) };
        times.push(start.elapsed());
    }
    times.sort_unstable();
    Ok(Some(times[times.len() / 2].as_secs_f64() * 1e3))
}

fn small_buffers(plain: &Plain, provider: Provider) -> Result<SmallBuffers> {
    let (count, bytes_each, free_before) = (1000, 4 * KIB, plain.free_memory()?);
    let mut mappings = Vec::with_capacity(count);
    let mut allocate_up_to = |count: usize| {
        let time = timed(|| {
            while mappings.len() < count {
                mappings.push(Mapping::allocate_by(provider, plain.device, bytes_each)?);
            }
            Ok(())
        });
        time.map(|time| time.as_secs_f64() * 1e3)
    };
    let (first_ms, rest_ms) = (allocate_up_to(1)?, allocate_up_to(count)?);
    let gpu_memory_bytes = free_before.saturating_sub(plain.free_memory()?);

    let marked = || mappings.iter().zip((0_u64..).map(u64::to_le_bytes));
    marked().try_for_each(|(mapping, mark)| mapping.write(0, &mark))?;
    for (mapping, mark) in marked() {
        let mut arrived = [0xee; 8];
        plain.download(&mut arrived, mapping.range())?;
        check_equal(&arrived, &mark, 0)?;
    }
    Ok(SmallBuffers { count, bytes_each, first_ms, rest_ms, gpu_memory_bytes })
}
