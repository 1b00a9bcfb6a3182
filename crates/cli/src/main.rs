//! The `gpushim` command.

mod doctor;
mod install;
mod run;

use std::process::ExitCode;

use clap::Parser;

/// Diagnoses this machine's GPU libraries, and runs unchanged programs with libgpushim.
#[derive(Parser)]
#[command(name = "gpushim", version)]
enum Command {
    /// Report what works on this machine, and the remedy for what does not
    #[command(
        after_help = "Exit status: 0 if a GPU works (and PATH can be read), 1 if not, 2 for bad usage."
    )]
    Doctor(doctor::Options),
    /// Run a program with libgpushim in place of libgdrapi, libcufile and its own wrappers
    #[command(
        after_help = "Exit status: the program's own; 125 if gpushim fails, 126 if the program cannot be run, 127 if it is not found."
    )]
    Run(run::Options),
}

fn main() -> ExitCode {
    let command = Command::parse();
    gpushim::logging::install();
    match command {
        Command::Doctor(options) => doctor::main(&options),
        Command::Run(options) => run::main(&options),
    }
}
