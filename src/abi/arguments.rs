//! Conversions of C arguments that the families share.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use gpushim_core::cuda::{DeviceRange, Stream};
use gpushim_core::loader::Version;
use gpushim_core::{Result, bail, error};

/// The caller's variable for a result. It is set to `unset` at once, so a failure leaves no garbage.
///
/// # Safety
/// `pointer` is null, or can be written for `'a`.
pub(super) unsafe fn output<'a, T>(pointer: *mut T, name: &str, unset: T) -> Result<&'a mut T> {
    // SAFETY: the caller's promise.
    let variable = unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() };
    Ok(variable.ok_or_else(|| error!(InvalidArgument, "`{name}` is NULL"))?.write(unset))
}

/// Stores a result in the caller's variable, which a failure leaves as it was.
///
/// # Safety
/// `pointer` is null, or can be written.
pub(super) unsafe fn store<T>(pointer: *mut T, name: &str, value: impl FnOnce() -> Result<T>) -> Result<()> {
    if pointer.is_null() {
        bail!(InvalidArgument, "`{name}` is NULL");
    }
    // SAFETY: the caller's promise.
    value().map(|value| unsafe { pointer.write(value) })
}

/// Stores a version in two variables. They are 0 after a failure, since callers often do not look.
///
/// # Safety
/// Each pointer is null, or can be written.
pub(super) unsafe fn store_version(
    major: *mut c_int,
    minor: *mut c_int,
    version: impl FnOnce() -> Result<Version>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let store_both = |version: Version| unsafe {
        store(major, "major", || Ok(version.major)).and(store(minor, "minor", || Ok(version.minor)))
    };
    store_both(Version { major: 0, minor: 0 })?;
    store_both(version()?)
}

/// # Safety
/// `pointer` is null, or a C string that lives for `'a`.
pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a CStr> {
    if pointer.is_null() {
        bail!(InvalidArgument, "`{name}` is NULL");
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { CStr::from_ptr(pointer) })
}

/// A caller's buffer, which may be null if it is empty.
pub(super) fn buffer(pointer: *const c_void, size: usize, name: &str) -> Result<*mut [u8]> {
    if pointer.is_null() && size > 0 {
        bail!(InvalidArgument, "`{name}` is NULL");
    }
    if size > isize::MAX as usize {
        bail!(OutOfRange, "the size {size} is larger than any buffer; is it a negative number?");
    }
    Ok(ptr::slice_from_raw_parts_mut(if size == 0 { ptr::dangling_mut() } else { pointer as *mut u8 }, size))
}

/// Runs `work` on a caller's device memory. As in CUDA, an empty range is fine at any address.
///
/// # Safety
/// The memory, if it is allocated, stays so during the call.
#[inline]
pub(super) unsafe fn with_range(
    pointer: *const c_void,
    size: usize,
    stream: Stream,
    work: impl FnOnce(DeviceRange) -> Result<()>,
) -> Result<()> {
    if size == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    work(unsafe { DeviceRange::from_raw_for_stream(pointer as u64, size, stream) }?)
}

/// Fills a caller's struct that may come from an older or a newer header than ours.
///
/// Fields that the caller does not know are left out, and those that we do not know are zeroed.
///
/// # Safety
/// `pointer` is null, or can be written for `size` bytes.
pub(super) unsafe fn fill_growable<T>(
    pointer: *mut T,
    size: usize,
    first_size: usize,
    value: impl FnOnce() -> Result<T>,
) -> Result<()> {
    const ABSURD: usize = 1 << 16;
    if pointer.is_null() {
        bail!(InvalidArgument, "the pointer to the struct is NULL");
    }
    if !(first_size..ABSURD).contains(&size) {
        bail!(
            InvalidArgument,
            "{size} is not the size of the struct; pass its sizeof, which is {}",
            size_of::<T>()
        );
    }
    // SAFETY: the caller's promise.
    unsafe { pointer.cast::<u8>().write_bytes(0, size) };
    let value = value()?;
    // SAFETY: both are at least that long, and the value is a local.
    unsafe {
        ptr::copy_nonoverlapping((&raw const value).cast::<u8>(), pointer.cast(), size.min(size_of::<T>()))
    };
    Ok(())
}

/// Copies as many whole characters as fit before a terminator.
pub(super) fn write_c_string(buffer: &mut [c_char], text: &str) {
    let kept = &text.as_bytes()[..text.floor_char_boundary(buffer.len() - 1)];
    for (slot, &byte) in buffer.iter_mut().zip(kept.iter().chain(&[0])) {
        *slot = byte as c_char;
    }
}

pub(super) fn c_array<const N: usize>(text: &str) -> [c_char; N] {
    let mut array = [0; N];
    write_c_string(&mut array, text);
    array
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_struct_that_has_grown_serves_old_and_new_callers() {
        for (size, expected) in [(8, [1, 2, 9, 9, 9]), (12, [1, 2, 3, 9, 9]), (16, [1, 2, 3, 0, 9])] {
            let mut memory = [9_u32; 5];
            // SAFETY: `memory` is larger than every size.
            unsafe { fill_growable(memory.as_mut_ptr().cast(), size, 8, || Ok([1_u32, 2, 3])) }.unwrap();
            assert_eq!(memory, expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_string_is_cut_to_the_most_characters_that_fit(text in "[aé€😀]{0,12}", capacity in 1..40_usize) {
            let mut buffer = vec![b'?' as c_char; capacity];
            write_c_string(&mut buffer, &text);
            let bytes: Vec<_> = buffer.iter().map(|byte| byte.to_ne_bytes()[0]).collect();
            let kept = CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap();
            let next = text.strip_prefix(kept).unwrap().chars().next();
            prop_assert!(next.is_none_or(|next| kept.len() + next.len_utf8() >= capacity));
        }
    }
}
