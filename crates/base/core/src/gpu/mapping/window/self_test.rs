//! Proving on scratch memory that what the CPU writes through the window arrives where it should.

use std::hash::{BuildHasher, RandomState};

use super::module::Card;
use super::pages;
use crate::error::{Result, bail, both};
use crate::gpu::context::Context;
use crate::gpu::mappable::Block;
use crate::gpu::mapping::{GPU_PAGE, copies};
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::{Device, Direction, Stream};

type Sample = [u64; 64];

/// Reads back with the driver's own copy in `context`, or without one, through a second mapping.
pub(super) fn run(card: Card, device: Device, context: Option<Context>) -> Result<()> {
    const PAGE: u64 = GPU_PAGE as u64;
    let scratch = Block::new(device, 2 * GPU_PAGE)?;
    // The second page, so that an ignored offset shows. Fresh memory may hold an earlier run's sample.
    let (page, random) = (scratch.start() + PAGE, RandomState::new());
    let mut sent: Sample = std::array::from_fn(|index| random.hash_one(index));
    let (mut echoed, mut arrived): (Sample, Sample) = ([0; _], [0; _]);
    // SAFETY: each call names the start of a mapped page, which is larger than a sample.
    let copy = |direction, mapped, sample: &mut Sample| unsafe {
        copies::copy(direction, mapped, sample.as_mut_ptr().cast(), size_of::<Sample>())
    };

    let view = pages::map(card, page..page + PAGE)?;
    copy(Direction::ToDevice, view.start(), &mut sent);
    // A read cannot overtake writes on the bus, so after it they have arrived.
    copy(Direction::FromDevice, view.start(), &mut echoed);
    match context {
        Some(context) => download(context, page, &mut arrived)?,
        None => {
            let both_pages = pages::map(card, page - PAGE..page + PAGE)?;
            copy(Direction::FromDevice, both_pages.start() + GPU_PAGE, &mut arrived);
        }
    }
    if echoed != sent || arrived != sent {
        bail!(Unsupported, "bytes that were written through it did not arrive");
    }
    Ok(())
}

/// Uses a stream of its own, so that it neither waits for the host's work nor disturbs a capture.
fn download(context: Context, address: u64, sample: &mut Sample) -> Result<()> {
    let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin()?);
    let stream = Stream::create()?;
    // SAFETY: both ranges outlive the wait, and the stream is not used after it.
    unsafe {
        let copied =
            stream.copy(sample.as_mut_ptr().expose_provenance() as u64, address, size_of::<Sample>());
        let arrived = both(copied, stream.synchronize());
        stream.destroy().unwrap_or_else(|error| log::warn!("{error}"));
        arrived
    }
}
