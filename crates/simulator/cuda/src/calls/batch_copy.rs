//! Batches of copies. Those before a bad one are made.
//!
//! Safety, for every function here: each array is null or has its count of entries, and an end that CUDA does
//! not know is valid host memory until the stream has made the copy.

use std::ffi::c_ulonglong;
use std::sync::Arc;

use gpushim_sys::cuda::*;

use super::copy::{End, Transfer};
use super::pitched_copy::Volume;
use crate::memory::Memory;
use crate::outcome::{Out, Outcome, array, not_modelled, valid};
use crate::stream::{Kind, Stream, capture};
use crate::work::{Layout, Shape};

/// One copy, and when its source may be read.
type Entry = (Transfer, CUmemcpySrcAccessOrder);

fn stream_for_batch(handle: CUstream) -> Outcome<Arc<Stream>> {
    let stream = Stream::find(handle)?;
    valid(stream.kind != Kind::Legacy)?;
    // Unlike other calls that no graph can hold, this one leaves the capture valid.
    if capture::is_capturing(&stream) { Err(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) } else { Ok(stream) }
}

unsafe fn entry(
    destination: Layout,
    source: Layout,
    shape: Shape,
    order: CUmemcpySrcAccessOrder,
) -> Outcome<Entry> {
    valid(
        !shape.is_empty()
            && (CU_MEMCPY_SRC_ACCESS_ORDER_STREAM..=CU_MEMCPY_SRC_ACCESS_ORDER_ANY).contains(&order),
    )?;
    // SAFETY: see the top of the file.
    Ok((unsafe { Transfer::new(End::Any(destination), End::Any(source), shape) }?, order))
}

/// Stores the index of the first bad entry in `failed`, or the largest `usize` if there is none.
fn submit(
    stream: &Arc<Stream>,
    entries: impl Iterator<Item = Outcome<Entry>>,
    failed: Out<usize>,
) -> Outcome {
    let mut unasked = 0;
    let failed = failed.unwrap_or(&mut unasked);
    for (index, entry) in entries.enumerate() {
        *failed = index;
        let (transfer, order) = entry?;
        let is_pageable = transfer.source.memory == Memory::Pageable;
        if is_pageable && order != CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && transfer.fits_staging_buffer() {
            stream.submit(transfer.staged()?)?;
        } else if is_pageable || order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL {
            stream.run_now(&transfer.work())?;
        } else {
            stream.submit(transfer.work())?;
        }
    }
    *failed = usize::MAX;
    Ok(())
}

#[allow(clippy::too_many_arguments)]
pub unsafe fn ranges(
    destinations: *mut CUdeviceptr,
    sources: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    attributes: *mut CUmemcpyAttributes,
    firsts: *mut usize,
    attribute_count: usize,
    stream: CUstream,
) -> Outcome {
    // SAFETY: see the top of the file.
    unsafe {
        ranges_with_failed_index(
            destinations,
            sources,
            sizes,
            count,
            attributes,
            firsts,
            attribute_count,
            None,
            stream,
        )
    }
}

/// Each of `attributes` holds from the copy that `firsts` names until the next.
#[allow(clippy::too_many_arguments)]
pub unsafe fn ranges_with_failed_index(
    destinations: *mut CUdeviceptr,
    sources: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    attributes: *mut CUmemcpyAttributes,
    firsts: *mut usize,
    attribute_count: usize,
    failed: Out<usize>,
    stream: CUstream,
) -> Outcome {
    let stream = stream_for_batch(stream)?;
    valid((1..=count).contains(&attribute_count))?;
    // SAFETY: see the top of the file.
    let (destinations, sources, sizes) =
        unsafe { (array(destinations, count)?, array(sources, count)?, array(sizes, count)?) };
    // SAFETY: as above.
    let (attributes, firsts) =
        unsafe { (array(attributes, attribute_count)?, array(firsts, attribute_count)?) };
    valid(
        firsts[0] == 0 && firsts.is_sorted_by(|one, next| one < next) && firsts[attribute_count - 1] < count,
    )?;
    let entry_at = |index: usize| {
        let order = attributes[firsts.partition_point(|&first| first <= index) - 1].srcAccessOrder;
        // SAFETY: as above.
        unsafe {
            entry(
                Layout::at(destinations[index]),
                Layout::at(sources[index]),
                Shape::row(sizes[index]),
                order,
            )
        }
    };
    submit(&stream, (0..count).map(entry_at), failed)
}

pub unsafe fn one_range(
    mut destination: CUdeviceptr,
    mut source: CUdeviceptr,
    mut size: usize,
    attributes: *mut CUmemcpyAttributes,
    stream: CUstream,
) -> Outcome {
    // SAFETY: see the top of the file.
    unsafe { ranges(&mut destination, &mut source, &mut size, 1, attributes, &mut 0, 1, stream) }
}

fn layout_of(operand: &CUmemcpy3DOperand, shape: Shape) -> Outcome<Layout> {
    match operand.r#type {
        CU_MEMCPY_OPERAND_TYPE_POINTER => {
            // SAFETY: the type says which member is in use.
            let pointer = unsafe { operand.op.ptr };
            Volume { address: pointer.ptr, pitch: pointer.rowLength, height: pointer.layerHeight }
                .part([0; 3], shape)
        }
        CU_MEMCPY_OPERAND_TYPE_ARRAY => not_modelled("a copy with a CUDA array"),
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

pub unsafe fn boxes(
    count: usize,
    copies: *mut CUDA_MEMCPY3D_BATCH_OP,
    flags: c_ulonglong,
    stream: CUstream,
) -> Outcome {
    // SAFETY: see the top of the file.
    unsafe { boxes_with_failed_index(count, copies, None, flags, stream) }
}

pub unsafe fn one_box(copy: *mut CUDA_MEMCPY3D_BATCH_OP, flags: c_ulonglong, stream: CUstream) -> Outcome {
    // SAFETY: see the top of the file.
    unsafe { boxes(1, copy, flags, stream) }
}

pub unsafe fn boxes_with_failed_index(
    count: usize,
    copies: *mut CUDA_MEMCPY3D_BATCH_OP,
    failed: Out<usize>,
    flags: c_ulonglong,
    stream: CUstream,
) -> Outcome {
    let stream = stream_for_batch(stream)?;
    valid(count > 0 && flags == 0)?;
    let entry_of = |copy: &CUDA_MEMCPY3D_BATCH_OP| {
        let shape = Shape { width: copy.extent.width, height: copy.extent.height, depth: copy.extent.depth };
        // SAFETY: see the top of the file.
        unsafe {
            entry(layout_of(&copy.dst, shape)?, layout_of(&copy.src, shape)?, shape, copy.srcAccessOrder)
        }
    };
    // SAFETY: as above.
    submit(&stream, unsafe { array(copies, count) }?.iter().map(entry_of), failed)
}
