//! `gpushim env`.

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{assert_has, run, staged};

const AWKWARD: &str = r#"it's a "folder" of 100% \ `x` $HOME"#;

/// Runs a script, in which `$gpushim` is the command of an installation with that name.
fn shell(script: &str) -> (String, String) {
    let scratch = TempDir::new().unwrap();
    let prefix = scratch.path().join(AWKWARD);
    std::fs::create_dir(&prefix).unwrap();
    run(Command::new("cp").arg("-a").args([staged("bin"), staged("lib")]).arg(&prefix));
    let (mut command, gpushim) = (Command::new("sh"), prefix.join("bin/gpushim"));
    command.args(["-ec", script]).current_dir(&scratch).env_clear().env("PATH", "/usr/bin:/bin");
    command.env("LD_LIBRARY_PATH", format!("{}:{AWKWARD}", staged("lib/gpushim/sim").display()));
    command.env("gpushim", &gpushim).env("ordinary", staged("layer/ordinary")).env("GPUSHIM_THREADS", "2");
    (run(&mut command), gpushim.display().to_string())
}

#[test]
fn a_shell_gets_what_the_command_would_set_however_often_it_asks() {
    let (said, _) = shell(
        r#"expected=$("$gpushim" run printenv LD_LIBRARY_PATH)
           for _ in 1 2; do eval "$("$gpushim" env)"; test "$(printenv LD_LIBRARY_PATH)" = "$expected"; done
           GPUSHIM_REPORT=on "$ordinary" start copy"#,
    );
    assert_has(&said, "The layer sped up 12.0 MiB");
}

#[test]
fn json_has_the_same_value() {
    let (said, _) = shell(r#""$gpushim" env --format JSON; "$gpushim" run printenv LD_LIBRARY_PATH"#);
    let (json, value) = said.trim_end().split_once('\n').unwrap();
    assert_eq!(serde_json::from_str::<Value>(json).unwrap(), serde_json::json!({"LD_LIBRARY_PATH": value}));
}

#[test]
fn an_image_and_a_service_start_the_command_where_the_driver_is() {
    let (said, gpushim) = shell(r#""$gpushim" env --format dockerfile --cufile keep"#);
    let words: Vec<String> = serde_json::from_str(said.strip_prefix("ENTRYPOINT ").unwrap()).unwrap();
    assert_eq!(words, [&gpushim, "run", "--cufile=keep", "--"]);
    let (said, _) = shell(r#""$gpushim" env --format systemd"#);
    assert!(
        said.ends_with("/it's a \\\"folder\\\" of 100%% \\\\ `x` $$HOME/bin/gpushim\" \"env\"\n"),
        "{said}"
    );
}
