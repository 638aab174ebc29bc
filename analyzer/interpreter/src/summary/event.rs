//! The observable actions of an evaluation.

use super::SummaryKey;
use crate::domain::{ObjectId, ProgramPoint, ValueId};
use clinit_ir::{Callee, ClassId, Constant, FieldId, MethodId, Name};

#[derive(Clone, Copy, Debug)]
pub struct InlinedCall {
    pub point: ProgramPoint,
    pub method: MethodId,
    /// The call runs a lambda that `method` contains.
    pub is_lambda: bool,
}

/// A unit of work on another thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TaskId(pub u32);

#[derive(Debug)]
pub struct Event {
    pub kind: EventKind,
    pub point: ProgramPoint,
    /// `None` on the initializing thread.
    pub task: Option<TaskId>,
}

#[derive(Debug)]
pub enum EventKind {
    ClassTrigger(ClassId, TriggerKind),
    StaticRead(FieldId),
    StaticWrite {
        field: FieldId,
        /// The write gives the field its intended first value, as opposed to a default or an update.
        is_initializing_write: bool,
    },
    /// A call that another summary describes.
    SharedCall(SummaryKey),
    /// A hazard that counts even if nothing retains it, unless its owner is closed in the end.
    SideEffect {
        hazard: ValueId,
        owner: Option<ValueId>,
    },
    LockAcquisition(Lock),
    /// The thread holds the lock while it first triggers this class, or makes this shared call.
    UseUnderLock(Lock, SummaryKey),
    TaskSpawn(TaskId),
    /// A wait for the events of `task` whose index is below `end_event`.
    TaskWait {
        task: TaskId,
        end_event: u32,
        is_timed: bool,
    },
    TrackedCall(Box<TrackedCall>),
}

/// A monitor or `Lock` that all threads share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lock {
    pub owner: ClassId,
    /// An object in the summary of the initializer of `owner`, or `None` for the monitor of that class.
    pub object: Option<ObjectId>,
}

/// What makes the JVM initialize a class (JLS 12.4.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TriggerKind {
    New,
    StaticCall(Name),
    StaticRead(Name),
    StaticWrite(Name),
    Reflection,
    LambdaBody,
    /// A lambda or proxy implements this interface, which has default methods.
    LambdaInterface,
    /// The switch table that javac shares among the enum switches of a top-level class lists this enum.
    SwitchTable,
}

/// A call of a tracked API, or linkage through an unusual bootstrap method in the category `link`.
#[derive(Clone, Debug)]
pub struct TrackedCall {
    pub category: Name,
    pub callee: Callee,
    pub receiver: Vec<AbstractArgument>,
    pub arguments: Vec<Vec<AbstractArgument>>,
}

/// One alternative for an operand of a [`TrackedCall`].
#[derive(Clone, Debug, PartialEq)]
pub enum AbstractArgument {
    Unknown,
    Constant(Constant),
    /// An object of exactly this class.
    Object(ClassId),
    /// An array or collection, its length if known, and its possible elements.
    Container(Option<u32>, Vec<AbstractArgument>),
}

impl AbstractArgument {
    /// The text of a string, or the name of a class.
    pub fn as_name(&self) -> Option<&str> {
        match self {
            Self::Constant(constant) => constant.as_name(),
            _ => None,
        }
    }
}
