//! What a program has said about the pages of managed memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use gpushim_sim_control::host_page;

use super::Location;

#[derive(Clone, Default)]
pub struct PageHints {
    pub is_read_mostly: bool,
    pub preferred: Location,
    pub last_prefetch: Location,
    pub accessed_by: BTreeSet<Location>,
}

/// By the address from which they hold, up to the next entry.
#[derive(Default)]
pub struct Hints(BTreeMap<u64, PageHints>);

impl Hints {
    pub fn preferring(preferred: Location) -> Self {
        Self([(0, PageHints { preferred, ..PageHints::default() })].into())
    }

    /// Those of the pages that hold the bytes, in runs.
    pub fn of(&mut self, bytes: Range<u64>) -> impl Iterator<Item = &mut PageHints> {
        let page = host_page() as u64;
        let pages = bytes.start / page * page..bytes.end.next_multiple_of(page);
        for edge in [pages.start, pages.end] {
            let there = self.0.range(..=edge).next_back().map(|(_, hints)| hints.clone());
            self.0.insert(edge, there.unwrap_or_default());
        }
        self.0.range_mut(pages).map(|(_, hints)| hints)
    }
}
