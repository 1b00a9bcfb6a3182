//! What the user has asked of the layer.

use std::path::PathBuf;

use once_cell::race::OnceBox;

use crate::settings;
use crate::transfer::plan;

/// The layer's settings. They are read once, when the drop-in is loaded.
pub struct Options {
    pub(super) report: Option<StandardError>,
    pub(super) trace: Option<PathBuf>,
    /// Where the processes of a run keep their tallies, for one report of them all.
    pub(super) tallies: Option<PathBuf>,
    /// The smallest copy that goes through the engine in a loop, and the smallest that does so alone.
    pub(super) smallest_copy: usize,
    pub(super) smallest_lone_copy: usize,
}

/// The variable by which the command names that folder.
pub const TALLIES: &str = "GPUSHIM_PRIVATE_TALLIES";

/// The file that is standard error, by device and inode.
#[derive(PartialEq, Eq)]
pub(super) struct StandardError(libc::dev_t, libc::ino_t);

impl StandardError {
    pub(super) fn now() -> Option<Self> {
        rustix::fs::fstat(rustix::stdio::stderr()).ok().map(|status| Self(status.st_dev, status.st_ino))
    }
}

static OPTIONS: OnceBox<Options> = OnceBox::new();

impl Options {
    /// `None` in a process without the layer.
    pub fn existing() -> Option<&'static Self> {
        OPTIONS.get()
    }

    /// This process's.
    #[inline]
    pub fn get() -> &'static Self {
        OPTIONS.get_or_init(|| Box::new(Self::read()))
    }

    #[cold]
    fn read() -> Self {
        // Logging is otherwise left to start at the first call, since the program may yet set GPUSHIM_LOG.
        if settings::REPORT.get().and(settings::SMALLEST_COPY.get()).is_err() {
            crate::logging::install();
        }
        let chosen = settings::SMALLEST_COPY
            .get()
            .inspect_err(|error| settings::warn_of_default(error))
            .ok()
            .flatten();
        Self {
            report: settings::REPORT.get_or(false).then(StandardError::now).flatten(),
            trace: settings::path("GPUSHIM_TRACE").and_then(|path| std::path::absolute(path).ok()),
            tallies: settings::path(TALLIES),
            smallest_copy: chosen.unwrap_or(plan::SMALLEST_COPY_IN_A_LOOP),
            smallest_lone_copy: chosen.unwrap_or(plan::SMALLEST_STAGED_COPY),
        }
    }

    /// Whether the program's calls are noted, for a report or a trace.
    #[inline]
    pub fn keeps_journal(&self) -> bool {
        self.keeps_tally() || self.trace.is_some()
    }

    #[inline]
    pub(super) fn keeps_tally(&self) -> bool {
        self.report.is_some() || self.tallies.is_some()
    }
}
