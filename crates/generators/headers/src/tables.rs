//! Declarations for the exports that macros define, which cbindgen does not expand. The same lists drive both.

use std::io::Write;

use gpushim_core::upstream::nccl::with_functions;
use gpushim_core::vendor::cuda::forwarded::with_forwarded_functions;
use gpushim_sys::{cuda_function, entry_point};

pub fn pfn_declarations() -> String {
    macro_rules! versions {
        ($($need:ident $name:ident $(@ $version:tt)?;)*) => {
            [$((stringify!($name), entry_point!($name $(@ $version)?).version)),*]
        };
    }
    let declarations = with_functions!(versions)
        .map(|(name, version)| format!("extern PFN_{name}_v{version} pfn_{name};\n"));
    format!("#if defined(CUDATYPEDEFS_H) && CUDA_VERSION >= 12010\n{}#endif\n", declarations.concat())
}

/// A macro that lists the forwarded functions, and through it their declarations.
pub fn forwarded_declarations() -> String {
    macro_rules! entries {
        ($($name:ident $parameters:tt;)*) => { [$(cuda_function!($name => entry { $parameters })),*] };
    }
    macro_rules! entry {
        (($($ours:ident),*) fn $symbol:ident($($theirs:ident: $type:ty),*) -> $result:ty = $name:ident $($rest:tt)*) => {
            format!(
                " \\\n  X({}, {}, \\\n    ({}))",
                stringify!($name),
                c_parameters(stringify!($($ours: $type),*)),
                [$(stringify!($ours)),*].join(", ")
            )
        };
    }
    include_str!("forwarded.h.in").replace("@ENTRIES@", &with_forwarded_functions!(entries).concat())
}

/// cbindgen's translation of a list of parameters, with its parentheses.
fn c_parameters(rust: &str) -> String {
    let mut source = tempfile::Builder::new().suffix(".rs").tempfile().expect("a scratch file");
    write!(source, "#[unsafe(no_mangle)] pub extern \"C\" fn f({rust}) {{}}").expect("a scratch file");
    let header = crate::translate(&[source.path().into()], |config| config.line_length = usize::MAX)
        .expect("the registry's types are valid");
    let parameters = header.lines().find_map(|line| line.strip_prefix("void f")?.strip_suffix(';'));
    parameters.expect("cbindgen declares the function").into()
}
