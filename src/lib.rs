//! One library in place of the hand-written `dlopen` wrappers around CUDA, GDRCopy and cuFile.
//!
//! This package holds the C exports, in [`abi`]. The Rust API is that of `gpushim-core`, re-exported:
//! start at [`gpu`].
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

pub use gpushim_core::{Diagnosis, Error, ErrorKind, Result, VendorCode, gpu, loader, logging, vendor};
#[doc(hidden)]
pub use gpushim_core::{diagnosis, settings::misspelt};

/// Makes a property test try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases: 1024, rng_seed, failure_persistence: None, ..Default::default() }
}
