//! The bytes that a copy or a fill touches: rows, in slices.

use std::fmt;

use gpushim_sys::cuda::*;

use crate::memory::{Memory, Place, Use};
use crate::outcome::{Outcome, required};

/// `depth` slices of `height` rows of `width` bytes.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

impl Shape {
    pub fn row(width: usize) -> Self {
        Self { width, height: 1, depth: 1 }
    }

    pub fn is_empty(self) -> bool {
        self.bytes() == 0
    }

    pub fn bytes(self) -> usize {
        self.width.saturating_mul(self.height).saturating_mul(self.depth)
    }
}

/// Where the first row starts, and how far it is to the next row and to the next slice.
#[derive(Clone, Copy)]
pub struct Layout {
    pub address: CUdeviceptr,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Layout {
    /// For a shape with one row.
    pub fn at(address: CUdeviceptr) -> Self {
        Self { address, row_pitch: 0, slice_pitch: 0 }
    }

    /// The distance from the first byte of a shape, which is not empty, to the end of its last.
    fn span(self, shape: Shape) -> Outcome<usize> {
        let last_row = || {
            let in_slice = (shape.height - 1).checked_mul(self.row_pitch)?;
            (shape.depth - 1).checked_mul(self.slice_pitch)?.checked_add(in_slice)
        };
        required(last_row().and_then(|start| start.checked_add(shape.width)))
    }

    /// The offset of each row.
    pub(super) fn rows(self, shape: Shape) -> impl Iterator<Item = usize> {
        let in_slice =
            move |slice| (0..shape.height).map(move |row| slice * self.slice_pitch + row * self.row_pitch);
        (0..shape.depth).flat_map(in_slice)
    }
}

/// One end of a copy or fill, which was checked when the work was submitted. It keeps no memory alive.
#[derive(Clone, Copy)]
pub struct Operand {
    pub(super) layout: Layout,
    pub memory: Memory,
    pub sync_memops: bool,
}

impl Operand {
    /// Memory of any kind.
    ///
    /// # Safety
    /// If CUDA does not know the address, it is valid host memory whenever the work runs.
    pub unsafe fn new(layout: Layout, shape: Shape, purpose: Use) -> Outcome<Self> {
        // SAFETY: the caller's promise.
        let Place { memory, sync_memops, .. } =
            unsafe { Place::of(layout.address, layout.span(shape)?, purpose) }?;
        Ok(Self { layout, memory, sync_memops })
    }

    /// Memory that CUDA knows.
    pub fn known(layout: Layout, shape: Shape, purpose: Use) -> Outcome<Self> {
        let Place { memory, sync_memops, .. } = Place::known(layout.address, layout.span(shape)?, purpose)?;
        Ok(Self { layout, memory, sync_memops })
    }

    /// Finds the memory again. If that has gone meanwhile, the device faults.
    pub(super) fn place(self, shape: Shape, purpose: Use) -> Outcome<Place> {
        match self.memory {
            // SAFETY: the promise that `new` was given.
            Memory::Pageable => Ok(unsafe { Place::pageable(self.layout.address) }),
            _ => Place::known(self.layout.address, self.layout.span(shape)?, purpose)
                .map_err(|_| CUDA_ERROR_ILLEGAL_ADDRESS),
        }
    }

    /// Its rows as they are now, one after the other.
    pub fn read(self, shape: Shape) -> Outcome<Vec<u8>> {
        let (place, mut bytes) = (self.place(shape, Use::Read)?, vec![0; shape.bytes()]);
        let mut rows = self.layout.rows(shape).zip(bytes.chunks_mut(shape.width));
        rows.try_for_each(|(offset, row)| place.read(offset, row))?;
        drop(rows);
        Ok(bytes)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { width, height: 1, depth: 1 } => write!(formatter, "{width} bytes"),
            Self { width, height, depth: 1 } => write!(formatter, "{width} x {height} bytes"),
            Self { width, height, depth } => write!(formatter, "{width} x {height} x {depth} bytes"),
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {:#x}", format!("{:?}", self.memory).to_lowercase(), self.layout.address)
    }
}
