//! Simulates each cycle from each of its entry points, and merges the uninitialized reads by field.

use crate::assignment::{LateAssignmentCause, classify_assignment_order};
use crate::cycles::Cycle;
use crate::entry_points::EntryKind;
use crate::graph::{Edge, InitializationGraph, NodeId};
use crate::read_effect::{ReadEffect, find_read_effect};
use crate::simulation::{UninitializedRead, simulate_initialization};
use clinit_interpreter::{EventKind, PathFlags};
use clinit_ir::{Callee, ClassId, FieldId};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// The simulations of one cycle share an event limit, which is proportional to its class count.
const EVENT_LIMIT_PER_CLASS: usize = 400;
const MIN_EVENT_LIMIT: usize = 100_000;
const MIN_SIMULATION_COUNT: usize = 100;
/// This many entries, those with the longest initializers, may each use the whole limit.
const FULL_SIMULATION_COUNT: usize = 8;
/// At this call depth below an initializer, a conditional read most likely serves other callers.
const CALL_DEPTH_THRESHOLD: usize = 3;

/// The most harmful uninitialized read of a field.
pub struct ClassifiedRead {
    pub read: UninitializedRead,
    pub effect: ReadEffect,
    /// The read is a sentinel's: the object that becomes the value of the field stores its default.
    pub is_sentinel: bool,
    /// Why the class that the read's path starts in can be triggered first.
    pub entry_kind: EntryKind,
    /// A read precedes the write for every entry point, potential ones included.
    pub is_in_every_order: bool,
    /// Identifies the innermost cycle that has the field's class.
    pub cycle: NodeId,
}

impl ClassifiedRead {
    pub fn is_harmless(&self) -> bool {
        self.effect == ReadEffect::Discarded || self.is_sentinel
    }

    /// Whether real code can make the read, and it then does harm.
    pub fn is_hazard(&self) -> bool {
        !self.is_harmless() && self.entry_kind != EntryKind::Potential && !self.read.path_flags.is_low_confidence()
    }

    fn get_rank(&self) -> impl Ord + use<> {
        let (read, flags) = (&self.read, self.read.path_flags);
        (
            !self.is_hazard(),
            read.is_tested,
            self.is_harmless(),
            flags.is_low_confidence(),
            flags.bits(),
            read.path.len(),
        )
    }
}

/// The reads of one field in all simulations.
struct MergedRead {
    worst: ClassifiedRead,
    /// The entry points that lead to a read, each with whether one is unconditional.
    entries: FxHashMap<ClassId, bool>,
}

#[tracing::instrument(skip_all)]
pub fn find_uninitialized_reads(graph: &InitializationGraph, cycles: &[Cycle]) -> Vec<ClassifiedRead> {
    let cycle_nodes: FxHashSet<NodeId> = cycles.iter().flat_map(|cycle| cycle.nodes.iter().copied()).collect();
    let reads_own_field = |node: NodeId, class| {
        let mut events = graph.node(node).summary.events.iter();
        events.any(|event| matches!(event.kind, EventKind::StaticRead(field) if field.class == class))
    };
    let acyclic = graph.classes().filter(|&(node, class)| {
        graph.program().classes().origin(class).is_application()
            && !cycle_nodes.contains(&node)
            && reads_own_field(node, class)
    });
    let singletons: Vec<Cycle> =
        acyclic.map(|(node, _)| Cycle::new(graph, vec![node], vec![(node, EntryKind::External)])).collect();
    cycles.par_iter().chain(&singletons).flat_map_iter(|cycle| find_reads_in_cycle(graph, cycle)).collect()
}

/// The most certain read comes first, and represents the others of its cause.
fn find_reads_in_cycle(graph: &InitializationGraph, cycle: &Cycle) -> Vec<ClassifiedRead> {
    let mut entries = cycle.entries.clone();
    if entries.is_empty() {
        let classes = cycle.nodes.iter().filter(|&&node| !graph.node(node).is_shared_method());
        entries.extend(classes.map(|&node| (node, EntryKind::External)));
    }
    entries.sort_by_key(|(_, kind)| *kind == EntryKind::Potential);
    let event_limit = (EVENT_LIMIT_PER_CLASS * cycle.classes.len()).max(MIN_EVENT_LIMIT);
    // A simulation finishes each node that it enters, and most enter the longest. Skipped entries count as safe.
    let count_events = |node| graph.node(node).summary.events.len();
    let max_event_count = cycle.nodes.iter().copied().map(count_events).fold(1, usize::max);
    let simulation_count = (event_limit / max_event_count).max(MIN_SIMULATION_COUNT);
    let mut longest: Vec<NodeId> = entries.iter().map(|entry| entry.0).collect();
    longest.sort_by_key(|&node| Reverse(count_events(node)));
    longest.truncate(FULL_SIMULATION_COUNT);
    let simulate = |(index, &(entry, _)): (usize, &(NodeId, EntryKind))| match longest.contains(&entry) {
        true => simulate_initialization(graph, &cycle.nodes, entry, event_limit + 2 * max_event_count),
        false if index < simulation_count => {
            simulate_initialization(graph, &cycle.nodes, entry, event_limit / entries.len())
        }
        false => Vec::new(),
    };
    let results: Vec<Vec<UninitializedRead>> = entries.par_iter().enumerate().map(simulate).collect();
    let subcycle_ids: FxHashMap<NodeId, NodeId> =
        cycle.subcycles.iter().flat_map(|nodes| nodes.iter().map(|&node| (node, nodes[0]))).collect();
    let mut effects = FxHashMap::default();
    let mut by_field: IndexMap<FieldId, MergedRead, FxBuildHasher> = IndexMap::default();
    for (reads, &(_, entry_kind)) in results.into_iter().zip(&entries) {
        for read in reads {
            let (node, point) = read.read;
            let (effect, is_sentinel) = *effects
                .entry((read.field, node, point.location, point.call_index))
                .or_insert_with(|| classify_effect(graph, &read));
            // Code that tests the field expects its default, which does harm only through a retained outcome.
            if read.is_tested && effect != ReadEffect::Retained {
                continue;
            }
            let subcycle = graph.find_class_node(read.field.class).and_then(|owner| subcycle_ids.get(&owner));
            let cycle = *subcycle.unwrap_or(&cycle.nodes[0]);
            let read = ClassifiedRead { read, effect, is_sentinel, entry_kind, is_in_every_order: false, cycle };
            match by_field.get_mut(&read.read.field) {
                Some(merged) => merged.add_read(read),
                None => _ = by_field.insert(read.read.field, MergedRead::new(read)),
            }
        }
    }
    let mut reads: Vec<_> = by_field.into_values().map(|merged| merged.into_read(graph, entries.len())).collect();
    // The outcome of a test is a hazard only if another order gives another.
    reads.retain(|it| !(it.read.is_tested && (it.is_in_every_order || it.read.path_flags.is_low_confidence())));
    reads.sort_by_key(|it| {
        let flags = it.read.path_flags;
        (!it.is_hazard(), !it.is_in_every_order || !flags.is_empty(), flags.bits(), Reverse(it.effect))
    });
    reads
}

/// The effect of `read`, and whether it is a sentinel's.
fn classify_effect(graph: &InitializationGraph, read: &UninitializedRead) -> (ReadEffect, bool) {
    let effect = find_read_effect(graph, read);
    let is_sentinel = effect == ReadEffect::StoredInNewInstance
        && read.reader == read.field.class
        && graph.program().declarations().field(read.field).is_some_and(|it| it.ty.class() == Some(read.reader))
        && classify_assignment_order(graph, read) == LateAssignmentCause::ComputedByReader;
    (effect, is_sentinel)
}

impl MergedRead {
    fn new(worst: ClassifiedRead) -> Self {
        Self { entries: FxHashMap::from_iter([(worst.read.entry, worst.read.path_flags.is_empty())]), worst }
    }

    /// Reads that are tested or harmless do not count toward the orders of a read that is neither.
    fn add_read(&mut self, other: ClassifiedRead) {
        let get_category = |it: &ClassifiedRead| (it.read.is_tested, it.is_harmless());
        if get_category(&other) == get_category(&self.worst) {
            *self.entries.entry(other.read.entry).or_default() |= other.read.path_flags.is_empty();
            if other.get_rank() < self.worst.get_rank() {
                self.worst = other;
            }
        } else if other.get_rank() < self.worst.get_rank() {
            *self = Self::new(other);
        }
    }

    fn into_read(self, graph: &InitializationGraph, entry_count: usize) -> ClassifiedRead {
        let (mut worst, is_in_every_order) = (self.worst, self.entries.len() == entry_count);
        if is_in_every_order && self.entries.values().any(|is_unconditional| !is_unconditional) {
            worst.read.path_flags |= PathFlags::CONDITIONAL;
        }
        // If these conditions ever held, the program would fail in every order, so they most likely never do.
        if is_in_every_order && is_for_other_callers(graph, &worst.read) {
            worst.read.path_flags |= PathFlags::DEEPLY_CONDITIONAL;
        }
        ClassifiedRead { is_in_every_order, ..worst }
    }
}

/// Whether `read` is under a condition that most likely holds only for other callers of its method.
fn is_for_other_callers(graph: &InitializationGraph, read: &UninitializedRead) -> bool {
    let get_depth = |node, point| graph.node(node).summary.get_call_stack(point).len();
    let (flags, local_depth) = (read.path_flags, get_depth(read.read.0, read.read.1));
    let shared_calls = read.path.iter().rev().take_while(|edge| graph.node(edge.to).is_shared_method());
    let get_call_depth = |edge: &Edge| {
        Some(1 + get_depth(edge.from, graph.node(edge.from).summary.events[edge.event_index? as usize].point))
    };
    let depth = local_depth + shared_calls.filter_map(get_call_depth).sum::<usize>();
    // The method computes the value of the field, and that of other fields too.
    let is_shared_factory = || {
        let (program, summary) = (graph.program(), &graph.node(read.read.0).summary);
        let callees = summary.key.method(program).into_iter().flat_map(|it| program.bodies().list_callees(it));
        let factory = summary.get_call_stack(read.read.1).first().map(|call| Callee::Method(call.method));
        summary.key.initialized_class() == Some(read.field.class)
            && callees.filter(|&callee| Some(callee) == factory).count() > 1
            && classify_assignment_order(graph, read) == LateAssignmentCause::ComputedByReader
    };
    flags.contains(PathFlags::MULTIPLY_CONDITIONAL)
        || (!flags.is_empty() && local_depth >= CALL_DEPTH_THRESHOLD)
        || (flags.contains(PathFlags::CONDITIONAL) && (depth >= CALL_DEPTH_THRESHOLD || is_shared_factory()))
}
