//! Who tells the diagnosis, and what finding it costs.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::scene::Scene;
use crate::support::{assert_has, compiler, run, staged, write};

const NO_UVM: &str = "$GPUSHIM_SIM_FAIL=cuInit=999; -dev/nvidia-uvm; -sys/module/nvidia_uvm";

/// What a command line that must fail prints.
fn failure_of(scene: &Scene, arguments: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("! \"$0\" {arguments}")]).arg(staged("bin/gpushim"));
    scene.machine.output(shell, &scene.variables())
}

#[test]
fn the_library_and_the_doctor_say_the_same() {
    let mut scene = Scene::new();
    let said = scene.change(NO_UVM).probe(&["init"]);
    let report: Value = serde_json::from_str(&failure_of(&scene, "doctor --json")).unwrap();
    let problem = report["cuda"]["problem"].as_str().unwrap();
    assert_eq!(said, format!("init: GPUSHIM_ERROR_DRIVER gpushim_device_count: {problem}\n"));
    assert_eq!(report["diagnosis"]["name"], "uvm_not_loaded");
    assert_eq!(report["diagnosis"]["proven"], true);
    let text = failure_of(&scene, "doctor");
    for (heading, field) in [("Cause", "cause"), ("Evidence", "evidence"), ("Next step", "next_step")] {
        let sentence = format!("{heading}: {}.", report["diagnosis"][field].as_str().unwrap());
        assert_has(&said, &sentence);
        assert_has(&text, format!("\n  {sentence}\n"));
        assert_eq!(text.matches(&sentence).count(), 1, "{text}");
    }
}

#[test]
fn the_driver_layer_says_the_same_once() {
    let mut scene = Scene::new();
    let said = scene.change(NO_UVM).probe(&["init"]);
    let (source, program) = (scene.machine.path("app.c"), scene.machine.path("app"));
    write(&source, "int cuInit(unsigned); int main(void) { return cuInit(0) == 999 && cuInit(0) == 999; }");
    run(compiler("c99").arg(source).arg(staged("lib/gpushim/sim/libcuda.so.1")).arg("-o").arg(program));
    let (_, problem) = said.split_once("gpushim_device_count: ").unwrap();
    let problem = problem.replace("LD_LIBRARY_PATH or run path", "already loaded");
    assert_eq!(failure_of(&scene, "run ./app"), format!("gpushim warn: {problem}"));
}

#[test]
fn the_machine_is_examined_once_and_only_after_a_failure() {
    let mut scene = Scene::new();
    let mut uses = |changes, calls| {
        scene.change(changes).probe(&vec!["init"; calls]);
        fs::read_to_string(scene.machine.path("root/uses")).unwrap_or_default()
    };
    assert_eq!(uses("", 1), "");
    let once = uses("$GPUSHIM_SIM_FAIL=cuInit=100", 1);
    assert_eq!(uses("$GPUSHIM_SIM_FAIL=cuInit=100", 50), once);
    let opened: Vec<_> = once.lines().filter_map(|line| line.strip_prefix("open-to-write ")).collect();
    assert_eq!(opened, ["/dev/nvidiactl", "/dev/nvidia-uvm"]);
    // Opening the node of a module that is not loaded would load it.
    assert!(
        !uses("$GPUSHIM_SIM_FAIL=cuInit=999; -sys/module; -proc/driver; -sys/bus", 1)
            .contains("open-to-write")
    );
}

#[test]
fn a_start_that_works_later_is_not_held_back() {
    let said = Scene::new().change("$GPUSHIM_SIM_FAIL=cuInit:1=802").probe(&["init", "init"]);
    assert_has(&said, "init: GPUSHIM_ERROR_DRIVER");
    assert_has(&said, "init: GPUSHIM_OK");
}
