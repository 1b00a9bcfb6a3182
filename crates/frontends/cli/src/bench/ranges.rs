//! Work that is shaped like a model: thousands of tensors, each in its own place.

use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use gpushim::gpu::file::{Access, File};
use gpushim::gpu::request::{Order, Request};
use gpushim::gpu::{DeviceBuffer, DeviceRange, PinnedBuffer, Stream};
use indicatif::ProgressBar;

use super::parallel::{check_equal, for_each_part};
use super::plain::{Plain, clear};
use super::race::{Race, Row, Way, timed};
use super::sample_file::SampleFile;
use super::{KIB, MIB};

pub const ROWS: usize = 4;
const TENSOR: usize = 256 * KIB;
const TENSORS: usize = 4096;

pub fn measure(plain: &Plain, file: &SampleFile, progress: &ProgressBar) -> Result<Vec<Row>> {
    let (device, mut pinned) = (plain.device_buffer(file.len)?, plain.pinned_buffer(file.len)?);
    for_each_part(&mut pinned, |offset, part| Ok(file.file.read_exact_at(part, offset as u64)?))?;
    let mut scene = Scene { plain, device, back: plain.pinned_buffer(file.len)?, pinned: &pinned };
    let (opened, mut rows) = (Arc::new(File::open(&file.path, Access::READ)?), Vec::new());

    for (work, each, order) in [
        ("ranges of 512 KiB", 512 * KIB, Order::AfterStream),
        ("ranges of 64 KiB", 64 * KIB, Order::AfterStream),
        ("512 KiB, in a stream", 512 * KIB, Order::InStream),
    ] {
        let places = Places { each, count: file.len / each };
        let load = |device: DeviceRange| {
            let ranges = places.on(device)?.into_iter().zip((0..).step_by(each));
            complete(
                Request::read(Arc::clone(&opened), ranges.map(|(range, offset)| (range.into(), offset)))?,
                order,
            )
        };
        let race = Race { work, bytes: file.len, rounds: 7, ways: &[Way::Pinned, Way::Gpushim] };
        rows.push(race.run(progress, |way| scene.sample(way, places, load))?);
    }

    let places = Places { each: TENSOR, count: file.len.min(TENSORS * TENSOR) / TENSOR };
    let tensors = Vec::from_iter(pinned.chunks(TENSOR).take(places.count).map(<[u8]>::to_vec));
    let ways = &[Way::Pinned, Way::Plain, Way::Gpushim];
    let race = Race { work: "tensors of 256 KiB", bytes: places.count * TENSOR, rounds: 7, ways };
    rows.push(race.run(progress, |way| {
        scene.sample(way, places, |device| {
            let mut ranges = places.on(device)?.into_iter().zip(tensors.iter().map(Vec::as_slice));
            match way {
                Way::Gpushim => complete(Request::to_device(ranges)?, Order::AfterStream),
                _ => ranges
                    .try_for_each(|(range, tensor)| plain.upload(range, tensor))
                    .and(plain.synchronize()),
            }
        })
    })?);
    Ok(rows)
}

fn complete(request: Request, order: Order) -> Result<()> {
    Ok(request.submit_scoped(Stream::DEFAULT, order, |pending| pending.wait().result())??)
}

/// Equal parts of a buffer, in an order in which none follows its neighbour.
#[derive(Clone, Copy)]
struct Places {
    each: usize,
    count: usize,
}

impl Places {
    fn offset(self, index: usize) -> usize {
        (self.count - 1 - index) * self.each
    }

    fn on(self, device: DeviceRange) -> Result<Vec<DeviceRange>> {
        (0..self.count).map(|index| Ok(device.slice(self.offset(index), self.each)?)).collect()
    }
}

struct Scene<'a> {
    plain: &'a Plain,
    device: DeviceBuffer,
    /// The file's bytes.
    pinned: &'a PinnedBuffer,
    back: PinnedBuffer,
}

impl Scene<'_> {
    /// The ceiling is one copy of all the bytes. Any other way is `scatter`.
    fn sample(
        &mut self,
        way: Way,
        places: Places,
        scatter: impl Fn(DeviceRange) -> Result<()>,
    ) -> Result<Duration> {
        let (len, device, source) = (places.count * places.each, self.device.range(), &self.pinned[..]);
        clear(device)?;
        let time = match way {
            Way::Pinned => timed(|| self.plain.upload(device, &source[..len]))?,
            _ => timed(|| scatter(device))?,
        };
        self.plain.download(&mut self.back[..len], device)?;
        assert!(MIB.is_multiple_of(places.each));
        for_each_part(&mut self.back[..len], |start, part| {
            part.chunks(places.each).zip((start..).step_by(places.each)).try_for_each(|(found, at)| {
                // The order is its own inverse.
                let origin = if way == Way::Pinned { at } else { places.offset(at / places.each) };
                check_equal(found, &source[origin..][..places.each], origin)
            })
        })?;
        Ok(time)
    }
}
