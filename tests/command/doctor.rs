//! `gpushim doctor`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::machine::Machine;
use crate::support::{assert_has, run, staged, write};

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
    let (status, output) = status_and_output(
        gpushim(&["doctor", "/dev/null"]).env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")),
    );
    assert_eq!(status, 1);
    assert_has(&output, "not a regular file or block device");
}

#[test]
fn doctor_tells_how_a_folder_would_be_read_and_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let doctor = |arguments: &[&str]| {
        run(gpushim(arguments).arg(path("model")).env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")))
    };
    std::fs::create_dir(path("model")).unwrap();
    assert_has(
        &doctor(&["doctor"]),
        "there is no file to read\n    writing a large file from a GPU would take the",
    );

    write(&path("blob"), vec![1; 9 << 20]);
    write(&path("model/config.json"), "{}");
    write(&path("model/tokenizer/words"), "a");
    for (link, target) in [("model/weights", "blob"), ("model/loop", "model"), ("model/gone", "nothing")] {
        std::os::unix::fs::symlink(path(target), path(link)).unwrap();
    }
    run(Command::new("mkfifo").arg(path("model/pipe")));
    let changed = || path("model").metadata().unwrap().modified().unwrap();
    let before = changed();
    let text = doctor(&["doctor"]);
    assert_has(
        &text,
        "reading weights (9.00 MiB) would take the buffered route: the data is in the page cache",
    );
    assert_has(
        &text,
        "reading config.json and 1 more file (3 B) would take the buffered route: the transfer is small",
    );
    assert_has(&text, "reading gone (0 B) would fail: cannot open");
    assert_eq!(changed(), before);
    let report = || serde_json::from_str::<Value>(&doctor(&["doctor", "--json"])).unwrap()["file"].take();
    let file = report();
    assert_eq!((&file["route"], &file["problem"]), (&json!("buffered"), &Value::Null));
    assert_eq!(file["folder"]["reads"].as_array().unwrap().len(), 3);
    assert_eq!(file["folder"]["complete"], true);

    (0..1001).for_each(|number| write(&path(&format!("model/tokenizer/{number}")), ""));
    assert_eq!(report()["folder"]["complete"], false);
}
