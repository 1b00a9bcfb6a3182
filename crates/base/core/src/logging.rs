//! Where the C library's messages go: standard error, or a sink that the host has set.
//!
//! A Rust program gets the same messages through the `log` crate, and need not use this module.

use std::cell::Cell;
use std::ptr;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use log::{Level, LevelFilter, Log, Metadata, Record};
use once_cell::race::OnceBox;

use crate::error::{Result, bail};
use crate::settings;
use crate::sync::PerProcess;

type Write = dyn Fn(Level, &str) + Send + Sync;

/// A host's logger.
#[doc(hidden)]
pub struct Sink {
    pub level: LevelFilter,
    pub write: Box<Write>,
}

static STDERR_FILTER: OnceBox<env_filter::Filter> = OnceBox::new();
/// A forked child keeps the sink, but not the lock, which a thread that it lacks may hold.
static SINK: AtomicPtr<Sink> = AtomicPtr::new(ptr::null_mut());
static SINK_LOCK: PerProcess<RwLock<()>> = PerProcess::new();
static OWNS_LOGGER: AtomicBool = AtomicBool::new(false);

thread_local! {
    static INSIDE_SINK: Cell<bool> = const { Cell::new(false) };
}

/// Starts logging as `GPUSHIM_LOG` asks, unless the program has its own `log` backend.
#[inline]
pub fn install() {
    if STDERR_FILTER.get().is_none() {
        install_now();
    }
}

#[cold]
fn install_now() {
    let (chosen, complaint) = match settings::LOG.get() {
        Ok(filter) => (filter, None),
        Err(error) => (None, Some(error)),
    };
    let filter = chosen.unwrap_or_else(|| env_filter::Builder::new().filter_level(LevelFilter::Warn).build());
    let first = log::set_logger(&Router).is_ok();
    let filter = STDERR_FILTER.get_or_init(|| Box::new(filter));
    if first {
        with_sink(|sink| {
            OWNS_LOGGER.store(true, Ordering::Release);
            log::set_max_level(sink.map_or(filter.filter(), |sink| sink.level));
        });
        complaint.inspect(|error| settings::warn_of_default(error));
    }
}

/// Sends messages to `sink`, or to standard error again. The old sink has finished on return.
#[doc(hidden)]
pub fn set_sink(sink: Option<Sink>) -> Result<()> {
    if INSIDE_SINK.get() {
        bail!(InvalidState, "the log callback cannot be replaced from inside itself");
    }
    let _alone = SINK_LOCK.get().write();
    if let (true, Some(filter)) = (OWNS_LOGGER.load(Ordering::Acquire), STDERR_FILTER.get()) {
        log::set_max_level(sink.as_ref().map_or(filter.filter(), |sink| sink.level));
    }
    let old = SINK.swap(sink.map_or(ptr::null_mut(), |sink| Box::into_raw(sink.into())), Ordering::AcqRel);
    if !old.is_null() {
        // SAFETY: it came from a box, and the lock keeps its users out.
        drop(unsafe { Box::from_raw(old) });
    }
    Ok(())
}

fn with_sink<T>(action: impl FnOnce(Option<&Sink>) -> T) -> T {
    let _shared = SINK_LOCK.get().read();
    // SAFETY: a sink is freed only under the write lock.
    action(unsafe { SINK.load(Ordering::Acquire).as_ref() })
}

struct Router;

impl Log for Router {
    fn enabled(&self, _: &Metadata) -> bool {
        !INSIDE_SINK.get()
    }

    fn log(&self, record: &Record) {
        // A sink that calls the library would otherwise be called again without end.
        if INSIDE_SINK.get() {
            return;
        }
        let deliver = |sink: &Sink| {
            let message = record.args().to_string();
            INSIDE_SINK.set(true);
            (sink.write)(record.level(), &message);
            INSIDE_SINK.set(false);
        };
        let delivered = with_sink(|sink| sink.map(deliver).is_some());
        if !delivered && STDERR_FILTER.get().is_some_and(|filter| filter.matches(record)) {
            let level = record.level().as_str().to_lowercase();
            write_stderr(&format!("gpushim {level}: {}\n", record.args()));
        }
    }

    fn flush(&self) {}
}

/// Takes no lock, unlike `std::io::stderr`: a forked child may find that one held for ever.
fn write_stderr(line: &str) {
    // SAFETY: the pointer and length are those of `line`.
    unsafe { libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), line.len()) };
}
