//! `gpushim doctor`.

mod files;
mod folder;
mod report;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use self::report::Report;
use crate::output;

#[derive(clap::Args)]
pub struct Options {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// A file or a folder, to be told how it would be read to a GPU (and a folder, written to)
    path: Option<PathBuf>,
}

pub fn main(options: &Options) -> ExitCode {
    let report = Report::gather(options.path.as_deref());
    match output::print(&report, options.json, text::write) {
        Err(error) => {
            eprintln!("gpushim doctor: cannot print the report: {error}");
            ExitCode::FAILURE
        }
        Ok(()) if report.is_healthy() => ExitCode::SUCCESS,
        Ok(()) => ExitCode::FAILURE,
    }
}
