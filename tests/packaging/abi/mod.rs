//! The staged library and headers keep every line of `baseline.txt`. `make abi` records new ones.

#![cfg(target_arch = "x86_64")]

mod facts;

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use facts::Facts;

use crate::support::{repository, run, staged, write};

const BASELINE: &str = "tests/packaging/abi/baseline.txt";

static LIBRARY: LazyLock<Facts> = LazyLock::new(|| facts::of_library(&staged("lib/libgpushim.so.1")));
static CURRENT: LazyLock<Facts> =
    LazyLock::new(|| &*LIBRARY | &facts::of_headers(&staged("include"), &LIBRARY));

fn baseline() -> Facts {
    fs::read_to_string(repository().join(BASELINE)).unwrap().lines().map(String::from).collect()
}

/// The promises that no longer hold, one to a line.
fn broken(promised: &Facts, actual: &Facts) -> String {
    promised.difference(actual).map(|fact| format!("{fact}\n")).collect()
}

#[test]
fn the_baseline_holds() {
    let broken = broken(&baseline(), &CURRENT);
    assert!(
        broken.is_empty(),
        "compiled programs rely on these lines of {BASELINE}, which no longer hold:\n{broken}"
    );
    if std::env::var_os("RECORD_ABI").is_some() {
        write(
            &repository().join(BASELINE),
            CURRENT.iter().map(|fact| format!("{fact}\n")).collect::<String>(),
        );
    }
}

#[test]
fn nothing_is_exported_by_accident() {
    let baseline = baseline();
    for name in facts::exports(&LIBRARY) {
        assert!(!name.starts_with("cu"), "{name} would capture a program's own driver calls");
        let is_declared = CURRENT.iter().any(|fact| fact.starts_with(&format!("type {name}:")));
        assert!(
            is_declared || facts::exports(&baseline).any(|known| known == name),
            "{name} is exported, but is in no header; if that is meant, run `make abi`"
        );
    }
}

/// What breaks when each text in the headers is replaced by the other of its pair.
fn broken_by_editing_headers(edits: &[(&str, &str, &str)]) -> String {
    let scratch = tempfile::tempdir().unwrap();
    run(Command::new("cp").arg("-R").arg(staged("include/.")).arg(scratch.path()));
    for (header, old, new) in edits {
        let text = fs::read_to_string(scratch.path().join(header)).unwrap();
        assert!(text.contains(old), "{header} has no {old:?}");
        write(&scratch.path().join(header), text.replace(old, new));
    }
    broken(&CURRENT, &(&*LIBRARY | &facts::of_headers(scratch.path(), &LIBRARY)))
}

#[track_caller]
fn assert_each_is_reported(broken: &str, starts: &[&str]) {
    for start in starts {
        assert!(broken.lines().any(|fact| fact.starts_with(start)), "{start:?} is not among:\n{broken}");
    }
}

#[test]
fn planted_breaks_in_the_headers_are_caught() {
    let broken = broken_by_editing_headers(&[
        ("gpushim.h", "gpushim_free(void *pointer)", "gpushim_free(void *pointer, int flags)"),
        ("gpushim.h", "typedef uint64_t gpushim_file;", "typedef uint32_t gpushim_file;"),
        ("gpushim.h", "GPUSHIM_FILE_CREATE 4", "GPUSHIM_FILE_CREATE 16"),
        ("gpushim.h", "GPUSHIM_ERROR_IO = 15", "GPUSHIM_ERROR_IO = 99"),
        ("gpushim.h", "  uint64_t pinned_bytes;", "  uint64_t inserted;\n  uint64_t pinned_bytes;"),
        ("gpushim.h", "char reason[1020];", "char reason[2044];"),
        ("gpushim/gdr_alloc.h", "  gdr_mh_t pin;", "  gdr_mh_t pin;\n  int appended;"),
        ("gpushim/gdr_types.h", "unsigned mapped : 1;", "unsigned mapped : 2;"),
        ("gpushim/nccl.h", "PFN_cuCtxCreate_v11040", "PFN_cuCtxCreate_v3020"),
    ]);
    assert_each_is_reported(
        &broken,
        &[
            "type gpushim_free:",
            "type gpushim_file_close:",
            "constant GPUSHIM_FILE_CREATE:",
            "constant GPUSHIM_ERROR_IO:",
            "struct gpushim_transfer_stats: pinned_bytes",
            "struct gpushim_route_info: reason",
            "struct gpushim_gdr_memory: 40 bytes",
            "struct gdr_info: wc_mapping",
            "type pfn_cuCtxCreate:",
        ],
    );
}

#[test]
fn additions_and_new_parameter_names_break_nothing() {
    let broken = broken_by_editing_headers(&[
        (
            "gpushim.h",
            "gpushim_free(void *pointer);",
            "gpushim_free(void *memory);\nint gpushim_added(void);",
        ),
        ("gpushim.h", "  GPUSHIM_ERROR_IO = 15,", "  GPUSHIM_ERROR_IO = 15,\n  GPUSHIM_ERROR_ADDED = 99,"),
        ("gpushim.h", "  char reason[1020];", "  char reason[1020];\n  int32_t appended;"),
    ]);
    assert_eq!(broken, "");
}

#[test]
fn planted_breaks_in_the_library_are_caught() {
    let scratch = tempfile::tempdir().unwrap();
    let source = "void gdr_open(void) {} void gpushim_free(void) {} void gpushim_alloc(void) {}
                  int gdr_close; char gdrLock[48]; void *pfn_cuInit;";
    write(&scratch.path().join("planted.c"), source);
    write(&scratch.path().join("map"), "GPUSHIM_1 { gpushim_free; }; GPUSHIM_2 { gpushim_alloc; };");
    let options = ["-shared", "-fPIC", "planted.c", "-Wl,--version-script=map,-soname,libgpushim.so.2"];
    run(Command::new("cc").args(options).current_dir(&scratch));
    let broken = broken(&LIBRARY, &facts::of_library(&scratch.path().join("a.out")));
    let changed =
        ["soname", "export gdr_map:", "export gpushim_alloc@", "export gdr_close:", "export gdrLock:"];
    assert_each_is_reported(&broken, &changed);
    for kept in ["export gdr_open:", "export gpushim_free@", "export pfn_cuInit:"] {
        assert!(!broken.contains(kept), "{kept}");
    }
}
