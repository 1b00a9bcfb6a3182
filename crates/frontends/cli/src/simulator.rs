//! `--sim`, for the subcommands that use the GPU themselves.

use std::process::ExitCode;

use crate::install;

#[derive(clap::Args)]
pub struct MaybeSimulated<T: clap::Args> {
    /// Use the simulated GPUs instead of real ones
    #[arg(long)]
    sim: bool,
    #[command(flatten)]
    options: T,
}

impl<T: clap::Args> MaybeSimulated<T> {
    pub fn run(&self, subcommand: fn(&T) -> ExitCode) -> ExitCode {
        if self.sim
            && let Err(complaint) = choose_simulator()
        {
            eprintln!("gpushim: {complaint:#}");
            return ExitCode::FAILURE;
        }
        subcommand(&self.options)
    }
}

/// The environment carries the choice to the other processes of `bench` too.
fn choose_simulator() -> anyhow::Result<()> {
    let folder = install::library_folder()?.join("gpushim/sim");
    for variable in ["GPUSHIM_LIBCUDA", "GPUSHIM_LIBGDRAPI", "GPUSHIM_LIBCUFILE"] {
        // SAFETY: this process has started no thread.
        unsafe { std::env::set_var(variable, &folder) };
    }
    eprintln!("These GPUs are simulated, so the results say nothing about this machine's own.");
    Ok(())
}
