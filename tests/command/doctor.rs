//! `gpushim doctor`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::machine::Machine;
use crate::support::{assert_has, run, staged};

fn gpushim(arguments: &[&str]) -> Command {
    let mut command = Command::new(staged("bin/gpushim"));
    command.args(arguments).env_clear().env("PATH", "/usr/bin:/bin");
    command
}

fn status_and_output(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn doctor_reports_libraries_gpus_and_the_route() {
    let machine = Machine::new();
    machine.library("stubs/libcuda.so.1", &["-DVERSION_RESULT=34"]);
    let path = format!("{}:{}", machine.path("stubs").display(), staged("lib/gpushim/sim").display());
    let doctor = |arguments| {
        let mut command = gpushim(arguments);
        run(command.env("LD_LIBRARY_PATH", &path).env("GPUSHIM_SIM_WITHOUT", "dmabuf"))
    };
    let report: Value = serde_json::from_str(&doctor(&["doctor", "--json", "/etc/passwd"])).unwrap();
    assert_eq!(report["libraries"][0]["chosen"]["version"], "13.0");
    assert_eq!(
        report["libraries"][0]["passed_over"][0]["reason"],
        "is the CUDA toolkit's link-time stub, not a driver"
    );
    assert_eq!(report["gpus"][1]["gdrcopy"], json!({"works": true, "problem": null}));
    assert_eq!(report["gpus"][1]["dmabuf"]["works"], false);
    assert_eq!(report["file"]["route"], "buffered");
    let text = doctor(&["doctor"]);
    assert_has(&text, "dma-buf export: no; device 0 does not support dma-buf export, which needs");
    assert_has(&text, "CUDA works on 2 of 2 GPUs");
    assert!(!text.contains('\x1b'));
}

#[test]
fn doctor_fails_without_a_gpu_or_with_a_bad_path() {
    let (status, output) = status_and_output(gpushim(&["doctor"]).env("GPUSHIM_LIBCUDA", "/no/such/folder"));
    assert_eq!(status, 1);
    assert_has(&output, "No GPU works here: GPUSHIM_LIBCUDA is /no/such/folder");
    let (status, output) =
        status_and_output(gpushim(&["doctor", "/etc"]).env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")));
    assert_eq!(status, 1);
    assert_has(&output, "it is a directory");
}
