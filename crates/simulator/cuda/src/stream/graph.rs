//! Graphs. A launch queues their work in the order of its capture, which is one that a GPU might choose.

use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sim_control::Mutex;

use super::queue::{Mark, Stream};
use crate::handle::{self, Handle};
use crate::outcome::{Outcome, required};
use crate::work::{References, Work};

static GRAPHS: Mutex<BTreeMap<Handle, Arc<Graph>>> = Mutex::new(BTreeMap::new());

pub struct Graph {
    pub handle: Handle,
    pub nodes: Mutex<Vec<Node>>,
    pub objects: Mutex<References>,
    /// Only an executable graph has them.
    pub flags: Option<u64>,
    /// Launches of one executable graph never overlap.
    last_launch: Mutex<Option<Mark>>,
}

pub struct Node {
    pub handle: Handle,
    /// The node that it is a copy of.
    pub original: Option<Handle>,
    pub work: Work,
}

impl Graph {
    pub fn create(flags: Option<u64>) -> Arc<Self> {
        let (nodes, objects, last_launch) = Default::default();
        let graph = Arc::new(Self { handle: handle::new(), nodes, objects, flags, last_launch });
        GRAPHS.lock().insert(graph.handle, Arc::clone(&graph));
        graph
    }

    fn find(handle: Handle) -> Option<Arc<Self>> {
        GRAPHS.lock().get(&handle).cloned()
    }

    pub fn template(handle: Handle) -> Outcome<Arc<Self>> {
        required(Self::find(handle).filter(|graph| graph.flags.is_none()))
    }

    pub fn executable(handle: Handle) -> Outcome<Arc<Self>> {
        required(Self::find(handle).filter(|graph| graph.flags.is_some()))
    }

    /// The work in a graph of either kind.
    pub fn work_of(handle: Handle) -> Option<Vec<Work>> {
        Some(Self::find(handle)?.nodes.lock().iter().map(|node| node.work.clone()).collect())
    }

    pub fn work_of_node(handle: Handle) -> Option<Work> {
        let within = |graph: &Arc<Self>| {
            Some(graph.nodes.lock().iter().find(|node| node.handle == handle)?.work.clone())
        };
        GRAPHS.lock().values().find_map(within)
    }

    /// With `flags`, the copy is executable.
    pub fn copy(&self, flags: Option<u64>) -> Handle {
        let copy = Self::create(flags);
        let twin = |node: &Node| Node {
            handle: handle::new(),
            original: Some(node.handle),
            work: node.work.clone(),
        };
        *copy.nodes.lock() = self.nodes.lock().iter().map(twin).collect();
        *copy.objects.lock() = self.objects.lock().clone();
        copy.handle
    }

    pub fn launch(&self, stream: &Arc<Stream>) {
        let (mut last, objects) = (self.last_launch.lock(), self.objects.lock().clone());
        let work = Vec::from_iter(self.nodes.lock().iter().map(|node| node.work.clone()));
        for work in
            work.into_iter().chain((!objects.is_empty()).then_some(Work::Release { _objects: objects }))
        {
            *last = Some(stream.enqueue(work, last.take()));
        }
    }

    pub fn destroy(&self) {
        GRAPHS.lock().remove(&self.handle);
    }
}
