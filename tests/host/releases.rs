//! Telling which release of NCCL or NVSHMEM calls the wrappers.

use std::process::Command;

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, link_flags, nvidia_headers, run, staged, write};

const NCCL: &str = "nccl_host.c";
const NVSHMEM: &str = "nvshmem_host.cpp";

fn compiler_for(source: &str) -> Command {
    let mut command = compiler(if source == NCCL { "c99" } else { "c++11" });
    command.arg(fixture(source));
    command
}

fn build_library(machine: &Machine, name: &str, source: &str, flags: &[&str]) {
    let mut command = compiler_for(source);
    run(command
        .args(["-shared", "-fPIC", "-Wl,-z,lazy", "-o"])
        .arg(machine.path(name))
        .args(flags)
        .args(link_flags()));
}

fn load(machine: &Machine, variables: &[(&str, &str)], libraries: &[&str]) -> String {
    let simulator = staged("lib/gpushim/sim");
    machine.probe(&[&[("GPUSHIM_LIBCUDA", simulator.to_str().unwrap())], variables].concat(), libraries)
}

fn run_as_program(machine: &Machine, source: &str, flags: &[&str]) -> String {
    write(&machine.path("main.c"), "int main(void) { return 0; }");
    let mut command = compiler_for(source);
    command.arg(machine.path("main.c")).arg("-o").arg(machine.path("program"));
    run(command.args(flags).arg("-Wl,--as-needed").args(link_flags()).args(["-pthread", "-ldl"]));
    let simulator = staged("lib/gpushim/sim");
    machine.output(Command::new(machine.path("program")), &[("GPUSHIM_LIBCUDA", simulator.to_str().unwrap())])
}

#[test]
fn the_version_comes_from_the_library_that_links_us() {
    let machine = Machine::new();
    build_library(&machine, "silent", NVSHMEM, &["-DCALLS"]);
    build_library(&machine, "host", NVSHMEM, &["-DCALLS", "-DMINOR=4"]);
    build_library(&machine, "unrelated", NVSHMEM, &["-DMINOR=7"]);
    assert_eq!(load(&machine, &[], &["@/host"]), "result 0, 39 slots\n");
    assert_eq!(load(&machine, &[], &["@/unrelated", "@/host"]), "result 0, 39 slots\n");
    for variables in [&[][..], &[("LD_PRELOAD", "@/unrelated")]] {
        let refused = load(&machine, variables, &["@/unrelated", "@/silent"]);
        assert_has(&refused, "result 2, 0 slots\n");
        assert_has(&refused, "set GPUSHIM_NVSHMEM_SLOTS to one of [34, 39, 52, 57]");
    }
    assert_eq!(load(&machine, &[("GPUSHIM_NVSHMEM_SLOTS", "34")], &["@/silent"]), "result 0, 34 slots\n");
}

#[test]
fn a_program_that_exports_nothing_is_recognised() {
    let machine = Machine::new();
    let archive = staged("lib/libgpushim.a");
    for flags in [
        &["-s", "-ffunction-sections", "-Wl,--gc-sections"][..],
        &["-fvisibility=hidden"],
        &["-fvisibility=hidden", "-no-pie"],
        &["-fvisibility=hidden", "-s", archive.to_str().unwrap()],
    ] {
        let nvshmem = run_as_program(&machine, NVSHMEM, &[&["-DCALLS", "-DMINOR=4"], flags].concat());
        assert_eq!(nvshmem, "result 0, 39 slots\n", "{flags:?}");
        // Only 2.18 leaves cuMem off.
        let nccl = run_as_program(&machine, NCCL, &[&["-DRELEASE=21806"], flags].concat());
        assert_eq!(nccl, "21806 got 0, cuMem 0\n", "{flags:?}");
    }
}

#[test]
fn a_guess_is_announced_once() {
    let machine = Machine::new();
    let said = run_as_program(&machine, NCCL, &["-DRELEASE=21806", "-fvisibility=hidden", "-s"]);
    assert_has(
        &said,
        "got 0, cuMem 1\ngpushim warn: the code that calls NCCL's wrappers has no ncclGetVersion",
    );
    assert_eq!(said.matches("gpushim warn").count(), 1, "{said}");
}

#[test]
fn a_guess_never_calls_the_wrong_form_of_a_function() {
    let machine = Machine::new();
    let flags = ["-DRELEASE=21806", "-DCREATES_CONTEXT", "-s"];
    assert_has(&run_as_program(&machine, NCCL, &flags), "creating a context gave 0\n");
    let said = run_as_program(&machine, NCCL, &[&flags[..], &["-fvisibility=hidden"]].concat());
    assert_has(&said, "creating a context gave 801\n");
    assert_has(&said, "this release is unknown; set GPUSHIM_NCCL_VERSION");
}

#[test]
fn a_newer_nccl_carries_on_if_it_links_to_nothing_new() {
    let machine = Machine::new();
    build_library(&machine, "newer", NCCL, &["-DRELEASE=24004"]);
    build_library(&machine, "known", NCCL, &["-DRELEASE=23207"]);
    for libraries in [&["@/newer"][..], &["@/newer", "@/known"], &["@/known", "@/newer"]] {
        let said = load(&machine, &[], libraries);
        assert_has(&said, "24004 got 0, cuMem 1\n");
        assert_has(&said, "gpushim warn: NCCL 2.40 is newer than any that has been verified");
        assert_eq!(said.lines().count(), libraries.len() + 1, "{said}");
    }
    assert_eq!(load(&machine, &[("GPUSHIM_NCCL_VERSION", "2.32")], &["@/newer"]), "24004 got 0, cuMem 1\n");
    for (flag, symbol) in
        [("-DOWN_VARIABLE", "pfn_cuFromTheFuture"), ("-DNEW_FUNCTION", "ncclCuFromTheFuture")]
    {
        // The probe would open it with RTLD_NOW, which leaves no import unbound.
        build_library(&machine, "needy", NCCL, &["-DRELEASE=24004", flag]);
        let said = load(&machine, &[("LD_PRELOAD", "@/needy")], &[]);
        assert_has(&said, "24004 got 2");
        assert_has(&said, format!("uses {symbol}, which libgpushim lacks"));
    }
}

#[test]
fn a_newer_nvshmem_is_refused() {
    let said = run_as_program(&Machine::new(), NVSHMEM, &["-DCALLS", "-DMINOR=40"]);
    assert_has(&said, "result 2, 0 slots");
    assert_has(
        &said,
        "NVSHMEM 3.40.0 has not been verified. Build it with <gpushim/compat/nvshmem_cudawrap.h>",
    );
}

#[test]
fn the_compiler_shows_whether_a_newer_nvshmem_fits() {
    let machine = Machine::new();
    let [tree, cuda] =
        [fixture("nvshmem_tree"), nvidia_headers(12)].map(|folder| format!("-I{}", folder.display()));
    let flags = ["-DCALLS", "-DMINOR=40", "-DOWN_LOADER", &tree, &cuda];
    assert_eq!(run_as_program(&machine, NVSHMEM, &flags), "result 0, 4 slots\nthey work: 1\n");
    for (change, complaint) in [
        ("-DNEW_SLOT", "has a slot that libgpushim does not know"),
        ("-DNEW_TYPE", "pfn_cuDeviceGet has another type"),
    ] {
        let output = compiler_for(NVSHMEM).args(flags).args([change, "-fsyntax-only"]).output().unwrap();
        assert!(!output.status.success(), "{change}");
        assert_has(&String::from_utf8_lossy(&output.stderr), complaint);
    }
}

#[test]
fn a_second_nccl_release_is_refused() {
    let machine = Machine::new();
    build_library(&machine, "new", NCCL, &["-DRELEASE=23007"]);
    build_library(&machine, "old", NCCL, &["-DRELEASE=21806"]);
    let said = load(&machine, &[], &["@/new", "@/old"]);
    assert_has(&said, "23007 got 0, cuMem 1\n21806 got 2");
    assert_has(&said, "several NCCL releases");
}
