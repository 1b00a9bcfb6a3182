//! Turns the registry's rows, and a library's table of bodies, into its exported functions.

use std::collections::BTreeSet;
use std::ffi::c_void;

use gpushim_sys::EntryPoint;

use crate::convert::Outcome;
use crate::gate::Gate;
use crate::library::Library;
use crate::settings::{Settings, settings};
use crate::sync::PerProcess;
use crate::system::complain;

/// What must be in place before a function's body runs. Each asks for more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    /// The function has no way to fail, so no fault is injected and its calls are not counted.
    Infallible,
    /// It works before the library has been started.
    Nothing,
    /// The library has been started.
    Startup,
    /// The thread also has a context.
    Context,
}

/// One exported symbol.
#[derive(Debug)]
pub struct Function {
    /// The registry's facts about it.
    pub entry: EntryPoint,
    /// Counts its calls, with those of its per-thread-stream form, and injects faults.
    pub gate: Gate,
    /// What its body needs.
    pub needs: Needs,
    /// Gives its address.
    pub address: fn() -> *mut c_void,
}

impl Function {
    /// Whether the library that is being simulated has it.
    pub fn exists(&self, machine: &Settings) -> bool {
        self.entry.version <= machine.cuda_version && machine.has(self.gate.name())
    }

    /// Counts a call, and fails if a fault is to strike it.
    pub fn pass_gate(&self) -> Outcome {
        let fault = if self.needs == Needs::Infallible { None } else { self.gate.pass() };
        fault.map_or(Ok(()), |code| Err(code as u32))
    }

    /// Says on standard error, the first time, that the function has no body.
    pub fn explain_not_modelled(&self) {
        explain_not_modelled(&self.entry.symbol.to_string_lossy());
    }
}

/// The settings, unless one is bad or names a function that is not among the library's `functions`.
pub fn settings_for(library: Library, functions: &[&Function]) -> Option<&'static Settings> {
    settings().ok().filter(|machine| machine.fit(library, gates(functions)))
}

#[doc(hidden)]
pub fn gates<'a>(functions: &[&'a Function]) -> impl Iterator<Item = &'a Gate> + Clone {
    functions.iter().filter(|function| function.needs != Needs::Infallible).map(|function| &function.gate)
}

/// Exports every function that the registry lists for a library, and lists them in `FUNCTIONS`.
///
/// ```text
/// exports! {
///     rows: cuda_functions, types: cuda, enter: dispatch::enter, not_modelled: CUDA_ERROR_NOT_SUPPORTED;
///     Startup {
///         cuMemAlloc_v2 => memory::allocate,
///         cuStreamDestroy | cuStreamDestroy_v2 => stream::destroy,
///     }
/// }
/// ```
///
/// The table gives symbols their bodies, under what those [`Needs`]. A body takes the registry's parameters, in
/// which a pointer may be an `Option` of a reference, and returns an [`Outcome`]. Anything else does not compile.
/// A symbol with no body fails with `not_modelled`, and a per-thread-stream form has its legacy symbol's body.
///
/// The library's types must be in scope. Every call goes through `enter(function, is_per_thread_form, body)`.
#[macro_export]
macro_rules! exports {
    (
        rows: $rows:ident, types: $types:ident, enter: $enter:path, not_modelled: $code:expr;
        $($needs:ident { $($($symbol:ident)|+ => $body:path,)* })*
    ) => {
        // In these two modules, a name from the table hides the same name in the glob import.
        mod bodies {
            pub(crate) use super::generated::default_bodies::*;
            pub(crate) use super::*;

            $($($(pub(crate) use $body as $symbol;)+)*)*
        }

        #[allow(non_upper_case_globals)]
        mod needs {
            pub(crate) use super::generated::default_needs::*;

            $($($(pub(crate) const $symbol: $crate::Needs = $crate::Needs::$needs;)+)*)*
        }

        // The table names no symbol that the registry lacks.
        const _: &[gpushim_sys::EntryPoint] = &[$($($(gpushim_sys::$types::entry_points::$symbol,)+)*)*];

        #[allow(non_snake_case, non_upper_case_globals, clippy::too_many_arguments)]
        pub(crate) mod generated {
            use std::ffi::*;

            use $crate::export_rows;

            use super::*;

            gpushim_sys::$rows!(export_rows { $types, $enter, $code; });
        }

        use self::generated::FUNCTIONS;

        $crate::on_load!(hide_absent_functions);

        extern "C" fn hide_absent_functions() {
            $crate::hide_exports(|machine| {
                let absent = FUNCTIONS.iter().filter(|function| !function.exists(machine));
                absent.filter_map(|function| function.entry.symbol.to_str().ok()).collect()
            });
        }

        /// How often the function with this documented name has been called, or -1 if it is not counted.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn gpushim_sim_calls(name: *const std::ffi::c_char) -> i64 {
            // SAFETY: the caller passes a C string.
            $crate::calls_of($crate::gates(FUNCTIONS), unsafe { $crate::text(name) })
        }
    };
}

/// The part of [`exports!`] that is repeated for each of the registry's rows.
#[doc(hidden)]
#[macro_export]
macro_rules! export_rows {
    (@first $module:ident: $first:ident $($second:ident)?) => { $module::$first };
    (
        $types:ident, $enter:path, $code:expr;
        $(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty
            = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*
    ) => {
        pub(super) static FUNCTIONS: &[&$crate::Function] = &[$(&functions::$symbol),*];

        mod functions {
            use super::super::needs;

            $(pub static $symbol: $crate::Function = $crate::Function {
                entry: gpushim_sys::$types::entry_points::$symbol,
                gate: $crate::Gate::new(stringify!($name)),
                needs: $crate::export_rows!(@first needs: $($legacy)? $symbol),
                address: || super::$symbol as *mut _,
            };)*
        }

        #[allow(dead_code)]
        pub(super) mod default_needs {
            $(pub const $symbol: $crate::Needs = $crate::Needs::Startup;)*
        }

        #[allow(dead_code)]
        pub(super) mod default_bodies {
            use super::*;

            $(pub fn $symbol($(_: $type),*) -> $crate::Outcome<<$result as $crate::Returned>::Success> {
                functions::$symbol.explain_not_modelled();
                Err($code)
            })*
        }

        $(
            #[unsafe(no_mangle)]
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            pub(crate) unsafe extern "C" fn $symbol($($parameter: $type),*) -> $result {
                let function = &$crate::export_rows!(@first functions: $($legacy)? $symbol);
                let is_per_thread = functions::$symbol.entry.per_thread_form_of.is_some();
                // SAFETY: a body asks no more of its arguments than the vendor's function does.
                let body = &mut || unsafe {
                    $crate::export_rows!(@first bodies: $($legacy)? $symbol)($($crate::Argument::from_c($parameter)),*)
                };
                $crate::Returned::from_outcome($enter(function, is_per_thread, body))
            }
        )*
    };
}

/// Says on standard error, once for each `subject`, that the simulator lacks it.
pub fn explain_not_modelled(subject: &str) {
    static EXPLAINED: PerProcess<BTreeSet<String>> = PerProcess::new();
    if EXPLAINED.lock().insert(subject.into()) {
        complain(&format!("{subject} is not modelled, so it fails"));
    }
}
