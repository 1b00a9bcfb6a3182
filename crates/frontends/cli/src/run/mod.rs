//! `gpushim run`: becomes the program, so that its exit status and signals are the caller's own.

mod drop_ins;
pub mod env;
mod fitting;
mod folder;
mod inherited;
pub mod report;
mod setup;
mod supervisor;
mod variables;

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};
use clap::ValueHint;
use gpushim_core::layer::start_trace;

use self::report::Reporter;
use self::setup::{Driver, Setup};
use self::variables::set;

const OUR_FAILURE: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    setup: Setup,
    /// At the end, print what the layer saved in all processes, and what it could not speed up
    #[arg(long)]
    report: bool,
    /// Write that report to PATH, as JSON
    #[arg(long, value_name = "PATH")]
    report_file: Option<PathBuf>,
    /// Write each copy, allocation and failed call to FILE, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD", value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn main(options: &Options) -> ExitCode {
    outside_any_run("run", || prepare(options).map(|()| exec(&options.command)))
}

/// The dynamic linker has read its lists already, and would give our own search an enclosing run's drop-ins. So the command
/// starts again without those.
fn outside_any_run(name: &str, subcommand: impl FnOnce() -> Result<ExitCode>) -> ExitCode {
    let restart = || {
        Ok(exec(&Vec::from_iter(
            [std::env::current_exe()?.into()].into_iter().chain(std::env::args_os().skip(1)),
        )))
    };
    if setup::leave_enclosing_run() { restart() } else { subcommand() }.unwrap_or_else(|complaint| {
        eprintln!("gpushim {name}: {complaint:#}");
        OUR_FAILURE.into()
    })
}

/// Returns only if that fails.
fn exec(words: &[OsString]) -> ExitCode {
    let mut command = Command::new(&words[0]);
    inherited::pass_on(&mut command);
    let error = command.args(&words[1..]).exec();
    eprintln!("gpushim run: cannot run {:?}: {error}", words[0]);
    if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN }.into()
}

/// It goes by the contents, since on some mounts every file is executable.
fn is_program(file: &Path) -> bool {
    let mut start = [0; 4];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(start, [0x7f, b'E', b'L', b'F'] | [b'#', b'!', ..])
}

/// Returns in the process that is to become the program.
fn prepare(options: &Options) -> Result<()> {
    let flags = [
        ("--report", options.report),
        ("--report-file", options.report_file.is_some()),
        ("--trace", options.trace.is_some()),
    ];
    let recording = flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag));
    if let Some(flag) = recording.filter(|_| options.setup.driver == Driver::Keep) {
        bail!("{flag} needs the driver layer, which --driver keep leaves out");
    }
    for (flag, file) in [("--report-file", &options.report_file), ("--trace", &options.trace)] {
        if let Some(file) = file.as_deref().filter(|file| is_program(file)) {
            bail!("{flag} takes the name of a file to replace, but {} is a program", file.display());
        }
    }
    if let Some(file) = &options.trace {
        // The program may change its working folder.
        let started = path::absolute(file).and_then(|file| start_trace(&file).map(|()| file));
        set(
            "GPUSHIM_TRACE",
            Some(started.with_context(|| format!("cannot write the trace to {}", file.display()))?.into()),
        );
    }
    setup::prepare(&options.setup, recording.is_some())?;
    if options.report || options.report_file.is_some() {
        let reporter = Reporter::start(options.report, options.report_file.as_deref())?;
        supervisor::fork(|| reporter.finish())?;
    }
    Ok(())
}
