//! The driver layer, under programs that know only the driver.

#[macro_use]
extern crate gpushim_test_attribute;

#[path = "../support/mod.rs"]
mod support;
use support::runner::main;

mod differential;
mod drivers;
mod report;
mod scope;
mod wrappers;

use std::process::Command;

use support::machine::Machine;
use support::staged;

/// The output of a shell script that must succeed. `$gpushim` is the command, `$ordinary` the program in
/// `c_tests/layer/ordinary`, and `$lib` the staged library folder.
fn shell(machine: &Machine, script: &str) -> String {
    let paths = [("gpushim", "bin/gpushim"), ("ordinary", "layer/ordinary"), ("lib", "lib")];
    let paths = paths.map(|(name, path)| (name, staged(path).display().to_string()));
    let mut variables: Vec<_> = paths.iter().map(|(name, path)| (*name, path.as_str())).collect();
    // The engine needs two threads, whatever this machine has.
    variables.push(("GPUSHIM_THREADS", "3"));
    let mut command = Command::new("/bin/sh");
    command.arg("-ec").arg(format!("cc() {{ command ${{CC:-cc}} \"$@\"; }}\n{}", machine.expand(script)));
    machine.output(command, &variables)
}
