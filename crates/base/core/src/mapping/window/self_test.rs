//! Proving on scratch memory that what the CPU writes through the window arrives where it should.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::module::Card;
use super::pages;
use crate::cuda::{Context, Device, RelaxedCapture, Stream};
use crate::mapping::{GPU_PAGE, View};
use crate::memory::DeviceBlock;
use crate::os::copy_shared;
use crate::{Direction, Result, bail, both, error, warn_of};

const PAGE: u64 = GPU_PAGE as u64;

type Sample = [u64; 64];

#[derive(Clone, Copy)]
pub(super) enum Route {
    /// The driver's own copy reads the bytes back, or with no context, a second mapping.
    Imported(Option<Context>),
    Observed(Context),
}

pub(super) fn run(card: Card, device: Device, route: Route) -> Result<()> {
    let scratch = DeviceBlock::new(device, 2 * GPU_PAGE)?;
    // The second page, so that an ignored offset shows. Fresh memory may hold an earlier run's sample.
    let (page, random) = (scratch.range().start + PAGE, RandomState::new());
    let mut sent: Sample = std::array::from_fn(|index| random.hash_one(index));
    let (mut echoed, mut arrived): (Sample, Sample) = ([0; _], [0; _]);
    // SAFETY: each call names the start of a mapped page, which is larger than a sample.
    let copy = |direction, mapped, sample: &mut Sample| unsafe {
        copy_shared(direction, mapped, sample.as_mut_ptr().cast(), size_of::<Sample>())
    };

    let view = map(card, page..page + PAGE, route)?;
    copy(Direction::ToDevice, view.host_address(page), &mut sent);
    // A read cannot overtake writes on the bus, so after it they have arrived.
    copy(Direction::FromDevice, view.host_address(page), &mut echoed);
    match route {
        Route::Imported(Some(context)) | Route::Observed(context) => download(context, page, &mut arrived)?,
        Route::Imported(None) => {
            let both_pages = map(card, page - PAGE..page + PAGE, route)?;
            copy(Direction::FromDevice, both_pages.host_address(page), &mut arrived);
        }
    }
    if echoed != sent || arrived != sent {
        bail!(Unsupported, "bytes that were written through it did not arrive");
    }
    Ok(())
}

fn map(card: Card, range: std::ops::Range<u64>, route: Route) -> Result<Arc<View>> {
    View::new(range, GPU_PAGE, |cpu, segment, objects| match route {
        Route::Observed(context) => pages::append_observed(cpu, card, (segment, context), objects),
        Route::Imported(_) => {
            let memory = pages::descriptor_of(segment)?
                .ok_or_else(|| error!(Driver, "the driver gave no descriptor"))?;
            pages::append_imported(cpu, card, segment, memory).map(|object| objects.push(object))
        }
    })
}

/// Uses a stream of its own, so that it neither waits for the program's work nor disturbs a capture.
fn download(context: Context, address: u64, sample: &mut Sample) -> Result<()> {
    let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin()?);
    let stream = Stream::create(false)?;
    // SAFETY: both ranges outlive the wait, and the stream is not used after it.
    unsafe {
        let copied =
            stream.copy(sample.as_mut_ptr().expose_provenance() as u64, address, size_of::<Sample>());
        let arrived = both(copied, stream.synchronize());
        warn_of(stream.destroy(), "destroy a stream");
        arrived
    }
}
