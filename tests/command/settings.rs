//! Misspelt variables, and `--sim` for `doctor` and `bench`.

use std::process::Command;

use crate::support::{assert_has, outcome, repository, run, staged};

fn gpushim(arguments: &[&str]) -> Command {
    let mut command = Command::new(staged("bin/gpushim"));
    command.args(arguments).env_clear().env("PATH", "/usr/bin:/bin");
    command
}

#[test]
fn doctor_and_bench_take_the_simulator_over_the_users_choice() {
    let simulated = |arguments| run(gpushim(arguments).env("GPUSHIM_LIBCUDA", "/no/such/folder"));
    let report = simulated(&["doctor", "--sim"]);
    assert_has(&report, "CUDA works on 2 of 2 GPUs");
    assert_has(&report, "These GPUs are simulated");
    assert_has(&simulated(&["bench", "--sim", "--mappings-only"]), "All bytes were verified");
}

#[test]
fn a_misspelt_variable_gets_one_warning() {
    let warning = "there is no setting GPUSHIM_THREDS; the nearest is GPUSHIM_THREADS\n";
    let example = staged("examples/round_trip");
    let mut alone = Command::new(&example);
    alone.env("GPUSHIM_LIBCUDA", "/no/such/folder");
    let mut twice = gpushim(&["run", "--", "sh", "-c", "$0; $0", example.to_str().unwrap()]);
    twice.env("GPUSHIM_LIBCUDA", "/no/such/folder");
    for mut command in [alone, twice, gpushim(&["doctor", "--sim"])] {
        let (_, output) = outcome(command.env("GPUSHIM_THREDS", "2"));
        assert_eq!(output.matches(warning).count(), 1, "{command:?}: {output}");
        assert_eq!(output.matches("there is no setting").count(), 1, "{command:?}: {output}");
    }
}

#[test]
fn a_misspelt_control_of_the_simulator_is_refused() {
    let (status, output) = outcome(gpushim(&["doctor", "--sim"]).env("GPUSHIM_SIM_DEVICE", "1"));
    assert_eq!(status, Some(1));
    assert_has(&output, "GPUSHIM_SIM_DEVICE; the nearest is GPUSHIM_SIM_DEVICES");
}

#[test]
fn every_documented_setting_is_known() {
    let read = |page| std::fs::read_to_string(repository().join(page)).unwrap();
    let manual = read("docs/settings.md") + &read("docs/simulator.md");
    let first_cells = manual.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let names: Vec<&str> =
        first_cells.flat_map(|cell| cell.split('`')).filter(|word| word.starts_with("GPUSHIM_")).collect();
    assert!(names.len() > 20, "{names:?}");
    let in_lower_case = names.iter().map(|name| (name.to_lowercase(), ""));
    let output = run(gpushim(&["run", "true"]).envs(in_lower_case));
    for name in names {
        assert_has(&output, format!("{}; the nearest is {name}\n", name.to_lowercase()));
    }
}
