//! The staged library as a linker and a loader see it.

mod support;

use std::collections::BTreeSet;
use std::process::Command;

use support::{assert_has, compiler, fixture, run, staged, write};

#[test]
fn the_exports_are_exactly_the_committed_list() {
    let listing = run(Command::new("nm")
        .args(["-D", "--defined-only", "--format=posix"])
        .arg(staged("lib/libgpushim.so.1")));
    let actual: BTreeSet<_> = listing
        .lines()
        .filter_map(|line| line.split([' ', '@']).next())
        .filter(|&name| name != "GPUSHIM_1")
        .collect();
    let committed: BTreeSet<_> = include_str!("exports.txt").lines().collect();
    let (extra, missing): (Vec<_>, Vec<_>) =
        (actual.difference(&committed).collect(), committed.difference(&actual).collect());
    assert!(
        extra.is_empty() && missing.is_empty(),
        "not in tests/exports.txt: {extra:?}\nnot exported: {missing:?}"
    );
    assert!(
        !actual.iter().any(|name| name.starts_with("cu")),
        "a program's own driver calls would be captured"
    );
}

#[test]
fn it_needs_only_the_c_runtime() {
    let dynamic =
        run(Command::new("readelf").arg("-d").arg(staged("lib/libgpushim.so.1")).env("LC_ALL", "C"));
    assert_has(&dynamic, "Library soname: [libgpushim.so.1]");
    for needed in dynamic.lines().filter(|line| line.contains("(NEEDED)")) {
        let allowed = ["[libc.so", "[libm.so", "[libdl.so", "[libpthread.so", "[libgcc_s.so", "[ld-linux"];
        assert!(allowed.iter().any(|name| needed.contains(name)), "{needed}");
    }
}

#[test]
fn it_survives_dlclose() {
    let scratch = tempfile::tempdir().unwrap();
    let program = scratch.path().join("unloader");
    run(compiler("gnu11").arg(fixture("unloader.c")).arg("-o").arg(&program).arg("-ldl"));
    let output = run(Command::new(program)
        .arg(staged("lib/libgpushim.so.1"))
        .env_clear()
        .env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")));
    assert_eq!(output, "16 MiB staged\n32 MiB staged\n");
}

fn assert_probe_works(program: &std::path::Path) {
    let mut command = Command::new(program);
    command
        .arg("init")
        .env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim"))
        .env("LD_LIBRARY_PATH", staged("lib"));
    assert_has(&run(&mut command), "init: GPUSHIM_OK");
}

#[test]
fn pkg_config_links_it_shared_and_static() {
    let scratch = tempfile::tempdir().unwrap();
    let program = scratch.path().join("probe");
    for (query, library) in [("--libs", "-lgpushim"), ("--static", "-l:libgpushim.a")] {
        let flags = run(Command::new("pkg-config")
            .args(["--cflags", "--libs", query, "gpushim"])
            .env("PKG_CONFIG_PATH", staged("lib/pkgconfig")));
        let script = format!("cc \"$0\" -o \"$1\" -ldl {}", flags.replace("-lgpushim", library));
        run(Command::new("sh").arg("-c").arg(script).arg(fixture("probe.c")).arg(&program));
        assert_probe_works(&program);
    }
}

#[test]
fn cmake_finds_it() {
    let scratch = tempfile::tempdir().unwrap();
    let project = format!(
        "cmake_minimum_required(VERSION 3.13)\nproject(probe C)\nfind_package(gpushim REQUIRED)\n\
         add_executable(probe \"{}\")\ntarget_link_libraries(probe gpushim::gpushim dl)\n",
        fixture("probe.c").display()
    );
    write(&scratch.path().join("CMakeLists.txt"), project);
    run(Command::new("cmake").arg(".").env("CMAKE_PREFIX_PATH", staged("")).current_dir(&scratch));
    run(Command::new("cmake").args(["--build", "."]).current_dir(&scratch));
    assert_probe_works(&scratch.path().join("probe"));
}
