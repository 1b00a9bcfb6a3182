//! The registry's lookups, and a second opinion on how it pairs the driver's symbols with their versions.

use std::ffi::CStr;
use std::fs;

use gpushim_sys::{EntryPoint, cuda, cudart, cufile, entry_point, nvml};

use crate::support::{compiler, nvidia_headers, write};

/// Whether a C++ compiler finds that each symbol has the type that `cudaTypedefs.h` gives its version.
fn compare_with_typedefs(major: u32, entries: &[EntryPoint]) -> Result<(), String> {
    let mut program = String::from("#include <cudaTypedefs.h>\n#include <type_traits>\n");
    for entry in entries {
        let (name, symbol) = (entry.name.to_string_lossy(), entry.symbol.to_string_lossy());
        let suffix = entry.per_thread_form_of.map_or("", |legacy| &symbol[legacy.count_bytes()..]);
        let typedef = format!("PFN_{name}_v{}{suffix}", entry.version);
        program += &format!("static_assert(std::is_same_v<decltype(&{symbol}), {typedef}>);\n");
    }
    let scratch = tempfile::tempdir().unwrap();
    let source = scratch.path().join("compare.cpp");
    write(&source, program);
    let mut command = compiler("c++17");
    command.args(["-fsyntax-only", "-D__CUDA_API_VERSION_INTERNAL", "-isystem"]).arg(nvidia_headers(major));
    let output = command.arg(source).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
}

#[test]
fn each_symbol_has_the_signature_of_its_version() {
    for (major, newest_version) in [(12, 12999), (13, 13999)] {
        // The graphics functions are left out, since their headers need the system's.
        let typedefs = fs::read_to_string(nvidia_headers(major).join("cudaTypedefs.h")).unwrap();
        let is_declared = |entry: &EntryPoint| {
            entry.version <= newest_version
                && typedefs.contains(&format!("*PFN_{}_v", entry.name.to_string_lossy()))
        };
        let entries: Vec<_> = cuda::ENTRY_POINTS.iter().copied().filter(is_declared).collect();
        assert!(entries.len() > 600);
        compare_with_typedefs(major, &entries).unwrap_or_else(|errors| panic!("CUDA {major}:\n{errors}"));
    }
}

#[test]
fn the_comparison_notices_a_wrong_pair() {
    let right = entry_point!(cuMemFree);
    assert_eq!(compare_with_typedefs(12, &[right]), Ok(()));
    assert!(compare_with_typedefs(12, &[EntryPoint { version: 2000, ..right }]).is_err());
}

#[test]
fn a_lookup_gives_the_newest_form_that_is_no_newer() {
    let symbol = |name, version, per_thread| cuda::find(name, version, per_thread).map(|entry| entry.symbol);
    assert_eq!(symbol(c"cuCtxCreate", 12040, false), Some(c"cuCtxCreate_v3"));
    assert_eq!(symbol(c"cuCtxCreate", 12050, true), Some(c"cuCtxCreate_v4"));
    assert_eq!(symbol(c"cuMemcpyHtoD", 12000, false), Some(c"cuMemcpyHtoD_v2"));
    assert_eq!(symbol(c"cuMemcpyHtoD", 12000, true), Some(c"cuMemcpyHtoD_v2_ptds"));
    assert_eq!(symbol(c"cuMemcpyBatchAsync", 12070, false), None);
    assert_eq!(symbol(c"cuMemAlloc_v2", 12000, false), None);
    for entry in cuda::ENTRY_POINTS {
        assert_eq!(cuda::find(entry.name, entry.version, entry.per_thread_form_of.is_some()), Some(entry));
    }
}

#[test]
fn a_bare_name_keeps_the_meaning_that_it_had_in_cuda_12_0() {
    assert_eq!(entry_point!(cuCtxGetDevice).version, 2000);
    assert_eq!(entry_point!(cuStreamWaitValue32).symbol, c"cuStreamWaitValue32_v2");
    assert_eq!(entry_point!(cuMemcpyBatchAsync).version, 12080);
}

#[test]
fn each_library_names_its_result_codes() {
    let known: [(_, (u32, &CStr)); 4] = [
        (cuda::RESULT_CODES, (2, c"CUDA_ERROR_OUT_OF_MEMORY")),
        (cudart::RESULT_CODES, (35, c"cudaErrorInsufficientDriver")),
        (cufile::RESULT_CODES, (5027, c"CU_FILE_HANDLE_NOT_REGISTERED")),
        (nvml::RESULT_CODES, (7, c"NVML_ERROR_INSUFFICIENT_SIZE")),
    ];
    for (codes, code) in known {
        assert!(codes.contains(&code), "{code:?}");
    }
}
