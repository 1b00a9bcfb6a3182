//! The C exports, one module per family. Each converts its arguments, calls down, and converts the result.
//!
//! cbindgen turns the doc comments here into the headers, so they are written for C programmers.

#![allow(
    non_camel_case_types,
    clippy::missing_safety_doc,
    reason = "the headers give the rules for pointers"
)]

mod arguments;
mod boundary;
mod cufile;
pub mod fabtests;
pub mod gdrapi;
mod layer;
mod mapping_copy;
pub mod native;
pub mod nccl;
pub mod nvshmem;
pub mod trtllm;
