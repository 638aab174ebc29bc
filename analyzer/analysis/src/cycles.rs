//! The strongly connected components (SCCs) of the initialization graph.

use crate::entry_points::{EntryKind, find_entry_points, promote_if_all_potential};
use crate::graph::{Edge, InitializationGraph, NodeId};
use crate::references::ReferenceIndex;
use clinit_ir::ClassId;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// An SCC with more than one node.
#[derive(Clone)]
pub struct Cycle {
    /// In ascending order, shared methods included.
    pub nodes: Vec<NodeId>,
    /// Sorted by name. There may be only one, which is reached again through a shared method.
    pub classes: Vec<ClassId>,
    /// The classes that real code triggers before any other class of the cycle, in ascending order.
    pub entry_points: Vec<NodeId>,
    /// The entry points and the potential ones, in ascending order.
    pub entries: Vec<(NodeId, EntryKind)>,
    /// The SCCs that remain without the edges of low confidence.
    pub subcycles: Vec<Vec<NodeId>>,
}

impl Cycle {
    pub(crate) fn new(graph: &InitializationGraph, nodes: Vec<NodeId>, entries: Vec<(NodeId, EntryKind)>) -> Self {
        let entry_points = entries.iter().filter(|(_, kind)| *kind != EntryKind::Potential).map(|it| it.0).collect();
        Self { classes: list_classes(graph, &nodes), nodes, entry_points, entries, subcycles: Vec::new() }
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }

    pub fn find_entry_kind(&self, node: NodeId) -> Option<EntryKind> {
        self.entries.binary_search_by_key(&node, |entry| entry.0).ok().map(|index| self.entries[index].1)
    }

    /// The cycle of `nodes`, which are an SCC within this one.
    pub(crate) fn restrict(&self, graph: &InitializationGraph, nodes: Vec<NodeId>) -> Self {
        let entries = nodes.iter().filter_map(|&node| Some((node, self.find_entry_kind(node)?))).collect();
        Self::new(graph, nodes, entries)
    }
}

/// The cycles that contain an application class, error paths included.
#[tracing::instrument(skip_all)]
pub fn find_cycles(graph: &InitializationGraph) -> Vec<Cycle> {
    let mut sccs = compute_nontrivial_sccs(graph, &graph.list_node_ids(), |_| true);
    sccs.retain(|nodes| has_application_class(graph, nodes));
    let references = ReferenceIndex::new(graph.program(), sccs.iter().flat_map(|nodes| list_classes(graph, nodes)));
    sccs.into_par_iter().map(|nodes| create_cycle(graph, &references, nodes)).collect()
}

/// An error path does not enter a subcycle, so only the subcycle's own classes can precede one of its entry points.
fn create_cycle(graph: &InitializationGraph, references: &ReferenceIndex, nodes: Vec<NodeId>) -> Cycle {
    let subcycles = compute_nontrivial_sccs(graph, &nodes, |edge| !edge.path_flags.is_low_confidence());
    let find_in_subcycle = |subcycle: &Vec<NodeId>| {
        let mut entries = find_entry_points(graph, references, subcycle, subcycle);
        promote_if_all_potential(&mut entries);
        entries
    };
    let mut entries: Vec<_> = subcycles.par_iter().flat_map_iter(find_in_subcycle).collect();
    let in_subcycles: FxHashSet<NodeId> = subcycles.iter().flatten().copied().collect();
    let others: Vec<NodeId> = nodes.iter().copied().filter(|node| !in_subcycles.contains(node)).collect();
    entries.extend(find_entry_points(graph, references, &nodes, &others));
    promote_if_all_potential(&mut entries);
    entries.sort_unstable_by_key(|entry| entry.0);
    Cycle { subcycles, ..Cycle::new(graph, nodes, entries) }
}

pub fn has_application_class(graph: &InitializationGraph, nodes: &[NodeId]) -> bool {
    let mut classes = nodes.iter().filter_map(|&node| graph.node(node).class());
    classes.any(|class| graph.program().classes().origin(class).is_application())
}

fn list_classes(graph: &InitializationGraph, nodes: &[NodeId]) -> Vec<ClassId> {
    nodes.iter().filter_map(|&node| graph.node(node).class()).collect()
}

/// Those of [`compute_sccs`] with more than one node, sorted.
pub fn compute_nontrivial_sccs(
    graph: &InitializationGraph,
    nodes: &[NodeId],
    is_included: impl Fn(&Edge) -> bool,
) -> Vec<Vec<NodeId>> {
    let mut sccs = compute_sccs(graph, nodes, is_included);
    sccs.retain(|scc| scc.len() > 1);
    sccs.sort_unstable();
    sccs
}

/// The SCCs of the subgraph of `nodes`, which are sorted, and the same-thread edges that `is_included` accepts.
/// In reverse topological order.
pub fn compute_sccs(
    graph: &InitializationGraph,
    nodes: &[NodeId],
    is_included: impl Fn(&Edge) -> bool,
) -> Vec<Vec<NodeId>> {
    let mut subgraph: DiGraph<(), ()> = DiGraph::with_capacity(nodes.len(), nodes.len());
    nodes.iter().for_each(|_| _ = subgraph.add_node(()));
    for (from, &node) in nodes.iter().enumerate() {
        let edges = graph.node(node).edges.iter().filter(|edge| !edge.is_on_other_thread && is_included(edge));
        for to in edges.filter_map(|edge| nodes.binary_search(&edge.to).ok()) {
            subgraph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    let to_sorted_ids = |scc: Vec<NodeIndex>| {
        let mut ids: Vec<NodeId> = scc.into_iter().map(|index| nodes[index.index()]).collect();
        ids.sort_unstable();
        ids
    };
    petgraph::algo::kosaraju_scc(&subgraph).into_iter().map(to_sorted_ids).collect()
}
