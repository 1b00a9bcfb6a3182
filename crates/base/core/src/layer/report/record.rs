//! What the report and the trace are made of.

use std::ffi::CStr;
use std::fmt;
use std::time::Duration;

use gpushim_sys::cuda::{CUresult, RESULT_CODES};

use crate::cuda::MemoryKind;
use crate::layer::reason::Reason;

/// One call of the program's.
pub(crate) struct Record {
    pub(crate) function: &'static CStr,
    pub(crate) start: Duration,
    pub(crate) duration: Duration,
    pub(crate) what: What,
}

pub(crate) enum What {
    /// `saved` is an estimate, in seconds.
    Copy {
        kind: CopyKind,
        len: usize,
        left_to_driver: Option<Reason>,
        saved: f64,
    },
    /// An allocation of pinned memory, or a registration.
    Pinning {
        len: usize,
        left_to_driver: Option<Reason>,
        saved: f64,
    },
    Failure(CUresult),
    Allocation {
        memory: AllocationId,
        len: usize,
    },
    Free(AllocationId),
}

/// How the program refers to an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AllocationId {
    /// By its address.
    At(u64),
    /// By the handle that `cuMemCreate` gave.
    Handle(u64),
}

/// The names of a copy's source and destination memory, unless they are CUDA arrays or not understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CopyKind(Option<[&'static str; 2]>);

impl CopyKind {
    pub(crate) fn new(ends: Option<[MemoryKind; 2]>) -> Self {
        let name = |kind| match kind {
            MemoryKind::Pageable => "pageable",
            MemoryKind::Pinned => "pinned",
            MemoryKind::Device => "device",
            MemoryKind::Managed => "managed",
        };
        Self(ends.map(|ends| ends.map(name)))
    }

    /// Whether no copy of this kind is ever sped up.
    pub(crate) fn rules_out_engine(self) -> bool {
        use MemoryKind::{Device, Pageable};
        ![None, Some([Pageable, Device]), Some([Device, Pageable])].map(Self::new).contains(&self)
    }
}

impl fmt::Display for CopyKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0.map_or("other".into(), |names| names.join(" to ")))
    }
}

/// How a call went.
pub(crate) fn outcome(left_to_driver: Option<Reason>) -> String {
    left_to_driver.map_or("sped up".into(), |reason| format!("driver: {reason}"))
}

/// The name of this process's program.
pub(crate) fn program_name() -> String {
    let program = std::env::current_exe().unwrap_or_default();
    program.file_name().unwrap_or("a program".as_ref()).to_string_lossy().into_owned()
}

/// The constant's name, such as `CUDA_ERROR_NO_DEVICE`.
pub(crate) fn error_name(code: CUresult) -> Option<&'static CStr> {
    RESULT_CODES.iter().find(|(value, _)| *value == code).map(|(_, name)| *name)
}
