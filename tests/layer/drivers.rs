//! The layer over no driver, a hidden one and a newer one.

use gpushim_sys::cuda::ENTRY_POINTS;

use crate::shell;
use crate::support::machine::Machine;
use crate::support::{assert_has, write};

#[test]
fn with_no_driver_a_linked_program_starts_and_learns_why() {
    let output = shell(&Machine::without("cuda"), "$gpushim run $ordinary start");
    assert_has(&output, "CUDA_ERROR_NO_DEVICE: libcuda.so.1 was not found in");
    assert_has(&output, "gpushim warn: cuInit: libcuda.so.1 was not found in");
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
                  LD_LIBRARY_PATH=$lib/gpushim/driver $ordinary start copy";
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
                  cc program.c libcuda.so.1 -ldl -Wl,-z,lazy,-rpath,@ -o program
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
fn keep_leaves_the_layer_out_even_inside_another_run() {
    let machine = Machine::new();
    let count = |options: &str| {
        shell(&machine, &format!("$gpushim run {options} grep -c gpushim/driver/ /proc/self/maps || true"))
    };
    assert_ne!(count(""), "0\n");
    assert_eq!(count("--driver keep"), "0\n");
    assert_eq!(count("$gpushim run --driver keep"), "0\n");
    let script =
        "export LD_LIBRARY_PATH=:/mine; $gpushim run $gpushim run --driver keep printenv LD_LIBRARY_PATH";
    assert_eq!(shell(&machine, script), ":/mine\n");
}

#[test]
fn the_drop_in_exports_the_registry_and_nothing_else() {
    let output =
        shell(&Machine::new(), "nm -D --defined-only --format=posix $lib/gpushim/driver/libcuda.so.1");
    let mut exported: Vec<_> = output.lines().map(|line| line.split(' ').next().unwrap()).collect();
    let mut expected: Vec<_> = ENTRY_POINTS.iter().map(|entry| entry.symbol.to_str().unwrap()).collect();
    exported.sort_unstable();
    expected.sort_unstable();
    assert_eq!(exported, expected);
}
