//! Declarations for the exports that macros define, which cbindgen does not expand. The same lists drive both.

use std::io::Write;

use gpushim_core::upstream::nvshmem;
use gpushim_core::{with_forwarded_functions, with_nccl_functions};
use gpushim_sys::{cuda_function, entry_point};

pub fn pfn_declarations() -> String {
    macro_rules! versions {
        ($($need:ident $name:ident $(@ $version:tt)?;)*) => {
            [$((stringify!($name), entry_point!($name $(@ $version)?).version)),*]
        };
    }
    const OLDEST_TOOLKIT: i32 = 12010;
    let toolkit = |(_, version): &(&str, i32)| OLDEST_TOOLKIT.max(*version);
    let declare = |(name, version): &(&str, i32)| format!("extern PFN_{name}_v{version} pfn_{name};\n");
    let functions = with_nccl_functions!(versions);
    let groups = functions.chunk_by(|one, next| toolkit(one) == toolkit(next)).map(|group| {
        let declarations: String = group.iter().map(declare).collect();
        format!(
            "#if defined(CUDATYPEDEFS_H) && CUDA_VERSION >= {}\n{declarations}#endif\n",
            toolkit(&group[0])
        )
    });
    groups.collect()
}

pub fn nvshmem_functions() -> String {
    let entries: String = nvshmem::functions()
        .map(|entry| format!(" \\\n  X({}, {})", entry.name.to_string_lossy(), entry.version))
        .collect();
    format!(
        "// Expands to X(name, ABI version) for each function that a table may have.\n\
         #define GPUSHIM_FOR_EACH_NVSHMEM_FUNCTION(X){entries}\n"
    )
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
