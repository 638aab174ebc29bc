//! Converts call stacks and graph paths to traces: sequences of steps, each with a location.

use crate::graph::{Edge, InitializationGraph};
use clinit_interpreter::{EventKind, InlinedCall, ProgramPoint, Summary, TriggerKind};
use clinit_ir::{ClassId, CodeLocation, FieldId, MethodId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraceStep {
    pub location: CodeLocation,
    pub kind: TraceStepKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TraceStepKind {
    Call(MethodId),
    /// A call of a lambda in this method.
    LambdaCall(MethodId),
    StaticRead(FieldId),
    ClassTrigger(ClassId, TriggerKind),
    /// Initializing `class` initializes `supertype` first.
    SupertypeInitialization {
        class: ClassId,
        supertype: ClassId,
    },
    /// A trigger whose kind is not recorded.
    Initialization(ClassId),
    /// The class of the previous step, at the same location, initializes this supertype first.
    ImpliedInitialization(ClassId),
    Instantiation(ClassId),
}

/// The calls from the entry of `summary` down to `point`, excluding `point` itself.
pub fn build_call_trace(summary: &Summary, point: ProgramPoint) -> Vec<TraceStep> {
    summary.get_call_stack(point).into_iter().filter_map(convert_call).collect()
}

/// `None` for the call of a synthetic method, which adds nothing to the step that follows it.
pub fn convert_call(call: &InlinedCall) -> Option<TraceStep> {
    let kind = match call.method {
        method if call.is_lambda => TraceStepKind::LambdaCall(method),
        method if method.name == "<fields>" || method.name.starts_with("lambda$") => return None,
        method if method.name == "<clinit>" => TraceStepKind::Initialization(method.class),
        method => TraceStepKind::Call(method),
    };
    Some(TraceStep { location: call.point.location, kind })
}

/// The calls down to `point`, and then a step of this `kind` at `point`.
pub fn build_event_trace(summary: &Summary, point: ProgramPoint, kind: TraceStepKind) -> Vec<TraceStep> {
    let mut steps = build_call_trace(summary, point);
    steps.push(TraceStep { location: point.location, kind });
    steps
}

pub fn build_path_trace(graph: &InitializationGraph, path: &[Edge]) -> Vec<TraceStep> {
    path.iter().flat_map(|edge| build_edge_trace(graph, edge)).collect()
}

fn build_edge_trace(graph: &InitializationGraph, edge: &Edge) -> Vec<TraceStep> {
    match find_edge_step(graph, edge) {
        Some((Some(point), step)) => build_event_trace(&graph.node(edge.from).summary, point, step.kind),
        other => other.map(|(_, step)| step).into_iter().collect(),
    }
}

/// The last step of the trace of `edge`, and its program point unless the edge leads to a supertype.
pub fn find_edge_step(graph: &InitializationGraph, edge: &Edge) -> Option<(Option<ProgramPoint>, TraceStep)> {
    let (from, to) = (graph.node(edge.from), graph.node(edge.to));
    let Some(event) = edge.event_index.map(|index| &from.summary.events[index as usize]) else {
        let (class, supertype) = from.class().zip(to.class())?;
        let location = graph.program().declarations().class_location(class);
        return Some((None, TraceStep { location, kind: TraceStepKind::SupertypeInitialization { class, supertype } }));
    };
    let kind = match event.kind {
        EventKind::SharedCall(key) => TraceStepKind::Call(key.method(graph.program())?),
        EventKind::ClassTrigger(class, kind) => TraceStepKind::ClassTrigger(class, kind),
        _ => return None,
    };
    Some((Some(event.point), TraceStep { location: event.point.location, kind }))
}
