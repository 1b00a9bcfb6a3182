//! Which way a transfer goes, and why.

use std::borrow::Cow;
use std::path::Path;

use super::descriptor::{Checked, Descriptor};
use super::storage::Storage;
use super::{Access, File, cufile, page_cache};
use crate::os::check_access;
pub use crate::settings::Route;
use crate::transfer::plan;
use crate::{Direction, Error, Result};

/// A route, and the reason for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Choice {
    pub route: Route,
    pub reason: Cow<'static, str>,
}

impl File {
    /// The route by which the whole file would be read to a GPU now, as far as can be told without reading.
    pub fn plan_whole_read(&self) -> Result<Choice> {
        let (len, file) = (self.size()? as usize, self.descriptor.check()?);
        let mut choice = self.choose(&file, Direction::ToDevice, true, 0, len);
        loop {
            let obstacle = match choice.route {
                Route::Cufile => crate::vendor::cufile::search()?.library().err(),
                Route::Direct => self.in_mode(&file, Direction::ToDevice, true).err(),
                Route::Buffered => {
                    let obstacle = self.in_mode(&file, Direction::ToDevice, false).err();
                    let other = obstacle.map(|obstacle| choice.replaced_by(Route::Direct, &obstacle));
                    return Ok(other.unwrap_or(choice));
                }
            };
            let suits_direct_io = self.suits_direct_io(&file, Direction::ToDevice, len);
            match obstacle.and_then(|obstacle| choice.after_failure(&obstacle, suits_direct_io)) {
                Some(next) => choice = next,
                None => return Ok(choice),
            }
        }
    }

    /// Whether most of the first `len` bytes are in the page cache. True also if there is no telling.
    pub fn is_mostly_cached(&self, len: usize) -> bool {
        self.descriptor.check().ok().and_then(|file| self.is_cached(&file, 0, len)).unwrap_or(true)
    }

    /// Whether an uncached transfer that cuFile cannot take should still bypass the page cache.
    pub(super) fn suits_direct_io(&self, file: &Checked, direction: Direction, len: usize) -> bool {
        match direction {
            Direction::ToDevice => len >= plan::SMALLEST_UNBUFFERED_IO && !self.storage(file).is_remote(),
            Direction::FromDevice => file.is_direct(),
        }
    }

    /// The kind of file system is asked once, since on a network mount the question goes to the server.
    pub(super) fn storage(&self, file: &Checked) -> Storage {
        *self.storage.get_or_init(|| Storage::of(file).into())
    }

    /// The first route that a transfer would try now.
    pub(super) fn choose(
        &self,
        file: &Checked,
        direction: Direction,
        on_device: bool,
        offset: u64,
        len: usize,
    ) -> Choice {
        let is_read = direction == Direction::ToDevice;
        let (preference, is_direct_write) = (*self.preference.lock(), !is_read && file.is_direct());
        let has_direct_storage = || on_device && cufile::is_kernel_module_present();
        let (route, reason) = match preference {
            _ if !is_read && self.storage(file) == Storage::Fuse => (
                if is_direct_write { Route::Direct } else { Route::Buffered },
                "a FUSE mount may take only writes in order",
            ),
            Some(route) => (route, "it was asked for"),
            None if is_direct_write && !has_direct_storage() => {
                (Route::Direct, "the descriptor has O_DIRECT")
            }
            None if len < plan::SMALLEST_UNBUFFERED_IO && !is_direct_write => {
                (Route::Buffered, "the transfer is small")
            }
            None => match is_read.then(|| self.is_cached(file, offset, len)) {
                Some(Some(true)) => (Route::Buffered, "the data is in the page cache"),
                Some(None) => (Route::Buffered, "there is no telling whether the data is cached"),
                _ if has_direct_storage() => (Route::Cufile, "GPUDirect Storage is present"),
                Some(Some(false)) if self.storage(file).is_remote() => (
                    Route::Buffered,
                    "the page cache lets all processes share one fetch from a network or FUSE mount",
                ),
                Some(Some(false)) => (Route::Direct, "the data is not in the page cache"),
                None => (
                    Route::Buffered,
                    "writes go through the page cache unless GPUDirect Storage can take them",
                ),
            },
        };
        Choice { route, reason: reason.into() }
    }

    /// A trial read tells nothing through a direct descriptor, so the page cache is asked without that flag.
    fn is_cached(&self, file: &Checked, offset: u64, len: usize) -> Option<bool> {
        let cached = self.in_mode(file, Direction::ToDevice, false);
        page_cache::holds_most_of(cached.as_ref().unwrap_or(file), offset, len)
    }
}

/// The route that a large write from a GPU to a new file in `folder` would try first. This changes nothing there.
pub fn plan_write_in(folder: &Path) -> Result<Choice> {
    check_access(folder, rustix::fs::Access::WRITE_OK | rustix::fs::Access::EXEC_OK)
        .map_err(|error| Error::from_io(error).while_doing("no file can be created there"))?;
    // The folder's own descriptor stands in for a new file on its file system.
    let stand_in = File::around(Descriptor::open(folder, libc::O_RDONLY)?, String::new(), Access::READ);
    Ok(stand_in.choose(&stand_in.descriptor.check()?, Direction::FromDevice, true, 0, usize::MAX))
}

impl Choice {
    /// The route that takes over from this one, if there is any.
    pub(super) fn after_failure(&self, failure: &Error, suits_direct_io: bool) -> Option<Self> {
        let route = match self.route {
            Route::Cufile if suits_direct_io => Route::Direct,
            Route::Cufile | Route::Direct => Route::Buffered,
            Route::Buffered => return None,
        };
        Some(self.replaced_by(route, failure))
    }

    pub(super) fn replaced_by(&self, route: Route, failure: &Error) -> Self {
        let reason = format!("{}, but the {} route failed: {failure}", self.reason, self.route);
        Self { route, reason: reason.into() }
    }
}
