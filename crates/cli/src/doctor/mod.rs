//! `gpushim doctor`.

mod report;
mod text;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use self::report::Report;

#[derive(clap::Args)]
pub struct Options {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// A file, to be told how it would be read to a GPU
    path: Option<PathBuf>,
}

pub fn main(options: &Options) -> ExitCode {
    let report = Report::gather(options.path.as_deref());
    let mut out = anstream::stdout().lock();
    let printed = match options.json {
        true => serde_json::to_writer_pretty(&mut out, &report)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out)),
        false => text::write(&mut out, &report),
    };
    match printed {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("gpushim doctor: cannot print the report: {error}");
            ExitCode::FAILURE
        }
        _ if report.is_healthy() => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
