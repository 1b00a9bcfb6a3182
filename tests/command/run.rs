//! `gpushim run`: its own exit codes, the variables that it sets, and how it finds the libraries.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

use crate::support::machine::Machine;
use crate::support::{assert_has, outcome, run, skip, staged};

fn gpushim(arguments: &[&str]) -> Command {
    let mut command = Command::new(staged("bin/gpushim"));
    command.args(arguments).env_clear().env("PATH", "/usr/bin:/bin");
    command
}

/// A copy of the staged tree, under a name that `LD_PRELOAD` cannot hold.
fn awkward_prefix(machine: &Machine) -> PathBuf {
    let prefix = machine.path("My Tools: 2");
    fs::create_dir(&prefix).unwrap();
    run(Command::new("cp").arg("-R").args([staged("bin"), staged("lib")]).arg(&prefix));
    prefix
}

#[test]
fn help_version_and_exit_codes() {
    assert_eq!(run(&mut gpushim(&["--version"])), format!("gpushim {}\n", env!("CARGO_PKG_VERSION")));
    assert_has(&run(&mut gpushim(&["run", "--help"])), "--sim");
    for (arguments, status) in [
        (&["dance"][..], 2),
        (&["run"], 2),
        (&["run", "no-such-program"], 127),
        (&["run", "/etc/passwd"], 126),
        (&["run", "sh", "-c", "exit 42"], 42),
    ] {
        assert_eq!(outcome(&mut gpushim(arguments)).0, Some(status), "{arguments:?}");
    }
}

#[test]
fn the_help_the_man_pages_and_the_completions_agree() {
    let read = |file: &str| fs::read_to_string(staged("share").join(file)).unwrap().replace("\\-", "-");
    let completions = [
        "bash-completion/completions/gpushim",
        "fish/vendor_completions.d/gpushim.fish",
        "zsh/site-functions/_gpushim",
    ]
    .map(read);
    assert!(completions.iter().all(|script| !script.contains("write-manual")));
    for (name, statuses) in [
        ("bench", &[0, 1, 2][..]),
        ("doctor", &[0, 1, 2]),
        ("env", &[0, 2, 125]),
        ("run", &[2, 125, 126, 127]),
    ] {
        let (help, page) =
            (run(&mut gpushim(&[name, "--help"])), read(&format!("man/man1/gpushim-{name}.1")));
        assert_has(&read("man/man1/gpushim.1"), format!("gpushim-{name}(1)"));
        for status in statuses {
            [&help, &page].iter().for_each(|text| assert_has(text, format!(" {status}  ")));
        }
        // fish and zsh evaluate a value's description, which the generator does not quote for that.
        for value in help.lines().filter(|line| line.trim().starts_with("- ")) {
            assert!(!value.contains(['"', '`', '$']), "{value}");
        }
        for option in help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next()) {
            completions.iter().chain([&page]).for_each(|text| assert_has(text, option));
        }
    }
    let script = r#"source "$0"; COMP_WORDS=(gpushim run --tr) COMP_CWORD=2; _gpushim gpushim --tr run; echo "${COMPREPLY[@]}""#;
    let offered = run(Command::new("bash")
        .args(["-c", script])
        .arg(staged("share/bash-completion/completions/gpushim")));
    assert_eq!(offered, "--trace\n");
}

#[test]
fn run_keeps_the_users_lists() {
    let mut command = gpushim(&["run", "--sim", "--", "printenv", "LD_PRELOAD", "LD_LIBRARY_PATH"]);
    let output = run(command.env("LD_PRELOAD", "libm.so.6").env("LD_LIBRARY_PATH", "/mine"));
    assert!(output.starts_with("libm.so.6:/") && output.ends_with("/gpushim/sim:/mine\n"), "{output}");
    assert!(
        run(gpushim(&["run", "--sim", "printenv", "LD_LIBRARY_PATH"]).env("LD_LIBRARY_PATH", ""))
            .ends_with("/sim\n")
    );
}

#[test]
fn run_works_from_a_folder_with_spaces_and_says_what_is_missing() {
    let machine = Machine::new();
    let prefix = awkward_prefix(&machine);
    let moved = || {
        let mut command = Command::new(prefix.join("bin/gpushim"));
        command
            .args(["run", "--sim", "sh", "-c", "./probe init gdrcopy"])
            .env("TMPDIR", machine.path(""))
            .current_dir(machine.path(""));
        command
    };
    assert_eq!(run(&mut moved()), "init: GPUSHIM_OK \ngdrcopy: GPUSHIM_OK \n");
    fs::remove_file(prefix.join("lib/gpushim/preload/libgdrapi.so.2")).unwrap();
    let (status, output) = outcome(&mut moved());
    assert_eq!(status, Some(125));
    assert_has(&output, "libgdrapi.so.2 is missing");
}

#[test]
fn a_child_of_another_user_follows_the_link_too() {
    const AS_NOBODY: &str = "setpriv --reuid=65534 --regid=65534 --clear-groups";
    if outcome(Command::new("sh").args(["-c", &format!("{AS_NOBODY} true")])).0 != Some(0) {
        skip("needs root");
    }
    let machine = Machine::new();
    let prefix = awkward_prefix(&machine);
    run(Command::new("chmod").args(["-R", "a+rX"]).arg(machine.path("")));
    for (name, mode) in [("open", 0o755), ("earlier", 0o755), ("earlier/gpushim-0", 0o700), ("closed", 0o700)]
    {
        fs::create_dir(machine.path(name)).unwrap();
        fs::set_permissions(machine.path(name), Permissions::from_mode(mode)).unwrap();
    }
    for scratch in ["@/open", "@/earlier", "@/closed"] {
        let script = format!(
            r#"umask 077; "$0" run --sim -- {AS_NOBODY} sh -c 'grep -o -m1 "My Tools.*libgpushim.so.*" /proc/self/maps'"#
        );
        let mut command = Command::new("sh");
        command.args(["-c", &script]).arg(prefix.join("bin/gpushim"));
        let output = machine.output(command, &[("TMPDIR", scratch)]);
        assert_eq!(output, "My Tools: 2/lib/libgpushim.so.1\n", "{scratch}");
    }
    remove_link_outside(&machine, "@/closed");
}

#[test]
fn a_link_folder_that_others_can_change_is_passed_over() {
    let machine = Machine::new();
    awkward_prefix(&machine);
    let links = machine.path(&format!("gpushim-{}", machine.path("probe").metadata().unwrap().uid()));
    fs::create_dir(&links).unwrap();
    fs::set_permissions(&links, Permissions::from_mode(0o777)).unwrap();
    remove_link_outside(&machine, "@");
    assert_eq!(fs::read_dir(links).unwrap().count(), 0);
}

/// Checks that the command makes its folder elsewhere than in `scratch`, and tidies it away.
fn remove_link_outside(machine: &Machine, scratch: &str) {
    let mut command = Command::new(machine.path("My Tools: 2/bin/gpushim"));
    command.args(["run", "--sim", "printenv", "LD_LIBRARY_PATH"]);
    let folders = machine.output(command, &[("TMPDIR", scratch)]);
    let folder = folders.split_once("/gpushim/drop-ins").unwrap().0;
    assert!(folder.starts_with("/tmp/gpushim-"), "{folders}");
    fs::remove_dir_all(folder).unwrap();
}
