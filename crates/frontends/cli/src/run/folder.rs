//! The folder that holds one run's drop-ins, and goes on the library path.
//!
//! It stays, since the program's descendants may start at any later time, and as any user. It is on a file system of this
//! machine's own, since another node may have another driver. There the folder does not exist, and nobody can make it:
//! its name has a random part, inside a folder that only its owner can list.

use std::fs::{self, DirBuilder, Permissions};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use gpushim_core::file::is_on_this_machine;
use rustix::fs::StatVfsMountFlags;
use rustix::process::{Resource, geteuid, getrlimit};

/// Where the drop-ins are. Each looks for libgpushim two folders up.
pub const DROP_INS: &str = "gpushim/drop-ins";

/// A file in the folder, by its relative path.
#[derive(Hash)]
pub enum Entry {
    File(PathBuf, Vec<u8>),
    Link(PathBuf, PathBuf),
    /// A link to another entry, which leads through these folders. In a container that lacks one, it dangles.
    LinkThrough(PathBuf, Vec<PathBuf>, PathBuf),
}

impl Entry {
    fn name(&self) -> &Path {
        let (Self::File(name, _) | Self::Link(name, _) | Self::LinkThrough(name, ..)) = self;
        name
    }

    fn create(&self, folder: &Path) -> Result<()> {
        let path = folder.join(self.name());
        for parent in
            Vec::from_iter(path.ancestors().skip(1).take_while(|parent| !parent.exists())).into_iter().rev()
        {
            fs::create_dir(parent)?;
            fs::set_permissions(parent, Permissions::from_mode(0o755))?;
        }
        match self {
            Self::File(_, bytes) => {
                // Past the limit, a signal would kill the command.
                let limit = getrlimit(Resource::Fsize).current;
                ensure!(limit.is_none_or(|limit| limit >= bytes.len() as u64), "`ulimit -f` is too low");
                let mut file = fs::File::create(&path)?;
                file.write_all(bytes)?;
                file.set_permissions(Permissions::from_mode(0o755))?;
                Ok(file.sync_data()?)
            }
            Self::Link(_, target) => Ok(symlink(target, path)?),
            Self::LinkThrough(_, detours, target) => {
                let mut way = PathBuf::from("/");
                for detour in detours {
                    let detour = detour.canonicalize()?;
                    way.extend(detour.iter().skip(1).chain(detour.iter().skip(1).map(|_| "..".as_ref())));
                }
                Ok(symlink(way.join(folder.join(target).strip_prefix("/")?), path)?)
            }
        }
    }
}

/// A folder with those entries, which an earlier run may have made.
pub fn with(entries: &[Entry]) -> Result<PathBuf> {
    let mut places = vec![std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()];
    places.extend(std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from));
    places.retain(|place| place.is_absolute() && is_listable(place));
    places.dedup();
    places.sort_by_key(|place| !is_open_to_all(place));
    let mut complaints = Vec::new();
    for place in places {
        match find_or_make(&place, entries) {
            Ok(folder) => return Ok(folder),
            Err(error) => complaints.push(format!("in {}: {error}", place.display())),
        }
    }
    Err(anyhow!("cannot make a folder for them ({}); set TMPDIR to one that suits", complaints.join("; ")))
}

/// The dynamic linker's lists have no quoting: these characters separate entries, or start a substitution.
pub fn is_listable(path: &Path) -> bool {
    !path.as_os_str().as_bytes().iter().any(|byte| b" :;$".contains(byte))
}

fn is_open_to_all(folder: &Path) -> bool {
    folder.ancestors().all(|folder| fs::metadata(folder).is_ok_and(|metadata| metadata.mode() & 0o001 != 0))
}

fn find_or_make(place: &Path, entries: &[Entry]) -> Result<PathBuf> {
    ensure!(is_on_this_machine(place), "other machines may share it");
    ensure!(
        !rustix::fs::statvfs(place)?.f_flag.contains(StatVfsMountFlags::NOEXEC),
        "it is mounted with noexec"
    );
    let own = own_folder_in(place)?;
    let prefix = format!("{:016x}-", BuildHasherDefault::<DefaultHasher>::new().hash_one(entries));
    // A cleaner of temporary files may have removed a part.
    let is_whole = |folder: &PathBuf| entries.iter().all(|entry| folder.join(entry.name()).exists());
    let earlier = own
        .read_dir()?
        .flatten()
        .filter(|folder| folder.file_name().as_bytes().starts_with(prefix.as_bytes()));
    if let Some(folder) = earlier.map(|folder| folder.path()).find(is_whole) {
        return Ok(folder);
    }
    // The files come first, so that no link exists before its file is whole.
    let folder = tempfile::Builder::new().prefix(&prefix).rand_bytes(16).tempdir_in(own)?;
    fs::set_permissions(&folder, Permissions::from_mode(0o755))?;
    let (files, links): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| matches!(entry, Entry::File(..)));
    files.into_iter().chain(links).try_for_each(|entry| entry.create(folder.path()))?;
    Ok(folder.keep())
}

fn own_folder_in(place: &Path) -> Result<PathBuf> {
    let user = geteuid().as_raw();
    let own = place.join(format!("gpushim-{user}"));
    DirBuilder::new()
        .mode(0o700)
        .create(&own)
        .or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })?;
    // Whoever controls this folder chooses the code that the program loads.
    let metadata = fs::symlink_metadata(&own)?;
    ensure!(
        metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o022 == 0,
        "other users can change {}",
        own.display()
    );
    fs::set_permissions(&own, Permissions::from_mode(0o711))?;
    Ok(own)
}
