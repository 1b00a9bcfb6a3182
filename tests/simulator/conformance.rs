//! The simulator against a transcript of the real driver, line for line.

use std::fs;
use std::process::Command;

use crate::support::{assert_has, repository, run, staged};

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// The pairs of lines in `differences.txt`.
fn allowances(text: &str) -> Vec<(&str, &str)> {
    let mut pairs = Vec::new();
    for paragraph in text.split("\n\n").skip(1) {
        let lines: Vec<_> = paragraph.lines().collect();
        let reason = lines.iter().take_while(|line| !line.starts_with("- ")).count();
        assert!(reason > 0 && reason < lines.len(), "a reason and its lines are needed in:\n{paragraph}");
        for pair in lines[reason..].chunks(2) {
            let both = pair[0].strip_prefix("- ").zip(pair.get(1).and_then(|line| line.strip_prefix("+ ")));
            pairs.push(both.unwrap_or_else(|| panic!("{pair:?} is not a '-' line and a '+' line")));
        }
    }
    pairs
}

/// The first line of each transcript names the machine, and is not compared.
fn complaints(real: &str, simulated: &str, mut allowed: Vec<(&str, &str)>) -> Vec<String> {
    let mut found = Vec::new();
    for pair in real.lines().zip(simulated.lines()).skip(1).filter(|(real, simulated)| real != simulated) {
        match allowed.iter().position(|allowance| *allowance == pair) {
            Some(used) => drop(allowed.remove(used)),
            None => found.push(format!("- {}\n+ {}", pair.0, pair.1)),
        }
    }
    found.extend(allowed.iter().map(|(line, _)| format!("stale in differences.txt: {line}")));
    if real.lines().count() != simulated.lines().count() {
        found.push("the lengths differ; a changed client needs a new transcript from a GPU".into());
    }
    found
}

#[test]
fn the_simulator_answers_as_the_driver_did() {
    let mut client = Command::new(staged("conformance/client"));
    let simulated = run(client.env_clear().env("LD_LIBRARY_PATH", staged("lib/gpushim/sim")));
    let (real, differences) = (
        read("c_tests/simulator/conformance/transcript.txt"),
        read("c_tests/simulator/conformance/differences.txt"),
    );
    assert!(real.starts_with("# NVIDIA") && simulated.starts_with("# gpushim simulated GPU"));
    let complaints = complaints(&real, &simulated, allowances(&differences));
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn the_manual_has_the_counts() {
    let calls = read("c_tests/simulator/conformance/transcript.txt")
        .lines()
        .filter(|line| line.contains(" -> "))
        .count();
    let differing = allowances(&read("c_tests/simulator/conformance/differences.txt")).len();
    let manual = read("docs/simulator-model.md").replace(',', "").replace('\n', " ");
    assert_has(&manual, format!("**{calls} calls**"));
    assert_has(&manual, format!("all but {differing} "));
}

#[test]
fn the_comparison_notices_what_it_should() {
    let count = |simulated, allowed: &[_]| complaints("# real\na\nb", simulated, allowed.to_vec()).len();
    assert_eq!(count("# other\na\nb", &[]), 0);
    assert_eq!(count("# other\na\nc", &[("b", "c")]), 0);
    assert_eq!(count("# other\na\nc", &[]), 1, "a difference that is not listed");
    assert_eq!(count("# other\na\nb", &[("b", "c")]), 1, "a stale entry");
    assert_eq!(count("# other\na", &[]), 1, "a missing line");
}
