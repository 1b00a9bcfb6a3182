//! Making the drop-ins, and setting the variables that lead a program to them.

use std::path::Path;

use anyhow::{Context, Result};
use gpushim::gpu::file;

use super::drop_ins;
use super::folder::{self, DROP_INS};
use super::variables::{list, prepend, set, set_list};
use crate::install;

#[derive(clap::Args)]
pub struct Setup {
    /// Use the simulated GPUs instead of real ones
    #[arg(long)]
    sim: bool,
    /// Whether to replace NVIDIA's libcufile
    #[arg(long, value_enum, value_name = "CHOICE", ignore_case = true, default_value_t = Cufile::Auto)]
    cufile: Cufile,
    /// Whether to put the driver layer in front of NVIDIA's libcuda
    #[arg(long, value_enum, value_name = "CHOICE", ignore_case = true, default_value_t = Driver::Layer)]
    pub driver: Driver,
}

impl Setup {
    /// The arguments that ask for it.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        let chosen = [
            (self.sim, "--sim"),
            (self.cufile == Cufile::Replace, "--cufile=replace"),
            (self.cufile == Cufile::Keep, "--cufile=keep"),
            (self.driver == Driver::Keep, "--driver=keep"),
        ];
        chosen.into_iter().filter(|(is_chosen, _)| *is_chosen).map(|(_, argument)| argument.into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Cufile {
    /// Replace it unless GPUDirect Storage is present
    Auto,
    /// Always replace it
    Replace,
    /// Leave it alone
    Keep,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Driver {
    /// Speed up large copies of ordinary memory
    Layer,
    /// Leave the driver alone
    Keep,
}

/// Takes an enclosing run's drop-ins out of the environment. False if there is none.
pub fn leave_enclosing_run() -> bool {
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

/// `expects_layer` makes a machine without a driver worth a warning.
pub fn prepare(options: &Setup, expects_layer: bool) -> Result<()> {
    let libraries = install::library_folder()?;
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
        let layer = drop_ins::layer(&libraries, expects_layer);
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
