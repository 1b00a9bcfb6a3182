//! The `gpushim` command.

#[path = "../support/mod.rs"]
mod support;

mod bench;
mod doctor;
mod preload;
