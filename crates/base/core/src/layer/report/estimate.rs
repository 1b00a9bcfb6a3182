//! Estimating the time that a staged copy has saved. The driver's speed depends on the machine and on the program's memory,
//! so the driver gets a sample of the program's own copies, and is timed.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::Direction;
use crate::layer::reason::Reason;
use crate::os::{Mutex, PerProcess, host_memory, now};
use crate::transfer::{HostMemory, Obstacle, Part, Plan, plan, run};

const MIB: usize = 1 << 20;
/// Less than this saves too little to be worth a sample.
const SMALLEST_TOTAL: usize = 32 * MIB;
/// The samples come to the geometric mean of this and of all bytes, so their share falls as a run goes on.
const SAMPLE_SCALE: usize = 2 * MIB;
/// A sample counts half after another of this size, since a job has phases.
const HALF_LIFE: usize = 16 * MIB;
/// From this size on, only the start of a copy is sampled.
const SMALLEST_SPLIT: usize = 16 * MIB;
/// Such a sample is a multiple of this.
const SAMPLE_STEP: usize = SMALLEST_SPLIT / 2;
/// Its first bytes are not timed, since they are slower than the rest of a copy: the driver's buffers are cold, the workers
/// still spin, and a buffer starts with small pages.
const RUN_UP: usize = 2 * MIB;

/// Copies that the driver makes at about the same speed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    is_upload: bool,
    /// How many of the two thresholds it reaches.
    size: usize,
    has_new_destination: bool,
}

#[derive(Default)]
struct Samples {
    total: usize,
    sampled: usize,
    /// Of the samples, with the older ones fading.
    bytes: f64,
    seconds: f64,
}

static SAMPLES: PerProcess<Mutex<BTreeMap<Class, Samples>>> = PerProcess::new();

/// For one copy, whose stream is idle.
pub(crate) struct Estimate {
    class: Class,
    len: usize,
    start: Duration,
    is_all_sample: bool,
}

impl Estimate {
    pub(crate) fn begin(part: Part) -> Self {
        let (len, is_upload) = (part.len, part.direction == Direction::ToDevice);
        let size = [plan::SMALLEST_STAGED_COPY, SMALLEST_SPLIT].iter().filter(|&&least| len >= least).count();
        // The engine asks the same of the middle page, which must stay as it is.
        let has_new_destination =
            !is_upload && part.slice(len / 2..len).middle().is_some_and(host_memory::faults_to_write);
        Self {
            class: Class { is_upload, size, has_new_destination },
            len,
            start: now(),
            is_all_sample: false,
        }
    }

    fn with_samples<T>(&self, action: impl FnOnce(&mut Samples) -> T) -> T {
        SAMPLES.get().with_signals_held(|all| action(all.entry(self.class).or_default()))
    }

    /// Of `len` bytes, the last `timed` have been copied since `start`.
    fn add_sample(&self, len: usize, timed: usize, start: Duration) {
        let (seconds, kept) =
            (now().saturating_sub(start).as_secs_f64(), HALF_LIFE as f64 / (HALF_LIFE + len) as f64);
        self.with_samples(|samples| {
            samples.sampled += len;
            (samples.bytes, samples.seconds) =
                (samples.bytes * kept + timed as f64, samples.seconds * kept + seconds);
        });
    }

    /// Gives what is left for the engine. Only a copy that `may_block` is split.
    pub(crate) fn take_sample<'a>(&mut self, part: Part<'a>, may_block: bool) -> Result<Part<'a>, Reason> {
        let due = self.with_samples(|samples| {
            samples.total += self.len;
            let wanted = (samples.total as f64 * SAMPLE_SCALE as f64).sqrt() as usize;
            if samples.total < SMALLEST_TOTAL { 0 } else { wanted.saturating_sub(samples.sampled) }
        });
        if !may_block || self.len < SMALLEST_SPLIT {
            self.is_all_sample = due >= self.len;
            return if self.is_all_sample { Err(Reason::Sampled) } else { Ok(part) };
        }
        let len = due.min(self.len / 2) / SAMPLE_STEP * SAMPLE_STEP;
        if len > 0 {
            let by_driver = |bytes| {
                // SAFETY: the part's outer end is the program's pageable memory.
                let host = unsafe { HostMemory::new(false) };
                run(part.slice(bytes), host, Plan::Driver { why: Obstacle::Small, chunk: len }).into_result()
            };
            by_driver(0..RUN_UP)?;
            let start = now();
            by_driver(RUN_UP..len)?;
            self.add_sample(len, len - RUN_UP, start);
        }
        Ok(part.slice(len..self.len))
    }

    /// The seconds saved. `handed_over` is when the driver got the whole call, if it did.
    pub(crate) fn finish(self, handed_over: Option<Duration>) -> f64 {
        if let Some(start) = handed_over {
            self.is_all_sample.then(|| self.add_sample(self.len, self.len, start));
            return 0.0;
        }
        let took = now().saturating_sub(self.start).as_secs_f64();
        self.with_samples(|samples| match samples.sampled {
            0 => 0.0,
            _ => samples.seconds * self.len as f64 / samples.bytes - took,
        })
    }
}
