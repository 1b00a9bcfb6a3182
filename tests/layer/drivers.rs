//! The layer over no driver, a hidden one and a newer one.

use std::collections::BTreeSet;

use crate::shell;
use crate::support::machine::Machine;
use crate::support::{assert_has, write};

#[test]
fn with_no_driver_only_a_report_brings_a_word() {
    let machine = Machine::without("cuda");
    assert_eq!(shell(&machine, "$gpushim run true"), "");
    assert_has(
        &shell(&machine, "$gpushim run --report true"),
        "no driver layer: libcuda.so.1 was not found in",
    );
}

#[test]
fn a_driver_that_does_not_start_keeps_its_code_and_is_explained() {
    let output = shell(&Machine::new(), "CUDA_VISIBLE_DEVICES=7 $gpushim run --sim $ordinary start");
    assert!(output.starts_with("CUDA_ERROR_NO_DEVICE: "), "{output}");
    assert_has(output.split_once("gpushim warn: ").unwrap().1, "CUDA_VISIBLE_DEVICES");
}

#[test]
fn a_linked_program_gets_the_library_search() {
    let machine = Machine::without("cuda");
    let script = "mkdir -p conda/lib; cp $lib/gpushim/sim/libcuda.so.1 conda/lib; export CONDA_PREFIX=@/conda
                  $ordinary 2>/dev/null || echo status $?
                  $gpushim run $ordinary start copy
                  LD_LIBRARY_PATH=$($gpushim run printenv LD_LIBRARY_PATH) $ordinary start copy";
    assert_eq!(shell(&machine, script), "status 127\ncopied\ncopied\n");
}

#[test]
fn functions_that_are_newer_than_the_registry_are_reached() {
    let machine = Machine::new();
    write(
        &machine.path("driver.c"),
        "int cuInit(unsigned flags) { return flags; } int cuFromTheFuture(void) { return 42; }
         int cuDriverGetVersion(int *version) { *version = 99000; return 0; }",
    );
    write(
        &machine.path("program.c"),
        "#include <dlfcn.h>
         #include <stdio.h>
         int cuInit(unsigned), cuFromTheFuture(void);
         int main(int count, char **names) {
             int (*found)(void) = dlsym(dlopen(names[count - 1], RTLD_NOW), \"cuFromTheFuture\");
             cuInit(0);
             printf(\"%d %d\\n\", found(), cuFromTheFuture());
         }",
    );
    let script = "cc -shared -fPIC driver.c -o libcuda.so.1 -Wl,-soname,libcuda.so.1
                  cc program.c libcuda.so.1 -ldl -Wl,-z,now -o program
                  export GPUSHIM_LIBCUDA=@; $gpushim run ./program libcuda.so.1";
    assert_eq!(shell(&machine, script), "42 42\n");
}

#[test]
fn errno_is_left_as_the_driver_leaves_it() {
    let machine = Machine::new();
    write(
        &machine.path("driver.c"),
        "#include <errno.h>
         int cuInit(unsigned flags) { if (flags) errno = EDOM; return flags; }
         int cuMemFree_v2(long address) { return address; }
         int cuDriverGetVersion(int *version) { *version = 13000; return 0; }",
    );
    write(
        &machine.path("program.c"),
        "#include <dlfcn.h>
         #include <errno.h>
         #include <stdio.h>
         #define SHOW(call) (errno = 77, call, printf(\" %d\", errno))
         int cuInit(unsigned), cuMemFree_v2(long);
         int main(int count, char **names) {
             printf(\"%d\", errno);
             count > 1 ? SHOW(dlsym(dlopen(names[1], RTLD_NOW), \"cuInit\")) : SHOW(cuInit(0));
             SHOW(cuMemFree_v2(1)), SHOW(cuInit(100)), puts(\"\");
         }",
    );
    let script = "cc -shared -fPIC driver.c -o libcuda.so.1 -Wl,-soname,libcuda.so.1
                  cc program.c libcuda.so.1 -ldl -o program; export LD_LIBRARY_PATH=@/missing:@ GPUSHIM_LOG=off
                  for run in '' \"$gpushim run\" \"$gpushim run --trace trace\"; do
                      $run ./program; $run ./program libcuda.so.1
                  done";
    assert_eq!(shell(&machine, script), format!("0 77 77 {}\n", libc::EDOM).repeat(6));
}

#[test]
fn the_simulators_leak_report_blames_the_program_only_for_its_own() {
    let script = "export GPUSHIM_SIM_LEAKS=fail; $gpushim run --sim $ordinary start copy
                  $gpushim run --sim $ordinary start copy leak || echo status $?";
    let output = shell(&Machine::new(), script);
    assert!(output.starts_with("copied\ncopied\nstatus 23\n"), "{output}");
    assert_has(&output, "exits with 2 leaks");
}

#[test]
fn the_inner_run_decides_about_the_driver() {
    let machine = Machine::new();
    // Under QEMU, the machine's own `cat` could not load the driver.
    let source = r#"int main(void) { freopen("/proc/self/maps", "r", stdin); for (int c; (c = getchar()) >= 0;) putchar(c); }"#;
    shell(&machine, &format!("echo '{source}' | cc -w -include stdio.h -x c - -o maps"));
    let has_layer = |options: &str| {
        let script = format!(
            "LD_LIBRARY_PATH=$lib/gpushim/sim $gpushim run {options} env LD_PRELOAD=libcuda.so.1 ./maps"
        );
        shell(&machine, &script).contains("gpushim/driver/")
    };
    assert!(has_layer("") && has_layer("--driver keep $gpushim run"));
    assert!(!has_layer("--driver keep") && !has_layer("$gpushim run --driver keep"));
    let script = "export LD_LIBRARY_PATH=:/mine; $gpushim run $gpushim run printenv LD_LIBRARY_PATH";
    assert_eq!(shell(&machine, script).split_once("/drop-ins:").unwrap().1, ":/mine\n");
}

#[test]
fn the_drop_in_exports_what_the_driver_does_and_one_mark() {
    let machine = Machine::new();
    machine.library("small/libcuda.so.1", &[]);
    for driver in ["@/small", "$lib/gpushim/sim"] {
        let exports = |folder: &str| {
            let script = format!(
                "export LD_LIBRARY_PATH={driver}; folders={folder}
                 nm -D --defined-only --format=just-symbols ${{folders%%:*}}/libcuda.so.1"
            );
            BTreeSet::from_iter(shell(&machine, &script).lines().map(String::from))
        };
        let mut expected = exports(driver);
        expected.retain(|name| name.starts_with("cu"));
        assert!(expected.contains("cuInit"));
        expected.insert("gpushim_drop_in".into());
        assert_eq!(exports("$($gpushim run printenv LD_LIBRARY_PATH)"), expected);
    }
}
