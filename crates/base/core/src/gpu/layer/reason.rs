//! Why a copy was left to the driver.

use crate::Error;

/// The texts are those of the report and the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(super) enum Reason {
    #[error("too small")]
    Small,
    #[error("not between pageable and device memory")]
    OtherMemory,
    #[error("rows or entries too small")]
    Fragmented,
    #[error("unusual arguments")]
    Unusual,
    #[error("a graph capture, or a context's end")]
    Paused,
    #[error("the program also reaches the driver without the layer")]
    Bypassed,
    #[error("a sanitizer or Valgrind is checking the program")]
    CheckingTool,
    #[error("memory or stream of another context")]
    OtherContext,
    #[error("queued behind other work")]
    BusyStream,
    #[error("this GPU reads pageable memory itself")]
    SharedMemory,
    #[error("fewer than two threads may be used")]
    OneThread,
    #[error("the staging pool was in use")]
    PoolInUse,
    #[error("staging failed; GPUSHIM_LOG=debug says why")]
    Failed,
}

impl From<Error> for Reason {
    fn from(error: Error) -> Self {
        log::debug!("leaving a copy to the driver: {error}");
        Self::Failed
    }
}
