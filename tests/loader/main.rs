//! Finding and binding the vendors' libraries.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod registry;
mod search;
