//! The `gpushim` command.

mod bench;
mod doctor;
mod install;
mod manual;
mod output;
mod run;
mod simulator;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use gpushim_core::settings::misspelt;

use self::simulator::MaybeSimulated;

/// Diagnoses and times this machine's GPU libraries, and runs unchanged programs with libgpushim.
#[derive(Parser)]
#[command(
    name = "gpushim",
    version,
    after_help = "Exit status:
  0  Help or the version was printed.
  2  Bad usage.
Each command's help lists its own."
)]
enum Command {
    /// Time copies and file loads beside the plain driver call and the pinned ceiling
    #[command(after_help = "Exit status:
  0  All was measured, and every byte was right.
  1  It was not.
  2  Bad usage.")]
    Bench(MaybeSimulated<bench::Options>),
    /// One of the other processes of `bench`
    #[command(hide = true)]
    BenchLoader(bench::loader::Share),
    /// Report what works on this machine, and the remedy for what does not
    #[command(after_help = "Exit status:
  0  A GPU works, and PATH can be read.
  1  No GPU works, PATH cannot be read, or the report cannot be printed.
  2  Bad usage.")]
    Doctor(MaybeSimulated<doctor::Options>),
    /// Print the settings that give programs the driver layer without `gpushim run`
    #[command(after_help = "Exit status:
    0  The settings were printed, also where there is no driver.
    2  Bad usage.
  125  gpushim itself failed.")]
    Env(run::env::Options),
    /// The report so far of the processes that share a folder
    #[command(hide = true)]
    ReportOf { tallies: PathBuf },
    /// Run an unchanged program with faster copies, and with libgpushim in place of libgdrapi and libcufile
    #[command(after_help = "Exit status: the program's own, or its signal. If it does not start:
    2  Bad usage.
  125  gpushim itself failed.
  126  The program cannot be run.
  127  The program was not found.")]
    Run(run::Options),
    /// Write the man pages and the shells' completions under a prefix's share/
    #[command(hide = true)]
    WriteManual { share: PathBuf },
}

fn main() -> ExitCode {
    let command = Command::parse();
    gpushim::logging::install();
    if let Some((variable, names)) = misspelt::note_for_descendants() {
        // SAFETY: this process has started no thread.
        unsafe { std::env::set_var(variable, names) };
    }
    match command {
        Command::Bench(options) => options.run(bench::main),
        Command::BenchLoader(share) => bench::exit_code(bench::loader::serve(&share)),
        Command::Doctor(options) => options.run(doctor::main),
        Command::Env(options) => run::env::main(&options),
        Command::ReportOf { tallies } => run::report::main(&tallies),
        Command::Run(options) => run::main(&options),
        Command::WriteManual { share } => manual::main(&Command::command(), &share),
    }
}
