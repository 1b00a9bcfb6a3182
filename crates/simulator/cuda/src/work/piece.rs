//! One piece of work, and what running it does.

use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use gpushim_sys::cuda::*;

use super::References;
use super::operand::{Layout, Operand, Shape};
use super::wait::ValueWait;
use crate::handle::{self, Handle};
use crate::memory::{SPACE, Use};
use crate::outcome::Outcome;
use crate::process::IN_HOST_FUNCTION;

/// Whoever puts a program's function in one vouches that any thread can call it with `user_data`.
#[derive(Clone)]
pub enum Work {
    Copy {
        destination: Operand,
        source: Operand,
        shape: Shape,
    },
    /// A copy whose source was read when it was submitted.
    StagedCopy {
        destination: Operand,
        source: Operand,
        shape: Shape,
        bytes: Arc<Vec<u8>>,
    },
    Fill {
        destination: Operand,
        shape: Shape,
        pattern: Vec<u8>,
    },
    WriteValue {
        destination: Operand,
        value: u64,
        width: usize,
    },
    /// The stream does the waiting, as long as `is_held_up`.
    WaitValue(ValueWait),
    Free {
        address: CUdeviceptr,
    },
    /// A prefetch or an attachment of managed memory, which changes no byte.
    Hint {
        address: CUdeviceptr,
    },
    HostFunction {
        function: unsafe extern "C" fn(*mut c_void),
        user_data: usize,
    },
    Callback {
        function: unsafe extern "C" fn(CUstream, CUresult, *mut c_void),
        stream: Handle,
        user_data: usize,
    },
    RecordEvent {
        event: Handle,
        time: Arc<OnceLock<Instant>>,
    },
    /// The stream does the waiting, before it gets here.
    WaitForEvent {
        event: Handle,
    },
    /// The 64-bit words at `list` are a count, and then the destination, source and length of each copy.
    ListedCopies {
        list: CUdeviceptr,
    },
    /// The end of a launch, up to which its graph's objects live.
    Release {
        _objects: References,
    },
    SkippedKernel,
    Fault(CUresult),
}

impl Work {
    pub fn is_held_up(&self) -> bool {
        matches!(self, Self::WaitValue(wait) if wait.is_over() == Ok(false))
    }

    pub fn run(&self) -> Outcome {
        match *self {
            Self::Copy { destination, source, shape } => {
                let (to, from) = (destination.place(shape, Use::Write)?, source.place(shape, Use::Read)?);
                let mut rows = destination.layout.rows(shape).zip(source.layout.rows(shape));
                rows.try_for_each(|(there, here)| to.copy_from(there, &from, here, shape.width))?;
            }
            Self::StagedCopy { destination, shape, ref bytes, .. } => {
                let to = destination.place(shape, Use::Write)?;
                let mut rows = destination.layout.rows(shape).zip(bytes.chunks(shape.width));
                rows.try_for_each(|(offset, row)| to.write(offset, row))?;
            }
            Self::Fill { destination, shape, ref pattern } => {
                let to = destination.place(shape, Use::Write)?;
                destination
                    .layout
                    .rows(shape)
                    .try_for_each(|offset| to.fill(offset, pattern, shape.width))?;
            }
            Self::WriteValue { destination, value, width } => {
                destination.place(Shape::row(width), Use::Write)?.write(0, &value.to_le_bytes()[..width])?;
            }
            Self::ListedCopies { list } => copy_listed(list).map_err(|_| CUDA_ERROR_ILLEGAL_ADDRESS)?,
            Self::WaitValue(wait) => drop(wait.is_over()?),
            Self::Free { address } => SPACE.lock().remove_if_freed(address),
            Self::HostFunction { function, user_data } => {
                // SAFETY: see the type.
                as_host_function(|| unsafe { function(user_data as *mut c_void) });
            }
            Self::Callback { .. } => self.call_back(CUDA_SUCCESS),
            Self::RecordEvent { ref time, .. } => drop(time.set(Instant::now())),
            Self::Hint { .. } | Self::Release { .. } | Self::WaitForEvent { .. } | Self::SkippedKernel => {}
            Self::Fault(code) => return Err(code),
        }
        Ok(())
    }

    /// What happens in place of `run`, in a context that has failed with `code`.
    pub fn abandon(&self, code: CUresult) {
        match *self {
            Self::Free { address } => SPACE.lock().remove_if_freed(address),
            _ => self.call_back(code),
        }
    }

    fn call_back(&self, status: CUresult) {
        if let Self::Callback { function, stream, user_data } = *self {
            // SAFETY: see the type.
            as_host_function(|| unsafe { function(handle::to_c(stream), status, user_data as *mut c_void) });
        }
    }
}

fn copy_listed(list: CUdeviceptr) -> Outcome {
    let word = |index: u64| {
        let shape = Shape::row(size_of::<u64>());
        let bytes =
            Operand::known(Layout::at(list + index * shape.width as u64), shape, Use::Read)?.read(shape)?;
        Outcome::Ok(u64::from_le_bytes(std::array::from_fn(|index| bytes[index])))
    };
    (0..word(0)?).map(|copy| 1 + 3 * copy).try_for_each(|first| {
        let shape = Shape::row(word(first + 2)? as usize);
        let end = |index, purpose| Operand::known(Layout::at(word(index)?), shape, purpose);
        Work::Copy { destination: end(first, Use::Write)?, source: end(first + 1, Use::Read)?, shape }.run()
    })
}

fn as_host_function(call: impl FnOnce()) {
    IN_HOST_FUNCTION.set(true);
    call();
    IN_HOST_FUNCTION.set(false);
}

impl fmt::Display for Work {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Copy { destination, source, shape } => {
                write!(formatter, "copy {shape} from {source} to {destination}")
            }
            Self::StagedCopy { destination, source, shape, .. } => {
                write!(formatter, "copy {shape} from {source} to {destination}, staged")
            }
            Self::Fill { destination, shape, .. } => write!(formatter, "fill {shape} at {destination}"),
            Self::WriteValue { destination, value, .. } => {
                write!(formatter, "write {value:#x} to {destination}")
            }
            Self::WaitValue(wait) => wait.fmt(formatter),
            Self::Free { address } => write!(formatter, "free {address:#x}"),
            Self::Hint { address } => write!(formatter, "hint about managed {address:#x}"),
            Self::HostFunction { function, .. } => write!(formatter, "call {:p}", *function),
            Self::Callback { function, .. } => write!(formatter, "call {:p}", *function),
            Self::RecordEvent { event, .. } => write!(formatter, "record event {event:#x}"),
            Self::WaitForEvent { event } => write!(formatter, "wait for event {event:#x}"),
            Self::ListedCopies { list } => write!(formatter, "make the copies listed at {list:#x}"),
            Self::Release { .. } => write!(formatter, "release a graph's objects"),
            Self::SkippedKernel => write!(formatter, "skip a kernel"),
            Self::Fault(code) => write!(formatter, "fail with {code}"),
        }
    }
}
