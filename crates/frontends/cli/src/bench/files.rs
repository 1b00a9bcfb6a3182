//! Loads of a file to the GPU.

use std::fs::File;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::time::Duration;

use anyhow::Result;
use gpushim::gpu::{DeviceBuffer, PinnedBuffer};
use indicatif::ProgressBar;

use super::MIB;
use super::loader::Loaders;
use super::parallel::{at_once, for_each_part};
use super::plain::{Plain, clear};
use super::race::{Race, Row, Way, timed};
use super::sample_file::SampleFile;

pub const ROWS: usize = 6;
const AT_ONCE: usize = 4;

pub fn measure(plain: &Plain, file: &SampleFile, progress: &ProgressBar) -> Result<Vec<Row>> {
    use Way::*;
    let bytes = file.len;
    let (device, pinned) = (plain.device_buffer(bytes)?, plain.pinned_buffer(bytes)?);
    let direct = File::options().read(true).custom_flags(libc::O_DIRECT).open(&file.path).ok();
    let mut loads = Loads { plain, file, direct, device, pinned, pageable: vec![1; MIB] };
    loads.read_in_parallel(ParallelBuffered)?;
    let race = |work, rounds, ways| Race { work, bytes, rounds, ways };
    let in_other_processes = |loaders: &mut Loaders| {
        let time = timed(|| loaders.step())?;
        loaders.step().map(|()| time)
    };

    let warm = race("warm file", 9, &[Pinned, Gpushim]).run(progress, |way| loads.sample(way, bytes))?;
    let first = race("warm file, first read", 5, &[Pinned, Gpushim]).run(progress, |way| match way {
        Gpushim => in_other_processes(&mut Loaders::start(file, 1)?),
        _ => loads.sample(way, bytes),
    })?;
    let small = race("warm file, 1 MiB reads", 5, &[Pinned, Plain, Gpushim])
        .run(progress, |way| loads.sample(way, MIB))?;
    let threads = race("warm file, 4 threads", 9, &[Pinned, Gpushim]).run(progress, |way| match way {
        Gpushim => loads.sample_threads(),
        _ => loads.sample(way, bytes),
    })?;
    let mut loaders = Loaders::start(file, AT_ONCE)?;
    let processes = race("warm file, 4 processes", 9, &[Pinned, Gpushim]).run(progress, |way| match way {
        Gpushim => in_other_processes(&mut loaders),
        _ => loads.sample(way, bytes),
    })?;
    drop(loaders);

    let mut rows = vec![warm, first, small, threads, processes];
    if let Err(reason) = file.drop_from_page_cache() {
        progress.suspend(|| eprintln!("gpushim bench: no cold load is timed: {reason:#}"));
        return Ok(rows);
    }
    let cold_ways = [Plain, Gpushim, ParallelBuffered, ParallelDirect];
    let usable = cold_ways.len() - usize::from(loads.read_in_parallel(ParallelDirect).is_err());
    let cold = race("cold file", 5, &cold_ways[..usable]).run(progress, |way| {
        file.drop_from_page_cache()?;
        loads.sample(way, bytes)
    })?;
    rows.push(cold);
    Ok(rows)
}

struct Loads<'a> {
    plain: &'a Plain,
    file: &'a SampleFile,
    /// `None` where the file system has no `O_DIRECT`.
    direct: Option<File>,
    device: DeviceBuffer,
    /// Holds the file's bytes between samples.
    pinned: PinnedBuffer,
    pageable: Vec<u8>,
}

impl Loads<'_> {
    /// libgpushim reads `step` bytes at a time. The plain way always takes 1 MiB, which stays in the cache.
    fn sample(&mut self, way: Way, step: usize) -> Result<Duration> {
        clear(self.device.range())?;
        let time = match way {
            Way::Bare | Way::Write | Way::WriteAndSend | Way::DirectWrite => {
                unreachable!("no race over a file has this way")
            }
            Way::Pinned => timed(|| self.plain.upload(self.device.range(), &self.pinned))?,
            Way::Plain => timed(|| self.load_plainly())?,
            Way::Gpushim => timed(|| self.file.load(self.device.range(), 0, step))?,
            Way::ParallelBuffered | Way::ParallelDirect => {
                self.plain.download(&mut self.pinned, self.device.range())?;
                let time = timed(|| self.read_in_parallel(way))?;
                self.plain.upload(self.device.range(), &self.pinned).map(|()| time)?
            }
        };
        self.check().map(|()| time)
    }

    fn sample_threads(&mut self) -> Result<Duration> {
        let (file, range, share) = (self.file, self.device.range(), self.file.len / AT_ONCE);
        clear(range)?;
        let load = |index| file.load(range.slice(index * share, share)?, index * share, share);
        let time = timed(|| at_once(AT_ONCE, load))?;
        self.check().map(|()| time)
    }

    fn check(&mut self) -> Result<()> {
        self.file.check(self.plain, self.device.range(), 0, &mut self.pinned)
    }

    fn load_plainly(&mut self) -> Result<()> {
        for offset in (0..self.file.len).step_by(MIB) {
            self.file.file.read_exact_at(&mut self.pageable, offset as u64)?;
            self.plain.upload(self.device.range().slice(offset, MIB)?, &self.pageable)?;
        }
        self.plain.synchronize()
    }

    fn read_in_parallel(&mut self, way: Way) -> Result<()> {
        let file = if way == Way::ParallelDirect { self.direct.as_ref() } else { Some(&self.file.file) };
        let file = file.ok_or_else(|| anyhow::anyhow!("the file system has no O_DIRECT"))?;
        for_each_part(&mut self.pinned, |offset, part| Ok(file.read_exact_at(part, offset as u64)?))
    }
}
