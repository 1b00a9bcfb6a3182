//! Programs built with a sanitizer start under `gpushim run`, and the sanitizer still does its job.

use std::process::Command;

use tempfile::TempDir;

use crate::support::{assert_has, fixture, nvidia_headers, outcome, skip, staged};

struct Sanitized(TempDir);

impl Sanitized {
    fn new(options: &[&str]) -> Self {
        let program = Self(TempDir::new().unwrap());
        let mut compiler = Command::new("cc");
        compiler.args(options).arg("-isystem").arg(nvidia_headers(12)).arg(fixture("sanitized.c"));
        let (status, output) =
            outcome(compiler.args(["-pthread", "-ldl", "-o", "program"]).current_dir(&program.0));
        assert!(status == Some(0) || output.contains("san"), "{output}");
        if status != Some(0) || program.shell("./program").0 != Some(0) {
            skip(format!("needs a working {}", options[0]));
        }
        program
    }

    /// `gpushim` is on the path. Some sanitizers fail at random where addresses are randomised widely.
    fn shell(&self, script: &str) -> (Option<i32>, String) {
        let can_fix_addresses = outcome(Command::new("setarch").args(["-R", "true"])).0 == Some(0);
        let mut command = Command::new("env");
        command.args(if can_fix_addresses { &["setarch", "-R"][..] } else { &[] }).args(["sh", "-c", script]);
        let path = format!("{}:/usr/bin:/bin", staged("bin").display());
        outcome(command.env_clear().env("PATH", path).current_dir(&self.0))
    }

    fn assert_works(&self, finding: &str) {
        assert_eq!(self.shell("gpushim run ./program"), (Some(0), String::new()));
        assert_eq!(
            self.shell("USE_GPU=1 GPUSHIM_THREADS=4 gpushim run --sim ./program"),
            (Some(0), "42\n".into())
        );
        assert_has(&self.shell("gpushim run ./program misbehave").1, finding);
    }
}

#[test]
fn address_sanitizer() {
    Sanitized::new(&["-fsanitize=address"]).assert_works("heap-buffer-overflow");
}

#[test]
fn a_static_address_sanitizer() {
    Sanitized::new(&["-fsanitize=address", "-static-libasan"]).assert_works("heap-buffer-overflow");
}

#[test]
fn thread_sanitizer() {
    Sanitized::new(&["-fsanitize=thread"]).assert_works("data race");
}

#[test]
fn leak_sanitizer() {
    Sanitized::new(&["-fsanitize=leak"]).assert_works("detected memory leaks");
}

#[test]
fn undefined_behaviour_sanitizer() {
    Sanitized::new(&["-fsanitize=undefined"]).assert_works("signed integer overflow");
}

#[test]
fn valgrind_finds_nothing_of_ours() {
    if !Command::new("valgrind").arg("--version").output().is_ok_and(|output| output.status.success()) {
        skip("needs Valgrind");
    }
    let script = format!(
        "USE_GPU=1 GPUSHIM_THREADS=4 LD_LIBRARY_PATH='{}' gpushim run valgrind -q --leak-check=full ./program",
        staged("lib/gpushim/sim").display()
    );
    let (_, output) = Sanitized::new(&["-g"]).shell(&script);
    assert!(
        output.contains("42\n") && !output.contains("libgpushim") && !output.contains("gpushim_core"),
        "{output}"
    );
}

#[test]
fn the_users_and_the_programs_own_options_count() {
    let (plain, with_options) = (
        Sanitized::new(&["-fsanitize=address"]),
        Sanitized::new(&["-fsanitize=address", r#"-DOWN_OPTIONS="exitcode=41""#]),
    );
    for (program, script, status) in [
        (&with_options, "gpushim run ./program misbehave", 41),
        (&with_options, "ASAN_OPTIONS=exitcode=42 gpushim run ./program misbehave", 42),
        (&plain, "gpushim run env ASAN_OPTIONS=exitcode=43 ./program misbehave", 43),
        (&plain, "LD_PRELOAD=$(cc -print-file-name=libasan.so) gpushim run ./program misbehave", 1),
    ] {
        let (actual, output) = program.shell(script);
        assert_has(&output, "heap-buffer-overflow");
        assert_eq!(actual, Some(status), "{script}");
    }
}
