//! Finds the libraries that were installed with this command.

use std::fs::{self, DirBuilder, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

pub const LIBRARY: &str = "libgpushim.so.1";

/// The folder that holds [`LIBRARY`], under a name that the dynamic linker's lists can carry.
pub fn library_folder() -> Result<PathBuf, String> {
    let command =
        std::env::current_exe().map_err(|error| format!("cannot tell where this command is: {error}"))?;
    // Installed, the command is LIBDIR/gpushim/gpushim, which bin/ links to. Staged, it is in bin/ itself.
    let above = command.ancestors().nth(2).unwrap_or(Path::new("/"));
    let folder = [above.into(), above.join("lib")].into_iter().find(|folder| folder.join(LIBRARY).exists());
    let folder = folder.ok_or_else(|| {
        format!(
            "{LIBRARY} is not in {} or its lib/; link to this command instead of copying it",
            above.display()
        )
    })?;
    if is_listable(&folder) {
        return Ok(folder);
    }
    link_to(&folder).map_err(|error| {
        format!("LD_PRELOAD cannot hold the name {folder:?}, and a link to it cannot be made: {error}")
    })
}

/// The lists have no quoting: these characters separate entries, or start a substitution.
fn is_listable(path: &Path) -> bool {
    !path.as_os_str().as_bytes().iter().any(|byte| b" :;$".contains(byte))
}

/// A link that stays, since the program's descendants may start at any later time, and as any user.
fn link_to(folder: &Path) -> io::Result<PathBuf> {
    let mut places = vec![std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
    places.retain(|place| place.is_absolute() && is_listable(place));
    places.sort_by_key(|place| !is_open_to_all(place));
    let mut complaints = Vec::new();
    for place in places {
        match link_in(&place, folder) {
            Ok(link) => return Ok(link),
            Err(error) => complaints.push(format!("in {}: {error}", place.display())),
        }
    }
    Err(io::Error::other(complaints.join("; ")))
}

fn is_open_to_all(folder: &Path) -> bool {
    let can_be_entered =
        |folder: &Path| fs::metadata(folder).is_ok_and(|metadata| metadata.mode() & 0o001 != 0);
    folder.ancestors().all(can_be_entered)
}

fn link_in(place: &Path, folder: &Path) -> io::Result<PathBuf> {
    // SAFETY: geteuid cannot fail.
    let user = unsafe { libc::geteuid() };
    let links = place.join(format!("gpushim-{user}"));
    unless_it_exists(DirBuilder::new().mode(0o700).create(&links))?;
    // Whoever controls this folder chooses the code that the program loads.
    let metadata = fs::symlink_metadata(&links)?;
    if !metadata.is_dir() || metadata.uid() != user || metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other(format!("other users can change {}", links.display())));
    }
    fs::set_permissions(&links, Permissions::from_mode(0o711))?;
    let mut hasher = DefaultHasher::new();
    folder.hash(&mut hasher);
    let link = links.join(format!("{:016x}", hasher.finish()));
    unless_it_exists(symlink(folder, &link)).map(|()| link)
}

fn unless_it_exists(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}
