//! The file that the bench loads, and checking what arrived against it.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::{env, process};

use anyhow::{Context, Result, ensure};
use gpushim::gpu::file::{self, Access};
use gpushim::gpu::{DeviceRange, Stream};

use super::MIB;
use super::parallel::{check_equal, fill_with_pattern, for_each_part};
use super::plain::Plain;

pub struct SampleFile {
    pub file: File,
    /// Opens the same file, also from another process.
    pub path: PathBuf,
    /// How much of it is loaded, in whole MiB.
    pub len: usize,
}

impl SampleFile {
    pub fn open(path: &Path, max_size: usize) -> Result<Self> {
        // The library goes first, since it refuses a FIFO instead of waiting for it.
        let size = file::File::open(path, Access::READ)?.size()?;
        ensure!(
            size >= MIB as u64,
            "\"{}\" has {size} bytes, and timing takes at least 1 MiB",
            path.display()
        );
        Ok(Self::around(File::open(path)?, size.min(max_size as u64) as usize))
    }

    /// One that is to get `len` bytes. It has no name, so nothing is left behind however the process ends.
    pub fn empty(len: usize) -> Result<Self> {
        let file = tempfile::tempfile_in(folder())
            .with_context(|| format!("cannot create a file in {}", folder().display()))?;
        Ok(Self::around(file, len))
    }

    pub fn temporary(len: usize) -> Result<Self> {
        let write = || {
            let (sample, mut block) = (Self::around(tempfile::tempfile_in(folder())?, len), vec![0; MIB]);
            for offset in (0..sample.len).step_by(MIB) {
                fill_with_pattern(offset, &mut block);
                sample.file.write_all_at(&block, offset as u64)?;
            }
            // Otherwise the kernel would write it out in the middle of a measurement.
            sample.file.sync_data().map(|()| sample)
        };
        write().with_context(|| {
            format!("cannot write a file to load in {}; name one, or give --copies-only", folder().display())
        })
    }

    fn around(file: File, len: usize) -> Self {
        let path = format!("/proc/{}/fd/{}", process::id(), file.as_raw_fd()).into();
        Self { file, path, len: len / MIB * MIB }
    }

    /// Fails if the file stays there, as one on tmpfs does.
    pub fn drop_from_page_cache(&self) -> Result<()> {
        // Dirty pages would stay. A file system that cannot flush has none.
        let _ = self.file.sync_data();
        // SAFETY: the call touches no memory.
        unsafe { libc::posix_fadvise(self.file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) };
        let stays = file::File::open(&self.path, Access::READ)?.is_mostly_cached(self.len);
        ensure!(!stays, "the file cannot be dropped from the page cache");
        Ok(())
    }

    /// Opens the file with libgpushim, and fills `range` from `offset` in reads of `step` bytes.
    pub fn load(&self, range: DeviceRange, offset: usize, step: usize) -> Result<()> {
        let file = file::File::open(&self.path, Access::READ)?;
        for start in (0..range.len()).step_by(step) {
            let count =
                file.read_at(range.slice(start, step)?.into(), (offset + start) as u64, Stream::DEFAULT)?;
            ensure!(count == step, "the file has shrunk");
        }
        Ok(())
    }

    /// Compares `range` with the file from `offset` on, through `scratch`.
    pub fn check(&self, plain: &Plain, range: DeviceRange, offset: usize, scratch: &mut [u8]) -> Result<()> {
        let block = scratch.len();
        for start in (0..range.len()).step_by(block) {
            let len = block.min(range.len() - start);
            plain.download(&mut scratch[..len], range.slice(start, len)?)?;
            for_each_part(&mut scratch[..len], |within, part| {
                let (mut expected, at) = (vec![0; part.len()], offset + start + within);
                self.file.read_exact_at(&mut expected, at as u64)?;
                check_equal(part, &expected, at)
            })?;
        }
        Ok(())
    }
}

/// Unlike /tmp, /var/tmp is usually on a disk.
fn folder() -> PathBuf {
    env::var_os("TMPDIR").filter(|name| !name.is_empty()).unwrap_or("/var/tmp".into()).into()
}
