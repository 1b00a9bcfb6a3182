//! `gpushim bench`, on the simulator. Its speeds mean nothing there, but its rows and checks do.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{assert_has, compiler, fixture, run, staged};

fn bench(scratch: &Path) -> Command {
    let mut command = Command::new(staged("bin/gpushim"));
    command.arg("bench").env_clear().env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")).env("TMPDIR", scratch);
    command
}

#[track_caller]
fn assert_fails(command: &mut Command, code: i32, part: &str) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert_has(&String::from_utf8_lossy(&stderr), part);
    assert_eq!((status.code(), stdout), (Some(code), Vec::new()));
}

#[test]
fn json_has_every_way_of_every_row_and_nothing_is_left_behind() {
    let scratch = tempfile::tempdir_in("/var/tmp").unwrap();
    let report: Value =
        serde_json::from_str(&run(bench(scratch.path()).args(["--json", "--max-size", " 2 mib"]))).unwrap();
    assert_eq!(report["device"], "gpushim simulated GPU");
    let rows = report["rows"].as_array().unwrap();
    let sizes = |work: &str| {
        Vec::from_iter(
            rows.iter().filter(|row| row["work"] == work).map(|row| row["bytes"].as_u64().unwrap()),
        )
    };
    assert_eq!(sizes("device to pageable"), [8, 4 << 10, 64 << 10, 256 << 10, 1 << 20, 2 << 20]);
    for work in [
        "warm file",
        "warm file, first read",
        "warm file, 4 processes",
        "cold file",
        "ranges of 64 KiB",
        "512 KiB, in a stream",
        "tensors of 256 KiB",
        "save",
        "save and flush",
        "ft_cuda_*, repeated",
    ] {
        assert_eq!(sizes(work), [2 << 20], "{work}");
    }
    for ways in rows.iter().map(|row| row["gb_per_s"].as_object().unwrap()) {
        assert!(ways.contains_key("gpushim") && ways.len() > 1);
        for speed in ways.values() {
            let figures =
                ["lower_quartile", "median", "upper_quartile"].map(|name| speed[name].as_f64().unwrap());
            assert!(figures[0] > 0.0 && figures.is_sorted(), "{speed}");
        }
    }
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_given_file_is_loaded_and_left_as_it_was() {
    let scratch = tempfile::tempdir().unwrap();
    let (path, bytes) =
        (scratch.path().join("a model"), Vec::from_iter((0..=250).cycle().take((1 << 20) + 77)));
    crate::support::write(&path, &bytes);
    let text = run(bench(Path::new("/nowhere")).arg("--max-size=1M").arg(&path));
    assert_has(&text, "on gpushim simulated GPU");
    assert_has(&text, "no save is timed: cannot create a file in /nowhere");
    assert_has(&text, "\nwarm file, 1 MiB reads      1 MiB");
    assert!(!text.contains('\x1b') && std::fs::read(path).unwrap() == bytes);
}

#[test]
fn requests_can_be_timed_alone() {
    let text = run(bench(Path::new("/dev/shm")).args(["--max-size=1M", "--requests-only"]));
    assert!(
        text.contains("ranges of 512 KiB") && !text.contains("warm file") && !text.contains("pageable"),
        "{text}"
    );
}

#[test]
fn without_a_terminal_the_log_shows_progress_if_asked() {
    let logged = |level| {
        let mut command = bench(Path::new("/dev/shm"));
        command.args(["--max-size=1M", "--requests-only"]).env("GPUSHIM_LOG", level);
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    assert_has(&logged("info"), "gpushim info: timing save and flush, 1.00 MiB\n");
    assert_eq!(logged("warn"), "");
}

#[test]
fn a_file_in_memory_is_not_called_cold() {
    let text = run(bench(Path::new("/dev/shm")).arg("--max-size=1M"));
    assert_has(&text, "no cold load is timed: the file cannot be dropped from the page cache");
    assert!(text.contains("warm file") && !text.contains("cold file"), "{text}");
}

#[test]
fn lost_bytes_are_caught() {
    let scratch = tempfile::tempdir().unwrap();
    let lossy = scratch.path().join("lossy.so");
    run(compiler("gnu11").args(["-shared", "-fPIC", "-o"]).arg(&lossy).arg(fixture("lossy_pread.c")));
    let mut command = bench(scratch.path());
    command.arg("--max-size=1M").env("LD_PRELOAD", lossy);
    assert_fails(&mut command, 1, "warm file, 1.00 MiB, Gpushim: the byte at offset 0 is wrong");
}

#[test]
fn bad_input_is_named() {
    let scratch = tempfile::tempdir().unwrap();
    let (small, bench) = (scratch.path().join("small"), || bench(Path::new("/nowhere")));
    crate::support::write(&small, "tiny");
    assert_fails(bench().arg(small), 1, "has 4 bytes, and timing takes at least 1 MiB");
    assert_fails(bench().arg(scratch.path()), 1, "it is a directory");
    assert_fails(bench().arg("/no/such/file"), 1, "No such file");
    assert_fails(bench().arg("--max-size=1M"), 1, "cannot write a file to load in /nowhere");
    assert_fails(bench().arg("--max-size=lots"), 2, "it takes a size from 1M");
    assert_fails(bench().env("GPUSHIM_SIM_DEVICES", "0"), 1, "there is no GPU to time");
}
