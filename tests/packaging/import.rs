//! Programs that link the import library in place of `-lcuda`.

use std::process::Command;

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, link_flags, nvidia_headers, run, staged};

fn build(machine: &Machine, name: &str, source: &str, flags: &[&str]) {
    let mut command = compiler("gnu11");
    command.arg("-isystem").arg(nvidia_headers(13)).arg(fixture(source)).arg("-o").arg(machine.path(name));
    run(command.args(flags).arg(staged("lib/libgpushim-cuda.a")).args(link_flags()));
}

fn output_of(machine: &Machine, variables: &[(&str, &str)]) -> String {
    let simulator = staged("lib/gpushim/sim");
    let variables = [&[("LD_LIBRARY_PATH", simulator.to_str().unwrap())], variables].concat();
    machine.output(Command::new(machine.path("program")), &variables)
}

fn with_importer(machine: Machine, flags: &[&str]) -> Machine {
    build(&machine, "program", "importer.c", flags);
    machine
}

const LEGACY: &str = "version 13000, has 1, gives 0: \ncapture 900\ncopies 0, bytes 7 0 7\n";
const PER_THREAD: &str = "version 13000, has 1, gives 0: \ncapture 0\ncopies 0, bytes 7 0 7\n";

#[test]
fn both_default_streams_work_in_any_kind_of_program() {
    for kind in ["-pie", "-no-pie", "-fno-plt"] {
        assert_eq!(output_of(&with_importer(Machine::new(), &[kind]), &[]), LEGACY);
    }
    assert_eq!(
        output_of(&with_importer(Machine::new(), &["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]), &[]),
        PER_THREAD
    );
}

#[test]
fn two_libraries_keep_their_functions_to_themselves() {
    let machine = Machine::new();
    build(&machine, "one", "importer.c", &["-shared", "-fPIC", "-Wl,-z,defs"]);
    build(&machine, "other", "importer.c", &["-shared", "-fPIC", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]);
    assert!(!run(Command::new("nm").arg("-D").arg(machine.path("one"))).contains(" cu"));
    let simulator = staged("lib/gpushim/sim");
    let said = machine.probe(&[("GPUSHIM_LIBCUDA", simulator.to_str().unwrap())], &["@/one", "@/other"]);
    assert_eq!(said, [LEGACY, PER_THREAD].concat());
}

#[test]
fn a_missing_function_fails_alone() {
    let said = output_of(&with_importer(Machine::new(), &[]), &[("GPUSHIM_SIM_CUDA", "12.0")]);
    assert_has(&said, "version 12000, has 0, gives 500: cuCtxSetFlags: ");
    assert_has(&said, "has no cuCtxSetFlags at ABI version 12010 (CUDA 12.1); upgrade the NVIDIA driver");
    assert_has(&said, "copies 0, bytes 7 0 7\n");
}

#[test]
fn a_missing_driver_is_explained_also_by_the_error_string() {
    let said = output_of(&with_importer(Machine::without("cuda"), &[]), &[("LD_LIBRARY_PATH", "")]);
    assert!(said.starts_with("CUDA_ERROR_SHARED_OBJECT_INIT_FAILED\n"), "{said}");
    assert_eq!(said.matches("gpushim warn").count(), 1, "{said}");
    for start in ["text: ", "last: cuInit: ", "gpushim warn: "] {
        assert!(said.lines().any(|line| line.starts_with(start) && line.contains("libcuda.so.1")), "{said}");
    }
}

#[test]
fn a_failed_start_keeps_the_drivers_code_and_gets_a_cause() {
    let said = output_of(&with_importer(Machine::new(), &[]), &[("CUDA_VISIBLE_DEVICES", "all")]);
    assert!(said.starts_with("CUDA_ERROR_NO_DEVICE\n"), "{said}");
    assert_has(said.lines().nth(2).unwrap(), "Cause: CUDA_VISIBLE_DEVICES hides every GPU");
}

#[test]
fn a_start_that_fails_once_is_not_tried_again_unasked() {
    let said = output_of(&with_importer(Machine::new(), &[]), &[("GPUSHIM_SIM_FAIL", "cuInit:1=no_device")]);
    assert!(said.starts_with("CUDA_ERROR_NO_DEVICE\n"), "{said}");
}

#[test]
fn the_first_call_keeps_every_argument() {
    let machine = Machine::new();
    build(&machine, "libcuda.so.1", "many_arguments.c", &["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]);
    build(&machine, "program", "many_arguments.c", &["-DCALLER"]);
    let said = output_of(&machine, &[("GPUSHIM_LIBCUDA", "@")]);
    assert_eq!(said, "0x1 2 3 4 5 6 7 8 0x9 0xa 0xb\n0x1 2.5 3.5\n".repeat(2));
}

#[test]
fn under_the_command_its_calls_pass_through_the_layer() {
    let machine = with_importer(Machine::new(), &[]);
    let simulator = staged("lib/gpushim/sim");
    for (options, path) in [(&["--sim"][..], ""), (&[], simulator.to_str().unwrap())] {
        let mut command = Command::new(staged("bin/gpushim"));
        command.arg("run").args(options).arg(machine.path("program"));
        let variables =
            [("LD_LIBRARY_PATH", path), ("GPUSHIM_THREADS", "2"), ("GPUSHIM_LOG", "gpushim::transfer=debug")];
        assert_has(&machine.output(command, &variables), "staging 4194304 bytes to the device");
    }
}
