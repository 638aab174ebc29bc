//! What an evaluation has read from the program, and so which edits invalidate it.

use super::key::SummaryKey;
use clinit_database::Changes;
use clinit_ir::{ClassId, Name};
use rustc_hash::FxHashSet;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Dependencies {
    /// The classes whose declarations or initializers it read, and so all in which it has a location. Sorted.
    pub classes: Box<[ClassId]>,
    /// The methods whose code it read, by name.
    pub methods: Box<[(ClassId, Name)]>,
    /// The classes all of whose code it searched.
    pub searched_classes: Box<[ClassId]>,
    /// The binary names that it looked up, whether or not a class has them.
    pub class_names: Box<[Name]>,
    pub summaries: Box<[SummaryKey]>,
}

impl Dependencies {
    pub fn contains_any<'c>(&self, mut classes: impl Iterator<Item = &'c ClassId>) -> bool {
        classes.any(|class| self.classes.binary_search(class).is_ok())
    }

    /// `method_owners` are the classes of `changes.methods`. Disregards other summaries.
    pub fn is_changed(&self, changes: &Changes, method_owners: &FxHashSet<ClassId>) -> bool {
        self.classes.iter().any(|class| changes.classes.contains(class))
            || self.searched_classes.iter().any(|class| method_owners.contains(class))
            || self.class_names.iter().any(|name| changes.class_names.contains(name))
            || self.methods.iter().any(|method| method_owners.contains(&method.0) && changes.methods.contains(method))
    }
}
