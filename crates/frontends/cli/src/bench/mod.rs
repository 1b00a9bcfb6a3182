//! `gpushim bench`.

mod bare;
mod copies;
mod fabtests;
mod files;
pub mod loader;
mod mappings;
mod parallel;
mod plain;
mod race;
mod ranges;
mod sample_file;
mod saves;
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
    /// Leave out the files
    #[arg(long, conflicts_with = "file")]
    copies_only: bool,
    /// Time only mappings of device memory for the CPU
    #[arg(long, conflicts_with_all = ["file", "copies_only"])]
    mappings_only: bool,
    /// Time only requests of many ranges, and saves
    #[arg(long, conflicts_with_all = ["copies_only", "mappings_only"])]
    requests_only: bool,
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
    let copies =
        copies::plan(if options.mappings_only || options.requests_only { 0 } else { options.max_size });
    let loads_files = !options.copies_only && !options.mappings_only;
    let steps = [
        (!copies.is_empty(), copies.len() + 1),
        (loads_files && !options.requests_only, files::ROWS),
        (loads_files, ranges::ROWS + saves::ROWS),
        (!options.requests_only, mappings::ROWS),
    ];
    let steps: usize = steps.into_iter().filter(|(is_timed, _)| *is_timed).map(|(_, rows)| rows).sum();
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
    if !copies.is_empty() {
        rows.push(fabtests::measure(&plain, options.max_size, &progress)?);
    }
    if let Some(file) = file {
        if !options.requests_only {
            rows.extend(files::measure(&plain, &file, &progress)?);
        }
        rows.extend(ranges::measure(&plain, &file, &progress)?);
        let len = file.len;
        drop(file);
        rows.extend(saves::measure(&plain, len, &progress)?);
    }
    let mappings = match options.requests_only {
        true => {
            mappings::Report { problem: Some("only requests were asked for".into()), ..Default::default() }
        }
        false => mappings::measure(&plain, &progress)?,
    };
    let cpus = thread::available_parallelism().map_or(1, usize::from);
    Ok(Report { version: env!("CARGO_PKG_VERSION"), device: device.name()?, cpus, rows, mappings })
}
