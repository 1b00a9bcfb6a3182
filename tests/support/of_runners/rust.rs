//! `runner.rs` and `summary.awk`, on this same program with planted tests in place of its own.

use std::process::{self, Command};

use crate::support::runner::Test;
use crate::support::{assert_has, outcome, repository, run, skip, write};

pub const RUN_PLANTED: &str = "RUN_PLANTED_TESTS";

pub const PLANTED: &[Test] = &[
    Test { path: "sound_passes", body: || () },
    Test { path: "sound_skips", body: || skip("needs a planted thing") },
    Test { path: "panics", body: || panic!("planted") },
    Test { path: "aborts", body: || process::abort() },
    Test { path: "exits", body: || process::exit(0) },
    // SAFETY: `_exit` may be called at any time.
    Test { path: "vanishes", body: || unsafe { libc::_exit(0) } },
];

fn planted(filter: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -c 0; exec "$0" "$1""#]).arg(std::env::current_exe().unwrap()).arg(filter);
    outcome(shell.env(RUN_PLANTED, "1"))
}

/// The summary of what cargo would print for a sound program, and then for a topic with this output.
fn summary(output: &str) -> (Option<i32>, String) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let sound = planted("sound_passes").1;
    write(
        log.path(),
        format!("  Running tests/a/main.rs (a)\n{sound}  Running tests/b/main.rs (b)\n{output}"),
    );
    outcome(Command::new("awk").arg("-f").arg(repository().join("tests/support/summary.awk")).arg(log.path()))
}

#[test]
fn passes_and_skips_are_counted_apart() {
    let (status, output) = planted("sound");
    assert_has(&output, "1 passed; 0 failed; 1 ignored");
    let (summary_status, summary) = summary(&output);
    assert_has(&summary, "skipped tests/b/main.rs: sound_skips (needs a planted thing)\n");
    assert!(summary.ends_with("rust: 2 passed, 0 failed, 1 skipped\n"), "{summary}");
    assert_eq!((status, summary_status), (Some(0), Some(0)));
}

#[test]
fn every_other_end_of_a_test_fails() {
    for test in ["panics", "aborts", "exits", "vanishes", "is_misspelt"] {
        let (status, output) = planted(test);
        // Nothing in a process outlasts `_exit`, so only the summary can tell.
        assert_eq!(status == Some(0), test == "vanishes", "{test}");
        let (status, summary) = summary(&output);
        assert!(status == Some(1) && summary.ends_with("rust: 1 passed, 1 failed, 0 skipped\n"), "{summary}");
    }
}

#[test]
fn the_built_in_runner_is_held_to_the_same() {
    let scratch = tempfile::tempdir().unwrap();
    let source =
        r#"#[test] fn exits() { std::process::exit(0) } #[test] #[ignore = "planted"] fn rests() {}"#;
    write(&scratch.path().join("unit.rs"), source);
    run(Command::new("rustc").args(["--test", "unit.rs"]).current_dir(&scratch));
    for (filter, status, part) in [
        ("exits", 1, "it ended before it had run all its tests"),
        ("nothing", 1, "it ran no test"),
        ("rests", 0, "rests planted\nrust: 1 passed, 0 failed, 1 skipped"),
    ] {
        let summary = summary(&run(Command::new(scratch.path().join("unit")).arg(filter)));
        assert_has(&summary.1, part);
        assert_eq!(summary.0, Some(status), "{filter}");
    }
}
