//! Finds the initializers that wait for another thread which triggers their class.

use crate::graph::{Edge, InitializationGraph, NodeId};
use clinit_interpreter::{Event, EventKind, PathFlags, ProgramPoint, Summary, TaskId};
use clinit_ir::ClassId;
use rustc_hash::FxHashSet;
use std::ops::Range;

pub struct ThreadDeadlock {
    pub class: ClassId,
    /// From the initializer to the node that waits; empty if the initializer itself does.
    pub path_to_wait: Vec<Edge>,
    pub spawn: ProgramPoint,
    pub wait: ProgramPoint,
    /// The path of the other thread, from the node that waits back to `class`.
    pub path_to_class: Vec<Edge>,
    pub is_timed: bool,
    pub path_flags: PathFlags,
}

#[tracing::instrument(skip_all)]
pub fn find_thread_deadlocks(graph: &InitializationGraph) -> Vec<ThreadDeadlock> {
    let next_edges = graph.compute_next_edges(has_wait);
    let find_in_class = |(node, class): (NodeId, ClassId)| {
        let path_to_shared_method = Some(next_edges.build_path(node)).filter(|path| !path.is_empty());
        [Vec::new()].into_iter().chain(path_to_shared_method).flat_map(move |path| find_waits(graph, node, class, path))
    };
    graph.classes().flat_map(find_in_class).collect()
}

fn has_wait(summary: &Summary) -> bool {
    summary.events.iter().any(|event| matches!(event.kind, EventKind::TaskWait { .. }))
}

/// The most certain deadlock for each statement that waits in the summary at the end of `path_to_wait`.
fn find_waits(
    graph: &InitializationGraph,
    class_node: NodeId,
    class: ClassId,
    path_to_wait: Vec<Edge>,
) -> Vec<ThreadDeadlock> {
    let waiting_node = path_to_wait.last().map_or(class_node, |edge| edge.to);
    let summary = &graph.node(waiting_node).summary;
    let check_event = |event: &Event| {
        let EventKind::TaskWait { task, end_event, is_timed } = event.kind else { return None };
        let is_spawn = |other: &Event| matches!(other.kind, EventKind::TaskSpawn(spawned) if spawned == task);
        let spawn_index = summary.events.iter().position(is_spawn)?;
        let path_to_class = find_task_path(graph, waiting_node, class_node, task, spawn_index..end_event as usize)?;
        let edges = path_to_class.iter().chain(&path_to_wait);
        Some(ThreadDeadlock {
            class,
            path_flags: edges.fold(event.point.path_flags, |flags, edge| flags | edge.path_flags),
            path_to_wait: path_to_wait.clone(),
            spawn: summary.events[spawn_index].point,
            wait: event.point,
            path_to_class,
            is_timed,
        })
    };
    let mut deadlocks: Vec<_> =
        summary.events.iter().filter(|event| event.task.is_none()).filter_map(check_event).collect();
    deadlocks.sort_by_key(|deadlock| {
        (deadlock.path_flags.is_abnormal(), deadlock.is_timed, !deadlock.path_flags.is_empty())
    });
    let mut locations = FxHashSet::default();
    deadlocks.retain(|deadlock| {
        locations
            .insert(summary.get_call_stack(deadlock.wait).first().map_or(deadlock.wait, |call| call.point).location)
    });
    deadlocks
}

/// A path to `class_node` from an event in `event_range` of `task`, or of a task that it waits for.
fn find_task_path(
    graph: &InitializationGraph,
    waiting_node: NodeId,
    class_node: NodeId,
    task: TaskId,
    event_range: Range<usize>,
) -> Option<Vec<Edge>> {
    let node = graph.node(waiting_node);
    let mut tasks = vec![task];
    for event in node.summary.events.iter().take(event_range.end).skip(event_range.start) {
        if let EventKind::TaskWait { task, .. } = event.kind
            && event.task.is_some_and(|waiting| tasks.contains(&waiting))
        {
            tasks.push(task);
        }
    }
    // A class that this thread has initialized before the spawn does not run its initializer again.
    let precedes_spawn = |edge: &&Edge| {
        !edge.is_on_other_thread && edge.event_index.is_none_or(|index| (index as usize) < event_range.start)
    };
    let targets = node.edges.iter().filter(precedes_spawn).map(|edge| edge.to);
    let initialized: Vec<NodeId> =
        targets.filter(|&to| to != class_node && !graph.node(to).is_shared_method()).collect();
    let is_task_event = |index: usize| {
        event_range.contains(&index) && node.summary.events[index].task.is_some_and(|task| tasks.contains(&task))
    };
    [false, true].into_iter().find_map(|includes_errors| {
        let is_included = |edge: &Edge| {
            let is_on_task_thread = match edge.from == waiting_node {
                true => edge.event_index.is_some_and(|index| is_task_event(index as usize)),
                false => !edge.is_on_other_thread,
            };
            is_on_task_thread && (includes_errors || !edge.is_error_path()) && !initialized.contains(&edge.to)
        };
        graph.find_shortest_path(waiting_node, |node| node == class_node, is_included)
    })
}
