//! Our types, constants and signatures against NVIDIA's own headers, for CUDA 12 and 13.
//!
//! cbindgen puts ours into C++ with the prefix `ours_`, and the compiler compares the two.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use crate::support::{compiler, extra_headers, fixture, nvidia_headers, repository, run, staged, write};

const TYPE_FILES: [&str; 4] = ["cuda", "cudart", "cufile", "nvml"];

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

/// Reads the lines `fn symbol(parameters) = …;`, in which a driver function has `name @ version`.
fn simulator_tables() -> [Vec<Function>; 4] {
    let function = |line: &str| {
        let (symbol, binding) = (between(line, "fn ", "("), between(line, ") = ", ";"));
        let (name, version) = binding.split(" =>").next().unwrap().split_once(" @ ").unwrap_or((symbol, "0"));
        Function {
            name: name.into(),
            symbol: symbol.into(),
            version: version.parse().unwrap(),
            parameters: between(line, "(", ") = ").into(),
            result: "CUresult".into(),
        }
    };
    let is_entry = |line: &&str| {
        line.contains("fn ")
            && line.contains(") = ")
            && !line.contains(['$', '`'])
            && !line.contains("obsolete")
    };
    ["cuda/src/table.rs", "cudart/src/table.rs", "cudart/src/driver.rs", "nvml/src/lib.rs"].map(|file| {
        read(&format!("crates/simulator/{file}")).lines().filter(is_entry).map(function).collect()
    })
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

/// The other functions are the driver's, which have a type for each version.
fn is_bound_by_symbol(name: &str) -> bool {
    ["cuFile", "cuda", "nvml"].iter().any(|prefix| name.starts_with(prefix))
}

/// The versions at which a driver function got a signature.
fn versions_of(name: &str, typedefs: &str) -> Vec<u32> {
    let typedef = format!("*PFN_{name}_v");
    typedefs.split(&typedef).skip(1).filter_map(|rest| rest.split(')').next()?.parse().ok()).collect()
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
        let theirs = if is_bound_by_symbol(name) {
            format!("decltype(&{symbol})")
        } else {
            format!("PFN_{name}_v{version}")
        };
        writeln!(assertions, "static_assert(same_abi<decltype(&f{index}), {theirs}>(), \"{name}\");")
            .unwrap();
        // The symbol's suffix counts the signatures of that name.
        let older = versions_of(name, &typedefs).iter().filter(|other| *other < version).count();
        let expected = if older == 0 { name.clone() } else { format!("{name}_v{}", older + 1) };
        if cuda == 12 && !is_bound_by_symbol(name) && *symbol != expected {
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
    let includes = "#include <cudaTypedefs.h>\n#include <cuda_runtime_api.h>\n#include <cufile.h>\n#include <nvml.h>\n#include <same_abi.hpp>\n";
    let unnamed = "using AllocFlags = decltype(CUmemAllocationProp::allocFlags);\n\
                   using NvfsProperties = decltype(CUfileDrvProps_t::nvfs);\n\
                   using BatchRange = decltype(CUfileIOParams_t::u.batch);\n";
    // CUDA 12's cuFile has no vector calls, and CUDA 13 has added fields to the pointer attributes.
    let assertions: String = assertions
        .lines()
        .filter(|line| cuda > 12 || !line.contains("CUfileIOVec_t"))
        .filter(|line| {
            cuda == 12
                || !line.contains("same_abi<ours_cudaPointerAttributes")
                    && !line.contains("cudaPointerGetAttributes")
        })
        .map(|line| format!("{line}\n"))
        .collect();
    write(&program, [includes, unnamed, &tags, &ours.unwrap(), &assertions].concat());
    let mut command = compiler("c++17");
    let output = command
        .args(["-fsyntax-only", "-I"])
        .arg(fixture(""))
        .arg("-isystem")
        .arg(nvidia_headers(cuda))
        .arg("-isystem")
        .arg(extra_headers())
        .arg(program)
        .output()
        .unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

fn types() -> String {
    TYPE_FILES.map(|name| read(&format!("crates/base/sys/src/{name}.rs"))).concat().replace("//!", "//")
}

#[test]
fn the_library_and_the_simulator_agree_with_nvidia() {
    let tables = ["cuda/table.rs", "cuda/forwarded.rs", "cufile.rs"]
        .map(|file| library_table(&format!("crates/base/core/src/vendor/{file}")));
    for functions in tables.into_iter().chain(simulator_tables()) {
        assert!(functions.len() >= 4);
        for cuda in [12, 13] {
            if let Some(complaints) = disagreements(cuda, &types(), &functions) {
                panic!("CUDA {cuda}:\n{complaints}");
            }
        }
    }
}

/// Otherwise `cuGetProcAddress` would answer a request for the newer signature with an older one.
#[test]
fn the_simulator_lists_each_later_signature_of_a_function() {
    let table = read("crates/simulator/cuda/src/table.rs");
    let typedefs = fs::read_to_string(nvidia_headers(13).join("cudaTypedefs.h")).unwrap();
    let [driver, ..] = simulator_tables();
    let mut missing = Vec::new();
    for Function { name, version, .. } in driver {
        let later = versions_of(&name, &typedefs).into_iter().filter(|other| *other > version);
        missing.extend(later.map(|other| format!("{name} @ {other}")).filter(|line| !table.contains(line)));
    }
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_simulated_runtime_exports_every_function_of_the_real_one() {
    let exports =
        run(Command::new("nm").args(["-D", "--defined-only"]).arg(staged("lib/gpushim/sim/libcudart.so")));
    for cuda in [12, 13] {
        let mut preprocessor = compiler("c99");
        preprocessor
            .args(["-E", "-P", "-w", "-isystem"])
            .arg(extra_headers())
            .arg("-isystem")
            .arg(nvidia_headers(cuda));
        let header = run(preprocessor.arg(nvidia_headers(cuda).join("cuda_runtime_api.h")));
        let declared = header
            .split("extern ")
            .skip(1)
            .filter_map(|rest| rest.split('(').next()?.rsplit([' ', '*']).next());
        let functions: Vec<_> = declared.filter(|name| name.starts_with("cuda")).collect();
        assert!(functions.len() > 250);
        let missing: Vec<_> =
            functions.into_iter().filter(|name| !exports.contains(&format!(" {name}\n"))).collect();
        assert_eq!(missing, [""; 0], "CUDA {cuda}");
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
