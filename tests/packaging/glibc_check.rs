//! The check by which `make dist` refuses a binary that an old glibc cannot load.

use std::process::Command;

use crate::support::{assert_has, repository, run, write};

/// The verdict on a folder with one library that calls `function`, or with no binary at all.
fn check(glibc: &str, function: Option<&str>) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    let name = function.unwrap_or("nothing");
    write(&folder.path().join("a.c"), format!("int {name}(void); int call(void) {{ return {name}(); }}"));
    if function.is_some() {
        run(Command::new("cc").args(["-shared", "-fPIC", "a.c"]).current_dir(&folder));
    }
    let script = repository().join("packaging/check-glibc.sh");
    let output = Command::new(script).arg(glibc).arg(folder.path()).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn it_passes_only_what_that_glibc_has() {
    // getrandom came with glibc 2.25.
    for (glibc, function, passes, message) in [
        ("2.25", Some("getrandom"), true, "need no more than glibc 2.25"),
        ("2.9", Some("getrandom"), false, "a.out needs GLIBC_2.25"),
        ("2.28", Some("from_the_future"), false, "have no version: from_the_future"),
        ("2.28", None, false, "holds no program"),
    ] {
        let (passed, output) = check(glibc, function);
        assert_has(&output, message);
        assert_eq!(passed, passes, "{output}");
    }
}
