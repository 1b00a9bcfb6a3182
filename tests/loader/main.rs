//! Finding and binding the vendors' libraries.

#[path = "../support/mod.rs"]
mod support;

mod registry;
mod search;
