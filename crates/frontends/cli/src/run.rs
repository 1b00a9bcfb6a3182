//! `gpushim run`: becomes the program, so that its exit status and signals are the caller's own.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use gpushim::gpu::file;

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

pub fn main(options: &Options) -> ExitCode {
    let (status, complaint) = match prepare(options) {
        Err(complaint) => (OUR_FAILURE, complaint),
        Ok(mut command) => {
            let error = command.exec();
            let status = if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN };
            (status, format!("cannot run {:?}: {error}", command.get_program()))
        }
    };
    eprintln!("gpushim run: {complaint}");
    status.into()
}

fn prepare(options: &Options) -> Result<Command, String> {
    let folder = install::library_folder()?;
    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]);
    let mut preloads =
        vec![install::LIBRARY, "gpushim/preload/libgdrapi.so.2", "gpushim/preload/libgdrapi.so"];
    let replaces_cufile = match options.cufile {
        Cufile::Auto => options.sim || file::check_storage_is_direct().is_err(),
        Cufile::Replace => true,
        Cufile::Keep => false,
    };
    if replaces_cufile {
        preloads.extend(["gpushim/preload/libcufile.so.0", "gpushim/preload/libcufile.so"]);
    }
    if options.sim {
        // Preloading beats a run path that leads to the real driver or runtime.
        preloads.extend([
            "gpushim/sim/libcuda.so.1",
            "gpushim/sim/libcudart.so.12",
            "gpushim/sim/libcudart.so.13",
        ]);
        command.env(
            "LD_LIBRARY_PATH",
            join([folder.join("gpushim/sim").into()].into_iter().chain(users("LD_LIBRARY_PATH"))),
        );
        command.env_remove("GPUSHIM_LIBCUDA");
    }
    let preloads: Vec<PathBuf> = preloads.iter().map(|name| folder.join(name)).collect();
    // The dynamic linker would only warn, and run the program without us.
    if let Some(missing) = preloads.iter().find(|path| !path.exists()) {
        return Err(format!("{} is missing; the installation is incomplete", missing.display()));
    }
    // The user's own go first, since sanitizers and allocators must.
    command
        .env("LD_PRELOAD", join(users("LD_PRELOAD").into_iter().chain(preloads.into_iter().map(Into::into))));
    Ok(command)
}

/// An empty entry in a library path would mean the working folder.
fn users(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|value| !value.is_empty())
}

fn join(entries: impl Iterator<Item = OsString>) -> OsString {
    entries.collect::<Vec<_>>().join(":".as_ref())
}
