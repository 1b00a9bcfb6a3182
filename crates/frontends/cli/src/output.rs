//! Printing a report as JSON or as text.

use std::io::{self, ErrorKind, StdoutLock, Write};

use anstream::AutoStream;
use serde::Serialize;

/// Standard output, which drops the colours unless it is a terminal.
type Stdout = AutoStream<StdoutLock<'static>>;

/// A reader that has left, as `head` does, is no failure.
pub fn print<R: Serialize>(
    report: &R,
    as_json: bool,
    as_text: impl FnOnce(&mut Stdout, &R) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    let printed = match as_json {
        true => {
            serde_json::to_writer_pretty(&mut out, report).map_err(Into::into).and_then(|()| writeln!(out))
        }
        false => as_text(&mut out, report),
    };
    printed.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
