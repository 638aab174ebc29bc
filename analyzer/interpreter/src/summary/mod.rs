//! The result of evaluating one initializer or method.

mod compaction;
mod dependencies;
mod event;
mod hazard_reachability;
mod key;

pub(crate) use dependencies::Dependencies;
pub use event::{AbstractArgument, Event, EventKind, InlinedCall, Lock, TaskId, TrackedCall, TriggerKind};
pub use key::{SharedArgument, SummaryKey};

use crate::domain::{
    AbstractObject, Hazard, ObjectFlags, ObjectId, PathFlags, ProgramPoint, Slot, ValueId, ValueNode, ValueTable,
};
use crate::limits::{Incompleteness, Limit};
use clinit_database::Program;
use clinit_ir::{ClassId, CodeLocation, FieldId, MethodId, ensure_stack};

use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub struct Summary {
    pub key: SummaryKey,
    /// In program order. An event that only repeats an earlier one is left out.
    pub events: Vec<Event>,
    /// The calls that lead to some [`ProgramPoint`].
    pub calls: Vec<InlinedCall>,
    pub values: ValueTable,
    pub objects: Vec<AbstractObject>,
    pub hazards: Vec<Hazard>,
    pub imports: Vec<Import>,
    pub fallback_calls: Vec<FallbackCall>,
    /// The final value of each static field that it wrote, of any class, in the order of their first writes.
    pub static_stores: Vec<StaticStore>,
    pub(crate) store_indexes: FxHashMap<FieldId, u32>,
    /// The writes to objects that other summaries own.
    pub external_writes: Vec<ExternalWrite>,
    /// `BOTTOM` if every execution ends in an uncaught exception.
    pub return_value: ValueId,
    /// The static fields that it tests for their default value.
    pub null_checked_fields: Vec<FieldId>,
    /// The first limit that it exceeds, or else the first other reason why it proves nothing.
    pub incompleteness: Option<(CodeLocation, Incompleteness)>,
    /// The cost of its evaluation.
    pub step_count: u64,
    /// Unique in the process, so it tells a cached summary from one that was evaluated again.
    pub evaluation_id: u64,
    /// The classes whose mutable state it read or wrote, apart from the class that it initializes.
    pub(crate) state_owners: Vec<ClassId>,
    /// The virtual methods that it calls on its parameters.
    pub(crate) parameter_calls: Vec<MethodId>,
    /// It looks up a class, member or property by the value of a parameter.
    pub(crate) needs_constant_arguments: bool,
    pub(crate) dependencies: Dependencies,
    /// By table index. See [`Self::may_reach_hazard`].
    pub(crate) hazard_reachability: OnceLock<Box<[bool]>>,
}

/// Another summary from which values are taken.
#[derive(Clone, Debug)]
pub struct Import {
    pub summary: Arc<Summary>,
    /// The static field through which the values were reached.
    pub field: Option<FieldId>,
}

/// A call that is replaced by a [`SummaryKey::Fallback`].
#[derive(Clone, Debug)]
pub struct FallbackCall {
    pub key: SummaryKey,
    /// The join of the arguments, and of what is later stored in the result.
    pub retained: ValueId,
    pub point: ProgramPoint,
}

#[derive(Clone, Copy, Debug)]
pub struct StaticStore {
    pub field: FieldId,
    pub value: ValueId,
    pub point: ProgramPoint,
}

#[derive(Clone, Copy, Debug)]
pub struct ExternalWrite {
    /// An object with an origin.
    pub object: ObjectId,
    pub slot: Slot,
    pub point: ProgramPoint,
}

impl Summary {
    pub fn object(&self, id: ObjectId) -> &AbstractObject {
        &self.objects[id.0 as usize]
    }

    pub fn find_hazard(&self, value: ValueId) -> Option<&Hazard> {
        match self.values.node(value) {
            ValueNode::Hazard(index) => Some(&self.hazards[index as usize]),
            _ => None,
        }
    }

    pub fn is_closed(&self, value: ValueId) -> bool {
        self.values.as_object(value).is_some_and(|object| self.object(object).flags.contains(ObjectFlags::CLOSED))
    }

    /// The calls from the root down to `point`.
    pub fn get_call_stack(&self, point: ProgramPoint) -> Vec<&InlinedCall> {
        let get_call = |index: Option<u32>| index.map(|index| &self.calls[index as usize]);
        let mut calls: Vec<&InlinedCall> =
            std::iter::successors(get_call(point.call_index), |call| get_call(call.point.call_index)).collect();
        calls.reverse();
        calls
    }

    /// Of `point` and the calls down to it, the outermost that depends on an undecided condition.
    pub fn find_first_conditional_point(&self, point: ProgramPoint) -> Option<ProgramPoint> {
        let mut points = self.get_call_stack(point).into_iter().map(|call| call.point).chain([point]);
        points.find(|point| point.path_flags.contains(PathFlags::CONDITIONAL))
    }

    /// The method that contains `point`.
    pub fn find_method_at(&self, point: ProgramPoint, program: &Program) -> Option<MethodId> {
        point.call_index.map(|call| self.calls[call as usize].method).or_else(|| self.key.method(program))
    }

    pub fn find_static_store(&self, field: FieldId) -> Option<&StaticStore> {
        self.store_indexes.get(&field).map(|&index| &self.static_stores[index as usize])
    }

    pub fn find_exceeded_limit(&self) -> Option<(CodeLocation, Limit)> {
        match self.incompleteness? {
            (location, Incompleteness::LimitExceeded(limit)) => Some((location, limit)),
            _ => None,
        }
    }

    pub(crate) fn update_locations(&mut self, update: impl Fn(&mut CodeLocation)) {
        let points = (self.events.iter_mut().map(|it| &mut it.point))
            .chain(self.calls.iter_mut().map(|it| &mut it.point))
            .chain(self.objects.iter_mut().map(|it| &mut it.point))
            .chain(self.hazards.iter_mut().map(|it| &mut it.point))
            .chain(self.fallback_calls.iter_mut().map(|it| &mut it.point))
            .chain(self.static_stores.iter_mut().map(|it| &mut it.point))
            .chain(self.external_writes.iter_mut().map(|it| &mut it.point));
        points
            .map(|point| &mut point.location)
            .chain(self.incompleteness.as_mut().map(|it| &mut it.0))
            .for_each(update);
    }

    pub fn always_throws(&self) -> bool {
        self.return_value == ValueId::BOTTOM
    }
}

impl Drop for Summary {
    /// A chain of imports is as long as a chain of classes.
    fn drop(&mut self) {
        ensure_stack(|| self.imports.clear());
    }
}
