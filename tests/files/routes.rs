//! Random seeks, reads and writes on every route, against a twin file under plain `pread` and `pwrite`.

use std::fs;
use std::io::{Seek, SeekFrom};
use std::os::unix::fs::{FileExt, OpenOptionsExt};

use gpushim::gpu::file::{Access, Buffer, File, Route};
use gpushim::gpu::{DeviceBuffer, PinnedBuffer, Stream};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::simulated_device;

const UNTOUCHED: u8 = 0xee;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Memory {
    Device,
    Pinned,
    Pageable,
}

#[derive(Clone, Debug)]
enum Step {
    Seek(SeekFrom),
    /// With no offset it is at the position. `skew` misaligns the buffer.
    Transfer {
        is_write: bool,
        offset: Option<u64>,
        len: usize,
        skew: usize,
        memory: Memory,
    },
}

/// Small, near a block boundary, or large enough to be shared among threads.
fn amount() -> impl Strategy<Value = usize> {
    prop_oneof![
        0..9000_usize,
        (0..1200_usize, 0..3_usize).prop_map(|(blocks, extra)| (blocks * 4096 + extra).saturating_sub(1)),
        0..5_000_000_usize
    ]
}

fn step() -> impl Strategy<Value = Step> {
    let distance = || {
        (amount(), any::<bool>())
            .prop_map(|(amount, back)| if back { -(amount as i64) } else { amount as i64 })
    };
    let target = prop_oneof![
        amount().prop_map(|offset| SeekFrom::Start(offset as u64)),
        distance().prop_map(SeekFrom::Current),
        distance().prop_map(SeekFrom::End)
    ];
    let memory =
        prop_oneof![2 => Just(Memory::Device), 1 => Just(Memory::Pinned), 1 => Just(Memory::Pageable)];
    let transfer =
        (any::<bool>(), proptest::option::of(amount()), amount(), prop_oneof![Just(0), 0..70_usize], memory);
    prop_oneof![
        1 => target.prop_map(Step::Seek),
        4 => transfer.prop_map(|(is_write, offset, len, skew, memory)| Step::Transfer { is_write, offset: offset.map(|offset| offset as u64), len, skew, memory }),
    ]
}

fn noise(len: usize, seed: usize) -> Vec<u8> {
    let period: Vec<u8> =
        (0..4099).map(|index: usize| (((index + seed) * 2_654_435_761) >> 13) as u8).collect();
    let mut bytes = period.repeat(len / period.len() + 1);
    bytes.truncate(len);
    bytes
}

/// Runs `action` on `len` bytes from `skew` of a copy of `bytes` in that memory, and copies it all back.
fn through<T>(
    memory: Memory,
    bytes: &mut [u8],
    skew: usize,
    len: usize,
    action: impl FnOnce(Buffer) -> T,
) -> T {
    match memory {
        Memory::Pageable => action((&mut bytes[skew..skew + len]).into()),
        Memory::Pinned => {
            let mut pinned = PinnedBuffer::new(simulated_device(0), bytes.len()).unwrap();
            pinned.copy_from_slice(bytes);
            // SAFETY: the range is inside the buffer, which is not touched meanwhile.
            let outcome =
                action(unsafe { Buffer::from_raw(pinned[skew..].as_mut_ptr() as u64, len) }.unwrap());
            bytes.copy_from_slice(&pinned);
            outcome
        }
        Memory::Device => {
            let buffer = DeviceBuffer::new(simulated_device(1), bytes.len()).unwrap();
            buffer.range().write(bytes, Stream::DEFAULT).unwrap();
            let outcome = action(buffer.range().slice(skew, len).unwrap().into());
            buffer.range().read(bytes, Stream::DEFAULT).unwrap();
            outcome
        }
    }
}

fn compare(route: Option<Route>, size: usize, steps: &[Step]) -> Result<(), TestCaseError> {
    simulated_device(0);
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let paths = ["ours", "twin"].map(|name| scratch.path().join(name));
    paths.iter().for_each(|path| fs::write(path, noise(size, 0)).unwrap());
    let has_direct_io = fs::File::options().read(true).custom_flags(libc::O_DIRECT).open(&paths[1]).is_ok();
    let ours = File::open(&paths[0], Access { write: true, ..Access::READ }).unwrap();
    let mut twin = fs::File::options().read(true).write(true).open(&paths[1]).unwrap();
    ours.prefer(route);

    for (number, step) in steps.iter().enumerate() {
        let &Step::Transfer { is_write, offset, len, skew, memory } = step else {
            let Step::Seek(target) = step else { unreachable!() };
            prop_assert_eq!(ours.seek(*target).ok(), twin.seek(*target).ok());
            continue;
        };
        let mut actual =
            if is_write { noise(skew + len + 9, number + 1) } else { vec![UNTOUCHED; skew + len + 9] };
        let mut expected = actual.clone();
        let (part, at) = (&mut expected[skew..skew + len], offset.unwrap_or(twin.stream_position().unwrap()));
        let expected_count = if is_write { twin.write_at(part, at) } else { twin.read_at(part, at) }.unwrap();
        if offset.is_none() {
            twin.seek_relative(expected_count as i64).unwrap();
        }
        let count = through(memory, &mut actual, skew, len, |buffer| match (is_write, offset) {
            (true, Some(offset)) => ours.write_at(buffer, offset, Stream::DEFAULT).map(|()| len).unwrap(),
            (true, None) => ours.write(buffer, Stream::DEFAULT).map(|()| len).unwrap(),
            (false, Some(offset)) => ours.read_at(buffer, offset, Stream::DEFAULT).unwrap(),
            (false, None) => ours.read(buffer, Stream::DEFAULT).unwrap(),
        });
        prop_assert_eq!(count, expected_count);
        prop_assert!(actual == expected, "the memory differs after step {}", number);
        // A fallback would give the same bytes, and hide a broken route.
        let can_serve = |route: &Route| {
            *route == Route::Buffered
                || if *route == Route::Cufile { memory == Memory::Device } else { has_direct_io }
        };
        if let Some(route) = route.filter(can_serve).filter(|_| count > 0) {
            let choice = ours.last_choice().unwrap();
            prop_assert_eq!(choice.route, route, "{}", choice.reason);
        }
    }
    prop_assert_eq!(ours.seek(SeekFrom::Current(0)).unwrap(), twin.stream_position().unwrap());
    prop_assert!(fs::read(&paths[0]).unwrap() == fs::read(&paths[1]).unwrap(), "the files differ");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_route_behaves_like_pread_and_pwrite(size in amount(), steps in proptest::collection::vec(step(), 1..16)) {
        for route in [None, Some(Route::Buffered), Some(Route::Direct), Some(Route::Cufile)] {
            compare(route, size, &steps)?;
        }
    }
}
