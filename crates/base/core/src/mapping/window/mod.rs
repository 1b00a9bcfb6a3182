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
pub(crate) use self::outlook::{check_any_memory_maps, foresee_any_memory_maps};
use self::self_test::Route;
use super::{GPU_PAGE, View};
use crate::cuda::{Context, Device, LiveContexts};
use crate::memory::HeapBuffer;
use crate::os::{Mutex, PerProcess};
use crate::{ErrorKind, Result, bail};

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
        static KNOWN: Verdicts<Window> = PerProcess::new();
        let outcome = match recall(&KNOWN, device) {
            Some(Ok(window)) if !window.is_confirmed => match window.confirm(device) {
                // Another thread may have a verdict by now.
                Ok(window) if !window.is_confirmed => return Ok(window),
                verdict => verdict,
            },
            Some(known) => return known,
            None => find_card(device).and_then(|card| Self::prove(card, device, &device.live_contexts()?)),
        };
        remember(&KNOWN, device, outcome)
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
        const LIMIT: &str =
            "the driver's window maps only cuMemCreate memory with a descriptor handle type here";
        static KNOWN: Verdicts<()> = PerProcess::new();
        recall(&KNOWN, device).unwrap_or_else(|| {
            let outcome = device
                .check_dmabuf()
                .and_then(|()| self_test::run(self.card, device, Route::Observed(context)));
            remember(&KNOWN, device, outcome.map_err(|error| error.while_doing(LIMIT)))
        })
    }
}

/// By device number.
type Verdicts<T> = PerProcess<Mutex<BTreeMap<usize, Result<T>>>>;

fn recall<T: Clone + Send>(verdicts: &Verdicts<T>, device: Device) -> Option<Result<T>> {
    verdicts.get().lock().get(&device.ordinal()).cloned()
}

fn remember<T: Clone + Send>(verdicts: &Verdicts<T>, device: Device, outcome: Result<T>) -> Result<T> {
    if outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Unsupported) {
        verdicts.get().lock().insert(device.ordinal(), outcome.clone());
    }
    outcome
}

/// Maps whole GPU pages. The library's small buffers share one view of their block.
pub(super) fn map(pages: Range<u64>) -> Result<Arc<View>> {
    match HeapBuffer::shared_block_around(&pages) {
        Some(block) => View::existing(&block).map_or_else(|| map_anew(block), Ok),
        None => map_anew(pages),
    }
}

fn map_anew(range: Range<u64>) -> Result<Arc<View>> {
    View::new(range, GPU_PAGE, |cpu, segment, objects| {
        let window = Window::of(segment.device())?;
        if let Some(memory) = pages::descriptor_of(segment)? {
            return pages::append_imported(cpu, window.card, segment, memory)
                .map(|object| objects.push(object));
        }
        let context = segment.context()?;
        window.check_observing(segment.device(), context)?;
        pages::append_observed(cpu, window.card, (segment, context), objects)
    })
}

fn find_card(device: Device) -> Result<Card> {
    let control = Control::open()?;
    if !device.has(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)? {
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
