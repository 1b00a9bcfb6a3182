//! The test runners themselves: every failure fails, and every skip is counted and shown.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "mod.rs"]
mod support;

#[path = "of_runners/c.rs"]
mod c;
#[path = "of_runners/rust.rs"]
mod rust;
#[path = "of_runners/total.rs"]
mod total;

use std::process::ExitCode;

fn main() -> ExitCode {
    match std::env::var_os(rust::RUN_PLANTED) {
        Some(_) => support::runner::run(rust::PLANTED),
        None => support::runner::main(),
    }
}
