//! Telling host memory from freed device memory, which looks the same to the driver.

use std::io;

use crate::error::{Result, bail};
use crate::sync::thread_id;

/// Fails unless the CPU can read the first and the last of `len` bytes at `address`.
pub(super) fn check(address: u64, len: usize) -> Result<()> {
    let ends = ends_of(address, len);
    if len > 0 && !are_ordinary_pages(ends) && !ends.into_iter().all(is_readable_in_place) {
        bail!(
            InvalidArgument,
            "the {len} bytes at {address:#x} are not all host memory; have they been freed?"
        );
    }
    Ok(())
}

/// The same for many ranges that are not empty, with few system calls.
pub(super) fn check_all(mut ranges: impl Iterator<Item = (u64, usize)>) -> Result<()> {
    const AT_ONCE: usize = 32;
    while let Some(first) = ranges.next() {
        let some: [_; AT_ONCE] =
            std::array::from_fn(|index| if index == 0 { Some(first) } else { ranges.next() });
        let ends: [_; 2 * AT_ONCE] = std::array::from_fn(|index| {
            let (address, len) = some[index / 2].unwrap_or(first);
            ends_of(address, len)[index % 2]
        });
        if some[AT_ONCE - 1].is_none() || !are_ordinary_pages(ends) {
            some.into_iter().flatten().try_for_each(|(address, len)| check(address, len))?;
        }
    }
    Ok(())
}

fn ends_of(address: u64, len: usize) -> [u64; 2] {
    [address, address + len.saturating_sub(1) as u64]
}

/// One call for the usual case, which Valgrind also lets pass on memory that is not yet initialised.
fn are_ordinary_pages<const N: usize>(addresses: [u64; N]) -> bool {
    let mut bytes = [0_u8; N];
    let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: N };
    let theirs = addresses.map(|address| libc::iovec { iov_base: address as *mut _, iov_len: 1 });
    // The process's own number stops working here once its main thread has ended.
    // SAFETY: the kernel writes the bytes above, and checks the other addresses itself.
    unsafe { libc::process_vm_readv(thread_id(), &ours, 1, theirs.as_ptr(), N as _, 0) == N as isize }
}

/// Has the kernel load the word as this thread would, which also works on secret, device-mapped and
/// write-only pages.
fn is_readable_in_place(address: u64) -> bool {
    const COMPARE: libc::c_int = libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG;
    let word = address & !3;
    // SAFETY: asked to wake and to move no waiter, the kernel only compares the word with 0.
    let compared = unsafe { libc::syscall(libc::SYS_futex, word, COMPARE, 0, 0_usize, word, 0) };
    compared >= 0 || io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT)
}
