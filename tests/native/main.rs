//! The safe Rust API.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod ranges;
mod requests;
mod rust_api;
