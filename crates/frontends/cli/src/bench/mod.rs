//! `gpushim bench`.

mod bare;
mod copies;
mod files;
pub mod loader;
mod mappings;
mod parallel;
mod plain;
mod race;
mod sample_file;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use anyhow::{Context, Result, ensure};
use gpushim::gpu::Device;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use self::plain::Plain;
use self::race::Row;
use self::sample_file::SampleFile;
use crate::output;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Options {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// The most that one copy or load moves
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = parse_size)]
    max_size: usize,
    /// Leave out the file loads
    #[arg(long, conflicts_with = "file")]
    copies_only: bool,
    /// Time only mappings of device memory for the CPU
    #[arg(long, conflicts_with_all = ["file", "copies_only"])]
    mappings_only: bool,
    /// The file to load. It is only read, and dropped from the page cache [default: a temporary one in
    /// $TMPDIR or /var/tmp]
    file: Option<PathBuf>,
}

fn parse_size(text: &str) -> Result<usize> {
    let size = parse_size::Config::new().with_binary().parse_size(text.trim());
    let size = size.ok().and_then(|size| usize::try_from(size).ok()).unwrap_or(0);
    ensure!(size >= MIB, "it takes a size from 1M, such as 256M");
    Ok(size)
}

#[derive(Serialize)]
struct Report {
    version: &'static str,
    device: String,
    cpus: usize,
    rows: Vec<Row>,
    mappings: mappings::Report,
}

pub fn main(options: &Options) -> ExitCode {
    let print = |report| output::print(&report, options.json, text::write).context("cannot print the report");
    exit_code(measure(options).and_then(print))
}

pub fn exit_code(outcome: Result<()>) -> ExitCode {
    outcome.map_or_else(
        |error| {
            eprintln!("gpushim bench: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn measure(options: &Options) -> Result<Report> {
    let given = options.file.as_deref().map(|path| SampleFile::open(path, options.max_size)).transpose()?;
    let device = Device::implied().context("there is no GPU to time (`gpushim doctor` says more)")?;
    let plain = Plain::on(device)?;
    let copies = copies::plan(if options.mappings_only { 0 } else { options.max_size });
    let loads_files = !options.copies_only && !options.mappings_only;
    let steps = copies.len() + mappings::ROWS + if loads_files { files::ROWS } else { 0 };
    let progress = ProgressBar::new(steps as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?)
        .with_finish(ProgressFinish::AndClear);
    progress.set_message("preparing");
    // The file comes first, so that a full disk is found before any time is spent.
    let file = match given {
        None if loads_files => Some(SampleFile::temporary(options.max_size)?),
        given => given,
    };

    let mut rows = copies::measure(&plain, &copies, &progress)?;
    if let Some(file) = file {
        rows.extend(files::measure(&plain, &file, &progress)?);
    }
    let mappings = mappings::measure(&plain, &progress)?;
    let cpus = thread::available_parallelism().map_or(1, usize::from);
    Ok(Report { version: env!("CARGO_PKG_VERSION"), device: device.name()?, cpus, rows, mappings })
}
