//! Saves from the GPU to a new file.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::time::Duration;

use anyhow::Result;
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
    let ways = [Way::Plain, Way::Gpushim, Way::Write, Way::WriteAndSend, Way::DirectWrite];
    let unflushed = Race { work: "save", bytes, rounds: 5, ways: &ways[..3] };
    let flushed =
        Race { work: "save and flush", bytes, rounds: 5, ways: &ways[..4 + usize::from(has_direct_io)] };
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
                Way::Write => new.file.write_all_at(&self.pinned, 0)?,
                Way::WriteAndSend => self.write_and_send(&new.file)?,
                Way::DirectWrite => open_directly(&new)?.write_all_at(&self.pinned, 0)?,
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

    fn write_and_send(&self, file: &File) -> Result<()> {
        const STEP: usize = 8 << 20;
        for (offset, step) in (0..).step_by(STEP).zip(self.pinned.chunks(STEP)) {
            file.write_all_at(step, offset)?;
            // SAFETY: the call touches no memory. The flush reports any failure.
            unsafe {
                libc::sync_file_range(
                    file.as_raw_fd(),
                    offset as i64,
                    STEP as i64,
                    libc::SYNC_FILE_RANGE_WRITE,
                )
            };
        }
        Ok(())
    }
}

fn open_directly(file: &SampleFile) -> std::io::Result<File> {
    File::options().write(true).custom_flags(libc::O_DIRECT).open(&file.path)
}
