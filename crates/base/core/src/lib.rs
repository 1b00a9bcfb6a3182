//! The logic of libgpushim. It exports no C symbol: the `gpushim` package does, over this crate.
//!
//! Imports run one way: [`upstream`] (each replaced wrapper's rules) → [`gpu`] (the work, in owning types) →
//! [`vendor`] (the vendors' functions) → [`loader`] (finding libraries) and [`diagnosis`] (why CUDA does not start) →
//! [`settings`] and [`sync`].
//!
//! `gpushim` re-exports the stable Rust API. The other modules, and hidden items, serve its C exports
//! and may change in any release.

mod descriptors;
pub mod diagnosis;
pub mod error;
mod fallible;
pub mod gpu;
pub mod loader;
pub mod logging;
pub mod settings;
pub mod sync;
pub mod upstream;
pub mod vendor;

pub use error::{Diagnosis, Error, ErrorKind, Result, VendorCode};

/// Makes a property test try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases: 1024, rng_seed, failure_persistence: None, ..Default::default() }
}
