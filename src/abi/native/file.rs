//! Files.

use std::ffi::{OsStr, c_char, c_int, c_void};
use std::io::SeekFrom;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::call;
use super::copy::gpushim_stream;
use super::status::gpushim_status;
use crate::abi::arguments::{c_array, fill_growable, output, text};
use gpushim_core::cuda::Stream;
use gpushim_core::file::{Access, Buffer, Choice, File, PartialWrite, Route, release};
use gpushim_core::os::Handles;
use gpushim_core::{Result, bail, both, error};

/// Opens for reading.
pub const GPUSHIM_FILE_READ: u32 = 1;
/// Opens for writing.
pub const GPUSHIM_FILE_WRITE: u32 = 2;
/// With `GPUSHIM_FILE_WRITE`: creates a missing file, with mode 0666 less the umask.
pub const GPUSHIM_FILE_CREATE: u32 = 4;
/// With `GPUSHIM_FILE_WRITE`: empties an existing file.
pub const GPUSHIM_FILE_TRUNCATE: u32 = 8;

/// No route in particular: each transfer picks its own.
pub const GPUSHIM_ROUTE_AUTO: c_int = 0;
/// Through the page cache.
pub const GPUSHIM_ROUTE_BUFFERED: c_int = 1;
/// Past the page cache, with `O_DIRECT`.
pub const GPUSHIM_ROUTE_DIRECT: c_int = 2;
/// NVIDIA's cuFile, for GPUDirect Storage.
pub const GPUSHIM_ROUTE_CUFILE: c_int = 3;

/// An open file; never 0. One that has been closed, or is from before a fork, is refused.
pub type gpushim_file = u64;

/// How a file's latest transfer went.
#[repr(C)]
pub struct gpushim_route_info {
    /// A `GPUSHIM_ROUTE_*` value, which is `GPUSHIM_ROUTE_AUTO` before the first transfer.
    pub route: i32,
    /// Why, including each route that failed first.
    pub reason: [c_char; 1020],
}

const ROUTES: [(c_int, Option<Route>); 4] = [
    (GPUSHIM_ROUTE_AUTO, None),
    (GPUSHIM_ROUTE_BUFFERED, Some(Route::Buffered)),
    (GPUSHIM_ROUTE_DIRECT, Some(Route::Direct)),
    (GPUSHIM_ROUTE_CUFILE, Some(Route::Cufile)),
];

/// Shared, so that closing a file need not wait for a long transfer on another thread.
static FILES: Handles<Arc<File>> = Handles::new("file");

pub(super) fn file_of(handle: gpushim_file) -> Result<Arc<File>> {
    FILES.with(handle, Arc::clone)
}

/// If another thread closes the handle meanwhile, this call is the one that closes the file.
fn with_file<T>(handle: gpushim_file, work: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let file = file_of(handle)?;
    let (outcome, released) = (work(&file), release(file));
    both(released, outcome.as_ref().map(drop).map_err(Clone::clone)).and(outcome)
}

fn access(flags: u32) -> Result<Access> {
    if flags >= GPUSHIM_FILE_TRUNCATE << 1 {
        bail!(InvalidArgument, "`flags` is {flags:#x}, but it takes only GPUSHIM_FILE_* bits");
    }
    let [read, write, create, truncate] =
        [GPUSHIM_FILE_READ, GPUSHIM_FILE_WRITE, GPUSHIM_FILE_CREATE, GPUSHIM_FILE_TRUNCATE]
            .map(|bit| flags & bit != 0);
    Ok(Access { read, write, create, truncate })
}

fn target(offset: i64, whence: c_int) -> Result<SeekFrom> {
    Ok(match whence {
        libc::SEEK_SET => SeekFrom::Start(
            offset.try_into().map_err(|_| error!(OutOfRange, "{offset} is not a position in a file"))?,
        ),
        libc::SEEK_CUR => SeekFrom::Current(offset),
        libc::SEEK_END => SeekFrom::End(offset),
        _ => bail!(InvalidArgument, "`whence` is {whence}, but it takes SEEK_SET, SEEK_CUR or SEEK_END"),
    })
}

fn describe(choice: Option<Choice>) -> gpushim_route_info {
    let route = ROUTES.iter().find(|(_, route)| *route == choice.as_ref().map(|choice| choice.route));
    gpushim_route_info {
        route: route.map_or(GPUSHIM_ROUTE_AUTO, |(number, _)| *number),
        reason: c_array(choice.as_ref().map_or("nothing has been transferred yet", |choice| &choice.reason)),
    }
}

/// What the four transfer calls share. `work` stores the count.
///
/// # Safety
/// The header's rule for pointers holds.
unsafe fn transfer(
    function: &str,
    file: gpushim_file,
    memory: *const c_void,
    size: usize,
    stream: gpushim_stream,
    count: *mut usize,
    work: impl FnOnce(&File, Buffer, Stream, &mut usize) -> Result<()>,
) -> gpushim_status {
    call(function, || {
        // SAFETY: the caller's promise.
        let (count, buffer, stream) = unsafe {
            let stream = Stream::from_raw(stream);
            (output(count, "count", 0)?, Buffer::from_raw_for_stream(memory as u64, size, stream)?, stream)
        };
        with_file(file, |file| work(file, buffer, stream, count))
    })
}

fn count_written(outcome: Result<(), PartialWrite>, size: usize, count: &mut usize) -> Result<()> {
    *count = outcome.as_ref().map_or_else(|partial| partial.written, |()| size);
    outcome.map_err(|partial| partial.error)
}

/// Opens a regular file or block device with `GPUSHIM_FILE_*` flags; close it with `gpushim_file_close`.
/// Files work without a GPU, as long as the buffers are host memory. `path` is not kept.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_FILE_NOT_FOUND` with `*file` set to 0.
/// Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_open(
    path: *const c_char,
    flags: u32,
    file: *mut gpushim_file,
) -> gpushim_status {
    call("gpushim_file_open", || {
        // SAFETY: the header's rule for pointers.
        let (file, path) = unsafe { (output(file, "file", 0)?, text(path, "path")?) };
        *file =
            FILES.insert(File::open(OsStr::from_bytes(path.to_bytes()).as_ref(), access(flags)?)?.into())?;
        Ok(())
    })
}

/// Opens the file behind `fd` with the same access, at position 0. The caller keeps `fd`, and may close it
/// at once; its position, flags and locks stay as they are. Close `*file` with `gpushim_file_close`.
/// Returns `GPUSHIM_OK`, or a failure with `*file` set to 0. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_adopt(fd: c_int, file: *mut gpushim_file) -> gpushim_status {
    call("gpushim_file_adopt", || {
        // SAFETY: the header's rule for pointers.
        let file = unsafe { output(file, "file", 0) }?;
        // SAFETY: the caller lends its descriptor.
        *file = FILES.insert(unsafe { File::from_raw_fd(fd) }?.into())?;
        Ok(())
    })
}

/// Closes a file, and releases the handle whatever it returns. 0 is accepted. Requests and other threads' calls
/// that have begun still finish; the last of them then closes the file, and fails if that does.
/// Returns `GPUSHIM_OK`, `GPUSHIM_ERROR_IO` for a lost write that the file system reports only now, as NFS
/// may, or `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
/// Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_file_close(file: gpushim_file) -> gpushim_status {
    call("gpushim_file_close", || if file == 0 { Ok(()) } else { release(FILES.remove(file)?) })
}

/// Stores the file's size as it is now.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
/// Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_size(file: gpushim_file, size: *mut u64) -> gpushim_status {
    call("gpushim_file_size", || {
        // SAFETY: the header's rule for pointers.
        let size = unsafe { output(size, "size", 0) }?;
        *size = with_file(file, File::size)?;
        Ok(())
    })
}

/// Moves the position like `lseek`, and stores the new one unless `position` is NULL. A failure leaves the
/// position as it was.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe; all threads share
/// the position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_seek(
    file: gpushim_file,
    offset: i64,
    whence: c_int,
    position: *mut u64,
) -> gpushim_status {
    call("gpushim_file_seek", || {
        let reached = with_file(file, |file| file.seek(target(offset, whence)?))?;
        // SAFETY: the header's rule for pointers.
        let _ = unsafe { output(position, "position", reached) };
        Ok(())
    })
}

/// Reads up to `size` bytes at `offset` into memory of any kind and alignment, after the stream's earlier
/// work, and returns when that is done. `*count` is short only at the end of the file. After a failure it
/// is 0, and the buffer's contents are undefined. So are those past the count if the file shrinks during
/// the call. The caller keeps `dst`.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_IO`. Thread-safe, also on one file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_pread(
    file: gpushim_file,
    dst: *mut c_void,
    size: usize,
    offset: u64,
    stream: gpushim_stream,
    count: *mut usize,
) -> gpushim_status {
    let read = |file: &File, buffer: Buffer, stream, count: &mut usize| {
        file.read_at(buffer, offset, stream).map(|read| *count = read)
    };
    // SAFETY: the header's rule for pointers.
    unsafe { transfer("gpushim_file_pread", file, dst, size, stream, count, read) }
}

/// Writes `size` bytes from memory of any kind and alignment at `offset`, after the stream's earlier work,
/// and returns when that is done. The bytes are written in order, so after a failure the first `*count` are
/// in the file. The caller keeps `src`.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_IO`. Thread-safe, also on one file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_pwrite(
    file: gpushim_file,
    src: *const c_void,
    size: usize,
    offset: u64,
    stream: gpushim_stream,
    count: *mut usize,
) -> gpushim_status {
    let write = |file: &File, buffer: Buffer, stream, count: &mut usize| {
        count_written(file.write_at(buffer, offset, stream), size, count)
    };
    // SAFETY: the header's rule for pointers.
    unsafe { transfer("gpushim_file_pwrite", file, src, size, stream, count, write) }
}

/// Like `gpushim_file_pread` at the position, which advances by `*count`.
/// Returns the same codes. Thread-safe: such calls on one file take turns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_read(
    file: gpushim_file,
    dst: *mut c_void,
    size: usize,
    stream: gpushim_stream,
    count: *mut usize,
) -> gpushim_status {
    let read = |file: &File, buffer: Buffer, stream, count: &mut usize| {
        file.read(buffer, stream).map(|read| *count = read)
    };
    // SAFETY: the header's rule for pointers.
    unsafe { transfer("gpushim_file_read", file, dst, size, stream, count, read) }
}

/// Like `gpushim_file_pwrite` at the position, which advances by `*count`.
/// Returns the same codes. Thread-safe: such calls on one file take turns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_write(
    file: gpushim_file,
    src: *const c_void,
    size: usize,
    stream: gpushim_stream,
    count: *mut usize,
) -> gpushim_status {
    let write = |file: &File, buffer: Buffer, stream, count: &mut usize| {
        count_written(file.write(buffer, stream), size, count)
    };
    // SAFETY: the header's rule for pointers.
    unsafe { transfer("gpushim_file_write", file, src, size, stream, count, write) }
}

/// Waits until all that has been written to the file is on stable storage, as `fdatasync` does.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_IO`. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_file_flush(file: gpushim_file) -> gpushim_status {
    call("gpushim_file_flush", || with_file(file, File::flush))
}

/// Asks for a `GPUSHIM_ROUTE_*` for this file, in place of `GPUSHIM_FILE_ROUTE`. It still gives way if it
/// fails.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for an unknown route.
/// Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_file_set_route(file: gpushim_file, route: c_int) -> gpushim_status {
    call("gpushim_file_set_route", || match ROUTES.iter().find(|(number, _)| *number == route) {
        Some((_, route)) => with_file(file, |file| {
            file.prefer(*route);
            Ok(())
        }),
        None => bail!(InvalidArgument, "{route} is not one of the GPUSHIM_ROUTE_* values"),
    })
}

/// Tells which route the file's latest transfer took, and why.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
/// Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_file_get_route(
    file: gpushim_file,
    info: *mut gpushim_route_info,
    info_size: usize,
) -> gpushim_status {
    let latest = || with_file(file, |file| Ok(describe(file.last_choice())));
    // SAFETY: the header's rule for pointers.
    call("gpushim_file_get_route", || unsafe { fill_growable(info, info_size, 1024, latest) })
}
