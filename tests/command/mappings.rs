//! The command on a simulated machine where the driver's window is the only provider of mappings.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, run, staged, write};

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
    assert_eq!(gpu["gdrcopy"]["works"], true);

    let text = run(&mut gpushim(&["doctor"]));
    assert_has(&text, "mapping by the driver's window: works\n  GDRCopy for any program: works");
    let text = run(gpushim(&["doctor"]).env("GPUSHIM_GDR", "-window"));
    assert_has(&text, "window: no; GPUSHIM_GDR leaves out `window`\n  GDRCopy for any program: no\n");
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
    assert!(mappings["pin_and_map_ms"].as_f64().unwrap() > 0.0);
    let text = run(gpushim(&["bench", "--mappings-only"]).env("GPUSHIM_GDR", "off"));
    assert_has(&text, "No mapping is timed: no provider maps device memory here");
}

#[test]
fn ordinary_memory_maps_however_a_program_gets_the_library() {
    let machine = Machine::new();
    write(
        &machine.path("program.c"),
        r#"#include <gpushim/gdrapi.h>
           int cuInit(unsigned), cuCtxCreate_v2(void **, unsigned, int), cuMemAlloc_v2(unsigned long *, size_t);
           int cuMemcpyDtoH_v2(void *, unsigned long, size_t);
           int main(void) {
               void *context, *host; unsigned long memory; gdr_mh_t pin; char seen = 0;
               gdr_t session = gdr_open();
               return cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuMemAlloc_v2(&memory, 4 << 20) ||
                      gdr_pin_buffer(session, memory, 1 << 16, 0, 0, &pin) || gdr_map(session, pin, &host, 1 << 16) ||
                      gdr_copy_to_mapping(pin, host, "x", 1) || cuMemcpyDtoH_v2(&seen, memory, 1) || seen != 'x';
           }"#,
    );
    let (shared, theirs) = (staged("lib/libgpushim.so.1"), staged("lib/gpushim/sim/libgdrapi.so.2"));
    let preload = format!("LD_PRELOAD=libnvidia-module.so {}", shared.display());
    let preloaded = ["run", "--driver", "keep", "env", &preload];
    for (library, arguments) in
        [(&staged("lib/libgpushim.a"), &["run"][..]), (&theirs, &["run"]), (&theirs, &preloaded)]
    {
        let mut build = compiler("gnu11");
        build.arg(machine.path("program.c")).arg(library).arg(staged("lib/gpushim/sim/libcuda.so.1"));
        run(build.args(["-ldl", "-lpthread", "-lm", "-o"]).arg(machine.path("program")));
        run(gpushim(arguments).arg(machine.path("program")));
    }
}
