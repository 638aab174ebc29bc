//! Selects the class of an SCC to initialize first: the one that causes no exception and the fewest uninitialized reads.

use crate::graph::{InitializationGraph, NodeId};
use crate::read_effect::{ReadEffect, find_read_effect};
use crate::simulation::{UninitializedRead, simulate_initialization};
use clinit_ir::ClassId;
use rustc_hash::FxHashSet;

const MAX_CANDIDATE_COUNT: usize = 64;
const EVENT_LIMIT_PER_CANDIDATE: usize = 100_000;

#[derive(Clone, Copy)]
pub struct SelectedEntry {
    pub node: NodeId,
    /// The class whose initializer throws even with this entry.
    pub throwing_class: Option<ClassId>,
}

/// `None` if `scc` has no class.
pub fn select_entry(
    graph: &InitializationGraph,
    scc: &[NodeId],
    entry_points: &FxHashSet<NodeId>,
) -> Option<SelectedEntry> {
    let mut candidates: Vec<NodeId> =
        scc.iter().copied().filter(|&node| !graph.node(node).is_shared_method()).collect();
    // On a tie, prefer a node in `entry_points`, since the program already runs in that order.
    candidates.sort_by_key(|node| !entry_points.contains(node));
    let mut best: Option<((bool, usize), SelectedEntry)> = None;
    for node in candidates.into_iter().take(MAX_CANDIDATE_COUNT) {
        let mut reads = simulate_initialization(graph, scc, node, EVENT_LIMIT_PER_CANDIDATE);
        reads.retain(|read| {
            !read.path_flags.is_abnormal() && (!read.is_tested || find_read_effect(graph, read) == ReadEffect::Retained)
        });
        let causes_exception = |read: &&UninitializedRead| {
            read.path_flags.is_empty() && find_read_effect(graph, read) == ReadEffect::Exception
        };
        let throwing_class = reads.iter().find(causes_exception).map(|read| read.reader);
        let cost = (throwing_class.is_some(), FxHashSet::from_iter(reads.iter().map(|read| read.field)).len());
        if best.is_none_or(|(best_cost, _)| cost < best_cost) {
            best = Some((cost, SelectedEntry { node, throwing_class }));
        }
        if reads.is_empty() {
            break;
        }
    }
    best.map(|(_, entry)| entry)
}
