//! Finds the libraries that were installed with this command.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub const LIBRARY: &str = "libgpushim.so.1";

/// The folder that holds [`LIBRARY`].
pub fn library_folder() -> Result<PathBuf> {
    let command = std::env::current_exe().context("cannot tell where this command is")?;
    // Installed, the command is LIBDIR/gpushim/gpushim, which bin/ links to. Staged, or from pip, it is in bin/ itself.
    let above = command.ancestors().nth(2).unwrap_or(Path::new("/"));
    let mut folders = [above.into(), above.join("lib")].into_iter();
    let found = package_of(above)
        .map(|package| package.join("lib"))
        .or_else(|| folders.find(|folder| folder.join(LIBRARY).exists()));
    found.with_context(|| {
        format!(
            "{LIBRARY} is not in {} or its lib/; link to this command instead of copying it",
            above.display()
        )
    })
}

/// The Python package of this version under `prefix`, if pip has installed the command there.
fn package_of(prefix: &Path) -> Option<PathBuf> {
    let record = format!("gpushim-{}.dist-info", env!("CARGO_PKG_VERSION"));
    let pythons = ["lib", "lib64"]
        .into_iter()
        .flat_map(|lib| prefix.join(lib).read_dir().into_iter().flatten().flatten());
    let pythons = pythons.filter(|entry| {
        ["python", "pypy"].iter().any(|name| entry.file_name().to_string_lossy().starts_with(name))
    });
    let sites = pythons
        .flat_map(|python| ["site-packages", "dist-packages", ""].map(|site| python.path().join(site)));
    // With `--target`, the packages are beside bin/.
    [prefix.into()]
        .into_iter()
        .chain(sites)
        .find(|site| site.join(&record).exists())
        .map(|site| site.join("gpushim"))
}
