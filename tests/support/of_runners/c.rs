//! The C harness and `c_tests/run.sh`, on a program with planted outcomes.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{
    assert_has, compiler, fixture, link_flags, nvidia_headers, outcome, repository, run, staged,
};

/// A build folder with one program `planted/NAME` for each name and compiler option.
fn build(programs: &[(&str, &str)]) -> TempDir {
    let build = TempDir::new().unwrap();
    let topic = build.path().join("c_tests/planted");
    fs::create_dir_all(&topic).unwrap();
    for (name, option) in programs {
        let mut command = compiler("gnu11");
        command
            .arg("-I")
            .arg(repository().join("c_tests"))
            .arg("-isystem")
            .arg(nvidia_headers(12))
            .arg(option);
        command.arg(fixture("planted_outcomes.c")).arg(staged("c_tests/support/harness.o"));
        run(command.args(link_flags()).args(["-ldl", "-pthread", "-o"]).arg(topic.join(name)));
    }
    build
}

const SOUND: (&str, &str) = ("sound", "-DSOUND");

fn run_sh(build: &TempDir, selection: &[&str]) -> (Option<i32>, String) {
    outcome(Command::new(repository().join("c_tests/run.sh")).arg("--sim").arg(build.path()).args(selection))
}

#[test]
fn passes_and_skips_are_counted_apart() {
    let (status, output) = run_sh(&build(&[SOUND]), &["*", "passes", "skips", "exits_as_announced"]);
    assert_has(&output, "skipped planted/sound: skips (needs a planted thing)\n");
    assert!(status == Some(0) && output.ends_with("sim: 2 passed, 0 failed, 1 skipped\n"), "{output}");
}

#[test]
fn every_other_end_of_a_test_fails() {
    let build = build(&[SOUND]);
    for test in [
        "fails_a_check",
        "fails_in_mid_line",
        "crashes",
        "crashes_while_exiting",
        "crashes_after_skipping",
        "exits_with_77",
        "exits_through_the_library",
        "has_a_child_that_exits_through_the_library",
        "exits_while_a_copy_of_it_returns",
        "is_misspelt",
    ] {
        let (status, output) = run_sh(&build, &["*", "passes", test]);
        assert_has(&output, format!("FAILED planted/sound: {test} ("));
        assert_has(&output, "sim: 1 passed, 1 failed, 0 skipped\n");
        assert_eq!(status, Some(1), "{test}");
        let alone = outcome(Command::new(build.path().join("c_tests/planted/sound")).arg(test));
        assert_eq!(alone.0, Some(1), "{test}");
    }
}

#[test]
fn a_program_that_fails_outside_its_tests_fails() {
    for fault in
        ["-DEXIT_BEFORE_MAIN=0", "-DEXIT_BEFORE_MAIN=1", "-DEXIT_BEFORE_MAIN=77", "-DEXIT_AFTER_MAIN=1"]
    {
        let (status, output) = run_sh(&build(&[("faulty", fault), SOUND]), &["*", "passes"]);
        assert_has(&output, "FAILED planted/faulty");
        assert_has(&output, " passed, 1 failed, 0 skipped\n");
        assert_eq!(status, Some(1), "{fault}");
    }
}

#[test]
fn a_runner_that_is_killed_fails() {
    let (status, output) = run_sh(&build(&[SOUND]), &["*", "passes", "kills_the_runner"]);
    assert_has(&output, "FAILED planted/sound: the program ended with status 137");
    assert_eq!(status, Some(1));
}

#[test]
fn a_run_in_which_nothing_passes_fails() {
    let build = build(&[("empty", "-DNO_TESTS"), SOUND]);
    for (selection, complaint) in [
        (&["*/empty"][..], "FAILED planted/empty: it has no tests"),
        (&["*/absent"], "FAILED no program matches */absent"),
        (&["*/sound", "skips"], "sim: 0 passed, 0 failed, 1 skipped"),
    ] {
        let (status, output) = run_sh(&build, selection);
        assert_has(&output, complaint);
        assert_eq!(status, Some(1), "{selection:?}");
    }
}
