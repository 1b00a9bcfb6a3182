//! Transfers between files and memory.

#[path = "../support/mod.rs"]
mod support;

mod routes;
