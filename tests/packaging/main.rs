//! What ships: headers, symbols, installations and examples.

#[path = "../support/mod.rs"]
mod support;

mod abi;
mod examples;
mod glibc_check;
mod headers;
mod install;
mod linking;
