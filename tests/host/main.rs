//! The library as a guest in other programs.

#[path = "../support/mod.rs"]
mod support;

mod surroundings;
mod unloading;
