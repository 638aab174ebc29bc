//! Initialization conflicts: without a strict image heap, a build-time initializer must not trigger a run-time class.

use crate::policy::{DecisionReason, InitKind, Policy};
use clinit_analysis::{InitializationGraph, NextEdges};
use clinit_interpreter::{EventKind, ProgramPoint, Summary, TriggerKind};
use clinit_ir::ClassId;

/// Whether the build fails if the initializer of `class` triggers a run-time class. For a class that the builder moves
/// to build time by itself, only its safety proof fails.
pub fn may_conflict(policy: &Policy, class: ClassId) -> bool {
    let decision = policy.decision(class);
    !policy.is_strict() && decision.init_kind == InitKind::BuildTime && decision.reason != DecisionReason::ProvedSafe
}

/// The triggers of run-time classes in `summary`.
pub fn list_run_time_triggers(
    policy: &Policy,
    summary: &Summary,
) -> impl Iterator<Item = (ClassId, TriggerKind, ProgramPoint)> {
    summary.events.iter().filter_map(|event| match event.kind {
        EventKind::ClassTrigger(class, kind) if policy.init_kind(class) == InitKind::RunTime => {
            Some((class, kind, event.point))
        }
        _ => None,
    })
}

/// The paths to the shared methods that trigger a run-time class. Empty if `policy` allows such triggers.
pub fn compute_conflict_edges(graph: &InitializationGraph, policy: &Policy) -> NextEdges {
    if policy.is_strict() {
        return NextEdges::default();
    }
    graph.compute_next_edges(|summary| list_run_time_triggers(policy, summary).next().is_some())
}
