//! One report for all the processes of a run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use gpushim_core::layer::{Report, TALLIES};

use super::variables::set;

pub struct Reporter {
    tallies: PathBuf,
    prints: bool,
    file: Option<File>,
}

impl Reporter {
    /// What cannot work is refused before the program starts.
    pub fn start(prints: bool, path: Option<&Path>) -> Result<Self> {
        let create = |path: &Path| {
            File::create(path).with_context(|| format!("cannot write the report to {}", path.display()))
        };
        let file = path.map(create).transpose()?;
        let folder = tempfile::Builder::new().prefix("gpushim-report-").tempdir();
        let tallies =
            std::path::absolute(folder.context("cannot make a folder for the report; set TMPDIR")?.keep())?;
        set(TALLIES, Some(tallies.clone().into()));
        // A process that cannot reach the folder then prints a report of its own.
        prints.then(|| set("GPUSHIM_REPORT", Some("on".into())));
        Ok(Self { tallies, prints, file })
    }

    /// A failure leaves the program's exit status as it is.
    pub fn finish(self) {
        let written = Report::read(&self.tallies).and_then(|report| {
            let saved = self
                .file
                .map_or(Ok(()), |mut file| file.write_all(format!("{:#}\n", report.to_json()).as_bytes()));
            if self.prints { io::stderr().write_all(report.to_string().as_bytes()).and(saved) } else { saved }
        });
        if let Err(error) = written.and(fs::remove_dir_all(&self.tallies)) {
            let _ = writeln!(
                io::stderr(),
                "gpushim run: cannot make the report from {}: {error}",
                self.tallies.display()
            );
        }
    }
}

/// Prints the report so far, for the Python package.
pub fn main(tallies: &Path) -> ExitCode {
    let printed = Report::read(tallies).and_then(|report| write!(io::stdout(), "{report}"));
    printed
        .inspect_err(|error| eprintln!("cannot read {}: {error}", tallies.display()))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
