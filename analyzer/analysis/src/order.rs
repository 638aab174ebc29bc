//! Computes an order in which one thread can initialize all classes, entering each cycle at its safest class.

use crate::cycles::{Cycle, compute_sccs};
use crate::entry_selection::select_entry;
use crate::graph::{InitializationGraph, NodeId};
use crate::thread_deadlocks::find_thread_deadlocks;
use crate::traversal::Worklist;
use clinit_ir::ClassId;
use rustc_hash::{FxHashMap, FxHashSet};

/// How often the nodes of an SCC that its entry does not certainly reach are ordered recursively.
const MAX_RECURSION_DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitializationFailure {
    Deadlock,
    Exception,
    /// The initializer triggers this class, which fails.
    FailedDependency(ClassId),
}

#[derive(Default)]
pub struct InitializationOrder {
    /// Each class follows those that it triggers, except in a cycle.
    pub classes: Vec<ClassId>,
    /// The classes that fail in every order, sorted by name.
    pub failures: Vec<(ClassId, InitializationFailure)>,
}

pub fn compute_initialization_order(graph: &InitializationGraph, cycles: &[Cycle]) -> InitializationOrder {
    let deadlocks = find_thread_deadlocks(graph).into_iter().filter(|deadlock| !deadlock.path_flags.is_abnormal());
    let deadlocked_nodes = deadlocks.filter_map(|deadlock| graph.find_class_node(deadlock.class));
    let mut builder = OrderBuilder {
        graph,
        entry_points: cycles.iter().flat_map(|cycle| cycle.entry_points.iter().copied()).collect(),
        order: Vec::new(),
        failures: deadlocked_nodes.map(|node| (node, InitializationFailure::Deadlock)).collect(),
    };
    builder.add_nodes(&graph.list_node_ids(), 0);
    let OrderBuilder { order, failures, .. } = builder;
    let successful = order.into_iter().filter(|node| !failures.contains_key(node));
    InitializationOrder {
        classes: successful.filter_map(|node| graph.node(node).class()).collect(),
        failures: graph.classes().filter_map(|(node, class)| Some((class, *failures.get(&node)?))).collect(),
    }
}

struct OrderBuilder<'a> {
    graph: &'a InitializationGraph<'a>,
    entry_points: FxHashSet<NodeId>,
    order: Vec<NodeId>,
    failures: FxHashMap<NodeId, InitializationFailure>,
}

impl OrderBuilder<'_> {
    fn add_nodes(&mut self, nodes: &[NodeId], depth: u32) {
        let graph = self.graph;
        for scc in compute_sccs(graph, nodes, |edge| !edge.is_error_path()) {
            let entry = select_entry(graph, &scc, &self.entry_points);
            let throwing_node = entry.and_then(|entry| graph.find_class_node(entry.throwing_class?));
            for node in
                scc.iter().copied().filter(|&node| graph.node(node).summary.always_throws()).chain(throwing_node)
            {
                self.failures.entry(node).or_insert(InitializationFailure::Exception);
            }
            if let Some(class) = self.find_failing_class(&scc) {
                for &node in &scc {
                    self.failures.entry(node).or_insert(InitializationFailure::FailedDependency(class));
                }
            } else if let Some(entry) = entry {
                self.add_scc(&scc, entry.node, depth);
            }
        }
    }

    fn add_scc(&mut self, scc: &[NodeId], entry: NodeId, depth: u32) {
        let certainly_reached: Worklist<NodeId> = Worklist::traverse([entry], |node| {
            let edges = self.graph.node(node).edges.iter();
            let unconditional = edges.filter(|edge| edge.path_flags.is_empty() && !edge.is_on_other_thread);
            unconditional.map(|edge| edge.to).filter(|to| scc.binary_search(to).is_ok())
        });
        let (reached, remaining): (Vec<NodeId>, Vec<NodeId>) =
            scc.iter().partition(|&&node| certainly_reached.contains(node));
        self.order.push(entry);
        self.order.extend(reached.into_iter().filter(|&node| node != entry));
        if depth == MAX_RECURSION_DEPTH || remaining.is_empty() {
            self.order.extend(remaining);
        } else {
            self.add_nodes(&remaining, depth + 1);
        }
    }

    /// The root cause of a failure in `scc` or in one of its successors.
    fn find_failing_class(&self, scc: &[NodeId]) -> Option<ClassId> {
        let edges = scc.iter().flat_map(|&node| &self.graph.node(node).edges).filter(|edge| !edge.is_error_path());
        scc.iter().copied().chain(edges.map(|edge| edge.to)).find_map(|node| match self.failures.get(&node)? {
            InitializationFailure::FailedDependency(class) => Some(*class),
            _ => self.graph.node(node).class(),
        })
    }
}
