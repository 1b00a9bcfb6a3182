//! The options of `gpushim run` that concern the driver layer.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use gpushim::gpu::layer::start_trace;

/// It holds only the drop-in. A tool that poses as `libcuda.so.1` may need the name `libcuda.so` for the real driver.
const FOLDER: &str = "gpushim/driver";
pub const DROP_IN: &str = "gpushim/driver/libcuda.so.1";
pub const PRELOAD: &str = "gpushim/preload/libgpushim_layer.so";

#[derive(clap::Args)]
#[group(id = "layer")]
pub struct Options {
    /// Whether to put the driver layer in front of NVIDIA's libcuda
    #[arg(long, value_enum, value_name = "CHOICE", ignore_case = true, default_value_t = Driver::Layer)]
    driver: Driver,
    /// When a process exits, print its copies, its failed driver calls and the GPU memory that it never freed
    #[arg(long)]
    report: bool,
    /// Write the same events to FILE, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Make the program's GPU memory mappable, so that GDRCopy works on it with no kernel module
    #[arg(long)]
    mappable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Driver {
    /// Speed up large copies of ordinary memory
    Layer,
    /// Leave the driver alone
    Keep,
}

impl Options {
    pub fn is_on(&self) -> bool {
        self.driver == Driver::Layer
    }

    /// The entries of `LD_LIBRARY_PATH`, given the user's value. The dynamic linker then loads the drop-in where it
    /// would have loaded the driver, so that its names are global only if the driver's would be.
    pub fn library_path(&self, libraries: &Path, users: Option<OsString>) -> Vec<OsString> {
        // An enclosing `gpushim run` may have put the layer there.
        let users = users.iter().flat_map(env::split_paths).filter(|entry| !entry.ends_with(FOLDER));
        self.is_on().then(|| libraries.join(FOLDER)).into_iter().chain(users).map(Into::into).collect()
    }

    /// The entries of `LD_PRELOAD` that go before ours, given the user's value.
    pub fn earlier_preloads(&self, users: Option<OsString>) -> Vec<OsString> {
        let is_ours =
            |entry: &OsString| [DROP_IN, PRELOAD].iter().any(|ours| Path::new(entry).ends_with(ours));
        match self.driver {
            // The machine's own preloads would come last. A wrapper of the driver must not be behind the layer.
            Driver::Layer => users.into_iter().chain(machine_preloads()).collect(),
            // An enclosing `gpushim run` has put the layer there.
            Driver::Keep => {
                entries(users.unwrap_or_default().as_bytes()).filter(|entry| !is_ours(entry)).collect()
            }
        }
    }

    /// The settings that pass the options on. This also starts the trace.
    pub fn variables(&self) -> Result<Vec<(&'static str, OsString)>, String> {
        let flags =
            [("--report", self.report), ("--trace", self.trace.is_some()), ("--mappable", self.mappable)];
        if let Some((flag, _)) = flags.iter().find(|(_, is_given)| *is_given && self.driver == Driver::Keep) {
            return Err(format!("{flag} needs the driver layer, which --driver keep leaves out"));
        }
        let mut variables = Vec::new();
        if self.report {
            variables.push(("GPUSHIM_REPORT", "on".into()));
        }
        if let Some(file) = &self.trace {
            // The program may change its working folder.
            let started = path::absolute(file).and_then(|file| start_trace(&file).map(|()| file));
            let file =
                started.map_err(|error| format!("cannot write the trace to {}: {error}", file.display()))?;
            variables.push(("GPUSHIM_TRACE", file.into()));
        }
        if self.mappable {
            variables.push(("GPUSHIM_MAPPABLE", "on".into()));
        }
        Ok(variables)
    }
}

fn machine_preloads() -> Vec<OsString> {
    let file = fs::read("/etc/ld.so.preload").unwrap_or_default();
    let lines = file.split(|&byte| byte == b'\n').filter_map(|line| line.split(|&byte| byte == b'#').next());
    lines.flat_map(entries).collect()
}

/// Splits a list as the dynamic linker does.
fn entries(list: &[u8]) -> impl Iterator<Item = OsString> {
    let entries = list.split(|byte| b": \t".contains(byte)).filter(|entry| !entry.is_empty());
    entries.map(|entry| OsStr::from_bytes(entry).to_owned())
}
