//! The report, at exit, of what a program has not given back.

mod origin;
mod report;

pub use self::report::{Entry, forget, hand_over, track};
