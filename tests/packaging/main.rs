//! What ships: headers, symbols, installations and examples.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod abi;
mod examples;
mod glibc_check;
mod headers;
mod import;
mod install;
mod linking;
mod manual;
