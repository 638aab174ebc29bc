//! A breadth-first search through the code that some summaries call and trigger, whether or not it is in the graph.

use crate::summaries::SummaryProvider;
use crate::trace::{TraceStep, TraceStepKind, build_event_trace};
use crate::traversal::Worklist;
use clinit_interpreter::{Event, EventKind, ProgramPoint, Summary, SummaryKey};
use std::sync::Arc;

pub struct SummarySearch<'w> {
    summaries: SummaryProvider<'w>,
    /// A root has no predecessor.
    predecessors: Worklist<SummaryKey, Option<Predecessor>>,
}

/// The summary from which another was reached: at this point, or else as its subtype.
type Predecessor = (SummaryKey, Option<ProgramPoint>);

impl<'w> SummarySearch<'w> {
    pub fn new(summaries: SummaryProvider<'w>, roots: impl IntoIterator<Item = SummaryKey>) -> Self {
        Self { summaries, predecessors: roots.into_iter().collect() }
    }

    pub fn pop(&mut self) -> Option<SummaryKey> {
        self.predecessors.pop()
    }

    pub fn contains(&self, key: SummaryKey) -> bool {
        self.predecessors.contains(key)
    }

    pub fn push(&mut self, key: SummaryKey, predecessor: SummaryKey, point: ProgramPoint) {
        self.predecessors.push_with(key, Some((predecessor, Some(point))));
    }

    /// Pushes the supertypes that are initialized with the class of `key`, if it has one.
    pub fn push_supertypes(&mut self, key: SummaryKey) {
        let hierarchy = self.summaries.program().hierarchy();
        for supertype in key.initialized_class().into_iter().flat_map(|it| hierarchy.list_initialized_supertypes(it)) {
            self.predecessors.push_with(SummaryKey::ClassInitializer(supertype), Some((key, None)));
        }
    }

    /// Pushes what `key` calls and triggers in the events that `is_included` accepts, and returns its summary.
    pub fn push_successors(&mut self, key: SummaryKey, is_included: impl Fn(&Event) -> bool) -> Arc<Summary> {
        self.push_supertypes(key);
        let summary = self.summaries.get(key);
        for event in summary.events.iter().filter(|event| is_included(event)) {
            match event.kind {
                EventKind::ClassTrigger(class, _) => self.push(SummaryKey::ClassInitializer(class), key, event.point),
                EventKind::SharedCall(callee) => self.push(callee, key, event.point),
                _ => {}
            }
        }
        summary
    }

    /// `key`, and the summaries that lead to it back to a root.
    pub fn list_ancestors(&self, key: SummaryKey) -> impl Iterator<Item = SummaryKey> {
        std::iter::successors(Some(key), |&key| Some((*self.predecessors.get(key)?)?.0))
    }

    /// The steps from a root to the call or trigger of `key`.
    pub fn build_trace(&self, key: SummaryKey) -> Vec<TraceStep> {
        let keys = Vec::from_iter(self.list_ancestors(key));
        keys.into_iter().rev().filter_map(|key| self.build_edge_trace(key)).flatten().collect()
    }

    fn build_edge_trace(&self, key: SummaryKey) -> Option<Vec<TraceStep>> {
        let (program, (predecessor, point)) = (self.summaries.program(), (*self.predecessors.get(key)?)?);
        let Some(point) = point else {
            let (class, supertype) = (predecessor.initialized_class()?, key.initialized_class()?);
            let location = program.declarations().class_location(class);
            return Some(vec![TraceStep {
                location,
                kind: TraceStepKind::SupertypeInitialization { class, supertype },
            }]);
        };
        let kind = match key.initialized_class() {
            Some(class) => TraceStepKind::Initialization(class),
            None => TraceStepKind::Call(key.method(program)?),
        };
        Some(build_event_trace(&self.summaries.get(predecessor), point, kind))
    }
}
