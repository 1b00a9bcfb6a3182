//! Other preloaded wrappers of the driver see the program's calls and the library's.

use crate::shell;
use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, run, skip, staged};

fn machine(flags: &[&str]) -> Machine {
    let machine = Machine::new();
    let mut command = compiler("gnu11");
    command.args(["-shared", "-fPIC", "-Wl,-Bsymbolic", "-o"]).arg(machine.path("wrapper.so"));
    run(command.arg(fixture("lookup_wrapper.c")).args(flags).arg("-ldl"));
    machine
}

#[test]
fn a_wrapper_sees_the_librarys_lookups() {
    let simulator = staged("lib/gpushim/sim");
    let variables = [("LD_PRELOAD", "@/wrapper.so"), ("GPUSHIM_LIBCUDA", simulator.to_str().unwrap())];
    let output = machine(&[]).probe(&variables, &["init"]);
    assert_has(&output, "the wrapper is asked for cuDeviceGetCount\n");
    assert_has(&output, "init: GPUSHIM_OK");
}

#[test]
fn the_engines_calls_pass_a_wrapper_once_and_are_not_taken_for_the_programs() {
    // With `--sim` the drop-in is preloaded, and without it found on the library path.
    let runs = ["$gpushim run --sim", "LD_LIBRARY_PATH=$lib/gpushim/sim $gpushim run"];
    for (flags, run) in
        [&[][..], &["-DWRAPS_DLSYM"]].into_iter().flat_map(|flags| runs.map(|run| (flags, run)))
    {
        let script = format!("LD_PRELOAD=@/wrapper.so {run} --report $ordinary start copy");
        let output = shell(&machine(flags), &script);
        let sizes = output.lines().filter_map(|line| line.strip_prefix("the wrapper copies "));
        let copied: usize = sizes.map(|size| size.parse::<usize>().unwrap()).sum();
        // The engine makes three copies. The program's own call comes this way only if `dlsym` leads it there.
        assert_eq!(copied, (3 + flags.len()) * (4 << 20), "{output}");
        assert_eq!(output.matches("sped up\n").count(), 2, "{output}");
        assert!(!output.contains("pinned"), "{output}");
    }
}

#[test]
fn a_tool_that_answers_dlopen_for_the_driver_is_not_taken_for_it() {
    let machine = Machine::new();
    let mut command = compiler("gnu11");
    command.args(["-shared", "-fPIC", "-o"]).arg(machine.path("tool.so"));
    run(command.arg(fixture("dlopen_wrapper.c")).arg("-ldl"));
    // The simulator complains that it cannot open itself.
    let script = "export LD_LIBRARY_PATH=$lib/gpushim/sim
                  LD_PRELOAD=@/tool.so $gpushim run $ordinary start 2>/dev/null";
    assert_eq!(shell(&machine, script), "the tool starts the driver\n");
}

#[test]
fn a_gpu_sharer_changes_neither_the_search_nor_the_diagnosis() {
    let machine = machine(&["-DWRAPS_DLSYM", "-DSHARES"]);
    machine.library("stubs/libcuda.so.1", &["-DVERSION_RESULT=34"]);
    let run = |variables: &str| {
        let script = format!(
            "{variables} LD_LIBRARY_PATH=@/stubs:$lib/gpushim/sim LD_PRELOAD=@/wrapper.so $gpushim run $ordinary start"
        );
        shell(&machine, &script)
    };
    assert_eq!(run(""), "the sharer starts the driver\n");
    assert_has(&run("CUDA_VISIBLE_DEVICES=7"), "CUDA_VISIBLE_DEVICES hides every GPU");
}

#[test]
fn a_patch_over_the_allocators_first_bytes_sees_every_allocation() {
    if !cfg!(target_arch = "x86_64") {
        skip("the patch is written for x86-64");
    }
    let machine = Machine::new();
    run(compiler("gnu11").arg(fixture("patcher.c")).args(["-ldl", "-o"]).arg(machine.path("patcher")));
    for options in ["", "--report", "--trace trace", "--sim"] {
        let script = format!("LD_LIBRARY_PATH=$lib/gpushim/sim $gpushim run {options} ./patcher 2>/dev/null");
        assert_eq!(shell(&machine, &script), "the patch saw 3 of 3 allocations\n", "{options}");
    }
}
