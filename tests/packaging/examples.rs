//! The programs in `examples/`, on the simulator and without a driver.

use std::process::Command;

use crate::support::{assert_has, compiler, link_flags, repository, run, staged, write};

/// The output on the simulator, once the example has been seen to explain a missing driver.
fn output_of(example: &mut Command) -> String {
    let failure = example.env("GPUSHIM_LIBCUDA", "/no/such/folder").output().unwrap();
    assert!(matches!(failure.status.code(), Some(1 | 2)), "{failure:?}");
    assert_has(&String::from_utf8_lossy(&[failure.stdout, failure.stderr].concat()), "/no/such/folder");
    run(example.env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")))
}

#[test]
fn c() {
    assert_eq!(output_of(&mut Command::new(staged("examples/round_trip"))).matches("verified").count(), 3);
}

#[test]
fn cxx() {
    let scratch = tempfile::tempdir().unwrap();
    let (program, file) = (scratch.path().join("load_file"), scratch.path().join("weights"));
    run(compiler("c++17")
        .arg(repository().join("examples/load_file.cpp"))
        .args(link_flags())
        .arg("-o")
        .arg(&program));
    write(&file, vec![7; 5_000_001]);
    assert_has(&output_of(Command::new(program).arg(file)), "5000001 bytes are on the GPU");
}

#[test]
fn rust() {
    let program = std::env::current_exe().unwrap().with_file_name("../examples/every_gpu");
    assert!(program.exists(), "cargo builds the example only with all tests, or with --examples");
    let output = output_of(&mut Command::new(program));
    assert_has(&output, "Device 1");
    assert_eq!(output.matches("verified").count(), 2);
}
