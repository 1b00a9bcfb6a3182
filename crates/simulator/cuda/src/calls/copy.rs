//! Copies. Each waits only if the real call does.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::memory::{Memory, Use};
use crate::outcome::Outcome;
use crate::process::machine;
use crate::stream::{Stream, capture};
use crate::work::{Layout, Operand, Shape, Work};

/// Up to this size a pageable source is read at once, and an asynchronous call does not wait for the stream.
const STAGING_BUFFER: usize = 2 << 20;

/// A call that copies or fills, and its stream.
pub(super) struct Call {
    stream: Arc<Stream>,
    /// Its name has no `Async`. Even so, work within the device is not waited for.
    is_blocking: bool,
}

impl Call {
    pub fn blocking() -> Outcome<Self> {
        Ok(Self { stream: Stream::outside_capture(ptr::null_mut())?, is_blocking: true })
    }

    pub fn on(stream: CUstream) -> Outcome<Self> {
        Ok(Self { stream: Stream::for_async_call(stream)?, is_blocking: false })
    }

    fn syncs_memops(&self, operands: &[Operand]) -> bool {
        operands.iter().any(|operand| operand.sync_memops) || self.stream.context.syncs_memops()
    }

    /// Submits work on these operands, and waits for it if the call must.
    pub fn submit(&self, work: Work, operands: &[Operand]) -> Outcome {
        let leaves_device = operands.iter().any(|operand| operand.memory != Memory::Device);
        if self.is_blocking && (leaves_device || self.syncs_memops(operands)) {
            self.stream.enqueue(work, None).reach()
        } else {
            self.stream.submit(work)
        }
    }

    pub fn copy(&self, transfer: Transfer) -> Outcome {
        let operands = [transfer.destination, transfer.source];
        match operands.map(|operand| operand.memory) {
            // A graph reads and writes its memory, of any kind, each time that it is launched.
            _ if capture::is_capturing(&self.stream) => self.stream.submit(transfer.work()),
            [Memory::Device, Memory::Pageable]
                if self.is_blocking && machine()?.late_uploads && !self.syncs_memops(&operands) =>
            {
                self.stream.wait_for_turn()?;
                self.stream.submit(transfer.staged()?)
            }
            [Memory::Device | Memory::Managed, Memory::Pageable]
                if !self.is_blocking && transfer.fits_staging_buffer() =>
            {
                self.stream.submit(transfer.staged()?)
            }
            [Memory::Pageable, _] | [_, Memory::Pageable] | [Memory::Pinned, Memory::Pinned] => {
                self.stream.run_now(&transfer.work())
            }
            _ => self.submit(transfer.work(), &operands),
        }
    }
}

/// One end of a copy, as the caller gives it.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// Memory of any kind.
    Any(Layout),
    /// The call's name or arguments promise that CUDA knows it.
    Known(Layout),
}

/// A copy that has been checked, and is not empty.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub destination: Operand,
    pub source: Operand,
    shape: Shape,
}

impl Transfer {
    /// # Safety
    /// An end that CUDA does not know is valid host memory whenever the copy runs.
    pub unsafe fn new(destination: End, source: End, shape: Shape) -> Outcome<Self> {
        let operand = |end, purpose| match end {
            // SAFETY: the caller's promise.
            End::Any(layout) => unsafe { Operand::new(layout, shape, purpose) },
            End::Known(layout) => Operand::known(layout, shape, purpose),
        };
        Ok(Self {
            destination: operand(destination, Use::Write)?,
            source: operand(source, Use::Read)?,
            shape,
        })
    }

    pub fn fits_staging_buffer(self) -> bool {
        self.shape.bytes() <= STAGING_BUFFER
    }

    pub fn work(self) -> Work {
        Work::Copy { destination: self.destination, source: self.source, shape: self.shape }
    }

    /// Reads the source now.
    pub fn staged(self) -> Outcome<Work> {
        let Self { destination, source, shape } = self;
        Ok(Work::StagedCopy { destination, source, shape, bytes: Arc::new(source.read(shape)?) })
    }
}

/// # Safety
/// As for `Transfer::new`.
unsafe fn range(call: Call, destination: End, source: End, size: usize) -> Outcome {
    if size == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    call.copy(unsafe { Transfer::new(destination, source, Shape::row(size)) }?)
}

/// Defines the asynchronous and the blocking form of a copy.
macro_rules! copies {
    ($($queued:ident, $blocking:ident: $to:ident($destination:ty), $from:ident($source:ty);)*) => {$(
        /// # Safety
        /// An end that CUDA does not know is valid host memory.
        pub unsafe fn $queued(destination: $destination, source: $source, size: usize, stream: CUstream) -> Outcome {
            let (destination, source) = (Layout::at(destination as _), Layout::at(source as _));
            // SAFETY: the caller's promise.
            unsafe { range(Call::on(stream)?, End::$to(destination), End::$from(source), size) }
        }

        /// # Safety
        /// An end that CUDA does not know is valid host memory.
        pub unsafe fn $blocking(destination: $destination, source: $source, size: usize) -> Outcome {
            let (destination, source) = (Layout::at(destination as _), Layout::at(source as _));
            // SAFETY: the caller's promise.
            unsafe { range(Call::blocking()?, End::$to(destination), End::$from(source), size) }
        }
    )*};
}

copies! {
    any_async, any: Any(CUdeviceptr), Any(CUdeviceptr);
    to_device_async, to_device: Known(CUdeviceptr), Any(*const c_void);
    to_host_async, to_host: Any(*mut c_void), Known(CUdeviceptr);
    within_device_async, within_device: Known(CUdeviceptr), Known(CUdeviceptr);
}

/// The addresses say where the memory is, so the contexts may be null.
fn check_contexts(contexts: [CUcontext; 2]) -> Outcome {
    contexts
        .into_iter()
        .filter(|handle| !handle.is_null())
        .try_for_each(|handle| Context::of(handle).map(drop))
}

pub fn between_contexts(
    destination: CUdeviceptr,
    to: CUcontext,
    source: CUdeviceptr,
    from: CUcontext,
    size: usize,
) -> Outcome {
    check_contexts([to, from])?;
    // SAFETY: both ends must be known to CUDA.
    unsafe { within_device(destination, source, size) }
}

pub fn between_contexts_async(
    destination: CUdeviceptr,
    to: CUcontext,
    source: CUdeviceptr,
    from: CUcontext,
    size: usize,
    stream: CUstream,
) -> Outcome {
    check_contexts([to, from])?;
    // SAFETY: both ends must be known to CUDA.
    unsafe { within_device_async(destination, source, size, stream) }
}
