//! The safe Rust API, on the simulator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use gpushim::gpu::{Completion, DeviceBuffer, DeviceRange, MemoryKind, PinnedBuffer, Stream};
use gpushim::{ErrorKind, VendorCode};
use gpushim_sys::cuda::CUDA_ERROR_OUT_OF_MEMORY;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::simulated_device as device;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn buffers_own_their_memory() {
    let mut pinned = PinnedBuffer::new(device(0), 100).unwrap();
    assert_eq!(*pinned, [0; 100]);
    let buffer = DeviceBuffer::new(device(1), 100).unwrap();
    buffer.range().fill(7, Stream::DEFAULT, Completion::Queue).unwrap();
    buffer.range().slice(10, 2).unwrap().write(&[1, 2], Stream::DEFAULT).unwrap();
    buffer.range().read(&mut pinned, Stream::DEFAULT).unwrap();
    assert_eq!(pinned[9..13], [7, 1, 2, 7]);
    assert_eq!(buffer.range().write(&[0; 101], Stream::DEFAULT).unwrap_err().kind(), ErrorKind::OutOfRange);

    let address = buffer.range().address();
    assert_eq!(MemoryKind::at(address).unwrap(), MemoryKind::Device);
    drop(buffer);
    // Another test may have been given the address since, but none uses device 1.
    // SAFETY: the range is only asked for its device.
    let reused = unsafe { DeviceRange::from_raw(address, 1) };
    assert!(!reused.is_ok_and(|range| range.device() == device(1)));
}

#[test]
fn an_error_has_the_drivers_code_only_if_the_driver_failed() {
    let too_large = DeviceBuffer::new(device(0), 1 << 50).unwrap_err();
    assert_eq!(too_large.vendor_code(), Some(VendorCode::Cuda(CUDA_ERROR_OUT_OF_MEMORY)));
    let past_the_end = DeviceBuffer::new(device(0), 8).unwrap().range().slice(0, 9).unwrap_err();
    assert_eq!(past_the_end.vendor_code(), None);
}

#[test]
fn calls_allocate_nothing_once_they_are_bound() {
    let buffer = DeviceBuffer::new(device(0), 8).unwrap();
    let (on_device, mut host) = (buffer.range().address() as *mut _, [0_u8; 8]);
    // SAFETY: both ends hold 8 bytes.
    let mut copy = || unsafe {
        gpushim::abi::native::copy::gpushim_copy_from_device(
            host.as_mut_ptr().cast(),
            on_device,
            8,
            std::ptr::null_mut(),
        )
    } as i32;
    assert_eq!(copy(), 0);
    let before = ALLOCATIONS.get();
    assert_eq!(copy(), 0);
    assert_eq!(ALLOCATIONS.get(), before);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_slice_round_trips_and_leaves_the_rest_alone(offset in 0..5000_usize, len in prop_oneof![0..100_usize, (3_usize << 20)..(9 << 20)]) {
        let buffer = DeviceBuffer::new(device(0), offset + len + 9).unwrap();
        let sent: Vec<u8> = (1..=251).cycle().take(len).collect();
        buffer.range().fill(0, Stream::DEFAULT, Completion::Wait).unwrap();
        buffer.range().slice(offset, len).unwrap().write(&sent, Stream::DEFAULT).unwrap();
        let mut received = vec![9; buffer.range().len()];
        buffer.range().read(&mut received, Stream::DEFAULT).unwrap();
        prop_assert!(received == [vec![0; offset], sent, vec![0; 9]].concat());
    }
}
