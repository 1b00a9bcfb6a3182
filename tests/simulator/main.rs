//! The simulated vendor libraries.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod conformance;
mod exports;
mod whole_program;
