//! The registry: the functions, types and constants of the vendor libraries, under the vendors' own names.
//!
//! `make registry` writes `generated/` from NVIDIA's headers, which also document every item. Enums are
//! plain integers, since a newer library may return values that are unknown here.
//!
//! # Every function
//!
//! [`cuda_functions!`], [`cufile_functions!`], [`cudart_functions!`] and [`nvml_functions!`] each give a macro
//! of yours one row for every exported symbol, sorted by name:
//!
//! ```text
//! fn cuMemcpyHtoD(…) -> CUresult = cuMemcpyHtoD @ 2000, Other;
//! fn cuMemcpyHtoD_v2(dstDevice: CUdeviceptr, …) -> CUresult = cuMemcpyHtoD @ 3020, Default;
//! fn cuMemcpyHtoD_v2_ptds(…) -> CUresult = cuMemcpyHtoD @ 7000, PerThread cuMemcpyHtoD_v2;
//! ```
//!
//! A row has the symbol and its signature, then the documented name and the ABI version, which is 0 outside
//! the driver. `Default` marks the row that the bare name stands for. In the driver, that is the signature of
//! CUDA 12.0, or the first one of a later function; in the other libraries it is the first.
//! `PerThread` marks the form of another symbol for which the null stream is the calling thread's own.
//!
//! ```
//! macro_rules! symbols {
//!     ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty
//!         = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*) => { [$(stringify!($symbol)),*] };
//! }
//! assert!(gpushim_sys::cuda_functions!(symbols).contains(&"cuMemAlloc_v2"));
//! ```
//!
//! The types in a row need `core::ffi::*` and the library's module in scope. Each module also has the same facts
//! as values: `ENTRY_POINTS`, and by symbol `entry_points` and `signatures`.
//!
//! # One function
//!
//! [`cuda_function!`] and [`cufile_function!`] give a macro the one row for a name, or for a name at an ABI
//! version. Tokens in braces are passed along in front of the row. [`entry_point!`] gives a constant instead.
//!
//! ```
//! use gpushim_sys::entry_point;
//!
//! assert_eq!(entry_point!(cuMemAlloc).symbol, c"cuMemAlloc_v2");
//! assert_eq!(entry_point!(cuCtxCreate @ 12050).symbol, c"cuCtxCreate_v4");
//! ```

#![allow(missing_docs, non_camel_case_types, non_snake_case, non_upper_case_globals)]
#![no_std]

#[macro_use]
mod table;

pub mod cuda;
pub mod cudart;
pub mod cufile;
#[doc(hidden)]
pub mod drop_in;
pub mod gdrapi;
pub mod nvidia_module;
pub mod nvml;

pub use table::EntryPoint;
