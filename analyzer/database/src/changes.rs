//! What edits have changed, for the owners of derived results.

use clinit_ir::{ClassId, CodeLocation, Name, TextChange};
use rustc_hash::FxHashSet;

pub enum Invalidation {
    All,
    Partial(Changes),
}

#[derive(Default)]
pub struct Changes {
    /// The classes whose declarations or code may have changed.
    pub classes: FxHashSet<ClassId>,
    /// Of other classes, the methods whose code may have changed, with all their overloads.
    pub methods: FxHashSet<(ClassId, Name)>,
    /// The binary names whose lookup may give another result.
    pub class_names: FxHashSet<Name>,
    /// In the order of the edits.
    pub span_shifts: Vec<SpanShift>,
}

/// An edit that leaves the rest of its file as it was, at other offsets.
pub struct SpanShift {
    pub classes: FxHashSet<ClassId>,
    pub change: TextChange,
}

impl SpanShift {
    pub fn update_location(&self, location: &mut CodeLocation) {
        if self.classes.contains(&location.class) {
            location.span = self.change.map_span(location.span);
        }
    }
}

impl Invalidation {
    pub(crate) fn union(self, later: Self) -> Self {
        let (Self::Partial(mut changes), Self::Partial(later)) = (self, later) else { return Self::All };
        changes.classes.extend(later.classes);
        changes.methods.extend(later.methods);
        changes.class_names.extend(later.class_names);
        changes.span_shifts.extend(later.span_shifts);
        Self::Partial(changes)
    }
}
