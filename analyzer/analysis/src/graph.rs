//! The initialization graph: a node for each class initializer and shared method, and an edge for each trigger or call.
//!
//! A shared method is a node of its own, so that each of many classes that reach one large call graph costs one edge.

use crate::summaries::SummaryProvider;
use crate::traversal::{ReverseGraph, Worklist};
use clinit_database::{ClassOrigin, Program};
use clinit_interpreter::{EventKind, PathFlags, Summary, SummaryKey};
use clinit_ir::ClassId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

pub struct InitializationGraph<'w> {
    summaries: SummaryProvider<'w>,
    /// Sorted by name, so that ids do not depend on the order of evaluation.
    nodes: Vec<Node>,
    ids_by_key: FxHashMap<SummaryKey, NodeId>,
    reverse: OnceLock<ReverseGraph<Edge>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

pub struct Node {
    pub summary: Arc<Summary>,
    /// Those to supertypes, then the others in execution order.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// An index into the events of the summary of `from`. `None` for an edge to a supertype.
    pub event_index: Option<u32>,
    pub path_flags: PathFlags,
    pub is_on_other_thread: bool,
}

/// The target and event index of an edge, before nodes have ids.
type Successor = (SummaryKey, Option<u32>);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Node {
    /// `None` for a shared method.
    pub fn class(&self) -> Option<ClassId> {
        match self.summary.key {
            SummaryKey::ClassInitializer(class) => Some(class),
            _ => None,
        }
    }

    pub fn is_shared_method(&self) -> bool {
        self.class().is_none()
    }
}

impl Edge {
    pub fn is_error_path(&self) -> bool {
        self.path_flags.is_abnormal()
    }
}

impl<'w> InitializationGraph<'w> {
    /// Summarizes the initializers of `roots`, and all that they transitively trigger or call.
    #[tracing::instrument(skip_all, fields(root_count = roots.len()))]
    pub fn build_graph(summaries: SummaryProvider<'w>, roots: Vec<ClassId>) -> Self {
        let program = summaries.program();
        let mut worklist: Worklist<SummaryKey> = roots.into_iter().map(SummaryKey::ClassInitializer).collect();
        let mut summarized: Vec<(Vec<Successor>, Arc<Summary>)> = Vec::new();
        while let Some(keys) = worklist.pop_level() {
            let level_start = summarized.len();
            let level = keys.into_par_iter().with_max_len(16).map(|key| summaries.get(key));
            summarized.par_extend(level.map(|summary| (list_successors(program, &summary), summary)));
            worklist
                .extend(summarized[level_start..].iter().flat_map(|(successors, _)| successors).map(|&(key, _)| key));
        }
        summarized.par_sort_by_cached_key(|(_, summary)| summary.key.get_sort_key(program));
        let ids_by_key: FxHashMap<_, _> =
            summarized.iter().map(|(_, summary)| summary.key).zip((0..).map(NodeId)).collect();
        let create_node = |(successors, summary): (Vec<Successor>, Arc<Summary>)| {
            let from = ids_by_key[&summary.key];
            let create_edge = |(key, event_index): Successor| {
                let event = event_index.map(|index| &summary.events[index as usize]);
                Edge {
                    from,
                    to: ids_by_key[&key],
                    event_index,
                    path_flags: event.map_or(PathFlags::empty(), |event| event.point.path_flags),
                    is_on_other_thread: event.is_some_and(|event| event.task.is_some()),
                }
            };
            Node { edges: successors.into_iter().map(create_edge).collect(), summary }
        };
        let nodes = summarized.into_par_iter().map(create_node).collect();
        Self { summaries, nodes, ids_by_key, reverse: OnceLock::new() }
    }

    pub fn summaries(&self) -> SummaryProvider<'w> {
        self.summaries
    }

    pub fn program(&self) -> &'w Program {
        self.summaries.program()
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// In ascending order.
    pub fn list_node_ids(&self) -> Vec<NodeId> {
        self.nodes().map(|(id, _)| id).collect()
    }

    /// The class initializer nodes, sorted by name.
    pub fn classes(&self) -> impl Iterator<Item = (NodeId, ClassId)> {
        self.nodes().filter_map(|(id, node)| Some((id, node.class()?)))
    }

    pub fn find_node(&self, key: SummaryKey) -> Option<NodeId> {
        self.ids_by_key.get(&key).copied()
    }

    pub fn find_class_node(&self, class: ClassId) -> Option<NodeId> {
        self.find_node(SummaryKey::ClassInitializer(class))
    }

    pub fn incoming_edges(&self, node: NodeId) -> &[Edge] {
        let edges = self.nodes.iter().flat_map(|node| &node.edges).copied();
        self.reverse
            .get_or_init(|| ReverseGraph::new(self.nodes.len(), edges, |edge| edge.to.index()))
            .incoming(node.index())
    }
}

/// Excludes the classes of the JDK index, which has no code.
fn list_successors(program: &Program, summary: &Summary) -> Vec<Successor> {
    let supertypes = match summary.key {
        SummaryKey::ClassInitializer(class) => program.hierarchy().list_initialized_supertypes(class),
        _ => Default::default(),
    };
    let supertypes = supertypes.into_iter().map(|class| (SummaryKey::ClassInitializer(class), None));
    let triggered = summary.events.iter().zip(0..).filter_map(|(event, index)| match event.kind {
        EventKind::ClassTrigger(class, _) => Some((SummaryKey::ClassInitializer(class), Some(index))),
        EventKind::SharedCall(key) => Some((key, Some(index))),
        _ => None,
    });
    let has_code = |&(key, _): &Successor| match key {
        SummaryKey::ClassInitializer(class) => program.classes().origin(class) != ClassOrigin::Platform,
        _ => true,
    };
    supertypes.chain(triggered).filter(has_code).collect()
}
