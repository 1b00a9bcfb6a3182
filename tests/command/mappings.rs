//! The command on a simulated machine where the driver's window is the only provider of mappings.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, run, staged};

fn gpushim(arguments: &[&str]) -> Command {
    let mut command = Command::new(staged("bin/gpushim"));
    command.args(arguments).env_clear().env("LD_LIBRARY_PATH", staged("lib/gpushim/sim"));
    command.env("LD_PRELOAD", "libnvidia-module.so").env("GPUSHIM_SIM_WITHOUT", "gdrcopy");
    command
}

fn report(command: &mut Command) -> Value {
    serde_json::from_str(&run(command.arg("--json"))).unwrap()
}

#[test]
fn doctor_tries_each_provider() {
    let gpu = &report(&mut gpushim(&["doctor"]))["gpus"][1];
    let providers = gpu["mapping_providers"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(providers.iter().map(|provider| &provider["name"])),
        ["libgdrapi", "dmabuf", "window"]
    );
    assert_has(providers[1]["problem"].as_str().unwrap(), "mapping one takes 13.3");
    assert_eq!(providers[2], json!({"name": "window", "works": true, "problem": null}));
    assert_has(gpu["gdrcopy"]["problem"].as_str().unwrap(), "offered only on request");

    let text = run(&mut gpushim(&["doctor"]));
    assert_has(&text, "mapping by the driver's window: works\n  GDRCopy: works for NCCL");
    let text = run(gpushim(&["doctor"]).env("GPUSHIM_GDR", "-window"));
    assert_has(&text, "window: no; GPUSHIM_GDR leaves out `window`\n  GDRCopy: no\n");
}

#[test]
fn bench_times_each_way_and_counts_the_small_buffers_memory() {
    let report = report(&mut gpushim(&["bench", "--mappings-only"]));
    let (mappings, rows) = (&report["mappings"], report["mappings"]["rows"].as_array().unwrap());
    assert_eq!((&report["rows"], &mappings["provider"]), (&json!([]), &json!("window")));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["bytes"])), [8, 4096, 1 << 20, 8, 4096, 1 << 20]);
    for (row, way) in rows.iter().flat_map(|row| ["bare", "plain", "gpushim"].map(|way| (row, way))) {
        assert!(row["gb_per_s"][way]["median"].as_f64().unwrap() > 0.0, "{row}");
    }
    assert_eq!(mappings["small_buffers"]["gpu_memory_bytes"], 4 << 20);
    let text = run(gpushim(&["bench", "--mappings-only"]).env("GPUSHIM_GDR", "off"));
    assert_has(&text, "No mapping is timed: no provider maps device memory here");
}

#[test]
fn run_offers_the_window_to_nccl_and_not_to_a_library_beside_it() {
    let machine = Machine::new();
    let build = |name: &str, flags: &[&str]| {
        run(compiler("gnu11")
            .arg(fixture("gdr_users.c"))
            .args(flags)
            .arg("-ldl")
            .arg("-o")
            .arg(machine.path(name)));
    };
    build("program", &[]);
    build("nccl.so", &["-shared", "-fPIC", "-DNCCL", "-DNAME=\"NCCL\""]);
    build("before.so", &["-shared", "-fPIC", "-DNAME=\"UCX\""]);
    build("after.so", &["-shared", "-fPIC", "-DNAME=\"NVSHMEM\""]);
    let mut command = gpushim(&["run", "--sim", "--"]);
    command.args(["program", "before.so", "nccl.so", "after.so"].map(|name| machine.path(name)));
    command.env("NCCL_GDRCOPY_ENABLE", "1");
    assert_eq!(run(&mut command), "UCX goes without\nNCCL has a session\nNVSHMEM goes without\n");
    command.env("GPUSHIM_GDR", "auto,window");
    assert_eq!(run(&mut command), "UCX has a session\nNCCL has a session\nNVSHMEM has a session\n");
}
