//! Finds the side effects of initializers that are hazards even if no static field retains a value.

use crate::graph::{Edge, InitializationGraph, NodeId};
use clinit_interpreter::{EventKind, Hazard, Summary};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

pub struct SideEffect<'a> {
    /// From the initializer to the node of `summary`.
    pub path: Vec<Edge>,
    pub summary: &'a Summary,
    pub hazard: &'a Hazard,
}

/// By class node. Of the shared methods that have the same side effect, only the nearest counts.
#[tracing::instrument(skip_all)]
pub fn find_side_effects<'a>(graph: &'a InitializationGraph) -> FxHashMap<NodeId, Vec<SideEffect<'a>>> {
    let shared_methods = graph.nodes().filter(|(_, node)| node.is_shared_method());
    let keys: BTreeSet<_> =
        shared_methods.flat_map(|(_, node)| list_hazards(&node.summary)).map(get_effect_key).collect();
    let compute_next_edges =
        |key| graph.compute_next_edges(|summary| list_hazards(summary).any(|hazard| get_effect_key(hazard) == key));
    let next_edges_by_key: Vec<_> = keys.into_iter().map(compute_next_edges).collect();
    let find_in_class = |(node, _)| {
        let paths =
            next_edges_by_key.iter().map(|next_edges| next_edges.build_path(node)).filter(|path| !path.is_empty());
        let (mut effects, mut visited) = (Vec::new(), FxHashSet::default());
        for path in [Vec::new()].into_iter().chain(paths) {
            let target = path.last().map_or(node, |edge| edge.to);
            if visited.insert(target) {
                let summary = &*graph.node(target).summary;
                effects.extend(list_hazards(summary).map(|hazard| SideEffect { path: path.clone(), summary, hazard }));
            }
        }
        (!effects.is_empty()).then_some((node, effects))
    };
    graph.classes().filter_map(find_in_class).collect()
}

/// Excludes the side effects of resources that `summary` closes.
fn list_hazards(summary: &Summary) -> impl Iterator<Item = &Hazard> {
    summary.events.iter().filter_map(|event| match event.kind {
        EventKind::SideEffect { hazard, owner } if !owner.is_some_and(|owner| summary.is_closed(owner)) => {
            summary.find_hazard(hazard)
        }
        _ => None,
    })
}

fn get_effect_key(hazard: &Hazard) -> impl Ord + use<> {
    (hazard.point.path_flags.is_low_confidence(), hazard.kind, hazard.source.clone(), hazard.argument.clone())
}
