//! A call that the program has made.

use gpushim_sys::EntryPoint;
use gpushim_sys::cuda::*;

use super::gate::Target;
use crate::cuda::{Stream, captures};

// `cuda.h` defines these two by casts, which the registry does not read.
const CU_STREAM_LEGACY: CUstream = std::ptr::without_provenance_mut(1);
const CU_STREAM_PER_THREAD: CUstream = std::ptr::without_provenance_mut(2);

/// The function that was called, and the way to the real one.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The function.
    pub entry: &'static EntryPoint,
    /// Hands the call to the real driver, as it is.
    pub forward: &'a dyn Fn() -> CUresult,
}

/// A call's stream argument. Functions without `Async` in their name have none.
#[derive(Clone, Copy, Debug)]
pub struct StreamArgument(Option<CUstream>);

impl StreamArgument {
    /// The call blocks, and is ordered on the default stream.
    pub const BLOCKING: Self = Self(None);

    /// # Safety
    /// The handle is fit for the driver while the value is used.
    pub unsafe fn on(stream: CUstream) -> Self {
        Self(Some(stream))
    }

    pub(super) fn is_async(self) -> bool {
        self.0.is_some()
    }

    pub(super) fn is_null_or_legacy(self) -> bool {
        self.0.is_none_or(|stream| stream.is_null() || stream == CU_STREAM_LEGACY)
    }

    /// Where a call of `entry` puts its work.
    #[inline]
    pub fn target(self, entry: &EntryPoint) -> Target {
        Target::of(self.stream(entry))
    }

    /// Notes that a call of `entry` has begun or ended a capture on the stream.
    pub fn note_capture(self, entry: &EntryPoint, is_capturing: bool) {
        captures::note(self.stream(entry), is_capturing);
    }

    /// What no stream, or the null one, means depends on the form of the function.
    #[inline]
    pub(super) fn stream(self, entry: &EntryPoint) -> Stream {
        let default =
            if entry.per_thread_form_of.is_some() { CU_STREAM_PER_THREAD } else { CU_STREAM_LEGACY };
        // SAFETY: the handle is the program's, or a constant of the driver's.
        unsafe { Stream::from_raw(self.0.filter(|stream| !stream.is_null()).unwrap_or(default)) }
    }
}
