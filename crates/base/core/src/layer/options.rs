//! What the user has asked of the layer.

use std::path::PathBuf;

use once_cell::race::OnceBox;

use super::report::summary::StandardError;
use crate::settings;
use crate::transfer::plan;

/// The layer's settings. They are read once, when the drop-in is loaded.
pub struct Options {
    pub(super) report: Option<StandardError>,
    pub(super) trace: Option<PathBuf>,
    /// The smallest copy that goes through the engine in a loop, and the smallest that does so alone.
    pub(super) smallest_copy: usize,
    pub(super) smallest_lone_copy: usize,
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
            smallest_copy: chosen.unwrap_or(plan::SMALLEST_COPY_IN_A_LOOP),
            smallest_lone_copy: chosen.unwrap_or(plan::SMALLEST_STAGED_COPY),
        }
    }

    /// Whether the program's calls are noted, for a report or a trace.
    #[inline]
    pub fn keeps_journal(&self) -> bool {
        self.report.is_some() || self.trace.is_some()
    }
}
