//! The other summaries from which an evaluation takes values, and the objects that it has taken.

use crate::domain::{ObjectId, ProgramPoint, Slot, ValueId};
use crate::summary::{Import, Summary, SummaryKey};
use clinit_ir::{ClassId, FieldId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Default)]
pub struct Imports {
    pub list: Vec<Import>,
    /// For each import, the values of its parameters.
    arguments: Vec<Box<[ValueId]>>,
    indexes: FxHashMap<(*const Summary, Option<FieldId>), u32>,
    /// The answers to this evaluation's requests.
    pub requested: IndexMap<SummaryKey, Option<Arc<Summary>>, FxBuildHasher>,
    /// The local object for each object of another summary that is part of static state.
    pub global_objects: FxHashMap<(*const Summary, ObjectId), ValueId>,
    /// The local copy of each object that one call of another summary creates, by import.
    pub copied_objects: FxHashMap<(u32, ObjectId), ValueId>,
    pub written_slots: IndexMap<(ObjectId, Slot), ProgramPoint, FxBuildHasher>,
    /// The classes whose mutable state has been read or written.
    pub accessed_owners: IndexSet<ClassId, FxBuildHasher>,
    /// The classes whose mutable state this evaluation has changed.
    pub changed_owners: IndexSet<ClassId, FxBuildHasher>,
    /// The classes whose mutable state a shared call has changed.
    pub owners_changed_by_shared_calls: FxHashSet<ClassId>,
}

impl Imports {
    pub fn add(&mut self, summary: &Arc<Summary>, field: Option<FieldId>) -> u32 {
        let key = (Arc::as_ptr(summary), field);
        self.indexes.get(&key).copied().unwrap_or_else(|| {
            let index = self.add_call(summary, field, &[]);
            *self.indexes.entry(key).or_insert(index)
        })
    }

    /// An import for one call of a summarized method.
    pub fn add_call(&mut self, summary: &Arc<Summary>, field: Option<FieldId>, arguments: &[ValueId]) -> u32 {
        self.list.push(Import { summary: summary.clone(), field });
        self.arguments.push(arguments.into());
        self.list.len() as u32 - 1
    }

    /// Excludes the requests that a cycle cut.
    pub fn list_requested_keys(&self) -> Box<[SummaryKey]> {
        self.requested.iter().filter(|(_, answer)| answer.is_some()).map(|(key, _)| *key).collect()
    }

    pub fn get(&self, import: u32) -> &Import {
        &self.list[import as usize]
    }

    pub fn get_argument(&self, import: u32, index: u32) -> ValueId {
        self.arguments[import as usize].get(index as usize).copied().unwrap_or(ValueId::TOP)
    }
}
