//! Learning which of the kernel module's objects hold a range of device memory.
//!
//! The driver tells nobody, but names them to the module when it exports the range as a dma-buf. For the length of that one
//! call, the driver library's own pointer to `ioctl` leads here. Every request is passed on as it is, and only the calling
//! thread's export is read.

use std::cell::RefCell;
use std::ffi::{c_int, c_ulong, c_void};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use gpushim_sys::nvidia_module::*;

use crate::cuda::{DeviceRange, DmaBufMapping};
use crate::loader::Image;
use crate::os::{FirstUse, Mutex, PerProcess, thread_pointer};
use crate::{Error, Result, bail, error};

/// Bytes of one object of the driver's client.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) client: NvHandle,
    pub(super) object: NvHandle,
    pub(super) offset: u64,
    pub(super) len: u64,
}

type Ioctl = unsafe extern "C" fn(c_int, c_ulong, *mut c_void) -> c_int;

/// What the driver's pointer held before: the C library's function, or another wrapper of it.
static NEXT: AtomicUsize = AtomicUsize::new(0);
/// The thread that is exporting. Others must not touch a thread-local value, whose first use may allocate.
static LISTENER: AtomicUsize = AtomicUsize::new(0);
/// Another wrapper has hooked the pointer in mid-call, and will go on calling ours.
static IS_CHAINED: AtomicBool = AtomicBool::new(false);
static TURN: PerProcess<Mutex<()>> = PerProcess::new();

thread_local! {
    /// In order, or `None` after a request that makes no sense.
    static SEEN: RefCell<Option<Vec<Piece>>> = const { RefCell::new(None) };
}

/// The driver library, and the word through which it calls `ioctl`.
fn drivers_pointer() -> Result<&'static (Image, usize)> {
    static FOUND: FirstUse<(Image, usize)> = FirstUse::new();
    FOUND.get_or_try(|| {
        let path = crate::vendor::cuda::search()?.library()?.real_path();
        let is_driver =
            |image: &Image| !image.is_drop_in && image.path.canonicalize().is_ok_and(|real| real == path);
        let driver = Image::all().into_iter().find(is_driver);
        match (driver.as_ref().map(|driver| driver.imports_of("ioctl")).as_deref(), driver) {
            (Some(&[word]), Some(driver)) => Ok((driver, word)),
            _ => bail!(Unsupported, "{} does not call the kernel module in the known way", path.display()),
        }
    })
}

/// Whether the driver's requests can be observed. This does not start CUDA.
pub(super) fn check() -> Result<()> {
    drivers_pointer().map(drop)
}

/// The pieces that make up `range`, which is whole host pages.
pub(super) fn pieces_of(range: DeviceRange) -> Result<Vec<Piece>> {
    let _turn = TURN.get().lock();
    SEEN.set(Some(Vec::new()));
    let exported = listening(|| range.export_dmabuf(DmaBufMapping::Default).map(drop));
    let seen = SEEN.take();
    exported??;
    let is_whole = |pieces: &Vec<Piece>| {
        pieces.iter().try_fold(0_u64, |sum, piece| sum.checked_add(piece.len)) == Some(range.len() as u64)
    };
    seen.filter(is_whole)
        .ok_or_else(|| error!(Unsupported, "the driver did not export {range} in the known way"))
}

fn listening<T>(call: impl FnOnce() -> T) -> Result<T> {
    let &(ref driver, word) = drivers_pointer()?;
    // SAFETY: the word is aligned and stays mapped, and other threads only load it whole.
    let (pointer, ours) = (unsafe { AtomicUsize::from_ptr(word as *mut usize) }, observe as Ioctl as usize);
    let write = |change: &dyn Fn()| {
        driver
            .with_writable(word, change)
            .map_err(|error| Error::from_io(error).while_doing("mprotect failed"))
    };
    // A forked child may have inherited the pointer in mid-call.
    if !IS_CHAINED.load(Relaxed) && pointer.load(Acquire) != ours {
        NEXT.store(pointer.load(Acquire), Release);
        write(&|| pointer.store(ours, Release))?;
    }
    LISTENER.store(thread_pointer(), Relaxed);
    let value = call();
    LISTENER.store(0, Relaxed);
    if !IS_CHAINED.load(Relaxed) {
        write(&|| {
            IS_CHAINED
                .store(pointer.compare_exchange(ours, NEXT.load(Acquire), AcqRel, Acquire).is_err(), Relaxed)
        })?;
    }
    Ok(value)
}

/// `ioctl` is variadic. On x86-64 and aarch64 Linux, that passes arguments as this signature does.
unsafe extern "C" fn observe(descriptor: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    let (number, magic, size) =
        (request as u32 & 0xff, request as u32 >> 8 & 0xff, request as usize >> 16 & 0x3fff);
    if (number, magic) == (NV_ESC_EXPORT_TO_DMABUF_FD, NV_IOCTL_MAGIC)
        && LISTENER.load(Relaxed) == thread_pointer()
    {
        // SAFETY: the argument has the size that the request states.
        SEEN.set(SEEN.take().and_then(|seen| unsafe { add_pieces(seen, argument, size) }));
    }
    // SAFETY: this is the function that the driver meant to call.
    unsafe { std::mem::transmute::<usize, Ioctl>(NEXT.load(Acquire))(descriptor, request, argument) }
}

/// # Safety
/// `request` has `size` bytes.
unsafe fn add_pieces(mut seen: Vec<Piece>, request: *mut c_void, size: usize) -> Option<Vec<Piece>> {
    macro_rules! read_as {
        ($($layout:ty),*) => {$(
            if size == size_of::<$layout>() {
                // SAFETY: the size is right, and the fields are integers.
                let request = unsafe { ptr::read_unaligned(request.cast::<$layout>()) };
                // A request that the driver repeats takes the place of the earlier one.
                seen.truncate(request.index as usize);
                let objects = request.handles.get(..request.numObjects as usize)?.iter().zip(request.offsets).zip(request.sizes);
                (seen.len() == request.index as usize).then_some(())?;
                seen.extend(objects.map(|((&object, offset), len)| Piece { client: request.hClient, object, offset, len }));
                return Some(seen);
            }
        )*};
    }
    read_as!(nv_ioctl_export_to_dma_buf_fd_t, nv_ioctl_export_to_dma_buf_fd_t_before_570);
    None
}
