//! `tests/run.sh`, with scripts in place of its suites.

use std::fs;
use std::process::Command;

use crate::support::{assert_has, outcome, repository, write};

/// The other four suites pass one test each.
fn with_c_suite(script: &str) -> (Option<i32>, String) {
    let tree = tempfile::tempdir().unwrap();
    for file in ["tests/run.sh", "tests/support/summary.awk"] {
        write(&tree.path().join(file), fs::read(repository().join(file)).unwrap());
    }
    for (file, script) in [
        ("cargo", "echo 'test result: ok. 1 passed; 0 failed; 0 ignored'"),
        ("tests/packaging/make_install.sh", "echo 'make: 1 passed, 0 failed, 0 skipped'"),
        ("tests/packaging/readme.sh", "echo 'readme: 1 passed, 0 failed, 0 skipped'"),
        ("tests/python/run.sh", "echo 'python: 1 passed, 0 failed, 0 skipped'"),
        ("c_tests/run.sh", script),
    ] {
        write(&tree.path().join(file).with_added_extension("text"), script);
    }
    // A file that this process wrote could still be open in another test's child, and so refuse to run.
    let start = r#"for f in $(find . -name '*.text'); do install "$f" "${f%.text}"; done; bash tests/run.sh"#;
    outcome(Command::new("sh").args(["-c", start]).env("CARGO", "./cargo").current_dir(&tree))
}

#[test]
fn it_adds_the_suites_up_and_repeats_the_skips() {
    let (status, output) =
        with_c_suite("echo 'skipped a: b (why)'; echo 'sim: 5 passed, 0 failed, 1 skipped'");
    let end =
        "skipped a: b (why)\nsim: 5 passed, 0 failed, 1 skipped\ntotal: 9 passed, 0 failed, 1 skipped\n";
    assert!(status == Some(0) && output.ends_with(end), "{output}");
}

#[test]
fn a_suite_fails_by_its_counts_its_status_or_its_silence() {
    for script in [
        "echo 'sim: 5 passed, 1 failed, 0 skipped'",
        "echo 'sim: 5 passed, 0 failed, 0 skipped'; exit 1",
        "echo 'sim: 0 passed, 0 failed, 0 skipped'",
        "true",
    ] {
        let (status, output) = with_c_suite(script);
        assert_has(output.lines().last().unwrap(), " passed, 1 failed, 0 skipped");
        assert_eq!(status, Some(1), "{script}");
    }
}
