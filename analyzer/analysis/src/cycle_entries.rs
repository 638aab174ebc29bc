//! Selects the few classes whose early initialization removes the hazards of the cycles.

use crate::cycles::{Cycle, compute_nontrivial_sccs};
use crate::deadlocks::find_deadlocks;
use crate::graph::{InitializationGraph, NodeId};
use crate::traversal::Worklist;
use crate::uninitialized_reads::find_uninitialized_reads;
use clinit_ir::ClassId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The first class in `order` of each SCC that has a hazard, and so on in the SCCs of the classes that it does not
/// certainly trigger.
pub fn select_cycle_entries(graph: &InitializationGraph, cycles: &[Cycle], order: &[ClassId]) -> FxHashSet<ClassId> {
    let hazard_nodes = collect_hazard_nodes(graph, cycles);
    let list_scc_members = |nodes: &[NodeId]| {
        let mut sccs = compute_nontrivial_sccs(graph, nodes, |edge| !edge.is_error_path());
        sccs.retain(|scc| scc.iter().filter(|node| hazard_nodes.contains(node)).count() > 1);
        let sccs = sccs.into_iter().map(Rc::<[NodeId]>::from);
        Vec::from_iter(sccs.flat_map(|scc| Vec::from_iter(scc.iter().map(|&node| (node, Rc::clone(&scc))))))
    };
    let mut pending: FxHashMap<_, _> = cycles.iter().flat_map(|cycle| list_scc_members(&cycle.nodes)).collect();
    let select_class = |&class: &ClassId| {
        let entry = graph.find_class_node(class)?;
        let scc = pending.remove(&entry)?;
        let initialized: Worklist<NodeId> = Worklist::traverse([entry], |node| {
            let certain = graph.node(node).edges.iter().filter(|it| it.path_flags.is_empty() && !it.is_on_other_thread);
            certain.map(|edge| edge.to).filter(|to| scc.binary_search(to).is_ok())
        });
        scc.iter().for_each(|node| _ = pending.remove(node));
        pending.extend(list_scc_members(&Vec::from_iter(scc.iter().copied().filter(|&it| !initialized.contains(it)))));
        Some(class)
    };
    order.iter().filter_map(select_class).collect()
}

/// The nodes of the deadlocks between entry points, and of the harmful reads that another order avoids.
fn collect_hazard_nodes(graph: &InitializationGraph, cycles: &[Cycle]) -> FxHashSet<NodeId> {
    let deadlocks = find_deadlocks(graph, cycles).into_iter().filter(|deadlock| deadlock.is_hazard());
    let reads =
        find_uninitialized_reads(graph, cycles).into_iter().filter(|it| it.is_hazard() && !it.is_in_every_order);
    let read_nodes = reads.flat_map(|it| it.read.path).flat_map(|edge| [edge.from, edge.to]);
    deadlocks.flat_map(|deadlock| deadlock.cycle.nodes).chain(read_nodes).collect()
}
