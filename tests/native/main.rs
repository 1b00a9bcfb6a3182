//! The safe Rust API.

#[path = "../support/mod.rs"]
mod support;

mod ranges;
mod rust_api;
