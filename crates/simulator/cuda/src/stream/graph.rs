//! Graphs. A launch queues their work in the order of its capture, which is one that a GPU might choose.

use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sim_control::Mutex;

use super::queue::{Mark, Stream};
use crate::handle::{self, Handle};
use crate::outcome::{Outcome, required};
use crate::work::Work;

static GRAPHS: Mutex<BTreeMap<Handle, Arc<Graph>>> = Mutex::new(BTreeMap::new());

pub struct Graph {
    handle: Handle,
    nodes: Arc<[(Handle, Work)]>,
    is_executable: bool,
    /// Launches of one executable graph never overlap.
    last_launch: Mutex<Option<Mark>>,
}

impl Graph {
    fn add(handle: Handle, nodes: Arc<[(Handle, Work)]>, is_executable: bool) {
        GRAPHS
            .lock()
            .insert(handle, Arc::new(Self { handle, nodes, is_executable, last_launch: Mutex::default() }));
    }

    pub fn create(handle: Handle, work: Vec<Work>) {
        Self::add(handle, work.into_iter().map(|piece| (handle::new(), piece)).collect(), false);
    }

    fn find(handle: Handle) -> Option<Arc<Self>> {
        GRAPHS.lock().get(&handle).cloned()
    }

    pub fn template(handle: Handle) -> Outcome<Arc<Self>> {
        required(Self::find(handle).filter(|graph| !graph.is_executable))
    }

    pub fn executable(handle: Handle) -> Outcome<Arc<Self>> {
        required(Self::find(handle).filter(|graph| graph.is_executable))
    }

    /// The work in a graph of either kind.
    pub fn work_of(handle: Handle) -> Option<Vec<Work>> {
        Some(Self::find(handle)?.nodes.iter().map(|(_, work)| work.clone()).collect())
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Handle> {
        self.nodes.iter().map(|(handle, _)| *handle)
    }

    pub fn instantiate(&self) -> Handle {
        let handle = handle::new();
        Self::add(handle, Arc::clone(&self.nodes), true);
        handle
    }

    pub fn launch(&self, stream: &Arc<Stream>) {
        let mut last = self.last_launch.lock();
        for (_, work) in &*self.nodes {
            *last = Some(stream.enqueue(work.clone(), last.take()));
        }
    }

    pub fn destroy(&self) {
        GRAPHS.lock().remove(&self.handle);
    }
}
