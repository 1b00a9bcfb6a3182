//! The count of kernel launches that were skipped, which is printed at exit so that nobody takes them as run.

use std::sync::atomic::{AtomicU64, Ordering};

use gpushim_sim_control::complain;

use crate::process::is_initialised;

static LAUNCHES: AtomicU64 = AtomicU64::new(0);

pub fn add() {
    LAUNCHES.fetch_add(1, Ordering::Relaxed);
}

pub fn count() -> u64 {
    if is_initialised() { LAUNCHES.load(Ordering::Relaxed) } else { 0 }
}

extern "C" fn report() {
    match count() {
        0 => {}
        1 => complain("1 kernel launch was skipped, so its results were not computed"),
        many => complain(&format!("{many} kernel launches were skipped, so their results were not computed")),
    }
}

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = report;
