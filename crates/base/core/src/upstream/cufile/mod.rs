//! cuFile's model of handles, buffers and batches, over the file engine.
//!
//! `docs/cufile.md` lists where it differs from NVIDIA's library.

pub mod batch;
mod default_stream;
mod failure;
pub mod parameters;
mod request;
pub mod session;
pub mod stream;
pub mod takeover;

pub use failure::{Code, Failure, Outcome, required, valid};
pub use request::Request;
