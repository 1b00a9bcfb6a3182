//! Synchronisation that survives forks, and calls from constructors.

mod asymmetric_fence;
mod binding;
mod cancellation;
mod first_use;
pub(crate) mod fork;
pub mod handles;
mod mutex;
mod no_fork;
mod per_thread;
pub(crate) mod polling;
pub(crate) mod primitives;
pub(crate) mod signals;
mod spin;
mod thread;
mod turns;

pub(crate) use binding::Binding;
pub use cancellation::Uncancellable;
pub use first_use::FirstUse;
pub use fork::PerProcess;
pub use handles::Handles;
pub use mutex::Mutex;
pub(crate) use no_fork::NoFork;
pub(crate) use per_thread::PerThread;
pub(crate) use polling::Wakeup;
pub(crate) use spin::{LONGEST_SPIN, pause, spin_until};
pub(crate) use thread::{Thread, thread_id, thread_pointer};

impl Binding {
    /// Here, since loom's atomics cannot be made in a constant.
    pub(crate) const fn new() -> Self {
        use primitives::{AtomicPtr, AtomicUsize};
        Self { address: AtomicPtr::new(std::ptr::null_mut()), withdrawals: AtomicUsize::new(0) }
    }
}
