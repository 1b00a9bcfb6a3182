//! `gpushim run`: becomes the program, so that its exit status and signals are the caller's own.

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::iter::once;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use gpushim::gpu::file;

use crate::{inherited, install, layer};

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
    #[command(flatten)]
    layer: layer::Options,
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
    let (status, complaint) = match variables(options) {
        Err(complaint) => (OUR_FAILURE, complaint),
        Ok(variables) => {
            let error = exec(&options.command, variables);
            let status = if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN };
            (status, format!("cannot run {:?}: {error}", options.command[0]))
        }
    };
    eprintln!("gpushim run: {complaint}");
    status.into()
}

/// An environment variable's name, and its new value or `None` to remove it.
type Variable = (&'static str, Option<OsString>);

fn exec(words: &[OsString], variables: Vec<Variable>) -> io::Error {
    // `Command::env` would sort the environment, and drop the entries that it cannot parse.
    for (name, value) in variables {
        // SAFETY: this process has started no thread.
        unsafe { value.map_or_else(|| env::remove_var(name), |value| env::set_var(name, value)) }
    }
    let mut command = Command::new(&words[0]);
    inherited::pass_on(&mut command);
    command.args(&words[1..]).exec()
}

fn variables(options: &Options) -> Result<Vec<Variable>, String> {
    let folder = install::library_folder()?;
    let preloads: Vec<PathBuf> = preloads(options).iter().map(|name| folder.join(name)).collect();
    // The dynamic linker would only warn, and run the program without us.
    let drop_in = options.layer.is_on().then(|| folder.join(layer::DROP_IN));
    if let Some(missing) = preloads.iter().chain(&drop_in).find(|path| !path.exists()) {
        return Err(format!("{} is missing; the installation is incomplete", missing.display()));
    }
    let mut variables = vec![
        // The user's own go first, since sanitizers and allocators must.
        list("LD_PRELOAD", |users| {
            options.layer.earlier_preloads(users).into_iter().chain(preloads.into_iter().map(Into::into))
        }),
        // AddressSanitizer wants to be the first library, so that no other takes over malloc. Ours do not.
        list("ASAN_OPTIONS", |users| once("verify_asan_link_order=0".into()).chain(users)),
    ];
    if options.sim {
        variables.push(list("LD_LIBRARY_PATH", |users| once(folder.join("gpushim/sim").into()).chain(users)));
        variables.push(("GPUSHIM_LIBCUDA", None));
    } else if options.layer.is_on() || env::var_os("LD_LIBRARY_PATH").is_some_and(|value| !value.is_empty()) {
        variables
            .push(list("LD_LIBRARY_PATH", |users| options.layer.library_path(&folder, users).into_iter()));
    }
    variables.extend(options.layer.variables()?.into_iter().map(|(name, value)| (name, Some(value))));
    Ok(variables)
}

/// Their paths within the library folder.
fn preloads(options: &Options) -> Vec<&'static str> {
    let mut preloads = vec![
        install::LIBRARY,
        "gpushim/preload/libgdrapi.so.2",
        "gpushim/preload/libgdrapi.so",
        "gpushim/libsanitizer_options.so",
    ];
    let replaces_cufile = match options.cufile {
        Cufile::Auto => options.sim || file::check_storage_is_direct().is_err(),
        Cufile::Replace => true,
        Cufile::Keep => false,
    };
    if replaces_cufile {
        preloads.extend(["gpushim/preload/libcufile.so.0", "gpushim/preload/libcufile.so"]);
    }
    preloads.extend(options.layer.is_on().then_some(layer::PRELOAD));
    if options.sim {
        // Preloading beats a run path that leads to the real driver or runtime. The layer must then come first.
        preloads.extend(options.layer.is_on().then_some(layer::DROP_IN));
        preloads.extend([
            "gpushim/sim/libcuda.so.1",
            "gpushim/sim/libcudart.so.12",
            "gpushim/sim/libcudart.so.13",
        ]);
    }
    preloads
}

/// A list with colons, which `entries` makes from the user's own value.
fn list<I: Iterator<Item = OsString>>(
    name: &'static str,
    entries: impl FnOnce(Option<OsString>) -> I,
) -> Variable {
    // An empty entry in a library path would mean the working folder.
    let users = env::var_os(name).filter(|value| !value.is_empty());
    let entries: Vec<_> = entries(users).collect();
    (name, (!entries.is_empty()).then(|| entries.join(":".as_ref())))
}
