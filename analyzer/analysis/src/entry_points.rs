//! Finds the entry points of a cycle: the classes that code can trigger before any other class of the cycle.

use crate::first_use::{CycleScope, has_main_method};
use crate::graph::{InitializationGraph, NodeId};
use crate::references::ReferenceIndex;
use crate::trace::TraceStep;
use crate::visibility::Visibility;
use clinit_ir::ClassId;
use rayon::prelude::*;

/// Why a class can be triggered first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// By code outside its package, or by the launcher.
    External,
    /// By this use in the program.
    Used(TraceStep),
    /// Only by reflection, or by code that its package does not have yet.
    Potential,
}

/// The entry points among `candidates` of the cycle of `nodes`, in the same order.
pub fn find_entry_points(
    graph: &InitializationGraph,
    references: &ReferenceIndex,
    nodes: &[NodeId],
    candidates: &[NodeId],
) -> Vec<(NodeId, EntryKind)> {
    let scope = CycleScope { graph, references, nodes, excluded_methods: &[] };
    candidates.par_iter().filter_map(|&node| Some((node, classify_entry(&scope, graph.node(node).class()?)?))).collect()
}

/// `None` if no code can trigger `class` first.
pub fn classify_entry(scope: &CycleScope, class: ClassId) -> Option<EntryKind> {
    match scope.get_trigger_visibility(class) {
        Visibility::Exported => Some(EntryKind::External),
        _ if has_main_method(scope.graph.program(), class) => Some(EntryKind::External),
        visibility => {
            let first_use = scope.find_first_use(class).map(EntryKind::Used);
            first_use.or((visibility == Visibility::Package).then_some(EntryKind::Potential))
        }
    }
}

/// Without any known entry point, the code that uses a cycle is not visible, and may trigger any class first.
pub fn promote_if_all_potential(entries: &mut [(NodeId, EntryKind)]) {
    if entries.iter().all(|(_, kind)| *kind == EntryKind::Potential) {
        entries.iter_mut().for_each(|(_, kind)| *kind = EntryKind::External);
    }
}
