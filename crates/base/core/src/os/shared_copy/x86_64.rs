//! The instructions for write-combining memory on x86-64.

use std::arch::x86_64::{__m128i, __m256i, _mm_lfence, _mm_mfence, _mm_sfence};

use crate::{Direction};
use super::{Rest, word};

word!(u8, reg_byte, "mov {word}, [{mapped}]", "mov [{mapped}], {word}");
word!(u16, reg, "mov {word:x}, [{mapped}]", "mov [{mapped}], {word:x}");
word!(u32, reg, "mov {word:e}, [{mapped}]", "mov [{mapped}], {word:e}");
word!(u64, reg, "mov {word}, [{mapped}]", "mov [{mapped}], {word}");
// A streaming load fetches a whole line over the bus, where a plain one fetches only its own bytes.
word!(__m128i, xmm_reg, "movntdqa {word}, [{mapped}]", "movntdq [{mapped}], {word}");
word!(
    #[target_feature(enable = "avx2")]
    __m256i,
    ymm_reg,
    "vmovntdqa {word}, [{mapped}]",
    "vmovntdq [{mapped}], {word}"
);

/// Pushes this thread's earlier stores through a mapping out towards the GPU, ahead of later ones.
#[inline(always)]
pub fn store_fence() {
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe { _mm_sfence() }
}

/// Loads from write-combining memory may otherwise pass one another.
#[inline(always)]
pub(crate) fn load_fence() {
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe { _mm_lfence() }
}

/// Finishes the copy with the widest vectors that this CPU has.
///
/// # Safety
/// Both sides are valid.
#[inline(never)]
pub(crate) unsafe fn finish(rest: Rest) {
    // SAFETY: each arm has checked for its instructions.
    unsafe {
        // Without this, a streaming load may be served from a line that an earlier one fetched.
        if rest.direction == Direction::FromDevice {
            _mm_mfence();
        }
        match () {
            _ if is_x86_feature_detected!("avx2") => finish_with_avx2(rest),
            _ if is_x86_feature_detected!("sse4.1") => rest.finish_with::<__m128i>(),
            _ => rest.finish_with::<u64>(),
        }
    }
}

#[target_feature(enable = "avx2")]
unsafe fn finish_with_avx2(rest: Rest) {
    // SAFETY: the caller has checked for AVX2.
    unsafe { rest.finish_with::<__m256i>() }
}
