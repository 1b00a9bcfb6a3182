//! Declarations for what macros define. cbindgen does not expand those, so their tables are read here.

pub fn pfn_declarations() -> String {
    let declare = |line: &str| {
        let (name, version) = line.split_once(": ")?.1.strip_suffix(';')?.split_once(" = ")?;
        Some(format!("extern PFN_{name}_v{} pfn_{name};\n", version.parse::<u32>().ok()?))
    };
    let table = include_str!("../../../../src/abi/nccl/pfn.rs");
    let declarations: String =
        table.lines().filter(|line| line.contains(" pfn_")).filter_map(declare).collect();
    format!("#if defined(CUDATYPEDEFS_H) && CUDA_VERSION >= 12010\n{declarations}#endif\n")
}

/// A macro that lists the forwarded functions, and through it their declarations.
pub fn forwarded_declarations() -> String {
    let table = include_str!("../../../base/core/src/vendor/cuda/forwarded.rs");
    let signatures =
        table.lines().filter_map(|line| line.trim().strip_prefix("unsafe fn ")?.split(" = ").next());
    let rust: String = signatures
        .map(|signature| format!("#[unsafe(no_mangle)] pub extern \"C\" fn {signature} {{}}\n"))
        .collect();
    let mut source = tempfile::Builder::new().suffix(".rs").tempfile().expect("a scratch file");
    std::io::Write::write_all(&mut source, rust.as_bytes()).expect("a scratch file");
    let declarations = crate::translate(&[source.path().into()], |config| config.line_length = usize::MAX)
        .expect("a valid table");
    let entry = |declaration: &str| {
        let (name, parameters) =
            declaration.strip_prefix("CUresult ")?.strip_suffix(");")?.split_once('(')?;
        let arguments: Vec<_> =
            parameters.split(", ").filter_map(|parameter| parameter.rsplit([' ', '*']).next()).collect();
        Some(format!(" \\\n  X({name}, ({parameters}), \\\n    ({}))", arguments.join(", ")))
    };
    let entries: String = declarations.lines().filter_map(entry).collect();
    include_str!("forwarded.h.in").replace("@ENTRIES@", &entries)
}
