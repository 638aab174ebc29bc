//! A value that a static field retains, and the path to it.

use crate::trace::{TraceStep, TraceStepKind, build_call_trace, build_event_trace};
use clinit_interpreter::{
    AbstractObject, EventKind, Hazard, PathFlags, ProgramPoint, StaticStore, Summary, SummaryKey,
};
use clinit_ir::{ClassId, FieldId};

pub struct RetainedValue<'a> {
    /// The write of the static field that retains the value.
    pub store: StaticStore,
    pub kind: RetainedKind<'a>,
    /// The summary that created the value.
    pub summary: &'a Summary,
    /// The instance fields between the static field and the value, the nearest to the value first.
    pub instance_fields: Vec<InstanceField>,
    /// From the initializer's summary to `summary`.
    pub(super) edges: Vec<InterproceduralEdge<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InstanceField {
    /// The class of the object that has the field.
    pub receiver: ClassId,
    pub field: FieldId,
}

#[derive(Clone, Copy)]
pub enum RetainedKind<'a> {
    Hazard(&'a Hazard),
    Object(&'a AbstractObject),
}

/// The summary `from` obtains a value from another summary.
#[derive(Clone, Copy)]
pub(super) struct InterproceduralEdge<'a> {
    pub(super) from: &'a Summary,
    pub(super) source: ValueSource,
}

#[derive(Clone, Copy)]
pub(super) enum ValueSource {
    StaticRead(FieldId),
    CallResult(SummaryKey),
}

impl RetainedKind<'_> {
    /// Where the value is created.
    pub fn point(self) -> ProgramPoint {
        match self {
            Self::Hazard(hazard) => hazard.point,
            Self::Object(object) => object.point,
        }
    }
}

impl RetainedValue<'_> {
    /// Of the paths that create and store the value.
    pub fn get_path_flags(&self) -> PathFlags {
        self.store.point.path_flags | self.kind.point().path_flags
    }

    pub fn is_low_confidence(&self) -> bool {
        self.get_path_flags().is_low_confidence()
    }

    /// The steps from the initializer to the point that creates the value, excluding that point.
    pub fn build_trace(&self) -> Vec<TraceStep> {
        let steps = self.edges.iter().filter_map(InterproceduralEdge::build_trace).flatten();
        steps.chain(build_call_trace(self.summary, self.kind.point())).collect()
    }
}

impl InterproceduralEdge<'_> {
    fn build_trace(&self) -> Option<Vec<TraceStep>> {
        self.from.events.iter().find_map(|event| {
            let kind = match (&event.kind, self.source) {
                (EventKind::StaticRead(read), ValueSource::StaticRead(field)) if *read == field => {
                    TraceStepKind::StaticRead(field)
                }
                (
                    &EventKind::SharedCall(
                        called @ (SummaryKey::SharedCall { method, .. } | SummaryKey::Fallback { method, .. }),
                    ),
                    ValueSource::CallResult(key),
                ) if called == key => TraceStepKind::Call(method),
                _ => return None,
            };
            Some(build_event_trace(self.from, event.point, kind))
        })
    }
}
