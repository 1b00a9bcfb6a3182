//! The `gpushim` command.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod bench;
mod doctor;
mod env;
mod mappings;
mod preload;
mod run;
mod sanitizers;
mod settings;
mod transparency;
