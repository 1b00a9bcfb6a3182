//! `gpushim run` starts whatever would start without it, and changes nothing else about it.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{assert_has, compiler, fixture, make_setgid, outcome, run, staged, write};

/// A folder with `program`, which reports what it inherits.
fn folder(options: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    run(compiler("gnu11")
        .arg(fixture("inheritance.c"))
        .args(options)
        .arg("-o")
        .arg(folder.path().join("program")));
    folder
}

/// The report, once it has proved the same with `$run` empty and with each form of `gpushim run` there.
#[track_caller]
fn unchanged_report(folder: &TempDir, script: &str) -> String {
    let observe = |launcher: &str| {
        let mut shell = Command::new("bash");
        shell.args(["-c", &script.replace("$run", launcher), "bash"]).arg(staged("bin/gpushim"));
        let output = outcome(shell.env_clear().env("PATH", "/usr/bin:/bin").current_dir(folder));
        let report =
            fs::read(folder.path().join("report")).unwrap_or_else(|_| panic!("{launcher}: {output:?}"));
        fs::remove_file(folder.path().join("report")).unwrap();
        // The shell names the program that it starts in `_`.
        let lines = report.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"variable _="));
        (output, lines.map(|line| format!("{}\n", line.escape_ascii())).collect::<String>())
    };
    let alone = observe("");
    assert_eq!(alone.0, (Some(0), String::new()));
    for launcher in [r#""$1" run"#, r#""$1" run --sim --"#] {
        assert_eq!(observe(launcher), alone, "{launcher}");
    }
    alone.1
}

#[test]
fn ignored_blocked_and_pending_signals_pass_through() {
    let folder = folder(&[]);
    let report = unchanged_report(&folder, "trap '' PIPE HUP SEGV; exec $run ./program");
    assert_has(&report, "signal 11 ignored\nsignal 13 ignored\n");
    let report = unchanged_report(&folder, "exec $run ./program");
    assert!(!report.contains("signal 13"), "{report}");
    let blocking = r#"exec env --block-signal=USR1,PIPE bash -c 'kill -USR1 $$; exec "$@"' - $run ./program"#;
    assert_has(&unchanged_report(&folder, blocking), "signal 10 blocked, pending\nsignal 13 blocked\n");
}

#[test]
fn closed_descriptors_stay_closed_and_open_ones_open() {
    let folder = folder(&[]);
    for (redirection, line) in [
        ("<&-", "descriptor 0 -1"),
        (">&-", "descriptor 1 -1"),
        ("2>&-", "descriptor 2 -1"),
        ("<&- >&- 2>&-", "descriptor 0 -1\ndescriptor 1 -1\ndescriptor 2 -1"),
        ("7>>log", "descriptor 7 "),
    ] {
        assert_has(&unchanged_report(&folder, &format!("exec $run ./program {redirection}")), line);
    }
}

#[test]
fn arguments_and_variables_keep_their_bytes_and_order() {
    let script = r#"exec env Z=1 A=$'\xff' a.b=2 PATH=. $run program -- --help '' $'\xfe a' --sim --"#;
    let report = unchanged_report(&folder(&[]), script);
    let arguments = ["program", "--", "--help", "", r"\xfe a", "--sim", "--"];
    assert_has(&report, arguments.map(|text| format!("argument [{text}]\n")).concat());
    assert_has(&report, "variable Z=1\nvariable A=\\xff\nvariable a.b=2\n");
}

#[test]
fn a_script_without_a_shebang_and_a_name_that_is_not_utf_8_start() {
    let script = r#"echo 'exec ./program "$0" "$@"' >$'\xff'; chmod +x $'\xff'; exec env $run ./$'\xff' a"#;
    assert_has(&unchanged_report(&folder(&[]), script), "argument [./\\xff]\nargument [a]\n");
}

#[test]
fn the_umask_limits_and_priority_pass_through() {
    let script = "umask 027; ulimit -n 4 -s 256 -v 200000 -f 100; exec nice -n 19 $run ./program";
    let report = unchanged_report(&folder(&[]), script);
    assert_has(&report, "limit 7 4 4\n");
    assert_has(&report, "umask 27\nnice 19\n");
}

#[test]
fn a_static_program_starts() {
    assert_has(&unchanged_report(&folder(&["-static"]), "exec $run ./program"), "argument [./program]");
}

#[test]
fn a_setgid_program_starts_with_its_group() {
    let folder = folder(&[]);
    make_setgid(&folder.path().join("program"));
    assert_has(&unchanged_report(&folder, "exec $run ./program"), "group 65534\n");
}

/// As in a conda environment: the program is plain C, and a module that it opens needs a newer libgcc_s.
#[test]
fn a_programs_own_libgcc_s_is_the_one_that_it_gets() {
    let folder = TempDir::new().unwrap();
    for (name, text) in [
        ("libgcc.c", "int newer(void) { return 0; }"),
        ("libgcc.map", "GCC_99 { newer; };"),
        ("module.c", "int newer(void); int start(void) { return newer(); }"),
        ("host.c", "#include <dlfcn.h>\nint main(void) { return !dlopen(\"./module.so\", RTLD_NOW); }"),
    ] {
        write(&folder.path().join(name), text);
    }
    let script = r#"
        cc -shared -fPIC libgcc.c -Wl,-soname,libgcc_s.so.1,--version-script=libgcc.map -o libgcc_s.so.1
        cc -shared -fPIC module.c ./libgcc_s.so.1 -Wl,-rpath,'$ORIGIN' -o module.so
        cc host.c -ldl -o host
        ./host
        "$0" run --cufile replace -- ./host
        "$0" run --sim -- ./host
        if LD_PRELOAD=libgcc_s.so.1 ./host; then echo "the system's libgcc_s does no harm"; fi"#;
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).arg(staged("bin/gpushim")).env_remove("LD_LIBRARY_PATH");
    assert_eq!(run(shell.current_dir(&folder)), "");
}

/// The simulator's other libraries are not preloaded, but are often opened before a program's own modules.
#[test]
fn no_staged_library_needs_libgcc_s_or_exports_its_unwinder() {
    let libraries = run(Command::new("find").arg(staged("lib")).args(["-type", "f", "-name", "*.so*"]));
    assert_has(&libraries, "sim/libnvidia-ml.so.1");
    for library in libraries.lines() {
        let dynamic = run(Command::new("readelf").args(["-W", "--dynamic", "--dyn-syms", library]));
        assert!(
            !dynamic.contains("libgcc_s") && !dynamic.contains("_Unwind_"),
            "{library} must link gcc_eh statically, as crates/simulator/cuda/build.rs does"
        );
    }
}
