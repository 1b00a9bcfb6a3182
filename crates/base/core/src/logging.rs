//! Where the C library's messages go: standard error, or a sink that the program has set.
//!
//! A Rust program gets the same messages through the `log` crate, and need not use this module.

use std::cell::Cell;
use std::io::{self, Write as _};
use std::ptr;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use log::{Level, LevelFilter, Log, Metadata, Record};
use once_cell::race::OnceBox;

use crate::os::{NoFork, PerProcess, descriptors, signals};
use crate::{Result, bail, settings};

type Write = dyn Fn(Level, &str) + Send + Sync;

/// A program's logger.
pub struct Sink {
    /// The least severe messages that it gets.
    pub level: LevelFilter,
    /// Takes one message.
    pub write: Box<Write>,
}

/// What `GPUSHIM_LOG` asks for, in env_logger's syntax.
static DIRECTIVES: OnceBox<String> = OnceBox::new();
/// Each process has its own, since env_logger writes under a lock.
static STDERR_LOGGER: PerProcess<OnceBox<env_logger::Logger>> = PerProcess::new();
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
    if DIRECTIVES.get().is_none() {
        install_now();
    }
}

#[cold]
fn install_now() {
    let (chosen, complaint) = match settings::LOG.get() {
        Ok(filter) => (filter, None),
        Err(error) => (None, Some(error)),
    };
    // A child would wait for ever for a `set_logger` that it was forked in the middle of.
    let first = NoFork::begin().is_ok_and(|_no_fork| log::set_logger(&Router).is_ok());
    DIRECTIVES.get_or_init(|| chosen.unwrap_or_else(|| "warn".into()).into());
    if first {
        with_sink(|sink| {
            OWNS_LOGGER.store(true, Ordering::Release);
            log::set_max_level(max_level(sink));
        });
        complaint.inspect(|error| settings::warn_of_default(error));
        settings::misspelt::warn();
    }
}

/// Sends messages to `sink`, or to standard error again. The old sink has finished on return.
pub fn set_sink(sink: Option<Sink>) -> Result<()> {
    if INSIDE_SINK.get() {
        bail!(InvalidState, "the log callback cannot be replaced from inside itself");
    }
    let _alone = SINK_LOCK.get().write();
    if OWNS_LOGGER.load(Ordering::Acquire) {
        log::set_max_level(max_level(sink.as_ref()));
    }
    let old = SINK.swap(sink.map_or(ptr::null_mut(), |sink| Box::into_raw(sink.into())), Ordering::AcqRel);
    if !old.is_null() {
        // SAFETY: it came from a box, and the lock keeps its users out.
        drop(unsafe { Box::from_raw(old) });
    }
    Ok(())
}

fn max_level(sink: Option<&Sink>) -> LevelFilter {
    sink.map(|sink| sink.level)
        .or_else(|| stderr_logger().map(env_logger::Logger::filter))
        .unwrap_or(LevelFilter::Off)
}

fn stderr_logger() -> Option<&'static env_logger::Logger> {
    let directives = DIRECTIVES.get()?;
    Some(STDERR_LOGGER.get().get_or_init(|| {
        env_logger::Builder::new()
            .parse_filters(directives)
            .format(|line, record| {
                writeln!(line, "gpushim {}: {}", record.level().as_str().to_lowercase(), record.args())
            })
            .target(env_logger::Target::Pipe(Box::new(StandardError)))
            .build()
            .into()
    }))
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
        if let Some(logger) =
            stderr_logger().filter(|_| !delivered && !descriptors::is_standard_error_a_data_file())
        {
            logger.log(record);
        }
    }

    fn flush(&self) {}
}

/// Descriptor 2, without the lock of `std::io::stderr`, which a forked child may find held for ever.
pub(crate) struct StandardError;

impl io::Write for StandardError {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        signals::without_write_signals(|| Ok(rustix::io::write(rustix::stdio::stderr(), bytes)?))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
