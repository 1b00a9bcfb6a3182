//! The logic of libgpushim. It exports no C symbol, and is no API: the `gpushim` package re-exports what programs may use.
//!
//! The modules are layers, and each imports only those below it. `docs/maintainers/architecture.md` has the order.

pub mod cuda;
pub mod diagnosis;
mod direction;
mod error;
mod feature;
pub mod file;
#[allow(missing_docs)]
pub mod layer;
pub mod loader;
pub mod logging;
pub mod mapping;
pub mod memory;
pub mod os;
pub mod pinned;
pub mod request;
pub mod settings;
pub mod transfer;
#[allow(missing_docs)]
pub mod upstream;
#[allow(missing_docs)]
pub mod vendor;
mod workers;

pub use self::direction::Direction;
pub(crate) use self::error::warn_of;
pub use self::error::{Diagnosis, ERROR_KINDS, Error, ErrorKind, Result, VendorCode, both};
pub use self::feature::Feature;

/// Makes a property test try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases: 1024, rng_seed, failure_persistence: None, ..Default::default() }
}
