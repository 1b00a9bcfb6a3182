//! The rings of transfers that have returned ahead of the bus, until their copies have ended.

use super::bus::Channel;
use super::ring::Ring;
use crate::sync::Mutex;

static STRANDED: Mutex<Vec<(Ring, Channel)>> = Mutex::new(Vec::new());

pub(super) fn keep(ring: Ring, channel: Channel) {
    STRANDED.lock().push((ring, channel));
}

/// No context ends meanwhile.
pub(super) fn release_finished() {
    let stranded = std::mem::take(&mut *STRANDED.lock());
    for (ring, channel) in stranded {
        if ring.has_lost_its_context() {
            // Its events are gone too.
            std::mem::forget(channel);
        } else if !channel.is_idle() {
            keep(ring, channel);
        }
    }
}
