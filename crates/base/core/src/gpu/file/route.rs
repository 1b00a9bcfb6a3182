//! Which way a transfer goes, and why.

use std::borrow::Cow;

use super::descriptor::Checked;
use super::{File, cufile, page_cache};
use crate::error::{Error, Result};
use crate::gpu::Direction;
pub use crate::settings::Route;

/// Below this the kernel's read-ahead serves a run of reads better than bypassing it does.
const SMALLEST_UNBUFFERED: usize = 8 << 20;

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
                Route::Direct => self.direct_file(&file, libc::O_RDONLY).err(),
                Route::Buffered => {
                    let obstacle = file.for_speed(false, libc::O_RDONLY).err();
                    return Ok(obstacle
                        .map(|obstacle| choice.giving_way(Route::Direct, &obstacle))
                        .unwrap_or(choice));
                }
            };
            match obstacle.and_then(|obstacle| choice.after_failure(&obstacle, Direction::ToDevice, len)) {
                Some(next) => choice = next,
                None => return Ok(choice),
            }
        }
    }

    /// Whether most of the first `len` bytes are in the page cache. True also if there is no telling.
    pub fn is_mostly_cached(&self, len: usize) -> bool {
        self.descriptor.check().map_or(true, |file| is_cached(&file, 0, len))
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
        let preference = *self.preference.lock();
        let (route, reason) = match preference {
            Some(route) => (route, "it was asked for"),
            None if len < SMALLEST_UNBUFFERED => (Route::Buffered, "the transfer is small"),
            None if is_read && is_cached(file, offset, len) => {
                (Route::Buffered, "the data is in the page cache")
            }
            None if on_device && cufile::is_kernel_module_present() => {
                (Route::Cufile, "GPUDirect Storage is present")
            }
            None if is_read => (Route::Direct, "the data is not in the page cache"),
            None => {
                (Route::Buffered, "writes go through the page cache unless GPUDirect Storage can take them")
            }
        };
        Choice { route, reason: reason.into() }
    }
}

/// A trial read tells nothing through a direct descriptor, so the page cache is asked without that flag.
fn is_cached(file: &Checked, offset: u64, len: usize) -> bool {
    page_cache::holds_most_of(file.for_speed(false, libc::O_RDONLY).as_ref().unwrap_or(file), offset, len)
}

impl Choice {
    /// The route that takes over from this one, if there is any.
    pub(super) fn after_failure(&self, failure: &Error, direction: Direction, len: usize) -> Option<Self> {
        let route = match self.route {
            Route::Cufile if direction == Direction::ToDevice && len >= SMALLEST_UNBUFFERED => Route::Direct,
            Route::Cufile | Route::Direct => Route::Buffered,
            Route::Buffered => return None,
        };
        Some(self.giving_way(route, failure))
    }

    pub(super) fn giving_way(&self, route: Route, failure: &Error) -> Self {
        Self {
            route,
            reason: format!("{}, but the {} route failed: {failure}", self.reason, self.route).into(),
        }
    }
}
