//! Finding and binding the vendors' libraries.

#[path = "../support/mod.rs"]
mod support;

mod search;
mod vendor_abi;
