//! The abstract interpreter, which summarizes class initializers, and the models of library methods.
//!
//! `domain` defines the abstract values and the heap, `state` the other parts of an evaluation, `transfer` the effect
//! of instructions on them, and `library` the models that the `api` table composes. `limits` lists every bound.

mod api;
mod cache;
mod domain;
mod environment;
mod evaluation;
mod interpreter;
mod library;
mod limits;
mod requests;
mod state;
mod store;
mod summary;
mod transfer;

pub use api::{ApiModel, ApiTable, HazardKind, HazardSource, METADATA_CATEGORIES};
pub use cache::SummaryCache;
pub use domain::{
    AbstractObject, ContainerKind, Hazard, HazardEffect, ObjectFlags, ObjectId, ObjectKind, OffsetKind, PathFlags,
    ProgramPoint, Slot, ValueId, ValueNode,
};
pub use environment::TargetEnvironment;
pub use limits::{Incompleteness, Limit};
pub use summary::{
    AbstractArgument, Event, EventKind, FallbackCall, InlinedCall, Lock, StaticStore, Summary, SummaryKey, TaskId,
    TrackedCall, TriggerKind,
};
pub use transfer::fallback::is_input_class;
