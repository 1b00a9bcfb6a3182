//! Turns the generated rows into values, types and lookups.

use core::ffi::CStr;

/// One exported function of a vendor library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    /// Its name in the vendor's documentation, such as `cuMemFree`.
    pub name: &'static CStr,
    /// The exported symbol with this signature, such as `cuMemFree_v2`.
    pub symbol: &'static CStr,
    /// The version that introduced this signature, in NVIDIA's encoding. It is 0 if the headers do not say.
    pub version: i32,
    /// For a per-thread-stream form, the symbol that does the same on the legacy default stream.
    pub per_thread_form_of: Option<&'static CStr>,
}

/// An identifier as a C string.
#[doc(hidden)]
#[macro_export]
macro_rules! c_name {
    ($name:ident) => {
        match ::core::ffi::CStr::from_bytes_with_nul(concat!(stringify!($name), "\0").as_bytes()) {
            Ok(name) => name,
            Err(_) => unreachable!(),
        }
    };
}

/// Pairs constants with their names.
macro_rules! with_names {
    ($($constant:ident)*) => { &[$(($constant, c_name!($constant))),*] };
}

/// Defines a library's `ENTRY_POINTS`, `entry_points` and `signatures` from its rows.
macro_rules! define_entry_points {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty
        = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*) => {
        /// Every exported function, sorted by name. A name's per-thread forms come last, and versions ascend.
        pub static ENTRY_POINTS: &[$crate::EntryPoint] = &[$(entry_points::$symbol),*];

        /// Each function's facts, by symbol.
        pub mod entry_points {
            $(pub const $symbol: $crate::EntryPoint = $crate::EntryPoint {
                name: c_name!($name),
                symbol: c_name!($symbol),
                version: $version,
                per_thread_form_of: optional_name!($($legacy)?),
            };)*
        }

        /// Each function's type, by symbol.
        pub mod signatures {
            use super::*;

            $(pub type $symbol = unsafe extern "C" fn($($type),*) -> $result;)*
        }
    };
}

macro_rules! optional_name {
    () => {
        None
    };
    ($name:ident) => {
        Some(c_name!($name))
    };
}

/// Defines the macro `$lookup`, which finds one row. A macro cannot write `$`, so `$d` must be that sign.
macro_rules! define_lookup {
    ($d:tt $lookup:ident $(fn $symbol:ident $parameters:tt -> $result:ty
        = $name:ident @ $version:tt, $form:ident $($legacy:ident)?;)*) => {
        /// Gives another macro one row: `(name => then { tokens })`, or `(name @ version => then { tokens })`.
        #[macro_export]
        macro_rules! $lookup {
            ($d name:ident => $d($d then:tt)*) => { $crate::$lookup! { $d name @ Default => $d($d then)* } };
            $(($name @ $version => $d($d then:tt)*) => { $crate::$lookup! { symbol $symbol => $d($d then)* } };)*
            $(($name @ $form => $d($d then:tt)*) => { $crate::$lookup! { symbol $symbol => $d($d then)* } };)*
            $((symbol $symbol => $d($d then:ident)::+ $d({ $d($d first:tt)* })?) => {
                $d($d then)::+! {
                    $d($d($d first)*)? fn $symbol $parameters -> $result = $name @ $version, $form $($legacy)?;
                }
            };)*
            ($d($d unknown:tt)*) => { compile_error! { concat!("not in the registry: ", stringify!($d($d unknown)*)) } };
        }
    };
}

/// The [`EntryPoint`] of a driver function, as a constant: `(name)` or `(name @ version)`.
#[macro_export]
macro_rules! entry_point {
    (fn $symbol:ident $($rest:tt)*) => { $crate::cuda::entry_points::$symbol };
    ($name:ident $(@ $version:tt)?) => { $crate::cuda_function!($name $(@ $version)? => $crate::entry_point) };
}
