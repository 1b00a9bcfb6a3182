//! What the hand-made synchronisation is built from.
//!
//! `tests/loom` compiles the files that import these a second time, over loom's versions, and tries
//! every order in which their threads can run.

pub(crate) use std::sync::atomic::{AtomicPtr, AtomicUsize};
