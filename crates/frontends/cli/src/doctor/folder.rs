//! How the files in a folder would be read and written, found without changing it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use gpushim::gpu::file::{Access, Choice, File};
use gpushim::{Error, ErrorKind, Result};
use gpushim_core::file::plan_write_in;

/// The most entries that are looked at, since each can take a round trip to a file server.
const MOST_ENTRIES: usize = 1000;

/// The routes that the files in a folder, and in the folders below it, would take now.
#[derive(Debug)]
pub struct FolderPlan {
    /// The files that are nearest to the top, the largest first.
    pub reads: Vec<PlannedRead>,
    /// False if the folder holds more than was looked at.
    pub is_complete: bool,
    /// The route that a large write from a GPU to a new file would try first.
    pub write: Result<Choice>,
}

/// A file, or something that should be one but cannot be examined.
#[derive(Debug)]
pub struct PlannedRead {
    pub path: PathBuf,
    pub size: u64,
    pub choice: Result<Choice>,
}

impl FolderPlan {
    /// Links to files are followed, as a model cache needs, and links to folders are not.
    pub fn of(folder: &Path) -> Result<Self> {
        let mut waiting = VecDeque::from(list(folder)?);
        let mut reads = Vec::new();
        for _ in 0..MOST_ENTRIES {
            let Some(path) = waiting.pop_front() else { break };
            let (size, choice) = match path.metadata() {
                Ok(entry) if entry.is_dir() && !path.is_symlink() => match list(&path) {
                    Ok(entries) => {
                        waiting.extend(entries);
                        waiting.truncate(MOST_ENTRIES + 1);
                        continue;
                    }
                    Err(error) => (0, Err(error)),
                },
                Ok(entry) if !entry.is_file() => continue,
                entry => (
                    entry.map_or(0, |file| file.len()),
                    File::open(&path, Access::READ).and_then(|file| file.plan_whole_read()),
                ),
            };
            reads.push(PlannedRead { path, size, choice });
        }
        reads.sort_by_key(|read| std::cmp::Reverse(read.size));
        Ok(Self { reads, is_complete: waiting.is_empty(), write: plan_write_in(folder) })
    }
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| {
        entries.take(MOST_ENTRIES + 1).map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
    });
    let explain = |error| Error::new(ErrorKind::Io, format!("cannot list \"{}\": {error}", folder.display()));
    let mut paths = paths.map_err(explain)?;
    paths.sort();
    Ok(paths)
}
