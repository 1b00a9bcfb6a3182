//! Keeping data out of a core's own cache, from which the bus reads at a fifth of its speed.
//!
//! Other processors get a plain copy, and no hint.

const LINE: usize = 64;

/// Copies straight to memory, which also saves reading the destination first.
///
/// # Safety
/// `destination` can be written for the length of `source`, and does not overlap it.
pub(crate) unsafe fn copy_past(source: &[u8], destination: *mut u8) {
    let head = destination.align_offset(LINE).min(source.len());
    // SAFETY: the three parts make up the caller's range, and the middle one starts on a line.
    unsafe {
        destination.copy_from_nonoverlapping(source.as_ptr(), head);
        let done = head + stream(&source[head..], destination.add(head));
        destination.add(done).copy_from_nonoverlapping(source[done..].as_ptr(), source.len() - done);
    }
}

/// Asks the core to hand `bytes` on to the shared cache.
pub(crate) fn demote(bytes: &[u8]) {
    cfg_select! {
        target_arch = "x86_64" => for line in bytes.chunks(LINE) {
            // SAFETY: it is only a hint, which processors that lack it run as a no-op.
            unsafe { std::arch::asm!("cldemote byte ptr [{}]", in(reg) line.as_ptr(), options(nostack, readonly, preserves_flags)) };
        }
        _ => { let _ = bytes; }
    }
}

/// Copies as much of the start of `source` as suits non-temporal stores, and returns how much.
///
/// # Safety
/// As for [`copy_past`]. Unless `source` is empty, `destination` starts on a line.
#[cfg(target_arch = "x86_64")]
unsafe fn stream(source: &[u8], destination: *mut u8) -> usize {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

    /// The processor's prefetcher stops at each such boundary, so four stretches are read side by side.
    const STRETCH: usize = 4096;
    const BLOCK: usize = 4 * STRETCH;

    #[target_feature(enable = "avx")]
    unsafe fn copy_block(block: &[u8; BLOCK], destination: *mut u8) {
        for line in (0..STRETCH).step_by(LINE) {
            for start in (0..BLOCK / STRETCH).map(|stretch| stretch * STRETCH + line) {
                _mm_prefetch::<_MM_HINT_T1>(block.as_ptr().wrapping_add(start + BLOCK).cast());
                for at in [start, start + LINE / 2] {
                    // SAFETY: half a line from `at` is inside both blocks, and is aligned in the destination.
                    unsafe {
                        _mm256_stream_si256(
                            destination.add(at).cast(),
                            _mm256_loadu_si256(block.as_ptr().add(at).cast()),
                        )
                    };
                }
            }
        }
    }

    if !is_x86_feature_detected!("avx") {
        return 0;
    }
    let (blocks, _) = source.as_chunks();
    // SAFETY: the CPU has AVX, and the caller's promise covers every block.
    unsafe {
        blocks
            .iter()
            .enumerate()
            .for_each(|(index, block)| copy_block(block, destination.add(index * BLOCK)));
        _mm_sfence();
    }
    size_of_val(blocks)
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn stream(_source: &[u8], _destination: *mut u8) -> usize {
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_source_is_written_at_any_alignment() {
        let source: Vec<u8> = (1..=251).cycle().take(40_000).collect();
        for offset in 0..=LINE {
            for len in [0, 1, 63, 64, 16_383, 16_384, 16_447, 16_448, 40_000] {
                let mut memory = vec![0_u8; 41_000];
                // SAFETY: `memory` has room for the longest length at the largest offset.
                unsafe { copy_past(&source[..len], memory[offset..].as_mut_ptr()) };
                let expected = [&vec![0; offset], &source[..len], &vec![0; 41_000 - offset - len]].concat();
                assert!(memory == expected, "{len} bytes at offset {offset}");
            }
        }
    }
}
