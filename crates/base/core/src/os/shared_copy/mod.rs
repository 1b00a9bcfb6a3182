//! Copies to and from memory that a GPU, or another thread, may change at any moment.
//!
//! Every access to that memory is inline assembly or atomic, so a race gives a mix of old and new bytes
//! and nothing worse. Every access is also aligned to its own size, which Arm demands of device memory,
//! and which keeps an aligned value of 2, 4 or 8 bytes from being seen in part.

cfg_select! {
    target_arch = "x86_64" => {
        mod x86_64;
        use self::x86_64 as cpu;
    }
    target_arch = "aarch64" => {
        mod aarch64;
        use self::aarch64 as cpu;
    }
    _ => {
        compile_error!("copies through a mapping are written only for x86-64 and aarch64");
    }
}

pub use self::cpu::store_fence;
use crate::Direction;

/// What one instruction moves.
trait Word: Copy {
    /// # Safety
    /// `mapped` is aligned, and the word is mapped there. The CPU has the instruction.
    unsafe fn load(mapped: usize) -> Self;
    /// # Safety
    /// As for `load`.
    unsafe fn store(self, mapped: usize);
}

/// Implements [`Word`] with a load and a store that name the operands `word` and `mapped`.
macro_rules! word {
    ($(#[$attribute:meta])* $type:ty, $class:ident, $load:literal, $store:literal) => {
        impl super::Word for $type {
            $(#[$attribute])*
            #[inline]
            unsafe fn load(mapped: usize) -> Self {
                let word;
                // SAFETY: the caller's promise.
                unsafe {
                    std::arch::asm!($load, word = out($class) word, mapped = in(reg) mapped, options(nostack, preserves_flags))
                };
                word
            }

            $(#[$attribute])*
            #[inline]
            unsafe fn store(self, mapped: usize) {
                // SAFETY: the caller's promise.
                unsafe {
                    std::arch::asm!($store, word = in($class) self, mapped = in(reg) mapped, options(nostack, preserves_flags))
                };
            }
        }
    };
}
use word;

/// The part of a copy that is still to do. Both sides are valid for `len` bytes.
#[derive(Clone, Copy)]
struct Rest {
    direction: Direction,
    mapped: usize,
    host: *mut u8,
    len: usize,
}

impl Rest {
    /// Moves `COUNT` words. All are loaded before any is stored, so that the loads overlap on the bus.
    ///
    /// # Safety
    /// That many are left, the mapped side is aligned for them, and the CPU has their instructions.
    #[inline(always)]
    unsafe fn advance<W: Word, const COUNT: usize>(&mut self) {
        let (host, at) = (self.host.cast::<W>(), |index: usize| self.mapped + index * size_of::<W>());
        let mut words = [std::mem::MaybeUninit::<W>::uninit(); COUNT];
        // SAFETY: the caller's promise, and each word is written before it is read.
        unsafe {
            for (index, word) in words.iter_mut().enumerate() {
                word.write(match self.direction {
                    Direction::ToDevice => host.add(index).read_unaligned(),
                    Direction::FromDevice => W::load(at(index)),
                });
            }
            for (index, word) in words.iter().enumerate() {
                match self.direction {
                    Direction::ToDevice => word.assume_init().store(at(index)),
                    Direction::FromDevice => host.add(index).write_unaligned(word.assume_init()),
                }
            }
        }
        let step = size_of::<[W; COUNT]>();
        (self.mapped, self.host, self.len) =
            (self.mapped + step, self.host.wrapping_add(step), self.len - step);
    }

    /// Moves the widest integer that is aligned and fits.
    ///
    /// # Safety
    /// At least a byte is left.
    #[inline(always)]
    unsafe fn advance_by_an_integer(&mut self) {
        let fits = |size: usize| self.len >= size && self.mapped.is_multiple_of(size);
        // SAFETY: each arm has checked its size and alignment.
        unsafe {
            match () {
                _ if fits(8) => self.advance::<u64, 1>(),
                _ if fits(4) => self.advance::<u32, 1>(),
                _ if fits(2) => self.advance::<u16, 1>(),
                _ => self.advance::<u8, 1>(),
            }
        }
    }

    /// Moves everything, with words of type `W` between the unaligned ends.
    ///
    /// # Safety
    /// The CPU has the instructions for `W`.
    #[inline(always)]
    unsafe fn finish_with<W: Word>(self) {
        let Self { direction, mapped, host, len } = self;
        // Each direction gets loops of its own, with no branch inside and the counters in registers.
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::ToDevice => Self { direction: Direction::ToDevice, mapped, host, len }.run::<W>(),
                Direction::FromDevice => {
                    Self { direction: Direction::FromDevice, mapped, host, len }.run::<W>()
                }
            }
        }
    }

    /// # Safety
    /// As for [`Rest::finish_with`].
    #[inline(always)]
    unsafe fn run<W: Word>(mut self) {
        const BURST: usize = 8;
        // SAFETY: each loop's condition is what its step needs.
        unsafe {
            while self.len > 0 && !self.mapped.is_multiple_of(size_of::<W>()) {
                self.advance_by_an_integer();
            }
            while self.len >= size_of::<[W; BURST]>() {
                self.advance::<W, BURST>();
            }
            while self.len >= size_of::<W>() {
                self.advance::<W, 1>();
            }
            while self.len > 0 {
                self.advance_by_an_integer();
            }
        }
    }
}

/// Copies `len` bytes between a mapping and host memory. A write goes out to the GPU ahead of this
/// thread's later stores, and a read is complete before its later loads. It cannot panic.
///
/// # Safety
/// `len` bytes are mapped at `mapped`, and `host` is valid for them and the direction.
#[inline(always)]
pub(crate) unsafe fn copy_shared(direction: Direction, mapped: usize, host: *mut u8, len: usize) {
    let mut rest = Rest { direction, mapped, host, len };
    // SAFETY: the caller's promise. Flags and counters are the common case, and need no loop.
    unsafe {
        match len {
            8 if mapped.is_multiple_of(8) => rest.advance::<u64, 1>(),
            4 if mapped.is_multiple_of(4) => rest.advance::<u32, 1>(),
            _ => cpu::finish(rest),
        }
    }
    match direction {
        Direction::ToDevice => store_fence(),
        Direction::FromDevice => cpu::load_fence(),
    }
}

#[cfg(test)]
mod tests;
