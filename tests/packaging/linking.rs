//! The staged library as a linker and a loader see it.

use std::process::Command;

use crate::support::{assert_has, fixture, run, staged};

#[test]
fn it_needs_only_the_c_library() {
    let dynamic =
        run(Command::new("readelf").arg("-d").arg(staged("lib/libgpushim.so.1")).env("LC_ALL", "C"));
    assert_has(&dynamic, "Library soname: [libgpushim.so.1]");
    for needed in dynamic.lines().filter(|line| line.contains("(NEEDED)")) {
        let allowed = ["[libc.so", "[libm.so", "[libdl.so", "[libpthread.so", "[ld-linux"];
        assert!(allowed.iter().any(|name| needed.contains(name)), "{needed}");
    }
}

#[test]
fn stripped_it_is_under_three_mebibytes() {
    let stripped = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    run(Command::new("strip").arg(staged("lib/libgpushim.so.1")).arg("-o").arg(&stripped));
    let size = stripped.metadata().unwrap().len();
    assert!(size < 3 << 20, "it has {size} bytes");
}

#[test]
fn a_program_linked_against_an_unversioned_build_runs() {
    let scratch = tempfile::tempdir().unwrap();
    let script = r#"
        cc -shared -Wl,-soname,libgpushim.so.1,--whole-archive "$0/lib/libgpushim.a" -Wl,--no-whole-archive -o libgpushim.so
        cc "$1" -I"$0/include" -L. -lgpushim -Wl,--allow-shlib-undefined -ldl -o probe
        nm -D probe | grep ' gpushim_device_count$'
        LD_LIBRARY_PATH="$0/lib:$0/lib/gpushim/sim" ./probe init"#;
    let output = run(Command::new("sh")
        .args(["-ec", script])
        .args([staged(""), fixture("probe.c")])
        .current_dir(&scratch));
    assert_eq!(output.trim(), "U gpushim_device_count\ninit: GPUSHIM_OK");
}
