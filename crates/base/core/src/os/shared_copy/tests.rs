use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::*;

const SIZE: usize = 1024;

#[repr(align(64))]
struct Memory(UnsafeCell<[u8; SIZE]>);

// SAFETY: threads reach it only through `copy_shared`.
unsafe impl Sync for Memory {}

impl Memory {
    fn new(bytes: [u8; SIZE]) -> Self {
        Self(bytes.into())
    }

    fn at(&self, offset: usize) -> usize {
        self.0.get().expose_provenance() + offset
    }
}

/// Tries every alignment, and lengths on both sides of every loop's threshold.
fn check_moves_exactly_its_bytes(run: impl Fn(Rest)) {
    let pattern: [u8; SIZE] = std::array::from_fn(|index| (index % 251 + 1) as u8);
    for (offset, len) in (0..=33).flat_map(|offset| (0..=70).chain(250..=330).map(move |len| (offset, len))) {
        let (mut written, mut read) = (Memory::new([0; SIZE]), [0; SIZE]);
        let (mapped, host) = (written.at(offset), pattern[3..].as_ptr().cast_mut());
        run(Rest { direction: Direction::ToDevice, mapped, host, len });
        let mut expected = [0; SIZE];
        expected[offset..][..len].copy_from_slice(&pattern[3..][..len]);
        assert!(*written.0.get_mut() == expected, "writing {len} bytes at {offset}");

        let source = Memory::new(pattern);
        run(Rest {
            direction: Direction::FromDevice,
            mapped: source.at(offset),
            host: read[5..].as_mut_ptr(),
            len,
        });
        let mut expected = [0; SIZE];
        expected[5..][..len].copy_from_slice(&pattern[offset..][..len]);
        assert!(read == expected, "reading {len} bytes at {offset}");
    }
}

#[test]
fn a_copy_moves_exactly_its_bytes() {
    // SAFETY: the check passes valid ranges.
    check_moves_exactly_its_bytes(|rest| unsafe {
        copy_shared(rest.direction, rest.mapped, rest.host, rest.len)
    });
}

#[test]
fn so_do_the_paths_for_older_processors() {
    // SAFETY: the check passes valid ranges.
    check_moves_exactly_its_bytes(|rest| unsafe { rest.finish_with::<u64>() });
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("sse4.1") {
        // SAFETY: as above, and the CPU has the instructions.
        check_moves_exactly_its_bytes(|rest| unsafe { rest.finish_with::<std::arch::x86_64::__m128i>() });
    }
}

#[test]
fn racing_copies_never_split_an_aligned_word() {
    let (memory, done) = (Memory::new([0; SIZE]), AtomicBool::new(false));
    let shapes = [(0, 8), (8, 1000), (3, 509)];
    thread::scope(|scope| {
        scope.spawn(|| {
            for (value, (offset, len)) in (0..=u8::MAX).cycle().zip(shapes.into_iter().cycle()) {
                // SAFETY: the range is inside both arrays.
                unsafe {
                    copy_shared(Direction::ToDevice, memory.at(offset), [value; SIZE].as_mut_ptr(), len)
                };
                if done.load(Ordering::Relaxed) {
                    break;
                }
            }
        });
        let (mut seen, mut changes, mut is_whole) = ([0_u8; SIZE], 0, true);
        for _ in 0..200_000 {
            let before = seen[8];
            // SAFETY: as above.
            unsafe { copy_shared(Direction::FromDevice, memory.at(8), seen[8..].as_mut_ptr(), 496) };
            is_whole &= seen.as_chunks::<8>().0.iter().all(|word| *word == [word[0]; 8]);
            changes += usize::from(seen[8] != before);
            if changes == 2000 {
                break;
            }
        }
        done.store(true, Ordering::Relaxed);
        assert!(is_whole && changes > 0);
    });
}
