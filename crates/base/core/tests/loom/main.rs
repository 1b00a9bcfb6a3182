//! Model checks of the hand-made synchronisation.
//!
//! The files under test are the ones that ship. They are compiled here a second time, in a tree of the same
//! shape, over loom's primitives. Loom then runs each test in every order, and with every stale read, that
//! the memory model allows within the bound on preemptions.

#![allow(dead_code, reason = "the models use a part of each file")]

use gpushim_core::{Direction, Error, Result, error};

mod os;
mod pool;
mod ring;
mod workers;

/// `LOOM_MAX_PREEMPTIONS` raises the bound, for a longer search.
fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(test);
}
