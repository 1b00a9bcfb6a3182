//! The library as a guest in other programs.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod releases;
mod surroundings;
mod unloading;
