//! Finds the cycles that deadlock when two threads enter them at different entry points.

use crate::cycles::{Cycle, compute_nontrivial_sccs, compute_sccs, has_application_class};
use crate::entry_selection::select_entry;
use crate::graph::{Edge, InitializationGraph, NodeId};
use clinit_interpreter::PathFlags;
use clinit_ir::{AccessFlags, ClassId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

pub struct Deadlock {
    /// The two classes of the witness, then the others of the cycle by name.
    pub classes: Vec<ClassId>,
    /// The witness: a path from the first class to the second, and one back.
    pub paths: [Vec<Edge>; 2],
    pub is_error_path: bool,
    /// A class of the witness is only a potential entry point.
    pub is_potential: bool,
    /// The class that the initialization order enters this cycle through; `None` if every entry throws.
    pub safe_entry: Option<ClassId>,
    /// The SCC that the deadlock is in.
    pub cycle: Cycle,
}

impl Deadlock {
    /// Whether real code can deadlock.
    pub fn is_hazard(&self) -> bool {
        !self.is_error_path && !self.is_potential
    }
}

#[tracing::instrument(skip_all)]
pub fn find_deadlocks(graph: &InitializationGraph, cycles: &[Cycle]) -> Vec<Deadlock> {
    let find_in_cycle = |cycle: &Cycle| {
        let sccs = cycle.subcycles.iter().filter(|nodes| has_application_class(graph, nodes));
        let subcycles = sccs.map(|nodes| cycle.restrict(graph, nodes.clone()));
        let mut deadlocks: Vec<Deadlock> = subcycles
            .filter_map(|subcycle| find_deadlock(graph, subcycle, PathFlags::LOW_CONFIDENCE, &|_| true))
            .collect();
        if deadlocks.is_empty() {
            deadlocks.extend(find_deadlock(graph, cycle.clone(), PathFlags::empty(), &|_| true));
        }
        set_safe_entries(graph, cycle, &mut deadlocks);
        deadlocks
    };
    cycles.par_iter().flat_map_iter(find_in_cycle).collect()
}

/// The deadlocks that remain in the cycle of `original` with only the edges that `is_included` accepts.
pub fn find_remaining_deadlocks(
    graph: &InitializationGraph,
    original: &Deadlock,
    is_included: &dyn Fn(&Edge) -> bool,
) -> Vec<Deadlock> {
    let excluded = if original.is_error_path { PathFlags::empty() } else { PathFlags::LOW_CONFIDENCE };
    let find_in_scc = |nodes: Vec<NodeId>| {
        let cycle = original.cycle.restrict(graph, nodes);
        Some(Deadlock { safe_entry: original.safe_entry, ..find_deadlock(graph, cycle, excluded, is_included)? })
    };
    let is_remaining = |edge: &Edge| is_included(edge) && !edge.path_flags.intersects(excluded);
    compute_nontrivial_sccs(graph, &original.cycle.nodes, is_remaining).into_iter().filter_map(find_in_scc).collect()
}

/// Selects the same entries as the initialization order, so that a finding and `warmup` agree.
fn set_safe_entries(graph: &InitializationGraph, cycle: &Cycle, deadlocks: &mut [Deadlock]) {
    if deadlocks.is_empty() {
        return;
    }
    let entry_points: FxHashSet<NodeId> = cycle.entry_points.iter().copied().collect();
    let sccs = compute_sccs(graph, &cycle.nodes, |edge| !edge.is_error_path());
    let sccs: Vec<_> = sccs.into_iter().map(|nodes| (nodes, OnceCell::new())).collect();
    for deadlock in deadlocks {
        let start = deadlock.paths[0][0].from;
        let (nodes, entry) =
            sccs.iter().find(|(nodes, _)| nodes.binary_search(&start).is_ok()).expect("the SCCs partition the cycle");
        let entry = entry.get_or_init(|| select_entry(graph, nodes, &entry_points));
        deadlock.safe_entry =
            entry.filter(|entry| entry.throwing_class.is_none()).and_then(|entry| graph.node(entry.node).class());
    }
}

/// Ignores the edges with `excluded` flags, and prefers a witness of real entry points, then one with the fewest
/// undecided conditions.
fn find_deadlock(
    graph: &InitializationGraph,
    cycle: Cycle,
    excluded: PathFlags,
    is_included: &dyn Fn(&Edge) -> bool,
) -> Option<Deadlock> {
    let find_witness_without = |flags, entry_points: &[NodeId]| {
        let is_remaining = |edge: &Edge| is_included(edge) && !edge.path_flags.intersects(flags);
        let sccs = compute_nontrivial_sccs(graph, &cycle.nodes, is_remaining);
        sccs.iter().find_map(|scc| find_deadlock_witness(graph, scc, entry_points, is_remaining))
    };
    let find_witness = |entry_points: &[NodeId]| {
        let mut flags =
            [PathFlags::all(), PathFlags::LOW_CONFIDENCE | PathFlags::MULTIPLY_CONDITIONAL, excluded].into_iter();
        flags.find_map(|flags| find_witness_without(flags, entry_points))
    };
    let real_witness = find_witness(&cycle.entry_points);
    let is_potential = real_witness.is_none();
    let paths = real_witness.or_else(|| find_witness(&Vec::from_iter(cycle.entries.iter().map(|entry| entry.0))))?;
    let pair = [paths[0].first()?.from, paths[1].first()?.from].map(|node| graph.node(node).class());
    let others = cycle.classes.iter().copied().filter(|class| !pair.contains(&Some(*class)));
    let classes = pair.into_iter().flatten().chain(others).collect();
    Some(Deadlock { classes, paths, is_error_path: excluded.is_empty(), is_potential, safe_entry: None, cycle })
}

/// The paths in both directions between two of the `entry_points` in `scc`.
fn find_deadlock_witness(
    graph: &InitializationGraph,
    scc: &[NodeId],
    entry_points: &[NodeId],
    is_included: impl Fn(&Edge) -> bool,
) -> Option<[Vec<Edge>; 2]> {
    let (workspace, program) = (graph.summaries().workspace(), graph.program());
    let is_internal =
        |edge: &Edge| !edge.is_on_other_thread && is_included(edge) && scc.binary_search(&edge.to).is_ok();
    let is_entry_point = |node| entry_points.binary_search(&node).is_ok();
    let is_public = |node| {
        let mut classes =
            graph.node(node).class().into_iter().flat_map(|class| program.hierarchy().enclosing_classes(class));
        classes.all(|class| program.declarations().header(class).flags.contains(AccessFlags::PUBLIC))
    };
    // Start in a reported class whose initializer has a trigger, not in a subclass that only has a supertype edge.
    let first = scc.iter().copied().filter(|&node| is_entry_point(node)).min_by_key(|&node| {
        let is_reported = graph.node(node).class().is_some_and(|class| workspace.is_reported_class(class));
        let has_trigger = graph.node(node).edges.iter().any(|edge| edge.event_index.is_some() && is_internal(edge));
        (!is_reported, !has_trigger, !is_public(node))
    })?;
    let find_path_to_second = |requires_public: bool| {
        let is_target = |node| node != first && is_entry_point(node) && (!requires_public || is_public(node));
        graph.find_shortest_path(first, is_target, is_internal)
    };
    let forward = find_path_to_second(true).or_else(|| find_path_to_second(false))?;
    let backward = graph.find_shortest_path(forward.last()?.to, |node| node == first, is_internal)?;
    Some([forward, backward])
}
