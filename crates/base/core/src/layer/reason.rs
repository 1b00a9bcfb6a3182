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
    #[display("timed for the estimate")]
    Sampled,
    #[display("too small, touched already, or of a kind that only the driver pins")]
    DriversPinning,
    #[display("staging failed; GPUSHIM_LOG=debug says why")]
    Failed,
}

impl Reason {
    /// What a user can do about it. `None` where nothing is to be gained.
    pub(crate) fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::Plan(Obstacle::OtherMemory) | Self::Sampled | Self::SharedMemory => return None,
            Self::Plan(Obstacle::Small) => {
                "join them into copies of 2 MiB or more, or keep the data on the GPU"
            }
            Self::Plan(Obstacle::Fragmented) => "make the data contiguous before copying it",
            Self::Plan(Obstacle::CaptureOrContextEnd) => "copy from pinned memory in a graph",
            Self::Plan(Obstacle::OneThread) => {
                "give each process 4 CPUs or more, as with `srun -c` or `docker run --cpus`, and leave GPUSHIM_THREADS unset"
            }
            Self::Plan(Obstacle::Crowded) => {
                "run fewer loader workers or OpenMP threads, or give the job more CPUs"
            }
            Self::Plan(Obstacle::Off) => "unset that variable",
            Self::Plan(Obstacle::PoolInUse) => "raise GPUSHIM_STAGING",
            Self::Unusual => "copy between plain host and device memory",
            Self::Bypassed => {
                "start the program with `gpushim run`, and do not load the driver by a full path or a DT_RPATH"
            }
            Self::CheckingTool => "time the program without that tool",
            Self::OtherContext => "make the memory's device current before the copy",
            Self::BusyStream => "copy on an idle, non-blocking stream, or from pinned memory",
            Self::DriversPinning => "allocate one large buffer, and reuse it",
            Self::Failed => "run again with that setting",
        })
    }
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
