//! Spreading the bench's own reading, filling and comparing over the CPUs.

use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};

use super::MIB;

/// Calls `work` with each 2 MiB of `bytes` and its offset, in order of offset.
pub fn for_each_part(bytes: &mut [u8], work: impl Fn(usize, &mut [u8]) -> Result<()> + Sync) -> Result<()> {
    const PART: usize = 2 * MIB;
    // A buffer that fits in a cache stays in the caller's, as one that a program has just used would be.
    let threads = if bytes.len() <= 16 * MIB { 1 } else { thread::available_parallelism()?.get() };
    let parts = Mutex::new(bytes.chunks_mut(PART).enumerate());
    let next = || parts.lock().expect("taking a part cannot panic").next();
    let take_part = || std::iter::from_fn(next).try_for_each(|(index, part)| work(index * PART, part));
    at_once(threads, |_| take_part())
}

/// Runs `work` on `count` threads, of which this is one.
pub fn at_once(count: usize, work: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let work = &work;
        let spawn = |index| thread::Builder::new().spawn_scoped(scope, move || work(index));
        let others = (1..count).map(spawn).collect::<Result<Vec<_>, _>>()?;
        others.into_iter().fold(work(0), |outcome, other| outcome.and(other.join().expect("no panic")))
    })
}

pub fn check_equal(actual: &[u8], expected: &[u8], offset: usize) -> Result<()> {
    let first_wrong = || offset + actual.iter().zip(expected).take_while(|(a, b)| a == b).count();
    ensure!(actual == expected, "the byte at offset {} is wrong", first_wrong());
    Ok(())
}

/// Fills `bytes`, which start at a multiple of 8, with words that differ at every offset.
pub fn fill_with_pattern(offset: usize, bytes: &mut [u8]) {
    for (index, word) in bytes.chunks_mut(8).enumerate() {
        let value = ((offset / 8 + index + 1) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        word.copy_from_slice(&value.to_le_bytes()[..word.len()]);
    }
}
