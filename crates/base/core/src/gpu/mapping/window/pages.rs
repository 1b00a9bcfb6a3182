//! Mapping a range of device addresses, segment by segment.

use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};

use super::module::{Card, Client};
use crate::error::{Result, bail, error};
use crate::gpu::mappable::Handle;
use crate::gpu::pointer;
use crate::gpu::view::View;

const REMEDY: &str = "allocate it with gpushim_alloc_mapped, or with cuMemCreate and \
    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR; or use `gpushim run --mappable`, or install GDRCopy";

/// What one `cuMemMap` mapped. The driver maps only whole allocations, so it starts with its memory.
struct Segment {
    addresses: Range<u64>,
    memory: OwnedFd,
}

impl Segment {
    /// `None` if there is no `cuMemMap` memory.
    fn at(address: u64) -> Result<Option<Self>> {
        let Some(handle) = Handle::at(address)? else { return Ok(None) };
        let Some(memory) = handle.export()? else {
            bail!(
                Unsupported,
                "the driver's window cannot map memory that cannot be exported as a descriptor; {REMEDY}"
            );
        };
        let Some(addresses) = pointer::segment_at(address)? else {
            bail!(Unsupported, "the driver does not tell which cuMemMap segment holds {address:#x}");
        };
        Ok(Some(Self { addresses, memory }))
    }
}

/// Maps whole GPU pages. A failure leaves nothing behind.
pub(super) fn map(card: Card, pages: Range<u64>) -> Result<View> {
    // Memory of the wrong kind is refused before the module is troubled.
    let Some(mut segment) = Segment::at(pages.start)? else {
        bail!(Unsupported, "the driver's window cannot map memory from cudaMalloc or a pool; {REMEDY}");
    };
    let mut client = Client::open(card)?;
    let mut expose = |segment: &Segment| -> Result<_> {
        let (start, end) = (pages.start.max(segment.addresses.start), pages.end.min(segment.addresses.end));
        let file = client.expose(segment.memory.as_fd(), start - segment.addresses.start, end - start)?;
        Ok((file, (end - start) as usize))
    };
    if pages.end <= segment.addresses.end {
        let (file, len) = expose(&segment)?;
        return View::of(file.as_fd(), len);
    }
    let mut view = View::reserve((pages.end - pages.start) as usize)?;
    loop {
        let (file, len) = expose(&segment)?;
        view.append(file.as_fd(), len)?;
        if pages.end <= segment.addresses.end {
            return Ok(view);
        }
        let end = segment.addresses.end;
        segment =
            Segment::at(end)?.ok_or_else(|| error!(OutOfRange, "the cuMemMap memory ends at {end:#x}"))?;
    }
}
