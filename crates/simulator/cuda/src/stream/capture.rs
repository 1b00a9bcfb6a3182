//! Captures in progress, and the calls that invalidate them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::graph::{Graph, Node};
use super::queue::{Kind, Stream};
use crate::context::Context;
use crate::handle::{self, Handle};
use crate::outcome::{Outcome, required};
use crate::process::{ThreadId, thread_id};
use crate::trace;
use crate::work::Work;

static CAPTURES: Mutex<Vec<Capture>> = Mutex::new(Vec::new());

thread_local! {
    /// Which captures keep this thread from making unsafe calls.
    pub static THREAD_MODE: Cell<CUstreamCaptureMode> = const { Cell::new(CU_STREAM_CAPTURE_MODE_GLOBAL) };
}

struct Capture {
    /// Its nodes are in the order of submission, which respects every dependency.
    graph: Arc<Graph>,
    mode: CUstreamCaptureMode,
    thread: ThreadId,
    /// The first is the one that began it.
    members: Vec<Member>,
    is_invalidated: bool,
}

struct Member {
    stream: Arc<Stream>,
    /// What its next piece of work would come after.
    after: Progress,
}

#[derive(Clone, Default)]
struct Progress {
    /// For each stream, the position in the capture of the last of its work that is waited for.
    positions: BTreeMap<Handle, usize>,
    /// The nodes that are waited for directly.
    last_nodes: Vec<Handle>,
}

/// Where in a capture an event was recorded.
#[derive(Clone)]
pub(super) struct Point {
    graph: Handle,
    after: Progress,
}

impl Capture {
    fn has(&self, stream: &Stream) -> bool {
        self.members.iter().any(|member| member.stream.handle == stream.handle)
    }

    fn progress_of(&mut self, stream: &Stream) -> &mut Progress {
        let member = self.members.iter_mut().find(|member| member.stream.handle == stream.handle);
        &mut member.expect("the stream is being captured").after
    }

    fn check(&self) -> Outcome {
        if self.is_invalidated { Err(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) } else { Ok(()) }
    }

    fn would_be_awaited_by(&self, stream: &Stream) -> bool {
        stream.kind == Kind::Legacy
            && self.members.iter().any(|member| member.stream.takes_turns_with(stream))
    }

    /// Whether the first stream has waited for all work of the others.
    fn is_joined(&self) -> bool {
        let own_progress = |member: &Member| member.after.positions.get(&member.stream.handle).copied();
        let first = &self.members[0].after.positions;
        self.members.iter().all(|member| first.get(&member.stream.handle).copied() == own_progress(member))
    }
}

/// Acts on the capture that a stream is in, if there is one.
fn with_capture<T>(stream: &Stream, action: impl FnOnce(&mut Capture) -> T) -> Option<T> {
    CAPTURES.lock().iter_mut().find(|capture| capture.has(stream)).map(action)
}

/// Fails with `code` if any of the captures forbids a call, and invalidates those that do.
fn forbid(captures: &mut [Capture], code: CUresult, forbids: impl Fn(&Capture) -> bool) -> Outcome {
    let mut outcome = Ok(());
    for capture in captures.iter_mut().filter(|capture| forbids(capture)) {
        (capture.is_invalidated, outcome) = (true, Err(code));
    }
    outcome
}

/// For calls that allocate, free or wait, which a graph would not repeat.
pub fn check_unsafe_call() -> Outcome {
    let mode = THREAD_MODE.get();
    forbid(&mut CAPTURES.lock(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, |capture| {
        match (mode, capture.mode) {
            (CU_STREAM_CAPTURE_MODE_RELAXED, _) | (_, CU_STREAM_CAPTURE_MODE_RELAXED) => false,
            (CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_GLOBAL) => true,
            _ => capture.thread == thread_id(),
        }
    })
}

/// A wait for a whole context is forbidden in every mode.
pub fn check_context_wait(context: Context) -> Outcome {
    let is_in_context =
        |capture: &Capture| capture.members.iter().any(|member| member.stream.context == context);
    forbid(&mut CAPTURES.lock(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, is_in_context)
}

pub(super) fn check_implicit_wait(stream: &Stream) -> Outcome {
    forbid(&mut CAPTURES.lock(), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, |capture| {
        capture.would_be_awaited_by(stream)
    })
}

pub(super) fn check_not_capturing(stream: &Stream) -> Outcome {
    forbid(&mut CAPTURES.lock(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, |capture| capture.has(stream))
}

pub(super) fn check_not_invalidated(stream: &Stream) -> Outcome {
    with_capture(stream, |capture| capture.check()).unwrap_or(Ok(()))
}

pub fn is_capturing(stream: &Stream) -> bool {
    with_capture(stream, |_| ()).is_some()
}

/// The stream's status, with the handle of the graph to be.
pub fn status(stream: &Stream) -> Outcome<(CUstreamCaptureStatus, Handle)> {
    let captures = CAPTURES.lock();
    if captures.iter().any(|capture| capture.would_be_awaited_by(stream)) {
        return Err(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    }
    Ok(match captures.iter().find(|capture| capture.has(stream)) {
        None => (CU_STREAM_CAPTURE_STATUS_NONE, 0),
        Some(capture) if capture.is_invalidated => {
            (CU_STREAM_CAPTURE_STATUS_INVALIDATED, capture.graph.handle)
        }
        Some(capture) => (CU_STREAM_CAPTURE_STATUS_ACTIVE, capture.graph.handle),
    })
}

/// Where the stream's last nodes are listed until it captures more, and their number.
pub fn last_nodes(stream: &Stream) -> Option<(*const Handle, usize)> {
    with_capture(stream, |capture| {
        let nodes = &capture.progress_of(stream).last_nodes;
        (nodes.as_ptr(), nodes.len())
    })
}

pub fn begin(stream: Arc<Stream>, mode: CUstreamCaptureMode) -> Outcome {
    let mut captures = CAPTURES.lock();
    if stream.kind == Kind::Legacy {
        return Err(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    if captures.iter().any(|capture| capture.has(&stream)) {
        return Err(CUDA_ERROR_ILLEGAL_STATE);
    }
    let (members, thread) = (vec![Member { stream, after: Progress::default() }], thread_id());
    captures.push(Capture { graph: Graph::create(None), mode, thread, members, is_invalidated: false });
    Ok(())
}

/// Gives the graph's handle. In its first stream a capture ends even if this fails.
pub fn end(stream: &Stream) -> Outcome<Handle> {
    let mut captures = CAPTURES.lock();
    let is_first = |capture: &Capture| capture.members[0].stream.handle == stream.handle;
    let Some(position) = captures.iter().position(is_first) else {
        forbid(&mut captures, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, |capture| capture.has(stream))?;
        return Err(CUDA_ERROR_ILLEGAL_STATE);
    };
    let capture = captures.swap_remove(position);
    let outcome = match capture.check() {
        _ if capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture.thread != thread_id() => {
            Err(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD)
        }
        Ok(()) if !capture.is_joined() => Err(CUDA_ERROR_STREAM_CAPTURE_UNJOINED),
        outcome => outcome,
    };
    outcome.map(|()| capture.graph.handle).inspect_err(|_| capture.graph.destroy())
}

/// A capture ends with its first stream. Any other stays a member, since its work must still be joined.
pub(super) fn forget_stream(stream: &Stream) {
    let is_its_own = |capture: &mut Capture| capture.members[0].stream.handle == stream.handle;
    CAPTURES.lock().extract_if(.., is_its_own).for_each(|capture| capture.graph.destroy());
}

/// Adds work to the stream's capture. If there is none, it gives the work back.
pub(super) fn take(stream: &Stream, work: Work) -> Outcome<Option<Work>> {
    let taken = with_capture(stream, |capture| {
        capture.check()?;
        let (position, node) = (capture.graph.nodes.lock().len(), handle::new());
        capture.graph.nodes.lock().push(Node { handle: node, original: None, work: work.clone() });
        let progress = capture.progress_of(stream);
        progress.positions.insert(stream.handle, position);
        progress.last_nodes = vec![node];
        Outcome::Ok(())
    });
    if taken.transpose()?.is_none() {
        return Ok(Some(work));
    }
    trace::emit(format_args!("{stream} captures: {work}"));
    Ok(None)
}

/// Where the stream is in its capture, if it is in one.
pub(super) fn point(stream: &Stream) -> Option<Point> {
    with_capture(stream, |capture| Point {
        graph: capture.graph.handle,
        after: capture.progress_of(stream).clone(),
    })
}

/// A capture cannot wait for work outside it.
pub(super) fn check_isolation(stream: &Stream) -> Outcome {
    forbid(&mut CAPTURES.lock(), CUDA_ERROR_STREAM_CAPTURE_ISOLATION, |capture| capture.has(stream))
}

impl Point {
    /// The code for a question about its event, which stands for no work that will run.
    pub(super) fn refuse_question(&self, invalidates: bool) -> CUresult {
        match CAPTURES.lock().iter_mut().find(|capture| capture.graph.handle == self.graph) {
            Some(capture) => {
                capture.is_invalidated |= invalidates;
                CUDA_ERROR_CAPTURED_EVENT
            }
            None => CUDA_ERROR_INVALID_VALUE,
        }
    }

    /// Makes a stream wait for it, which draws that stream into the capture.
    pub(super) fn join(&self, stream: &Arc<Stream>) -> Outcome {
        let mut captures = CAPTURES.lock();
        let is_ours = |capture: &Capture| capture.graph.handle == self.graph;
        let ours = required(captures.iter().position(|capture| is_ours(capture) && !capture.is_invalidated))?;
        if stream.kind == Kind::Legacy {
            return forbid(&mut captures, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, is_ours);
        }
        if captures.iter().any(|capture| capture.has(stream) && !is_ours(capture)) {
            return forbid(&mut captures, CUDA_ERROR_STREAM_CAPTURE_MERGE, |capture| {
                is_ours(capture) || capture.has(stream)
            });
        }
        let capture = &mut captures[ours];
        if !capture.has(stream) {
            capture.members.push(Member { stream: Arc::clone(stream), after: Progress::default() });
        }
        let progress = capture.progress_of(stream);
        for (&other, &position) in &self.after.positions {
            let known = progress.positions.entry(other).or_insert(position);
            *known = position.max(*known);
        }
        progress.last_nodes.retain(|node| !self.after.last_nodes.contains(node));
        progress.last_nodes.extend(&self.after.last_nodes);
        Ok(())
    }
}
