//! Every public item of release 0.1.0, used as a program may use it. If this stops compiling, so may that program.
//!
//! Nothing here runs. The lists were taken from the release's rustdoc: add to them, but change no line.

#![allow(dead_code, deprecated, unreachable_patterns, non_snake_case, reason = "it only has to compile")]

/// A value of any type.
fn any<T>() -> T {
    unreachable!()
}

macro_rules! aliases {
    ($($alias:ty = $type:ty;)*) => { $(let _: *mut $alias = super::any::<*mut $type>();)* };
}

/// Structs that a program can build, and that therefore cannot gain a field.
macro_rules! structs {
    ($($name:ident { $($field:tt: $type:ty),* };)*) => { $(let _ = $name { $($field: super::any::<$type>()),* };)* };
}

/// Structs that also have private fields.
macro_rules! open_structs {
    ($($name:ident { $($field:tt: $type:ty),* };)*) => { $($(let _: &$type = &super::any::<$name>().$field;)*)* };
}

/// Without `or _`, a program can match every variant, so the enum cannot gain one.
macro_rules! enums {
    ($($name:ident { $($variant:ident $({ $($field:tt: $type:ty),* })?),* } $(or $other:tt)?;)*) => {$(
        $(let _ = $name::$variant { $($($field: super::any::<$type>()),*)? };)*
        match super::any::<$name>() { $($name::$variant { .. } => (),)* $($other => ())? }
    )*};
}

macro_rules! traits {
    ($($type:ty: $($trait:path),*;)*) => {$({
        fn implements<T: $($trait +)*>() {}
        implements::<$type>();
    })*};
}

macro_rules! values {
    ($($type:ty = $($value:expr),*;)*) => { $($(let _: $type = $value;)*)* };
}

/// A safe function must stay safe.
macro_rules! functions {
    ($($safety:ident $($name:ident)::+($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        $(let _ $(: $result)? = functions!(@$safety $($name)::+($(super::any::<$parameter>()),*));)*
    };
    (@safe $call:expr) => { $call };
    (@unsafe $call:expr) => {
        // SAFETY: it never runs.
        unsafe { $call }
    };
}

mod exports;
mod safe;
mod sys;
