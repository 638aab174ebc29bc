//! The values, objects and side effects that are unfit for a native image.

use super::ProgramPoint;
use crate::api::{HazardKind, HazardSource};
use clinit_ir::ClassId;

#[derive(Clone, Debug)]
pub struct Hazard {
    pub kind: HazardKind,
    pub effect: HazardEffect,
    pub source: HazardSource,
    /// The property key, library name or the like, if the source has one and it is a constant.
    pub argument: Option<Box<str>>,
    pub point: ProgramPoint,
    /// The class whose nested initializer produced it. That class's own summary has it too.
    pub nested_class: Option<ClassId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardEffect {
    /// A value of the builder's environment, which the image keeps.
    BuildTimeValue,
    /// A value drawn from a random generator.
    RandomOutput,
    DisallowedInImageHeap,
    DisallowedSince21,
    /// A side effect that happens in the builder and never in the image.
    SideEffect,
    /// An offset, and whether Native Image recomputes it if it is stored directly in a `static final` field.
    Offset(OffsetKind, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OffsetKind {
    Field,
    Array,
    /// `numberOfLeadingZeros` of an index scale, which becomes recomputable when it is subtracted from 31.
    LeadingZeros,
}

impl HazardEffect {
    pub fn is_disallowed(self) -> bool {
        matches!(self, Self::DisallowedInImageHeap | Self::DisallowedSince21)
    }
}
