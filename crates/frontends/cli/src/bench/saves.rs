//! Saves from the GPU to a new file.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::time::Duration;

use anyhow::{Result, ensure};
use gpushim::gpu::request::Request;
use gpushim::gpu::{DeviceBuffer, PinnedBuffer, Stream, file};
use indicatif::ProgressBar;

use super::parallel::{check_equal, fill_with_pattern, for_each_part};
use super::plain::Plain;
use super::race::{Race, Row, Way, timed};
use super::sample_file::SampleFile;

pub const ROWS: usize = 2;

pub fn measure(plain: &Plain, bytes: usize, progress: &ProgressBar) -> Result<Vec<Row>> {
    let has_direct_io = match SampleFile::empty(bytes) {
        Ok(trial) => open_directly(&trial).is_ok(),
        Err(reason) => {
            progress.suspend(|| eprintln!("gpushim bench: no save is timed: {reason:#}"));
            return Ok(Vec::new());
        }
    };
    let mut saves = Saves { plain, device: plain.device_buffer(bytes)?, pinned: plain.pinned_buffer(bytes)? };
    for_each_part(&mut saves.pinned, |offset, part| {
        fill_with_pattern(offset, part);
        Ok(())
    })?;
    plain.upload(saves.device.range(), &saves.pinned)?;
    let ways = [Way::Plain, Way::Gpushim, Way::ParallelDirect];
    let unflushed = Race { work: "save", bytes, rounds: 5, ways: &ways[..2] };
    let flushed =
        Race { work: "save and flush", bytes, rounds: 5, ways: &ways[..2 + usize::from(has_direct_io)] };
    Ok(vec![
        unflushed.run(progress, |way| saves.sample(way, false))?,
        flushed.run(progress, |way| saves.sample(way, true))?,
    ])
}

struct Saves<'a> {
    plain: &'a Plain,
    device: DeviceBuffer,
    /// Holds the same bytes as the device.
    pinned: PinnedBuffer,
}

impl Saves<'_> {
    fn sample(&mut self, way: Way, flushes: bool) -> Result<Duration> {
        let new = SampleFile::empty(self.pinned.len())?;
        let time = timed(|| {
            match way {
                Way::Gpushim => return self.save(&new, flushes),
                Way::ParallelDirect => self.write_directly(&new)?,
                _ => {
                    self.plain.download(&mut self.pinned, self.device.range())?;
                    new.file.write_all_at(&self.pinned, 0)?;
                }
            }
            if flushes {
                new.file.sync_data()?;
            }
            Ok(())
        })?;
        for_each_part(&mut self.pinned, |offset, expected| {
            let mut found = vec![0; expected.len()];
            new.file.read_exact_at(&mut found, offset as u64)?;
            check_equal(&found, expected, offset)
        })?;
        Ok(time)
    }

    fn save(&self, new: &SampleFile, flushes: bool) -> Result<()> {
        let file = file::File::open(&new.path, file::Access { write: true, ..Default::default() })?;
        let request = Request::write(file.into(), [(self.device.range().into(), 0)])?;
        let request = if flushes { request.with_flush()? } else { request };
        Ok(request.run(Stream::DEFAULT).result()?)
    }

    fn write_directly(&mut self, new: &SampleFile) -> Result<()> {
        let direct = open_directly(new)?;
        // SAFETY: the call touches no memory.
        let code = unsafe { libc::posix_fallocate(direct.as_raw_fd(), 0, self.pinned.len() as i64) };
        ensure!(code == 0, "cannot allocate the file: {}", std::io::Error::from_raw_os_error(code));
        for_each_part(&mut self.pinned, |offset, part| Ok(direct.write_all_at(part, offset as u64)?))
    }
}

fn open_directly(file: &SampleFile) -> std::io::Result<File> {
    File::options().write(true).custom_flags(libc::O_DIRECT).open(&file.path)
}
