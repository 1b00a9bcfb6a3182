//! The driver's window: mapping device memory through the GPU's BAR1, as any client of NVIDIA's own kernel module
//! may. It needs nothing installed and no privilege.

mod client;
mod module;
mod observer;
mod outlook;
mod pages;
mod self_test;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use gpushim_sys::cuda::*;

pub(super) use self::client::Object;
use self::module::{Card, Control};
pub(in crate::gpu) use self::outlook::{check_any_memory_maps, foresee_any_memory_maps};
use self::self_test::Route;
use super::GPU_PAGE;
use super::viewed::Viewed;
use crate::error::{ErrorKind, Result, bail};
use crate::gpu::context::Context;
use crate::gpu::device::LiveContexts;
use crate::gpu::mappable::SharedBlock;
use crate::gpu::{Device, Feature};
use crate::sync::{Mutex, PerProcess};

/// The window of a device on which the self-test has passed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    card: Card,
    /// Whether the driver's own copy saw the bytes. That takes a context, and none is created for it.
    is_confirmed: bool,
}

impl Window {
    /// Fails with the reason if the window cannot be used. Only reasons that will not pass are remembered.
    pub(super) fn of(device: Device) -> Result<Self> {
        static KNOWN: PerProcess<Mutex<BTreeMap<usize, Result<Window>>>> = PerProcess::new();
        let known = KNOWN.get().lock().get(&device.ordinal()).cloned();
        let outcome = match known {
            Some(Ok(window)) if !window.is_confirmed => match window.confirm(device) {
                // Another thread may have a verdict by now.
                Ok(window) if !window.is_confirmed => return Ok(window),
                verdict => verdict,
            },
            Some(known) => return known,
            None => find_card(device).and_then(|card| Self::prove(card, device, &device.live_contexts()?)),
        };
        if outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Unsupported) {
            KNOWN.get().lock().insert(device.ordinal(), outcome.clone());
        }
        outcome
    }

    /// What can be told without starting CUDA: whether the kernel module is there, and is a known one.
    pub(super) fn check_module() -> Result<()> {
        Control::open().map(drop)
    }

    /// Repeats the self-test once there is a context. One that cannot be carried out is no verdict.
    fn confirm(self, device: Device) -> Result<Self> {
        let repeat = |live: LiveContexts| match live.contexts.is_empty() {
            true => Ok(self),
            false => Self::prove(self.card, device, &live),
        };
        match device.live_contexts().and_then(repeat) {
            Err(error) if error.kind() != ErrorKind::Unsupported => {
                log::debug!("the driver's window stays unconfirmed: {error}");
                Ok(self)
            }
            verdict => verdict,
        }
    }

    fn prove(card: Card, device: Device, live: &LiveContexts) -> Result<Self> {
        let context = live.contexts.first().copied();
        self_test::run(card, device, Route::Imported(context))
            .map_err(|error| error.while_doing(format_args!("its self-test on {device} failed")))?;
        log::debug!("the driver's window works on {device}: {card:?}");
        Ok(Self { card, is_confirmed: context.is_some() })
    }

    /// The self-test for memory that has no descriptor, such as that of `cudaMalloc`.
    fn check_observing(self, device: Device, context: Context) -> Result<()> {
        static KNOWN: PerProcess<Mutex<BTreeMap<usize, Result<()>>>> = PerProcess::new();
        let known = KNOWN.get().lock().get(&device.ordinal()).cloned();
        known.unwrap_or_else(|| {
            let outcome = Feature::DmaBuf
                .check(device)
                .and_then(|()| self_test::run(self.card, device, Route::Observed(context)));
            let outcome = outcome.map_err(|error| {
                error.while_doing(
                    "the driver's window maps only cuMemCreate memory with a descriptor handle type here",
                )
            });
            if outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Unsupported) {
                KNOWN.get().lock().insert(device.ordinal(), outcome.clone());
            }
            outcome
        })
    }
}

/// Maps whole GPU pages. The library's small buffers share views.
pub(super) fn map(pages: Range<u64>) -> Result<Arc<Viewed>> {
    let Some(block) = SharedBlock::holding(&pages) else { return map_anew(pages) };
    let existing = block.view.lock().upgrade();
    let viewed = existing.map_or_else(|| map_anew(block.range()), Ok)?;
    *block.view.lock() = Arc::downgrade(&viewed);
    Ok(viewed)
}

fn map_anew(range: Range<u64>) -> Result<Arc<Viewed>> {
    Viewed::new(range, GPU_PAGE, |view, segment, objects| {
        let window = Window::of(segment.device())?;
        if let Some(memory) = pages::descriptor_of(segment)? {
            return pages::append_imported(view, window.card, segment, memory)
                .map(|object| objects.push(object));
        }
        let context = segment.context()?;
        window.check_observing(segment.device(), context)?;
        pages::append_observed(view, window.card, (segment, context), objects)
    })
}

fn find_card(device: Device) -> Result<Card> {
    let control = Control::open()?;
    if device.attribute(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)? == 0 {
        bail!(Unsupported, "{device} cannot export cuMemCreate memory as a descriptor");
    }
    if super::is_coherent(device)? {
        bail!(
            Unsupported,
            "{device} has a coherent link to the CPU, where the module maps memory in another way"
        );
    }
    control.card_at((
        device.attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)? as u32,
        device.attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)? as u8,
        device.attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)? as u8,
    ))
}
