//! One library in place of the hand-written `dlopen` wrappers around CUDA, GDRCopy and cuFile.
//!
//! This package holds the C exports, in [`abi`]. The Rust API is what is listed here: start at [`gpu`].
//!
//! ```no_run
//! use gpushim::gpu::{Device, DeviceBuffer, Stream};
//!
//! let sent = vec![7_u8; 64 << 20];
//! let mut received = vec![0_u8; sent.len()];
//! let buffer = DeviceBuffer::new(Device::new(0)?, sent.len())?;
//! buffer.range().write(&sent, Stream::DEFAULT)?;
//! buffer.range().read(&mut received, Stream::DEFAULT)?;
//! assert_eq!(sent, received);
//! # Ok::<(), gpushim::Error>(())
//! ```

pub mod abi;

pub use gpushim_core::{Diagnosis, Error, ErrorKind, Result, VendorCode};

/// Devices, memory, copies and mappings.
///
/// Every call runs on the device that owns the memory or that the argument names, from any thread. It leaves the thread's
/// current context as it was, unless its job is to select a device.
pub mod gpu {
    pub use gpushim_core::Feature;
    pub use gpushim_core::cuda::{
        Capabilities, Completion, Device, DeviceRange, DmaBuf, DmaBufMapping, MemoryKind, Stream,
    };
    pub use gpushim_core::mapping::{Mapping, Provider, StandIn};
    pub use gpushim_core::memory::{DeviceBuffer, PinnedBuffer};
    pub use gpushim_core::os::store_fence;

    /// Reads and writes between a file and memory of any kind, by the fastest route.
    pub mod file {
        pub use gpushim_core::file::{
            Access, Buffer, Choice, File, PartialWrite, Route, check_storage_is_direct,
        };
    }

    /// Many ranges that move as one transfer, for which the caller need not wait.
    pub mod request {
        pub use gpushim_core::request::{
            MOST_OPEN, MOST_RANGES, Order, Pending, RangeReport, RangeState, Report, Request,
        };
    }

    /// The transfer engine's counters.
    pub mod transfer {
        pub use gpushim_core::transfer::{Stats, stats};
    }
}

/// What a search for a vendor library has found.
pub mod loader {
    pub use gpushim_core::loader::{Candidate, Library, Origin, Rejection, Search, Version};
}

/// Messages go through the `log` crate. A program with no backend of its own can have them printed.
pub mod logging {
    pub use gpushim_core::logging::install;
}

/// Finding the vendors' libraries, and the driver's functions.
pub mod vendor {
    pub use gpushim_core::vendor::VendorLibrary;

    /// libcuda, the driver.
    pub mod cuda {
        pub use gpushim_core::vendor::cuda::{entry_point, initialise, search};
    }
}

/// Makes a property test try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases: 1024, rng_seed, failure_persistence: None, ..Default::default() }
}
