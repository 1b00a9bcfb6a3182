//! Which drop-ins a run gets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gpushim::ErrorKind;
use gpushim::vendor::cuda;

use super::fitting;
use super::folder::{DROP_INS, Entry};
use crate::install::LIBRARY;

pub const DRIVER: &str = "libcuda.so.1";
/// The link to the installation's simulator, whose own path the dynamic linker's lists may be unable to hold.
pub const SIMULATOR: &str = "gpushim/sim";

/// `libraries` is the installation's library folder.
pub fn common(libraries: &Path, replaces_cufile: bool) -> Result<Vec<Entry>> {
    let link = |name: PathBuf, installed: &str| {
        let target = libraries.join(installed);
        // The dynamic linker would pass it by without a word.
        ensure!(target.exists(), "{} is missing; the installation is incomplete", target.display());
        Ok(Entry::Link(name, target))
    };
    let drop_in =
        |name: &str, soname: &str| link(Path::new(DROP_INS).join(name), &format!("gpushim/preload/{soname}"));
    let mut entries = vec![link(LIBRARY.into(), LIBRARY)?, link(SIMULATOR.into(), SIMULATOR)?];
    entries
        .extend([drop_in("libgdrapi.so.2", "libgdrapi.so.2")?, drop_in("libgdrapi.so", "libgdrapi.so.2")?]);
    if replaces_cufile {
        entries.extend([
            drop_in("libcufile.so.0", "libcufile.so.0")?,
            drop_in("libcufile.so", "libcufile.so.0")?,
        ]);
    }
    Ok(entries)
}

/// The driver layer, or nothing on a machine without a driver. `is_expected` makes that worth a warning.
pub fn layer(libraries: &Path, is_expected: bool) -> Result<Vec<Entry>> {
    let search = cuda::search()?;
    let driver = match search.library() {
        Err(error)
            if error.kind() == ErrorKind::LibraryNotFound && !search.is_overridden() && !is_expected =>
        {
            return Ok(Vec::new());
        }
        driver => driver?,
    };
    let template = libraries.join("gpushim/libcuda.template");
    let fitted = std::fs::read(&template)
        .map_err(Into::into)
        .and_then(|template| fitting::fit(&template, driver.path()));
    // Programs read the driver's release from the name of its file.
    let real = driver.real_path();
    let file = Path::new("gpushim/driver").join(real.file_name().unwrap_or(DRIVER.as_ref()));
    let needed = vec![libraries.into(), std::path::absolute(driver.path())?.with_file_name("")];
    let link = |name: &str| Entry::LinkThrough(Path::new(DROP_INS).join(name), needed.clone(), file.clone());
    // A proxy under one name may reach the driver by the other.
    let links = [Some(link(DRIVER)), (!search.is_link_name_taken()).then(|| link("libcuda.so"))];
    let fitted =
        Entry::File(file.clone(), fitted.with_context(|| format!("cannot use {}", template.display()))?);
    Ok(links.into_iter().flatten().chain([fitted]).collect())
}
