//! Range arithmetic against plain wide-integer models, on the simulator.

use std::ffi::c_void;
use std::fs::File;
use std::io::SeekFrom;
use std::sync::LazyLock;

use gpushim::ErrorKind;
use gpushim::gpu::{Completion, DeviceBuffer, DeviceRange, DmaBufMapping, Mapping, Stream, file};
use gpushim::vendor::cuda::entry_point;
use gpushim_sys::cuda::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::simulated_device as device;

const PAGE: usize = 4 << 10;
const GPU_PAGE: usize = 64 << 10;
const SEGMENT: usize = 2 << 20;
/// Which segments of one reservation are mapped.
const SEGMENTS: [bool; 6] = [true, true, true, false, true, false];

/// Within two of a multiple of `unit`, where rounding goes wrong.
fn near(unit: usize, multiples: usize) -> impl Strategy<Value = usize> {
    (0..=multiples, 0..5_usize).prop_map(move |(count, skew)| (count * unit + skew).saturating_sub(2))
}

/// Also the sizes that overflow a sum, or that were negative numbers.
fn any_size(unit: usize, multiples: usize) -> impl Strategy<Value = usize> {
    let huge = (0..=unit * multiples, prop::sample::select(&[usize::MAX, usize::MAX / 2 + 2]));
    prop_oneof![3 => near(unit, multiples), 1 => huge.prop_map(|(less, top)| top - less)]
}

/// The driver's function `name`, called with the arguments that follow; it must succeed.
macro_rules! driver {
    ($name:literal($($argument:expr => $type:ty),*)) => {{
        let address = entry_point($name, 10020).unwrap().as_ptr();
        // SAFETY: each use gives the types of cuda.h, and arguments that are valid for them.
        let code = unsafe { std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) -> CUresult>(address)($($argument),*) };
        assert_eq!(code, CUDA_SUCCESS);
    }};
}

static RESERVATION: LazyLock<u64> = LazyLock::new(|| {
    device(0).select().unwrap();
    let location = CUmemLocation::new(CU_MEM_LOCATION_TYPE_DEVICE, 0);
    let properties =
        CUmemAllocationProp { r#type: CU_MEM_ALLOCATION_TYPE_PINNED, location, ..Default::default() };
    let access = CUmemAccessDesc { location, flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
    let (mut start, mut handle) = (0, 0);
    driver!(c"cuMemAddressReserve"(&mut start => &mut u64, SEGMENTS.len() * SEGMENT => usize, 0 => usize, 0 => u64, 0 => u64));
    for index in (0..SEGMENTS.len()).filter(|&index| SEGMENTS[index]) {
        let address = start + (index * SEGMENT) as u64;
        driver!(c"cuMemCreate"(&mut handle => &mut u64, SEGMENT => usize, &properties => &CUmemAllocationProp, 0 => u64));
        driver!(c"cuMemMap"(address => u64, SEGMENT => usize, 0 => usize, handle => u64, 0 => u64));
        driver!(c"cuMemSetAccess"(address => u64, SEGMENT => usize, &access => &CUmemAccessDesc, 1 => usize));
    }
    start
});

fn check(address: u64, len: usize) -> Result<(u64, usize), ErrorKind> {
    // SAFETY: the range is only asked for its bounds.
    let range = unsafe { DeviceRange::from_raw(address, len) };
    range.map(|range| (range.address(), range.len())).map_err(|error| error.kind())
}

fn fits(offset: usize, len: usize, size: usize) -> bool {
    offset as u128 + len as u128 <= size as u128
}

fn load_gdrcopy() {
    static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
        // SAFETY: the simulator's constructors touch only its own state.
        unsafe { libloading::Library::new(crate::support::staged("lib/gpushim/sim/libgdrapi.so.2")) }.unwrap()
    });
    LazyLock::force(&LIBRARY);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_slice_exists_exactly_when_it_fits(size in near(512, 3), offset in any_size(512, 3), len in any_size(512, 3)) {
        let buffer = DeviceBuffer::new(device(0), size).unwrap();
        let slice = buffer.range().slice(offset, len).map(|slice| (slice.address(), slice.len()));
        let expected = fits(offset, len, size).then(|| (buffer.range().address() + offset as u64, len));
        prop_assert_eq!(slice.map_err(|error| error.kind()), expected.ok_or(ErrorKind::OutOfRange));
    }

    #[test]
    fn a_callers_range_ends_with_its_allocation(offset in near(512, 3), rest in near(512, 3), len in any_size(512, 3)) {
        let buffer = DeviceBuffer::new(device(0), offset + rest + 1).unwrap();
        let address = buffer.range().address() + offset as u64;
        let expected = if len <= rest + 1 { Ok((address, len)) } else { Err(ErrorKind::OutOfRange) };
        prop_assert_eq!(check(address, len), expected);
    }

    #[test]
    fn a_range_may_span_segments_but_no_hole(offset in near(SEGMENT, 5), len in any_size(SEGMENT, 4)) {
        let address = *RESERVATION + offset as u64;
        let first = offset / SEGMENT;
        let end = (first + SEGMENTS[first..].iter().take_while(|&&is_mapped| is_mapped).count()) * SEGMENT;
        let expected = match SEGMENTS[first] {
            false => Err(ErrorKind::InvalidArgument),
            true if fits(offset, len, end) => Ok((address, len)),
            true => Err(ErrorKind::OutOfRange),
        };
        prop_assert_eq!(check(address, len), expected);
    }

    #[test]
    fn a_dmabuf_is_the_fewest_pages_that_hold_its_range(offset in near(PAGE, 3), len in near(PAGE, 3)) {
        let buffer = DeviceBuffer::new(device(0), 2 * GPU_PAGE).unwrap();
        let to_page = (buffer.range().address() as usize).wrapping_neg() % PAGE;
        let range = buffer.range().slice(to_page + offset, len + 1).unwrap();
        let dmabuf = range.export_dmabuf(DmaBufMapping::Default).unwrap();
        let pages = (offset + len) / PAGE - offset / PAGE + 1;
        prop_assert_eq!(dmabuf.offset, (offset % PAGE) as u64);
        prop_assert_eq!(File::from(dmabuf.fd).metadata().unwrap().len(), (pages * PAGE) as u64);
    }

    #[test]
    fn a_mapping_reaches_its_own_bytes_and_no_others(start in near(GPU_PAGE, 1), size in near(GPU_PAGE, 2), offset in any_size(GPU_PAGE, 1), len in near(GPU_PAGE, 1)) {
        load_gdrcopy();
        let (size, buffer) = (size + 1, DeviceBuffer::new(device(0), 4 * GPU_PAGE).unwrap());
        buffer.range().fill(0, Stream::DEFAULT, Completion::Wait).unwrap();
        let mapping = Mapping::of(buffer.range().slice(start, size).unwrap()).unwrap();
        let (mut expected, mut actual) = (vec![0; 4 * GPU_PAGE], vec![1; 4 * GPU_PAGE]);
        match mapping.write(offset, &vec![7; len]) {
            Ok(()) => {
                prop_assert!(fits(offset, len, size));
                expected[start + offset..][..len].fill(7);
            }
            Err(error) => prop_assert!(!fits(offset, len, size) && error.kind() == ErrorKind::OutOfRange),
        }
        buffer.range().read(&mut actual, Stream::DEFAULT).unwrap();
        prop_assert!(actual == expected);
    }

    #[test]
    fn a_seek_lands_on_the_sum_or_stays_put(size in 0..100_u64, first in prop_oneof![0..100_u64, 0..=i64::MAX as u64], distance in prop_oneof![-100..100_i64, any::<i64>()], from_end: bool) {
        let scratch = tempfile::NamedTempFile::new().unwrap();
        scratch.as_file().set_len(size).unwrap();
        let file = file::File::open(scratch.path(), file::Access::READ).unwrap();
        file.seek(SeekFrom::Start(first)).unwrap();
        let (origin, target) = if from_end { (size, SeekFrom::End(distance)) } else { (first, SeekFrom::Current(distance)) };
        let sum = Some(i128::from(origin) + i128::from(distance)).filter(|sum| (0..=i64::MAX.into()).contains(sum));
        prop_assert_eq!(file.seek(target).ok().map(i128::from), sum);
        prop_assert_eq!(i128::from(file.seek(SeekFrom::Current(0)).unwrap()), sum.unwrap_or(first.into()));
    }
}
