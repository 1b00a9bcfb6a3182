//! The types and constants of the vendor libraries, under the vendors' own names.
//!
//! The test suite compares every item with NVIDIA's headers, which also document them.

#![allow(missing_docs, non_camel_case_types, non_snake_case, non_upper_case_globals)]
#![no_std]

pub mod cuda;
pub mod cudart;
pub mod cufile;
pub mod gdrapi;
pub mod nvml;
