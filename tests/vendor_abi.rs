//! Our types, constants and signatures against NVIDIA's own headers, for CUDA 12 and 13.
//!
//! cbindgen puts ours into C++ with the prefix `ours_`, and the compiler compares the two.

mod support;

use std::fmt::Write;
use std::fs;

use support::{compiler, fixture, nvidia_headers, repository, write};

const TYPE_FILES: [&str; 2] = ["crates/sys/src/cuda.rs", "crates/sys/src/cufile.rs"];

/// One line of a table of functions.
struct Function {
    name: String,
    symbol: String,
    version: u32,
    parameters: String,
    result: String,
}

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start)
        .and_then(|(_, rest)| rest.split_once(end))
        .unwrap_or_else(|| panic!("no {start}…{end} in {text}"))
        .0
}

/// Reads `safe fn name(parameters) -> result = version as symbol;`.
fn library_table(path: &str) -> Vec<Function> {
    let function = |line: &str| {
        let (name, binding) = (between(line, "fn ", "("), between(line, " = ", ";"));
        let (version, symbol) = binding.split_once(" as ").unwrap_or((binding, name));
        let (parameters, result) = (between(line, "(", ") ->").into(), between(line, "-> ", " =").into());
        Function {
            name: name.into(),
            symbol: symbol.into(),
            version: version.parse().unwrap(),
            parameters,
            result,
        }
    };
    read(path)
        .lines()
        .filter(|line| line.contains("safe fn ") && line.contains(" = "))
        .map(function)
        .collect()
}

/// Reads `fn symbol(parameters) = name @ version => handler;`.
fn simulator_table() -> Vec<Function> {
    let function = |line: &str| Function {
        name: between(line, ") = ", " @").into(),
        symbol: between(line, "fn ", "(").into(),
        version: between(line, "@ ", " =>").parse().unwrap(),
        parameters: between(line, "(", ") = ").into(),
        result: "CUresult".into(),
    };
    let table = read("crates/sim/cuda/src/table.rs");
    table.lines().filter(|line| line.contains(" => ") && !line.contains("obsolete")).map(function).collect()
}

/// An assertion for every type, constant and struct field.
fn type_assertions(source: &str) -> String {
    let (mut assertions, mut inside) = (String::new(), "");
    for line in source.lines() {
        let mut words = line.trim().trim_start_matches("pub ").split([' ', ':']);
        let assertion = match (words.next(), words.next()) {
            (Some("const"), Some(name)) => format!("ours_{name} == (long long){name}"),
            (Some("type"), Some(name)) => format!("same_abi<ours_{name}, {name}>()"),
            (Some("struct"), Some(name)) => {
                inside = name;
                format!("same_abi<ours_{name}, {name}>()")
            }
            (Some(field), _) if line.starts_with("    pub ") => {
                let field = field.trim_start_matches("r#");
                format!(
                    "offsetof(ours_{inside}, {field}) == offsetof({inside}, {field}) && sizeof(ours_{inside}::{field}) == sizeof({inside}::{field})"
                )
            }
            _ => continue,
        };
        writeln!(assertions, "static_assert({assertion});").unwrap();
    }
    assertions
}

/// The compiler's complaints, if any.
fn disagreements(cuda: u32, types: &str, functions: &[Function]) -> Option<String> {
    let scratch = tempfile::tempdir().unwrap();
    let typedefs = fs::read_to_string(nvidia_headers(cuda).join("cudaTypedefs.h")).unwrap();
    let (mut rust, mut assertions) = (types.to_owned(), type_assertions(types));
    for (index, Function { name, symbol, version, parameters, result }) in functions.iter().enumerate() {
        writeln!(rust, "#[unsafe(no_mangle)] pub extern \"C\" fn f{index}({parameters}) -> {result} {{}}")
            .unwrap();
        if cuda == 12 && *version >= 13000 {
            continue;
        }
        let theirs = if name.starts_with("cuFile") {
            format!("decltype(&{name})")
        } else {
            format!("PFN_{name}_v{version}")
        };
        writeln!(assertions, "static_assert(same_abi<decltype(&f{index}), {theirs}>(), \"{name}\");")
            .unwrap();
        // The symbol's suffix counts the signatures of that name.
        let typedef = format!("*PFN_{name}_v");
        let versions =
            typedefs.split(&typedef).skip(1).filter_map(|rest| rest.split(')').next()?.parse::<u32>().ok());
        let older = versions.filter(|other| other < version).count();
        let expected = if older == 0 { name.clone() } else { format!("{name}_v{}", older + 1) };
        if cuda == 12 && *symbol != expected {
            return Some(format!("{name} at {version} is the symbol {expected}, not {symbol}"));
        }
    }
    let source = scratch.path().join("ours.rs");
    write(&source, rust.lines().filter(|line| !line.starts_with("pub enum")).collect::<Vec<_>>().join("\n"));
    let ours = gpushim_headers::translate(&[source], |config| {
        config.export.prefix = Some("ours_".into());
        config.export.include = types
            .lines()
            .filter_map(|line| {
                line.strip_prefix("pub type ").or(line.strip_prefix("pub struct "))?.split(' ').next()
            })
            .map(String::from)
            .collect();
    });
    // Handles point to NVIDIA's own tags, so that one kind cannot pass for another.
    let tags: String = types
        .lines()
        .filter_map(|line| line.strip_prefix("pub enum ")?.split(' ').next())
        .map(|tag| format!("#define ours_{tag} struct {tag}\n"))
        .collect();
    let program = scratch.path().join("compare.cpp");
    let includes = "#include <cudaTypedefs.h>\n#include <cufile.h>\n#include <same_abi.hpp>\n";
    let unnamed = "using AllocFlags = decltype(CUmemAllocationProp::allocFlags);\n\
                   using NvfsProperties = decltype(CUfileDrvProps_t::nvfs);\n\
                   using BatchRange = decltype(CUfileIOParams_t::u.batch);\n";
    // CUDA 12's cuFile has no vector calls.
    let assertions: String = assertions
        .lines()
        .filter(|line| cuda > 12 || !line.contains("CUfileIOVec_t"))
        .map(|line| format!("{line}\n"))
        .collect();
    write(&program, [includes, unnamed, &tags, &ours.unwrap(), &assertions].concat());
    let mut command = compiler("c++17");
    let output = command
        .args(["-fsyntax-only", "-I"])
        .arg(fixture(""))
        .arg("-isystem")
        .arg(nvidia_headers(cuda))
        .arg(program)
        .output()
        .unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

fn types() -> String {
    TYPE_FILES.map(read).concat().replace("//!", "//")
}

#[test]
fn the_library_and_the_simulator_agree_with_nvidia() {
    let tables = ["cuda/table.rs", "cuda/forwarded.rs", "cufile.rs"]
        .map(|file| library_table(&format!("src/vendor/{file}")));
    for functions in tables.into_iter().chain([simulator_table()]) {
        assert!(functions.len() >= 5);
        for cuda in [12, 13] {
            if let Some(complaints) = disagreements(cuda, &types(), &functions) {
                panic!("CUDA {cuda}:\n{complaints}");
            }
        }
    }
}

#[test]
fn the_comparison_notices_mistakes() {
    let free = |symbol: &str, version, parameters: &str| {
        [Function {
            name: "cuMemFree".into(),
            symbol: symbol.into(),
            version,
            parameters: parameters.into(),
            result: "CUresult".into(),
        }]
    };
    let right = free("cuMemFree_v2", 3020, "address: CUdeviceptr");
    assert_eq!(disagreements(12, &types(), &right), None);
    for wrong in [
        free("cuMemFree", 3020, "address: CUdeviceptr"),
        free("cuMemFree_v2", 3020, "address: c_uint"),
        free("cuMemFree_v2", 3020, "address: CUdeviceptr, size: usize"),
        free("cuMemFree_v2", 4000, "address: CUdeviceptr"),
    ] {
        assert!(disagreements(12, &types(), &wrong).is_some());
    }
    for (right_text, wrong_text) in [
        ("= 124;", "= 125;"),
        ("CUdevice = c_int", "CUdevice = c_uint"),
        ("usage: c_ushort", "usage: c_uchar"),
    ] {
        assert!(
            disagreements(12, &types().replace(right_text, wrong_text), &right).is_some(),
            "{wrong_text}"
        );
    }
}
