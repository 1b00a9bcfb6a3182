//! Transfers between files and memory.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod descriptors;
mod routes;
