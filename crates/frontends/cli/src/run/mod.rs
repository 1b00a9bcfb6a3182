//! `gpushim run`: becomes the program, so that its exit status and signals are the caller's own.

mod drop_ins;
mod fitting;
mod folder;
mod inherited;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};
use gpushim::gpu::file;
use gpushim_core::layer::start_trace;

use self::folder::DROP_INS;
use crate::install;

const OUR_FAILURE: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

#[derive(clap::Args)]
pub struct Options {
    /// Use the simulated GPUs instead of real ones
    #[arg(long)]
    sim: bool,
    /// Whether to replace NVIDIA's libcufile
    #[arg(long, value_enum, value_name = "CHOICE", ignore_case = true, default_value_t = Cufile::Auto)]
    cufile: Cufile,
    /// Whether to put the driver layer in front of NVIDIA's libcuda
    #[arg(long, value_enum, value_name = "CHOICE", ignore_case = true, default_value_t = Driver::Layer)]
    driver: Driver,
    /// When a process exits, print its copies, its failed driver calls and the GPU memory that it never freed
    #[arg(long)]
    report: bool,
    /// Write the same events to FILE, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Cufile {
    /// Replace it unless GPUDirect Storage is present
    Auto,
    /// Always replace it
    Replace,
    /// Leave it alone
    Keep,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Driver {
    /// Speed up large copies of ordinary memory
    Layer,
    /// Leave the driver alone
    Keep,
}

pub fn main(options: &Options) -> ExitCode {
    // The dynamic linker has read the lists already, and would give our own search the enclosing run's drop-ins.
    let prepared = match leave_enclosing_run() {
        true => env::current_exe()
            .map(|us| [us.into()].into_iter().chain(env::args_os().skip(1)).collect())
            .map_err(Into::into),
        false => prepare(options).map(|()| options.command.clone()),
    };
    let (status, complaint) = match prepared {
        Err(complaint) => (OUR_FAILURE, format!("{complaint:#}")),
        Ok(words) => {
            let error = exec(&words);
            let status = if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN };
            (status, format!("cannot run {:?}: {error}", words[0]))
        }
    };
    eprintln!("gpushim run: {complaint}");
    status.into()
}

fn exec(words: &[OsString]) -> io::Error {
    let mut command = Command::new(&words[0]);
    inherited::pass_on(&mut command);
    command.args(&words[1..]).exec()
}

/// Takes an enclosing run's drop-ins out of the environment. False if there is none.
fn leave_enclosing_run() -> bool {
    let leave = |name: &str| {
        let all = list(name);
        let is_ours = |entry: &Path| {
            entry.ends_with(DROP_INS) || entry.ends_with(Path::new(DROP_INS).join(drop_ins::DRIVER))
        };
        let others = Vec::from_iter(all.iter().filter(|entry| !is_ours(entry.as_ref())).cloned());
        (others.len() < all.len()).then(|| set_list(name, others)).is_some()
    };
    leave("LD_LIBRARY_PATH") | leave("LD_PRELOAD")
}

/// Makes the drop-ins, and sets the variables.
fn prepare(options: &Options) -> Result<()> {
    let libraries = install::library_folder()?;
    pass_on_settings(options)?;
    let replaces_cufile = match options.cufile {
        Cufile::Auto => options.sim || file::check_storage_is_direct().is_err(),
        Cufile::Replace => true,
        Cufile::Keep => false,
    };
    let mut entries = drop_ins::common(&libraries, replaces_cufile)?;
    if options.sim {
        set("GPUSHIM_LIBCUDA", Some(libraries.join(drop_ins::SIMULATOR).into()));
    }
    // The program runs whatever goes wrong from here on, since it does not need us.
    if options.driver == Driver::Layer {
        let layer = drop_ins::layer(&libraries, options.report || options.trace.is_some());
        entries.extend(
            layer.inspect_err(|error| log::warn!("there is no driver layer: {error:#}")).unwrap_or_default(),
        );
    }
    let folder = folder::with(&entries)
        .inspect_err(|error| log::warn!("the program runs without the drop-ins: {error:#}"));
    if options.sim {
        simulate(&libraries, folder.as_deref().ok())?;
    }
    if let Ok(folder) = folder {
        prepend("LD_LIBRARY_PATH", folder.join(DROP_INS));
    }
    Ok(())
}

/// This also starts the trace.
fn pass_on_settings(options: &Options) -> Result<()> {
    let flags = [("--report", options.report), ("--trace", options.trace.is_some())];
    if let Some((flag, _)) = flags.iter().find(|(_, is_given)| *is_given && options.driver == Driver::Keep) {
        bail!("{flag} needs the driver layer, which --driver keep leaves out");
    }
    if options.report {
        set("GPUSHIM_REPORT", Some("on".into()));
    }
    if let Some(file) = &options.trace {
        // The program may change its working folder.
        let started = path::absolute(file).and_then(|file| start_trace(&file).map(|()| file));
        set(
            "GPUSHIM_TRACE",
            Some(started.with_context(|| format!("cannot write the trace to {}", file.display()))?.into()),
        );
    }
    Ok(())
}

/// The simulator is preloaded, which beats a run path that leads to the real driver or runtime.
fn simulate(libraries: &Path, folder: Option<&Path>) -> Result<()> {
    let root = Some(libraries).filter(|libraries| folder::is_listable(libraries)).or(folder);
    let simulator = root
        .with_context(|| format!("LD_PRELOAD cannot hold the name {libraries:?}"))?
        .join(drop_ins::SIMULATOR);
    let layer =
        folder.map(|folder| folder.join(DROP_INS).join(drop_ins::DRIVER)).filter(|layer| layer.exists());
    let others =
        ["libcudart.so.12", "libcudart.so.13", "libsanitizer_options.so"].map(|name| simulator.join(name));
    let ours = [layer.unwrap_or_else(|| simulator.join(drop_ins::DRIVER))].into_iter().chain(others);
    // The user's own go first, since sanitizers and allocators must.
    set_list("LD_PRELOAD", list("LD_PRELOAD").into_iter().chain(ours.map(Into::into)).collect());
    // AddressSanitizer wants to be the first library, so that no other takes over malloc. Ours do not.
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    prepend("LD_LIBRARY_PATH", simulator);
    set("GPUSHIM_LIBCUDA", None);
    set("GPUSHIM_SIMULATED", Some("1".into()));
    Ok(())
}

/// The entries of a variable that has colons between them.
fn list(name: &str) -> Vec<OsString> {
    // An empty entry in a library path would mean the working folder.
    let value = env::var_os(name).filter(|value| !value.is_empty());
    let entries = value.iter().flat_map(|value| value.as_bytes().split(|&byte| byte == b':'));
    entries.map(|entry| OsStr::from_bytes(entry).into()).collect()
}

fn prepend(name: &str, entry: impl Into<OsString>) {
    set_list(name, [entry.into()].into_iter().chain(list(name)).collect());
}

fn set_list(name: &str, entries: Vec<OsString>) {
    set(name, (!entries.is_empty()).then(|| entries.join(":".as_ref())));
}

/// `Command::env` would sort the environment, and drop the entries that it cannot parse.
fn set(name: &str, value: Option<OsString>) {
    // SAFETY: this process has started no thread.
    unsafe { value.map_or_else(|| env::remove_var(name), |value| env::set_var(name, value)) }
}
