//! The state of one evaluation.

use crate::api::ApiTable;
use crate::domain::{AbstractObject, Hazard, Heap, Leaves, ObjectId, PathFlags, ProgramPoint};
use crate::domain::{ValueId, ValueTable};
use crate::environment::TargetEnvironment;
use crate::limits::{Incompleteness, Limit};
use crate::requests::{Cancelled, RequestStack};
use crate::state::{
    Budget, CallRecords, CallStack, EventLog, Exceptions, Imports, LockTable, MethodCache, StaticFields, Tasks,
};
use crate::summary::{Event, EventKind, SummaryKey, TaskId};
use clinit_database::Program;
use clinit_ir::{ClassId, CodeLocation};
use smallvec::SmallVec;

/// Why an operation does not complete normally.
#[derive(Clone, Copy, Debug)]
pub enum Interrupt {
    /// Every path throws. The exceptions that a handler may catch are in [`Exceptions::thrown`].
    NoReturn,
    StepLimitExceeded,
    DepthExceeded,
    Cancelled(Cancelled),
}

pub type Outcome<T = ValueId> = Result<T, Interrupt>;

pub struct Interpreter<'a> {
    pub program: &'a Program,
    pub table: &'a ApiTable,
    pub environment: &'a TargetEnvironment,
    pub requests: &'a RequestStack<'a>,
    pub key: &'a SummaryKey,
    pub context: Context,
    pub values: ValueTable,
    pub heap: Heap,
    pub hazards: Vec<Hazard>,
    pub log: EventLog,
    pub budget: Budget,
    pub stack: CallStack,
    pub exceptions: Exceptions<'a>,
    pub methods: MethodCache<'a>,
    pub statics: StaticFields<'a>,
    pub imports: Imports,
    pub calls: CallRecords,
    pub tasks: Tasks,
    pub locks: LockTable,
    pub incompleteness: Option<(CodeLocation, Incompleteness)>,
}

/// The current program point, task and nesting depths.
#[derive(Clone, Copy)]
pub struct Context {
    pub point: ProgramPoint,
    pub task: Option<TaskId>,
    /// The number of enclosing methods that are under an undecided condition.
    pub conditional_depth: u32,
    /// The number of statically bound calls that lead here from the root, or `None` if any other call does.
    pub direct_depth: Option<u32>,
    /// The class whose initializer is being evaluated inside the root. Its events are left to its own summary.
    pub nested_class: Option<ClassId>,
    pub model_depth: u32,
}

impl Context {
    pub fn enter_conditional(&mut self) {
        self.conditional_depth += 1;
        self.point.path_flags |=
            PathFlags::from_conditional_depth(self.conditional_depth.try_into().unwrap_or(u8::MAX));
    }

    pub fn get_abnormal_flags(&self) -> PathFlags {
        self.point.path_flags & PathFlags::ABNORMAL
    }

    pub fn class(&self) -> ClassId {
        self.point.location.class
    }
}

impl From<Cancelled> for Interrupt {
    fn from(cancelled: Cancelled) -> Self {
        Self::Cancelled(cancelled)
    }
}

impl Interpreter<'_> {
    /// The current program point, for something that outlives the current call.
    pub fn retain_program_point(&mut self) -> ProgramPoint {
        self.log.pin(self.context.point)
    }

    #[inline]
    pub fn record_event(&mut self, kind: EventKind) {
        if self.context.nested_class.is_none() {
            self.log.record(Event { kind, point: self.context.point, task: self.context.task });
        }
    }

    /// Keeps the first reason, except that an exceeded limit replaces any other.
    pub fn record_incompleteness(&mut self, reason: Incompleteness) {
        let is_limit = |reason| matches!(reason, Incompleteness::LimitExceeded(_));
        let is_replaced = self.incompleteness.is_none_or(|(_, known)| is_limit(reason) && !is_limit(known));
        if is_replaced && self.context.nested_class.is_none() {
            self.incompleteness = Some((self.context.point.location, reason));
        }
    }

    pub fn record_exceeded_limit(&mut self, limit: Limit) {
        self.record_incompleteness(Incompleteness::LimitExceeded(limit));
    }

    /// Records a call of code that is missing or cannot be identified, and returns its result.
    pub fn record_unanalyzed_call(&mut self) -> ValueId {
        self.record_incompleteness(Incompleteness::UnanalyzedCall);
        self.exceptions.unknown_operation_count += 1;
        ValueId::TOP
    }

    /// Records an operation that may throw an exception of the JDK's.
    pub fn record_may_throw(&mut self) {
        self.exceptions.library_operation_count += 1;
    }

    /// The leaves of a value. On an abnormal path, or where it has no others, the abnormal ones count as normal.
    #[inline]
    pub fn list_leaves(&mut self, value: ValueId) -> Leaves {
        let mut leaves = self.values.list_leaves(value);
        self.budget.spend(leaves.len() / 2);
        if self.context.point.path_flags.is_abnormal() || leaves.first().is_some_and(|leaf| !leaf.abnormal.is_empty()) {
            leaves.iter_mut().for_each(|leaf| leaf.abnormal = PathFlags::empty());
        }
        leaves
    }

    /// The leaf that a value is on the normal path, if there is exactly one.
    #[inline]
    pub fn find_unique_leaf(&mut self, value: ValueId) -> Option<ValueId> {
        if value.table_index().is_none() {
            return Some(value);
        }
        let leaves = self.list_leaves(value);
        leaves.get(1).is_none_or(|second| !second.abnormal.is_empty()).then(|| Some(leaves.first()?.value))?
    }

    pub fn find_unique_int(&mut self, value: ValueId) -> Option<i64> {
        self.find_unique_leaf(value).and_then(|leaf| self.values.as_int(leaf))
    }

    pub fn find_unique_object(&mut self, value: ValueId) -> Option<ObjectId> {
        self.find_unique_leaf(value).and_then(|leaf| self.values.as_object(leaf))
    }

    /// The objects that a value may refer to.
    pub fn get_points_to_set(&mut self, value: ValueId) -> SmallVec<ObjectId, 4> {
        if !self.values.has_object(value) {
            return SmallVec::new();
        }
        self.list_leaves(value).iter().filter_map(|leaf| self.values.as_object(leaf.value)).collect()
    }

    /// Joins the results of an operation without side effects on each leaf.
    pub fn map_leaves(&mut self, value: ValueId, mut operation: impl FnMut(&mut Self, ValueId) -> ValueId) -> ValueId {
        let mut joined = ValueId::BOTTOM;
        for leaf in self.list_leaves(value) {
            let result = operation(self, leaf.value);
            if result != joined {
                let result = self.values.mark_abnormal(result, leaf.abnormal);
                joined = self.values.join(joined, result);
            }
        }
        joined
    }

    pub fn get_leaf_object(&self, leaf: ValueId) -> Option<&AbstractObject> {
        self.values.as_object(leaf).map(|object| self.heap.object(object))
    }

    pub fn find_platform_class(&self, name: &str) -> Option<ClassId> {
        self.program.typing().find_platform_type(name).class()
    }
}
