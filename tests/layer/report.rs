//! `--report` and `--trace`.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::shell;
use crate::support::machine::Machine;
use crate::support::{assert_has, run, staged};

/// The output with the times and speeds taken out, and single spaces.
fn without_figures(output: &str) -> Vec<String> {
    let line = |line: &str| {
        let words = Vec::from_iter(line.split_whitespace().chain([""]));
        let is_figure = |pair: &[&str]| {
            pair[0].contains('.') && pair[0].parse::<f64>().is_ok() && !pair[1].contains("iB")
        };
        Vec::from_iter(words.windows(2).filter(|pair| !is_figure(pair)).map(|pair| pair[0])).join(" ")
    };
    output.lines().map(line).collect()
}

#[test]
fn the_report_tells_the_verdict_then_advice_copies_failures_and_leaks() {
    let expected = [
        "copied",
        "gpushim report for 1 x ordinary",
        "The layer sped up 12.0 MiB of copies, which ran at GB/s.",
        "Copies took s, and pinning memory s. Time saved: s (an estimate).",
        "The largest things that were left to the driver:",
        "s for 100 B in 1 x pageable to device: too small",
        "To gain, join them into copies of 2 MiB or more, or keep the data on the GPU.",
        "Copies and pinning: calls bytes seconds",
        "device to device 1 1.0 KiB driver: not between pageable and device memory",
        "device to pageable 1 4.0 MiB sped up",
        "pageable to device 2 8.0 MiB sped up",
        "pageable to device 1 100 B driver: too small",
        "Failed driver calls:",
        "2 x cuDeviceGet: CUDA_ERROR_INVALID_DEVICE (101)",
        "2 x cuMemFree_v2: CUDA_ERROR_INVALID_VALUE (1)",
        "GPU memory never freed:",
        "2 x cuMemAlloc_v2: 3.0 MiB in all",
    ];
    for launcher in ["$gpushim run --sim --report", "GPUSHIM_REPORT=on $gpushim run --sim"] {
        let output =
            shell(&Machine::new(), &format!("{launcher} $ordinary start probe copy fail fork_and_exit leak"));
        assert_eq!(without_figures(&output), expected, "{output}");
    }
}

fn report_of(machine: &Machine, variables: &str, command: &str) -> Value {
    shell(machine, &format!("{variables} $gpushim run --sim --report-file 'a report' {command}"));
    serde_json::from_slice(&std::fs::read(machine.path("a report")).unwrap()).unwrap()
}

#[test]
fn one_report_covers_every_process_however_it_ends() {
    let command =
        "sh -c 'for end in vanish be_terminated be_killed; do $ordinary start copy $end; done; true'";
    let report = report_of(&Machine::new(), "", command);
    assert_eq!(
        (&report["processes"][0]["what"], &report["processes"][0]["count"]),
        (&"ordinary".into(), &3.into())
    );
    assert_eq!(report["sped_up_copy_bytes"], 36 << 20);
    assert_eq!(report["not_sped_up"][0]["count"], 3);
}

#[test]
fn a_process_that_outlives_the_report_prints_its_own() {
    let script = r#"$gpushim run --sim --report sh -c '$ordinary start copy outlive_report >out &
                    until test -s out; do sleep 0.01; done'"#;
    assert_eq!(shell(&Machine::new(), script).matches("gpushim report for 1 x ordinary").count(), 2);
}

#[test]
fn the_estimate_comes_from_timing_the_driver_on_a_sample() {
    let report = report_of(&Machine::new(), "", "$ordinary start copy_much");
    let sampled = report["copies"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["left_to_driver"] == "timed for the estimate");
    assert_eq!(sampled.unwrap()["bytes"], 12 << 20, "{report}");
    assert_eq!(
        (&report["sped_up_copy_bytes"], &report["sped_up_pinned_bytes"]),
        (&(212 << 20).into(), &(16 << 20).into())
    );
    assert_ne!(report["estimated_seconds_saved"], 0.0);
}

#[test]
fn the_report_and_the_doctor_say_why_a_large_copy_is_not_sped_up() {
    let machine = Machine::new();
    for (setting, reason) in [
        ("GPUSHIM_THREADS=1", "fewer than two threads may be used"),
        ("GPUSHIM_STAGING=off", "GPUSHIM_THREADS or GPUSHIM_STAGING turns staging off"),
    ] {
        let report = report_of(&machine, setting, "$ordinary start copy");
        assert_eq!(report["verdict"], "The layer made nothing faster.");
        let mut rows = report["not_sped_up"].as_array().unwrap().iter();
        let advice = rows.find(|row| row["left_to_driver"] == reason).unwrap()["advice"].as_str().unwrap();
        assert_has(
            &shell(&machine, &format!("{setting} $gpushim doctor --sim")),
            format!("`gpushim run`: no; {reason}; {advice}"),
        );
    }
    assert_has(&shell(&machine, "$gpushim doctor --sim"), "faster copies by `gpushim run`: works");
    let report = report_of(&machine, "GPUSHIM_SIM_FAIL=cuMemHostRegister=2", "$ordinary start copy");
    assert_has(&report["not_sped_up"].to_string(), "staging failed");
    assert_eq!(
        (&report["failed_calls"], &report["never_freed"]),
        (&Value::Array(vec![]), &Value::Array(vec![]))
    );
}

#[test]
fn nothing_is_printed_unasked_and_a_layer_that_was_passed_by_is_named() {
    let machine = Machine::new();
    let script =
        "$gpushim run --sim $ordinary start copy leak; $gpushim run --sim --report-file json $ordinary start";
    assert_eq!(shell(&machine, script), "copied\n");
    let script = r#"$gpushim run --sim --report sh -c 'LD_PRELOAD= LD_LIBRARY_PATH=${LD_LIBRARY_PATH#*:} $ordinary start copy'"#;
    assert_has(&shell(&machine, script), "\ngpushim report\n  No process used CUDA through the layer.");
}

#[test]
fn the_command_passes_signals_on_and_ends_as_the_program_did() {
    let run = |script: &str| {
        let mut command = Command::new(staged("bin/gpushim"));
        command
            .args(["run", "--sim", "--report", "sh", "-c", script])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.spawn().unwrap()
    };
    assert_eq!(run("exit 7").wait().unwrap().code(), Some(7));
    for (signal, script, ending) in [
        (libc::SIGTERM, "echo; exec sleep 100", (None, Some(libc::SIGTERM))),
        (libc::SIGUSR1, "trap 'exit 9' USR1; echo; while sleep 0.01; do :; done", (Some(9), None)),
        (libc::SIGKILL, "echo; exec sleep 1000", (None, Some(libc::SIGKILL))),
    ] {
        let mut child = run(script);
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        // SAFETY: the call takes no pointer.
        unsafe { libc::kill(child.id() as _, signal) };
        // The pipes close only once the program has ended too.
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.status.signal()), ending);
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).contains("gpushim report"),
            signal != libc::SIGKILL
        );
    }
}

#[test]
fn the_command_keeps_none_of_the_programs_pipes_open() {
    // The program goes on only once its reader has seen the end of the pipe.
    let script = "mkfifo closed
        $gpushim run --sim --report sh -c 'exec >&- 7>&-; timeout 20 cat closed >/dev/null && echo went on >&2' 7>&1 |
            { cat; timeout 20 sh -c 'echo >closed'; }";
    let output = shell(&Machine::new(), script);
    assert_has(&output, "went on");
    assert_has(&output, "gpushim report");
}

#[test]
fn ctrl_c_reaches_a_program_that_makes_its_own_process_group() {
    let machine = Machine::new();
    let terminal = "
import os, pty, sys
child, terminal = pty.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
os.read(terminal, 1)
os.write(terminal, b'\\3')
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))";
    let program = "
import os, signal, time
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.setpgid(0, 0)
print(flush=True)
time.sleep(30)";
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let mut command = Command::new(&python);
    command.args(["-c", terminal]).arg(staged("bin/gpushim")).current_dir(machine.path(""));
    command.args(["run", "--sim", "--report-file", "report", &python, "-c", program]);
    assert_eq!(run(&mut command), "-2\n");
}

#[test]
fn a_bad_setting_is_named() {
    let output = shell(&Machine::new(), "GPUSHIM_REPORT=maybe $gpushim run --sim $ordinary start");
    assert_has(&output, "GPUSHIM_REPORT is \"maybe\", but it takes on or off");
}

#[test]
fn the_report_never_goes_into_a_data_file() {
    let script = "GPUSHIM_REPORT=on $gpushim run --sim $ordinary become_daemon start copy; cat data";
    assert_eq!(shell(&Machine::new(), script), "copied\n");
}

#[test]
fn a_report_or_trace_that_cannot_be_written_does_not_kill_the_program() {
    let script = "mkfifo pipe; (GPUSHIM_REPORT=on exec $gpushim run --sim $ordinary lose_reader start copy 3<>pipe 2>pipe)";
    assert_eq!(shell(&Machine::new(), script), "copied\n");
    // The simulator's memory would count as a file, so the driver does not start.
    let script = "GPUSHIM_SIM_FAIL=cuInit=100 $gpushim run --sim --trace trace \
                  sh -c 'ulimit -f 1; for _ in 1 2 3 4; do $ordinary start || exit; done'";
    let machine = Machine::new();
    assert_has(&shell(&machine, script), "the trace ends here");
    serde_json::from_slice::<Vec<Value>>(&std::fs::read(machine.path("trace")).unwrap()).unwrap();
}

#[test]
fn a_signal_during_the_trace_may_exit_or_return() {
    let machine = Machine::new();
    for (action, status) in [("exit_in_trace", libc::SIGUSR1), ("signal_in_trace", 0)] {
        let events =
            trace(&machine, &format!("sh -c 'timeout 20 $ordinary start {action}; test $? = {status}'"));
        assert_eq!(events.iter().filter(|event| event["name"] == "cuMemFree_v2").count(), 1, "{action}");
    }
}

fn trace(machine: &Machine, command: &str) -> Vec<Value> {
    shell(machine, &format!("echo old >'a trace'; $gpushim run --sim --trace 'a trace' {command}"));
    serde_json::from_slice(&std::fs::read(machine.path("a trace")).unwrap()).unwrap()
}

#[test]
fn the_trace_holds_the_events_of_every_process() {
    let machine = Machine::new();
    let events = trace(&machine, "sh -c 'cd /; for _ in 1 2 3; do $ordinary start copy fail & done; wait'");
    let named = |name: &'static str| events.iter().filter(move |event| event["name"] == name);
    assert_eq!(named("process_name").filter(|event| event["args"]["name"] == "ordinary").count(), 3);
    assert_eq!(named("cuDeviceGet").filter(|event| event["args"]["code"] == 101).count(), 6);
    assert_eq!(named("cuMemFree_v2").filter(|event| event["cat"] == "memory").count(), 3);
    let expected = serde_json::json!({"kind": "device to pageable", "bytes": 4 << 20, "outcome": "sped up"});
    let is_download = |event: &&Value| event["args"] == expected && event["dur"].as_f64().unwrap() > 0.0;
    assert_eq!(named("cuMemcpyAsync").filter(is_download).count(), 3);
    assert!(trace(&machine, "true").is_empty());
}

#[test]
fn the_trace_is_whole_however_a_process_ends() {
    let command =
        "sh -c 'for end in vanish be_terminated be_killed; do $ordinary start copy $end; done; true'";
    let events = trace(&Machine::new(), command);
    assert_eq!(events.iter().filter(|event| event["name"] == "cuMemFree_v2").count(), 3);
}

#[test]
fn a_forgotten_file_name_does_not_cost_the_program() {
    let script = "cp $ordinary binary; echo '#!/bin/sh' >script; cat binary script >before
        for flag in --trace --report-file; do for program in binary script; do
            $gpushim run --sim $flag ./$program true || echo status $?
        done; done; cat binary script | cmp - before";
    let output = shell(&Machine::new(), script);
    assert_eq!((output.matches("status 125").count(), output.matches("is a program").count()), (4, 4));
}

#[test]
fn options_that_cannot_work_are_refused_before_the_program_starts() {
    let machine = Machine::new();
    for (options, complaint) in [
        ("--trace no/such/file", "cannot write the trace to no/such/file: No such file"),
        ("--trace .", "it is not a regular file"),
        ("--report-file no/such/file", "cannot write the report to no/such/file: No such file"),
        ("--driver keep --report", "--report needs the driver layer"),
    ] {
        let output = shell(&machine, &format!("$gpushim run {options} echo ran || echo status $?"));
        assert!(output.starts_with("status 125\n"), "{output}");
        assert_has(&output, complaint);
    }
}
