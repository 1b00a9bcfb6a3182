//! The simulated vendor libraries.

#[path = "../support/mod.rs"]
mod support;

mod conformance;
mod whole_program;
