//! Having the kernel touch host memory, so that a bad page gives an error in place of a signal.
//!
//! That also tells host memory from freed device memory, which looks the same to the driver.

use std::io;
use std::ops::Range;

use super::{page_size, read_kernel_file, thread_id};
use crate::{Direction, Error, Result, bail};

/// Fails unless the CPU can read the first and the last of `len` bytes at `address`.
pub(crate) fn check(address: u64, len: usize) -> Result<()> {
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
pub(crate) fn check_all(mut ranges: impl Iterator<Item = (u64, usize)>) -> Result<()> {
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

/// Has the kernel store to the aligned word at `address`, without changing it.
pub(crate) fn is_writable(address: usize) -> bool {
    const CHANGE: libc::c_int = libc::FUTEX_WAKE_OP | libc::FUTEX_PRIVATE_FLAG;
    let or_zero = libc::FUTEX_OP(libc::FUTEX_OP_OR, 0, libc::FUTEX_OP_CMP_EQ, 0);
    // SAFETY: the operation is atomic and keeps the value, and the kernel checks the address itself.
    unsafe { libc::syscall(libc::SYS_futex, address, CHANGE, 0, 0_usize, address, or_zero) >= 0 }
}

/// Turns small pages into huge ones at once, from Linux 6.1, also where the kernel would not by itself.
pub(crate) const MADV_COLLAPSE: libc::c_int = 25;

/// Gives the kernel advice that changes no byte.
pub(crate) fn advise(pages: Range<usize>, advice: libc::c_int) -> Result<()> {
    use libc::{MADV_DONTFORK, MADV_HUGEPAGE, MADV_POPULATE_WRITE, MADV_WILLNEED};
    assert!(
        [MADV_COLLAPSE, MADV_DONTFORK, MADV_HUGEPAGE, MADV_POPULATE_WRITE, MADV_WILLNEED].contains(&advice)
    );
    // SAFETY: none of those changes what this process reads.
    match unsafe { libc::madvise(pages.start as *mut _, pages.len(), advice) } {
        0 => Ok(()),
        _ => Err(Error::from_io(io::Error::last_os_error()).while_doing("madvise failed")),
    }
}

/// Whether `touch` takes a page fault. That tells what `mincore` would, which system-call filters forbid.
fn faults(touch: impl FnOnce()) -> bool {
    // SAFETY: the record is valid when zeroed, and the call only fills it.
    let count = || unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_minflt + usage.ru_majflt
    };
    let (before, (), after) = (count(), touch(), count());
    after != before
}

/// Has the kernel read the page at `address`.
pub(crate) fn faults_to_read(address: usize) -> bool {
    faults(|| _ = is_readable_in_place(address as u64))
}

/// Has the kernel back the page at `address` for writing.
pub(crate) fn faults_to_write(address: usize) -> bool {
    faults(|| _ = advise(address - address % page_size()..address + 1, libc::MADV_POPULATE_WRITE))
}

/// Starts to read those pages of a mapped file that are not cached, and no others.
pub(crate) fn read_ahead(bytes: Range<usize>) {
    /// The kernel cuts each request short at the device's read-ahead size, which is usually this or more.
    const SURELY_READ: usize = 128 << 10;
    for start in (bytes.start - bytes.start % page_size()..bytes.end).step_by(SURELY_READ) {
        let _ = advise(start..bytes.end, libc::MADV_WILLNEED);
    }
}

/// Whether all the bytes are writable memory that no file on a disk lies behind.
pub(crate) fn is_anonymous(bytes: Range<usize>) -> bool {
    const IN_MEMORY: [&str; 7] =
        ["[anon", "[heap]", "/dev/zero", "/dev/shm/", "/memfd:", "/SYSV", "/anon_hugepage"];
    let anonymous = |line: &str| {
        let mut fields = line.split_ascii_whitespace();
        let ((start, end), access, name) = (fields.next()?.split_once('-')?, fields.next()?, fields.nth(3));
        let is_in_memory = name.is_none_or(|name| IN_MEMORY.iter().any(|start| name.starts_with(start)));
        let [start, end] = [start, end].map(|digits| usize::from_str_radix(digits, 16).ok());
        (is_in_memory && access.starts_with("rw")).then_some(start?..end?)
    };
    let extend =
        |reached, mapping: Range<usize>| if mapping.contains(&reached) { mapping.end } else { reached };
    read_kernel_file("/proc/self/maps").lines().filter_map(anonymous).fold(bytes.start, extend) >= bytes.end
}

/// Has the kernel store to both ends of a destination, and tells whether it is read-only. A sandbox may forbid asking.
///
/// # Safety
/// If the bytes can be written, they are about to be overwritten.
pub(crate) unsafe fn is_read_only(start: *mut u8, len: usize) -> bool {
    let mut zeros = [0_u8; 2];
    let ends = ends_of(start as u64, len).map(|end| libc::iovec { iov_base: end as *mut _, iov_len: 1 });
    let source = libc::iovec { iov_base: zeros.as_mut_ptr().cast(), iov_len: zeros.len() };
    // SAFETY: the caller's promise. The kernel checks the destination itself.
    match (len > 0).then(|| unsafe { libc::process_vm_readv(thread_id(), ends.as_ptr(), 2, &source, 1, 0) }) {
        None | Some(2) => false,
        Some(stored) => stored >= 0 || io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT),
    }
}

/// Copies between the program's `runs` of memory, each an address and a length, and `packed`, where they adjoin.
/// An upload goes to `packed`.
///
/// # Safety
/// The destination may be overwritten.
pub(crate) unsafe fn copy_by_kernel(
    direction: Direction,
    runs: impl Iterator<Item = (*mut u8, usize)>,
    mut packed: *mut u8,
) -> Result<()> {
    const AT_ONCE: usize = 128;
    // The runs are the local end, which the kernel accesses as this thread would. It has to pin the other.
    let copy =
        if direction == Direction::ToDevice { libc::process_vm_writev } else { libc::process_vm_readv };
    let vector = |(start, iov_len): (*mut u8, usize)| libc::iovec { iov_base: start.cast(), iov_len };
    let (mut runs, thread) = (runs.peekable(), thread_id());
    while runs.peek().is_some() {
        let local: [_; AT_ONCE] = std::array::from_fn(|_| vector(runs.next().unwrap_or((packed, 0))));
        let count = local.iter().take_while(|run| run.iov_len > 0).count();
        let remote = vector((packed, local.iter().map(|run| run.iov_len).sum()));
        // SAFETY: the caller's promise. The kernel checks all addresses itself.
        if unsafe { copy(thread, local.as_ptr(), count as _, &remote, 1, 0) } != remote.iov_len as isize {
            bail!(InvalidArgument, "some of the host memory is protected, or the kernel may not copy it");
        }
        packed = packed.wrapping_add(remote.iov_len);
    }
    Ok(())
}
