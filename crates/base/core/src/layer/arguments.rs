//! The arguments of the driver's copy functions, read into one form.
//!
//! Only what `cuda.h` plainly allows is understood. The driver judges everything else.

use std::ffi::c_void;

use gpushim_sys::cuda::*;

/// No driver takes a larger pitch.
const LARGEST_PITCH: usize = i32::MAX as usize;

/// What the call says that an address is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Host,
    Device,
    Either,
}

/// One end of a [`Region`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct End {
    pub(super) declared: Declared,
    /// The address that the program gave, and how far after it the first byte lies.
    pub(super) base: u64,
    pub(super) offset: usize,
    pub(super) row_pitch: usize,
    pub(super) layer_pitch: usize,
}

/// A box of bytes to copy. No dimension is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub(super) to: End,
    pub(super) from: End,
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) depth: usize,
}

impl Region {
    fn linear(to: (Declared, u64), from: (Declared, u64), len: usize) -> Option<Self> {
        let end = |(declared, base)| End { declared, base, offset: 0, row_pitch: len, layer_pitch: len };
        (len > 0).then(|| Self { to: end(to), from: end(from), width: len, height: 1, depth: 1 })
    }

    /// The same bytes, with layers that adjoin at both ends made into one, and then such rows.
    pub(super) fn simplified(&self) -> Self {
        let (mut region, ends) = (*self, [self.to, self.from]);
        if ends.iter().all(|end| end.row_pitch.checked_mul(self.height) == Some(end.layer_pitch))
            && let Some(height) = self.height.checked_mul(self.depth)
        {
            (region.height, region.depth) = (height, 1);
        }
        if ends.iter().all(|end| end.row_pitch == self.width)
            && let Some(width) = self.width.checked_mul(region.height)
        {
            (region.width, region.height) = (width, 1);
        }
        region
    }

    /// The number of bytes from the end's base to its last one, unless that leaves the address space.
    pub(super) fn span(&self, end: &End) -> Option<usize> {
        let last_layer = end.layer_pitch.checked_mul(self.depth - 1)?;
        let last_row = end.row_pitch.checked_mul(self.height - 1)?;
        let span = [last_layer, last_row, self.width].into_iter().try_fold(end.offset, usize::checked_add)?;
        end.base.checked_add(span as u64).filter(|&limit| limit <= i64::MAX as u64).map(|_| span)
    }
}

/// One end of a box: where its memory is, its position there, the pitch, and the rows in a layer.
type Pitched = ((Declared, u64), [usize; 3], usize, usize);

fn address(kind: CUmemorytype, host: *const c_void, device: CUdeviceptr) -> Option<(Declared, u64)> {
    match kind {
        CU_MEMORYTYPE_HOST => Some((Declared::Host, host as u64)),
        CU_MEMORYTYPE_DEVICE => Some((Declared::Device, device)),
        CU_MEMORYTYPE_UNIFIED => Some((Declared::Either, device)),
        _ => None,
    }
}

fn pitched(to: Pitched, from: Pitched, extent @ [width, height, depth]: [usize; 3]) -> Option<Region> {
    let end = |((declared, base), [x, y, z], pitch, rows_in_layer): Pitched| {
        let has_no_layers = rows_in_layer == 0 && depth == 1 && z == 0;
        let rows_fit = (x.checked_add(width)?..=LARGEST_PITCH).contains(&pitch);
        let layers_fit = has_no_layers || (y.checked_add(height)?..=LARGEST_PITCH).contains(&rows_in_layer);
        (rows_fit && layers_fit && !extent.contains(&0)).then_some(())?;
        let layer_pitch = pitch * rows_in_layer;
        let offset = layer_pitch.checked_mul(z)?.checked_add(pitch.checked_mul(y)?)?.checked_add(x)?;
        Some(End { declared, base, offset, row_pitch: pitch, layer_pitch })
    };
    Some(Region { to: end(to)?, from: end(from)?, width, height, depth })
}

/// The arguments of one call.
#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// The destination, the source and the length of `cuMemcpy` and its kin.
    Linear((Declared, u64), (Declared, u64), usize),
    Plane(&'a CUDA_MEMCPY2D),
    Volume(&'a CUDA_MEMCPY3D),
    /// Those of `cuMemcpyBatchAsync`.
    List {
        to: &'a [u64],
        from: &'a [u64],
        lens: &'a [usize],
        attributes: &'a [CUmemcpyAttributes],
        starts: &'a [usize],
    },
    /// Those of `cuMemcpy3DBatchAsync`.
    Boxes(&'a [CUDA_MEMCPY3D_BATCH_OP]),
    Unreadable,
}

impl Arguments<'_> {
    /// How many bytes the call is to copy.
    #[inline]
    pub(super) fn len(&self) -> usize {
        let volume = |extent: [usize; 3]| extent.into_iter().fold(1, usize::saturating_mul);
        match *self {
            Self::Linear(_, _, len) => len,
            Self::Plane(copy) => volume([copy.WidthInBytes, copy.Height, 1]),
            Self::Volume(copy) => volume([copy.WidthInBytes, copy.Height, copy.Depth]),
            Self::List { lens, .. } => lens.iter().copied().fold(0, usize::saturating_add),
            Self::Boxes(boxes) => {
                boxes.iter().map(|copy| volume(extent_of(copy))).fold(0, usize::saturating_add)
            }
            Self::Unreadable => 0,
        }
    }

    pub(super) fn is_batch(&self) -> bool {
        matches!(self, Self::List { .. } | Self::Boxes(_))
    }

    /// `None` if anything is empty, a CUDA array, or out of the ordinary.
    pub(super) fn regions(&self) -> Option<Vec<Region>> {
        match *self {
            Self::Linear(to, from, len) => Some(vec![Region::linear(to, from, len)?]),
            Self::Plane(copy) => Some(vec![plane_region(copy)?]),
            Self::Volume(copy) => Some(vec![volume_region(copy)?]),
            Self::List { to, from, lens, attributes, starts } => {
                let starts_are_in_order = starts.first() == Some(&0)
                    && starts.is_sorted_by(|a, b| a < b)
                    && starts[starts.len() - 1] < lens.len();
                let is_plain = |each: &CUmemcpyAttributes| {
                    are_known(each.srcAccessOrder, each.flags)
                        && [each.srcLocHint, each.dstLocHint].iter().all(is_unset)
                };
                (starts_are_in_order && attributes.iter().all(is_plain)).then_some(())?;
                let either = |address| (Declared::Either, address);
                (0..lens.len())
                    .map(|index| Region::linear(either(to[index]), either(from[index]), lens[index]))
                    .collect()
            }
            Self::Boxes(boxes) => boxes.iter().map(box_region).collect(),
            Self::Unreadable => None,
        }
    }
}

fn plane_region(copy: &CUDA_MEMCPY2D) -> Option<Region> {
    let to = address(copy.dstMemoryType, copy.dstHost, copy.dstDevice)?;
    let from = address(copy.srcMemoryType, copy.srcHost, copy.srcDevice)?;
    pitched(
        (to, [copy.dstXInBytes, copy.dstY, 0], copy.dstPitch, 0),
        (from, [copy.srcXInBytes, copy.srcY, 0], copy.srcPitch, 0),
        [copy.WidthInBytes, copy.Height, 1],
    )
}

fn volume_region(copy: &CUDA_MEMCPY3D) -> Option<Region> {
    (copy.srcLOD == 0 && copy.dstLOD == 0 && copy.reserved0.is_null() && copy.reserved1.is_null())
        .then_some(())?;
    let to = address(copy.dstMemoryType, copy.dstHost, copy.dstDevice)?;
    let from = address(copy.srcMemoryType, copy.srcHost, copy.srcDevice)?;
    pitched(
        (to, [copy.dstXInBytes, copy.dstY, copy.dstZ], copy.dstPitch, copy.dstHeight),
        (from, [copy.srcXInBytes, copy.srcY, copy.srcZ], copy.srcPitch, copy.srcHeight),
        [copy.WidthInBytes, copy.Height, copy.Depth],
    )
}

fn box_region(copy: &CUDA_MEMCPY3D_BATCH_OP) -> Option<Region> {
    let extent @ [width, height, _] = extent_of(copy);
    let end = |operand: &CUmemcpy3DOperand| {
        // SAFETY: the type says which member of the union is in use.
        let pointer =
            (operand.r#type == CU_MEMCPY_OPERAND_TYPE_POINTER).then_some(unsafe { operand.op.ptr })?;
        // Zero means that there are no gaps.
        let or_packed = |given, packed| if given == 0 { packed } else { given };
        let (pitch, rows) = (or_packed(pointer.rowLength, width), or_packed(pointer.layerHeight, height));
        is_unset(&pointer.locHint).then_some(((Declared::Either, pointer.ptr), [0; 3], pitch, rows))
    };
    are_known(copy.srcAccessOrder, copy.flags).then_some(())?;
    pitched(end(&copy.dst)?, end(&copy.src)?, extent)
}

fn extent_of(copy: &CUDA_MEMCPY3D_BATCH_OP) -> [usize; 3] {
    [copy.extent.width, copy.extent.height, copy.extent.depth]
}

/// Reading the source during the call, after the stream's earlier work, honours all three orders.
fn are_known(order: CUmemcpySrcAccessOrder, flags: CUmemcpyFlags) -> bool {
    (CU_MEMCPY_SRC_ACCESS_ORDER_STREAM..=CU_MEMCPY_SRC_ACCESS_ORDER_ANY).contains(&order)
        && flags & !CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE == 0
}

fn is_unset(hint: &CUmemLocation) -> bool {
    hint.r#type == CU_MEM_LOCATION_TYPE_INVALID
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each end is x, y, z, pitch and height.
    fn volume(extent: [usize; 3], to: [usize; 5], from: [usize; 5]) -> CUDA_MEMCPY3D {
        // SAFETY: the fields are numbers and pointers.
        let mut copy: CUDA_MEMCPY3D = unsafe { std::mem::zeroed() };
        [copy.WidthInBytes, copy.Height, copy.Depth] = extent;
        [copy.dstXInBytes, copy.dstY, copy.dstZ, copy.dstPitch, copy.dstHeight] = to;
        [copy.srcXInBytes, copy.srcY, copy.srcZ, copy.srcPitch, copy.srcHeight] = from;
        (copy.dstMemoryType, copy.srcMemoryType) = (CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST);
        copy
    }

    fn positions([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
        (0..width * height * depth)
            .map(move |index| [index % width, index / width % height, index / width / height])
    }

    fn any_size() -> impl Strategy<Value = usize> {
        prop_oneof![0..4_usize, (0..64_u32).prop_map(|digits| 1 << digits), usize::MAX - 3..=usize::MAX]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_region_has_the_bytes_of_the_documented_formula(
            extent in [1..4_usize, 1..4, 1..4],
            ends in prop::array::uniform2(prop::array::uniform5(0..2_usize)),
        ) {
            let ends = ends.map(|[x, y, z, gap, rows]| [x, y, z, x + extent[0] + gap, y + extent[1] + rows]);
            let region = volume_region(&volume(extent, ends[0], ends[1])).unwrap().simplified();
            for (end, [x, y, z, pitch, height]) in [region.to, region.from].into_iter().zip(ends) {
                let documented: Vec<_> = positions(extent).map(|[i, j, k]| ((z + k) * height + y + j) * pitch + x + i).collect();
                let address = |[i, j, k]: [usize; 3]| end.offset + k * end.layer_pitch + j * end.row_pitch + i;
                prop_assert_eq!(&Vec::from_iter(positions([region.width, region.height, region.depth]).map(address)), &documented);
                prop_assert_eq!(region.span(&end), documented.last().map(|last| last + 1));
            }
        }

        #[test]
        fn no_size_wraps_round(extent in prop::array::uniform3(any_size()), end in prop::array::uniform5(any_size())) {
            if let Some(region) = volume_region(&volume(extent, end, end)).map(|region| region.simplified())
                && let Some(span) = region.span(&region.to)
            {
                prop_assert!(extent.iter().map(|&size| size as u128).product::<u128>() <= span as u128);
            }
        }
    }
}
