//! Where the static fields are in the heap, and what has been done to them.

use crate::domain::{ObjectId, ProgramPoint, Slot};
use clinit_ir::{ClassId, Field, FieldId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub struct StaticField<'a> {
    pub slot: Slot,
    /// `None` for a field that the compiler adds.
    pub declaration: Option<&'a Field>,
    /// The depth of the call stack at the latest read.
    pub read_depth: usize,
}

#[derive(Default)]
pub struct StaticFields<'a> {
    /// The object that holds a class's static fields as its initializer leaves them.
    pub objects_by_class: FxHashMap<ClassId, ObjectId>,
    fields: FxHashMap<FieldId, StaticField<'a>>,
    /// For each class, its fields in the order of their slots.
    fields_by_class: FxHashMap<ClassId, Vec<FieldId>>,
    /// The fields that have been written, each with the write that a finding points to.
    pub stores: IndexMap<FieldId, ProgramPoint, FxBuildHasher>,
    pub tested: IndexSet<FieldId, FxBuildHasher>,
    /// The fields that have been accessed since the last call that was not evaluated.
    pub recently_accessed: IndexSet<FieldId, FxBuildHasher>,
    /// A call that was not evaluated may have assigned any field that is not final.
    pub is_havocked: bool,
    /// The number of initializers in progress that are nested because their summaries depend on this one.
    pub cyclic_depth: u32,
    /// The classes whose initializers may have been evaluated in this heap. The index is a slot of the class table.
    pub nested_classes: IndexSet<ClassId, FxBuildHasher>,
    /// The classes for which it has been decided whether to evaluate the initializer at its trigger.
    pub triggered_classes: IndexSet<ClassId, FxBuildHasher>,
    /// The fields that the root's own code assigns.
    pub assigned_by_root: Option<FxHashSet<FieldId>>,
}

impl<'a> StaticFields<'a> {
    #[inline]
    pub fn get_or_add(&mut self, field: FieldId, find: impl FnOnce() -> Option<&'a Field>) -> &mut StaticField<'a> {
        self.fields.entry(field).or_insert_with(|| {
            let fields = self.fields_by_class.entry(field.class).or_default();
            fields.push(field);
            StaticField { slot: Slot::Element(fields.len() as u32 - 1), declaration: find(), read_depth: 0 }
        })
    }

    pub fn get_field_at(&self, class: ClassId, index: u32) -> FieldId {
        self.fields_by_class[&class][index as usize]
    }
}
