//! Timing several ways to do one job, in turn.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{BinaryBytes, ProgressBar};
use serde::Serialize;

/// A way to do a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// The driver's copy of pinned memory, which is the ceiling.
    Pinned,
    /// The driver's copy of the same memory; for a file, after `pread`.
    Plain,
    Gpushim,
    /// Reading alone, into pinned memory, by a thread for each CPU.
    ParallelBuffered,
    ParallelDirect,
    /// Writing alone, from pinned memory, by one thread and in order.
    Write,
    /// The same in steps, each of which is sent to the disk at once.
    WriteAndSend,
    DirectWrite,
    /// Loads and stores on a mapping, with no call.
    Bare,
}

/// In GB/s.
#[derive(Debug, PartialEq, Serialize)]
pub struct Speed {
    pub median: f64,
    pub lower_quartile: f64,
    pub upper_quartile: f64,
    pub samples: usize,
}

impl Speed {
    fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let (quarter, last) = (samples.len() / 4, samples.len() - 1);
        Self {
            median: samples[last / 2].midpoint(samples[last.div_ceil(2)]),
            lower_quartile: samples[quarter],
            upper_quartile: samples[last - quarter],
            samples: samples.len(),
        }
    }
}

#[derive(Serialize)]
pub struct Row {
    pub work: &'static str,
    pub bytes: usize,
    pub gb_per_s: BTreeMap<Way, Speed>,
}

pub struct Race<'a> {
    pub work: &'static str,
    pub bytes: usize,
    pub rounds: usize,
    pub ways: &'a [Way],
}

impl Race<'_> {
    /// `sample` does the job once, checks the bytes, and returns the time that the job took.
    pub fn run(
        &self,
        progress: &ProgressBar,
        mut sample: impl FnMut(Way) -> Result<Duration>,
    ) -> Result<Row> {
        let Self { work, bytes, rounds, ways } = *self;
        let name = format!("{work}, {}", BinaryBytes(bytes as u64));
        progress.set_message(name.clone());
        if progress.is_hidden() {
            log::info!("timing {name}");
        }
        let mut samples = BTreeMap::<Way, Vec<f64>>::new();
        for round in 0..rounds {
            // Each round starts with another way, so that none always runs in the same one's wake.
            for &way in ways.iter().cycle().skip(round).take(ways.len()) {
                let time = sample(way).with_context(|| format!("{name}, {way:?}"))?;
                samples.entry(way).or_default().push(bytes as f64 / time.as_secs_f64() / 1e9);
            }
        }
        progress.inc(1);
        Ok(Row {
            work,
            bytes,
            gb_per_s: samples.into_iter().map(|(way, all)| (way, Speed::of(all))).collect(),
        })
    }
}

pub fn timed(job: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    job().map(|()| start.elapsed())
}
