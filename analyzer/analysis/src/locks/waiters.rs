//! Finds the initializers that need a lock.

use crate::graph::{Edge, InitializationGraph, NodeId};
use crate::traversal::Worklist;
use clinit_interpreter::{EventKind, Lock, PathFlags, ProgramPoint};
use clinit_ir::{ClassId, FieldId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub const EXCLUDED_PATHS: PathFlags = PathFlags::LOW_CONFIDENCE.union(PathFlags::MULTIPLY_CONDITIONAL);

/// How the initializer of a class comes to wait for a lock.
pub struct LockWait {
    pub class: ClassId,
    /// From the initializer to the node that acquires the lock.
    pub path: Vec<Edge>,
    pub acquisition: (NodeId, ProgramPoint),
}

/// The nodes of the graph that need one lock.
pub struct LockWaiters<'a> {
    pub graph: &'a InitializationGraph<'a>,
    pub lock: Lock,
    /// The first acquisition in each node that has one, in the order of the nodes.
    pub acquisitions: IndexMap<NodeId, ProgramPoint, FxBuildHasher>,
    /// The nodes with a path to an acquisition, nearest first.
    pub nodes: Worklist<NodeId>,
}

impl<'a> LockWaiters<'a> {
    /// One for each lock that an initializer can wait for.
    pub fn collect(graph: &'a InitializationGraph<'a>) -> Vec<Self> {
        let mut by_lock: IndexMap<Lock, IndexMap<NodeId, ProgramPoint, _>, FxBuildHasher> = IndexMap::default();
        for (id, node) in graph.nodes() {
            for event in &node.summary.events {
                if let EventKind::LockAcquisition(lock) = event.kind
                    && !event.point.path_flags.intersects(EXCLUDED_PATHS)
                {
                    by_lock.entry(lock).or_default().entry(id).or_insert(event.point);
                }
            }
        }
        let waiters = by_lock.into_iter().map(|(lock, acquisitions)| Self::new(graph, lock, acquisitions));
        waiters.filter(|it| it.list_classes().next().is_some()).collect()
    }

    fn new(
        graph: &'a InitializationGraph<'a>,
        lock: Lock,
        acquisitions: IndexMap<NodeId, ProgramPoint, FxBuildHasher>,
    ) -> Self {
        let search_backward = |is_included: &dyn Fn(NodeId) -> bool| -> Worklist<NodeId> {
            Worklist::traverse(acquisitions.keys().copied().filter(|&node| is_included(node)), |node| {
                let edges = graph.incoming_edges(node).iter().filter(|edge| is_likely(edge));
                edges.map(|edge| edge.from).filter(|&node| is_included(node))
            })
        };
        let all = search_backward(&|_| true);
        // A class that the lock's owner initializes is finished before any other thread gets to the lock.
        let finished: Worklist<NodeId> = Worklist::traverse(graph.find_class_node(lock.owner), |node| {
            let edges = graph.node(node).edges.iter().filter(|edge| is_likely(edge));
            edges.map(|edge| edge.to).filter(|&node| all.contains(node))
        });
        let nodes = search_backward(&|node| graph.node(node).is_shared_method() || !finished.contains(node));
        Self { graph, lock, acquisitions, nodes }
    }

    pub fn list_classes(&self) -> impl Iterator<Item = ClassId> {
        self.nodes.visited().filter_map(|node| self.graph.node(node).class())
    }

    /// A shortest path from the initializer of `class` to the lock that passes no class which `is_finished` accepts.
    pub fn find_wait(&self, class: ClassId, is_finished: impl Fn(NodeId) -> bool) -> Option<LockWait> {
        let is_open =
            |node| self.nodes.contains(node) && (self.graph.node(node).is_shared_method() || !is_finished(node));
        let start = self.graph.find_class_node(class).filter(|&node| is_open(node))?;
        let is_acquirer = |node| self.acquisitions.contains_key(&node);
        let path = match is_acquirer(start) {
            true => Vec::new(),
            false => self.graph.find_shortest_path(start, is_acquirer, |edge| is_likely(edge) && is_open(edge.to))?,
        };
        let acquirer = path.last().map_or(start, |edge| edge.to);
        Some(LockWait { class, path, acquisition: (acquirer, self.acquisitions[&acquirer]) })
    }
}

/// The static field of its owner that holds the object of `lock`.
pub fn find_lock_field(graph: &InitializationGraph, lock: Lock) -> Option<FieldId> {
    let (object, summary) = (lock.object?, &graph.node(graph.find_class_node(lock.owner)?).summary);
    let is_lock =
        |value| summary.values.list_leaves(value).iter().any(|it| summary.values.as_object(it.value) == Some(object));
    summary.static_stores.iter().find(|store| is_lock(store.value)).map(|store| store.field)
}

fn is_likely(edge: &Edge) -> bool {
    !edge.is_on_other_thread && !edge.path_flags.intersects(EXCLUDED_PATHS)
}
