//! `--report` and `--trace`.

use serde_json::Value;

use crate::shell;
use crate::support::assert_has;
use crate::support::machine::Machine;

/// The output with the process numbers and the times taken out, and single spaces.
fn without_figures(output: &str) -> Vec<String> {
    let is_fixed = |word: &&str| !(word.contains('.') && word.len() == 6);
    let line = |line: &str| {
        let line = line.split(" (process").next().unwrap();
        line.split_whitespace().filter(is_fixed).collect::<Vec<_>>().join(" ")
    };
    output.lines().map(line).collect()
}

#[test]
fn the_report_tells_copies_failures_and_leaks() {
    let output =
        shell(&Machine::new(), "$gpushim run --sim --report $ordinary start copy fail fork_and_exit leak");
    let expected = [
        "copied",
        "gpushim report for ordinary",
        "Copies: calls bytes seconds",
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
    assert_eq!(without_figures(&output), expected, "{output}");
}

#[test]
fn the_report_says_why_a_large_copy_was_not_sped_up() {
    let machine = Machine::new();
    for (setting, reason) in [
        ("GPUSHIM_THREADS=1", "fewer than two threads may be used"),
        ("GPUSHIM_SIM_FAIL=cuMemHostRegister=2", "staging failed"),
    ] {
        let output = shell(&machine, &format!("{setting} $gpushim run --sim --report $ordinary start copy"));
        assert_has(
            &without_figures(&output).join("\n"),
            format!("pageable to device 2 8.0 MiB driver: {reason}"),
        );
        assert_has(&output, "Failed driver calls: none\n  GPU memory never freed: none\n");
    }
}

#[test]
fn nothing_is_printed_unasked_or_by_a_process_that_used_no_gpu() {
    let script = "$gpushim run --sim $ordinary start copy leak; $gpushim run --sim --report $ordinary";
    assert_eq!(shell(&Machine::new(), script), "copied\n");
}

#[test]
fn a_bad_setting_is_named() {
    let output = shell(&Machine::new(), "GPUSHIM_REPORT=maybe $gpushim run --sim $ordinary start");
    assert_has(&output, "GPUSHIM_REPORT is \"maybe\", but it takes on or off");
}

#[test]
fn the_report_never_goes_into_a_data_file() {
    let script = "$gpushim run --sim --report $ordinary become_daemon start copy; cat data";
    assert_eq!(shell(&Machine::new(), script), "copied\n");
}

#[test]
fn a_report_or_trace_that_cannot_be_written_does_not_kill_the_program() {
    let script =
        "mkfifo pipe; (exec $gpushim run --sim --report $ordinary lose_reader start copy 3<>pipe 2>pipe)";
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
fn options_that_cannot_work_are_refused_before_the_program_starts() {
    let machine = Machine::new();
    for (options, complaint) in [
        ("--trace no/such/file", "cannot write the trace to no/such/file: No such file"),
        ("--trace .", "it is not a regular file"),
        ("--driver keep --report", "--report needs the driver layer"),
    ] {
        let output = shell(&machine, &format!("$gpushim run {options} echo ran || echo status $?"));
        assert!(output.starts_with("status 125\n"), "{output}");
        assert_has(&output, complaint);
    }
}
