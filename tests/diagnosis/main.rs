//! What the library and the command say when CUDA does not work.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod causes;
mod libraries;
mod reporting;
mod scene;
