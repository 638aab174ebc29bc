//! Simulates the initialization of an SCC on one thread, to find static fields that are read before they are assigned.

use crate::graph::{Edge, InitializationGraph, NodeId};
use clinit_interpreter::{EventKind, PathFlags, ProgramPoint};
use clinit_ir::{ClassId, FieldId, ensure_stack};
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this many reads of one field, only the first unconditional one is recorded.
const MAX_READ_COUNT_PER_FIELD: usize = 8;

pub struct UninitializedRead {
    pub field: FieldId,
    /// The class whose initializer is running when the field is read.
    pub reader: ClassId,
    /// The class that was triggered first.
    pub entry: ClassId,
    /// From the entry to the node of `read`.
    pub path: Vec<Edge>,
    pub read: (NodeId, ProgramPoint),
    pub write: ProgramPoint,
    pub path_flags: PathFlags,
    /// The code that reads the field tests it for its default value.
    pub is_tested: bool,
}

/// The uninitialized reads in `scc` if `entry` is triggered first. Enters no further node after `event_limit` events.
///
/// Error paths are simulated separately, since they would change the order on the normal path.
pub fn simulate_initialization(
    graph: &InitializationGraph,
    scc: &[NodeId],
    entry: NodeId,
    event_limit: usize,
) -> Vec<UninitializedRead> {
    let simulate = |includes_error_paths| {
        let mut simulator = InitializationSimulator {
            graph,
            scc,
            includes_error_paths,
            remaining_event_count: event_limit,
            states: FxHashMap::default(),
            written_fields: FxHashSet::default(),
            current_path: Vec::new(),
            pending_reads: FxHashMap::default(),
            reads: Vec::new(),
        };
        simulator.execute_node(entry, PathFlags::empty());
        simulator.reads
    };
    let mut reads = simulate(false);
    let fields: FxHashSet<(FieldId, bool)> = reads.iter().map(|read| (read.field, read.is_tested)).collect();
    let error_reads = simulate(true).into_iter().filter(|read| !fields.contains(&(read.field, read.is_tested)));
    reads.extend(error_reads.map(|read| UninitializedRead { path_flags: PathFlags::all(), ..read }));
    reads
}

struct InitializationSimulator<'a> {
    graph: &'a InitializationGraph<'a>,
    scc: &'a [NodeId],
    includes_error_paths: bool,
    remaining_event_count: usize,
    /// Has no entry for a node that has not started.
    states: FxHashMap<NodeId, InitializationState>,
    written_fields: FxHashSet<FieldId>,
    /// From the entry to the node that is executing.
    current_path: Vec<Edge>,
    /// The reads of each field that is not written yet.
    pending_reads: FxHashMap<FieldId, Vec<PendingRead>>,
    reads: Vec<UninitializedRead>,
}

#[derive(PartialEq)]
enum InitializationState {
    InProgress,
    Finished,
}

struct PendingRead {
    path: Vec<Edge>,
    node: NodeId,
    point: ProgramPoint,
    path_flags: PathFlags,
}

impl InitializationSimulator<'_> {
    fn execute_node(&mut self, id: NodeId, path_flags: PathFlags) {
        let node = self.graph.node(id);
        self.states.insert(id, InitializationState::InProgress);
        self.remaining_event_count = self.remaining_event_count.saturating_sub(node.summary.events.len() + 1);
        let mut edges = node.edges.iter().peekable();
        while let Some(supertype_edge) = edges.next_if(|edge| edge.event_index.is_none()) {
            self.execute_edge(supertype_edge, path_flags);
        }
        for (event, index) in node.summary.events.iter().zip(0..) {
            let edge = edges.next_if(|edge| edge.event_index == Some(index));
            if event.task.is_some() || (!self.includes_error_paths && event.point.path_flags.is_abnormal()) {
                continue;
            }
            match event.kind {
                EventKind::StaticRead(field) => {
                    self.record_read(field, id, event.point, path_flags | event.point.path_flags)
                }
                EventKind::StaticWrite { field, is_initializing_write } => {
                    self.written_fields.insert(field);
                    if is_initializing_write && self.graph.find_class_node(field.class) == Some(id) {
                        self.confirm_pending_reads(field, event.point);
                    }
                }
                _ => edge.into_iter().for_each(|edge| self.execute_edge(edge, path_flags)),
            }
        }
        self.states.insert(id, InitializationState::Finished);
    }

    fn execute_edge(&mut self, edge: &Edge, path_flags: PathFlags) {
        if self.states.contains_key(&edge.to) || self.scc.binary_search(&edge.to).is_err() {
            return;
        }
        if self.remaining_event_count == 0 {
            // Past the limit, a class counts as initialized without effect.
            self.states.insert(edge.to, InitializationState::Finished);
            return;
        }
        self.current_path.push(*edge);
        ensure_stack(|| self.execute_node(edge.to, path_flags | edge.path_flags));
        self.current_path.pop();
    }

    fn record_read(&mut self, field: FieldId, node: NodeId, point: ProgramPoint, path_flags: PathFlags) {
        let owner_state = self.graph.find_class_node(field.class).and_then(|owner| self.states.get(&owner));
        if owner_state != Some(&InitializationState::InProgress) || self.written_fields.contains(&field) {
            return;
        }
        let pending = self.pending_reads.entry(field).or_default();
        if pending.len() < MAX_READ_COUNT_PER_FIELD
            || (path_flags.is_empty() && pending.iter().all(|read| !read.path_flags.is_empty()))
        {
            self.remaining_event_count = self.remaining_event_count.saturating_sub(self.current_path.len());
            pending.push(PendingRead { path: self.current_path.clone(), node, point, path_flags });
        }
    }

    fn confirm_pending_reads(&mut self, field: FieldId, write: ProgramPoint) {
        for PendingRead { path, node, point, path_flags } in self.pending_reads.remove(&field).unwrap_or_default() {
            let classes =
                || path.iter().map(|edge| edge.from).chain([node]).filter_map(|node| self.graph.node(node).class());
            let Some((entry, reader)) = classes().next().zip(classes().next_back()) else { continue };
            let (read, is_tested) = ((node, point), self.graph.node(node).summary.null_checked_fields.contains(&field));
            self.reads.push(UninitializedRead { field, reader, entry, path, read, write, path_flags, is_tested });
        }
    }
}
