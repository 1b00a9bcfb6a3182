//! Why a copy was left to the driver.

use crate::Error;
use crate::transfer::Obstacle;

/// The texts are those of the report and the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
pub(crate) enum Reason {
    Plan(Obstacle),
    #[display("unusual arguments")]
    Unusual,
    #[display("the program also reaches the driver without the layer")]
    Bypassed,
    #[display("a sanitizer or Valgrind is checking the program")]
    CheckingTool,
    #[display("memory or stream of another context")]
    OtherContext,
    #[display("queued behind other work")]
    BusyStream,
    #[display("this GPU reads pageable memory itself")]
    SharedMemory,
    #[display("staging failed; GPUSHIM_LOG=debug says why")]
    Failed,
}

impl From<Error> for Reason {
    fn from(error: Error) -> Self {
        log::debug!("leaving a copy to the driver: {error}");
        Self::Failed
    }
}

impl From<Obstacle> for Reason {
    fn from(obstacle: Obstacle) -> Self {
        Self::Plan(obstacle)
    }
}
