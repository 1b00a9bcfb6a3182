//! The types and constants of the vendor libraries, under the vendors' own names.
//!
//! The test suite compares every item with NVIDIA's headers, which also document them.

#![allow(missing_docs, non_camel_case_types, non_snake_case)]
#![no_std]

pub mod cuda;
pub mod cufile;
pub mod gdrapi;
