//! A request that runs beside its stream.
//!
//! It has a thread of its own, which does what the caller of a plain transfer does. A worker would be
//! missed by other transfers, and a request that waits for its stream would hold up those behind it.

use std::sync::Arc;

use super::pending::{Pending, Shared};
use super::ranges::Ranges;
use super::report::{Report, catch_panic};
use crate::error::Result;
use crate::gpu::backlog::Backlog;
use crate::gpu::{Stream, transfer};
use crate::sync::{Mutex, Thread};

pub(super) fn submit<'memory>(
    ranges: Ranges,
    mut report: Report,
    stream: Stream,
) -> Result<Pending<'memory>> {
    let backlog = Backlog::on(stream, &ranges.owners())?;
    let (callers, len) = (Arc::<Shared>::default(), ranges.len());
    let shared = Arc::clone(&callers);
    let carry_out = move || {
        let monitor = shared.monitor();
        let outcome = catch_panic(|| {
            backlog.wait(Some(&shared.wakeup), |_| monitor.check().is_err())?;
            drop(backlog);
            monitor.check()?;
            ranges.transfer(None, monitor, &mut report)
        });
        shared.finish(ranges.conclude(outcome, report));
    };
    let job = Arc::new(Mutex::new(Some(carry_out)));
    let take_over = move || {
        let job = job.lock().take();
        job.into_iter().for_each(|carry_out| carry_out());
    };
    transfer::keep_workers();
    if let Err(error) = Thread::spawn(c"gpushim-request", take_over.clone()) {
        log::debug!("the caller has to wait for a request, since no thread can be started: {error}");
        take_over();
    }
    Ok(Pending::new(callers, None, len))
}
