//! The abstract domain.
//!
//! A value is a finite set of *leaves*: constants, references to abstract objects, and unknown values. Sets are ordered
//! by inclusion, with `BOTTOM` as the empty set and the leaf `TOP` standing for every concrete value. Two annotations
//! are attached to the set. A leaf is *abnormal* if only an error path or a non-default configuration produces it, and the
//! *taint* of a value lists the hazards that it was computed from.
//!
//! The heap maps a slot of an abstract object to a value. Each allocation that is evaluated makes a new abstract
//! object, so a write through a single reference is a strong update. Control flow that forks takes a snapshot of the
//! heap, and control flow that merges joins the slots in which the versions differ.

mod hazard;
mod heap;
mod join;
mod leaves;
mod object;
mod path;
mod strings;
#[cfg(test)]
mod tests;
mod value;

pub use hazard::{Hazard, HazardEffect, OffsetKind};
pub(crate) use heap::{Heap, VersionId};
pub(crate) use object::KeyIndex;
pub use object::{AbstractObject, ContainerKind, ObjectFlags, ObjectKind, Origin, Slot, StreamStage};
pub use path::{PathFlags, ProgramPoint};
pub use value::{Leaf, Leaves, Member, MemberKind, ObjectId, ValueId, ValueNode, ValueTable};
