//! One process's totals. They lie in a mapped file, so they can be read however the process ends.
//!
//! The file is a list of slots. Each has four numbers, and then the JSON of its [`Label`].

use std::fs::File;
use std::io::Write;
use std::ops::AddAssign;
use std::os::fd::AsFd;
use std::path::Path;

use crate::os::{Backing, Pages, StandardDescriptors, now, page_size, signals};
use crate::{Error, Result};

const SLOT: usize = 512;
const NUMBERS: usize = size_of::<[f64; 4]>();
/// Any further kinds of call go uncounted.
const SLOTS: usize = 256;

/// The topic, the subject, why it was left to the driver, and what to do about that. The last two may be empty.
pub(super) type Label = [String; 4];

#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    pub(super) calls: f64,
    pub(super) bytes: f64,
    pub(super) seconds: f64,
    pub(super) seconds_saved: f64,
}

impl AddAssign for Total {
    fn add_assign(&mut self, other: Self) {
        *self =
            Self::from_numbers(std::array::from_fn(|index| self.numbers()[index] + other.numbers()[index]));
    }
}

impl Total {
    fn numbers(self) -> [f64; 4] {
        [self.calls, self.bytes, self.seconds, self.seconds_saved]
    }

    fn from_numbers([calls, bytes, seconds, seconds_saved]: [f64; 4]) -> Self {
        Self { calls, bytes, seconds, seconds_saved }
    }

    fn read(slot: &[u8]) -> Self {
        Self::from_numbers(std::array::from_fn(|index| f64::from_ne_bytes(slot.as_chunks().0[index])))
    }
}

pub(super) struct Tally {
    pages: Pages,
    used: usize,
}

impl Tally {
    /// In a new file of `folder`, or else only in memory.
    pub(super) fn new(folder: Option<&Path>) -> Result<Self> {
        let _reserved = StandardDescriptors::reserve();
        let create = |folder: &Path| {
            let mut file =
                File::create_new(folder.join(format!("{}-{}", std::process::id(), now().as_nanos())))?;
            // A store to a hole would raise SIGBUS on a full disk.
            signals::without_write_signals(|| file.write_all(&vec![0; SLOTS * SLOT])).map(|()| file)
        };
        let file = folder.map(create).transpose().map_err(Error::from_io)?;
        let mut pages = Pages::reserve(SLOTS * SLOT, page_size())?;
        pages.append(
            file.as_ref().map_or(Backing::Private, |file| Backing::File(file.as_fd(), 0)),
            SLOTS * SLOT,
        )?;
        Ok(Self { pages, used: 0 })
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the pages are ours, and other processes only read them.
        unsafe { std::slice::from_raw_parts_mut(self.pages.start() as *mut u8, SLOTS * SLOT) }
    }

    /// Gives the slot's number, if there is room.
    pub(super) fn add_slot(&mut self, label: &Label) -> Option<usize> {
        let (number, text) = (self.used, serde_json::to_vec(label).ok()?);
        self.bytes()
            .chunks_mut(SLOT)
            .nth(number)?
            .get_mut(NUMBERS..NUMBERS + text.len())?
            .copy_from_slice(&text);
        self.used += 1;
        Some(number)
    }

    pub(super) fn add(&mut self, number: usize, mut more: Total) {
        let slot = &mut self.bytes()[number * SLOT..][..NUMBERS];
        more += Total::read(slot);
        slot.copy_from_slice(more.numbers().map(f64::to_ne_bytes).as_flattened());
    }
}

/// What a tally's bytes hold. A slot that a kill has cut short is left out.
pub(super) fn rows(tally: &[u8]) -> impl Iterator<Item = (Label, Total)> {
    tally.chunks_exact(SLOT).filter_map(|slot| {
        let text = slot[NUMBERS..].split(|&byte| byte == 0).next()?;
        Some((serde_json::from_slice(text).ok()?, Total::read(slot)))
    })
}
