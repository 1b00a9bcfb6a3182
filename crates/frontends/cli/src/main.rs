//! The `gpushim` command.

mod bench;
mod doctor;
mod install;
mod output;
mod run;
mod simulator;

use std::process::ExitCode;

use clap::Parser;
use gpushim_core::settings::misspelt;

use self::simulator::MaybeSimulated;

/// Diagnoses and times this machine's GPU libraries, and runs unchanged programs with libgpushim.
#[derive(Parser)]
#[command(name = "gpushim", version)]
enum Command {
    /// Time copies and file loads beside the plain driver call and the pinned ceiling
    #[command(
        after_help = "Exit status: 0 if all was measured and every byte was right, 1 if not, 2 for bad usage."
    )]
    Bench(MaybeSimulated<bench::Options>),
    /// One of the other processes of `bench`
    #[command(hide = true)]
    BenchLoader(bench::loader::Share),
    /// Report what works on this machine, and the remedy for what does not
    #[command(
        after_help = "Exit status: 0 if a GPU works (and PATH can be read), 1 if not, 2 for bad usage."
    )]
    Doctor(MaybeSimulated<doctor::Options>),
    /// Print the settings that give programs the driver layer without `gpushim run`
    #[command(after_help = "Exit status: 0, also with no driver; 125 if gpushim fails, 2 for bad usage.")]
    Env(run::env::Options),
    /// The report so far of the processes that share a folder
    #[command(hide = true)]
    ReportOf { tallies: std::path::PathBuf },
    /// Run an unchanged program with faster copies, and with libgpushim in place of libgdrapi and libcufile
    #[command(
        after_help = "Exit status: the program's own; 125 if gpushim fails, 126 if the program cannot be run, 127 if it is not found."
    )]
    Run(run::Options),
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
    }
}
