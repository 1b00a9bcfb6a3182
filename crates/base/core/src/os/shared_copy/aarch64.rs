//! The instructions for device memory on aarch64. Every such CPU has them all.

use std::arch::aarch64::uint8x16_t;
use std::arch::asm;

use super::{Rest, word};

word!(u8, reg, "ldrb {word:w}, [{mapped}]", "strb {word:w}, [{mapped}]");
word!(u16, reg, "ldrh {word:w}, [{mapped}]", "strh {word:w}, [{mapped}]");
word!(u32, reg, "ldr {word:w}, [{mapped}]", "str {word:w}, [{mapped}]");
word!(u64, reg, "ldr {word}, [{mapped}]", "str {word}, [{mapped}]");
word!(uint8x16_t, vreg, "ldr {word:q}, [{mapped}]", "str {word:q}, [{mapped}]");

/// Pushes this thread's earlier stores through a mapping out towards the GPU, ahead of later ones.
#[inline(always)]
pub fn store_fence() {
    // SAFETY: a barrier changes no state. The standard fence would order only the CPUs' view.
    unsafe { asm!("dsb st", options(nostack, preserves_flags)) }
}

#[inline(always)]
pub(crate) fn load_fence() {
    // SAFETY: as in `store_fence`.
    unsafe { asm!("dsb ld", options(nostack, preserves_flags)) }
}

/// # Safety
/// Both sides are valid.
#[inline(never)]
pub(crate) unsafe fn finish(rest: Rest) {
    // SAFETY: the caller's promise.
    unsafe { rest.finish_with::<uint8x16_t>() }
}
