//! Replaces one source file in a program.

use crate::body_edit::BodyEdit;
use crate::changes::Invalidation;
use crate::file_interface::{FileInterface, InterfaceChanges};
use crate::invalidation::Invalidator;
use crate::program::Program;
use crate::unit::{ClassOrigin, Unit, UnitContent, UnitId};
use clinit_ir::{Name, package_of};
use rustc_hash::FxHashMap;
use std::path::Path;

impl Program {
    /// A unit for the new file at `path`, to be filled by [`replace_source`](Self::replace_source).
    pub fn add_empty_source(&mut self, path: &Path) -> UnitId {
        let is_removed_unit = |unit: &Unit| unit.path == path && matches!(unit.content, UnitContent::Removed);
        let removed_unit = self.classes.units().find(|(_, unit)| is_removed_unit(unit)).map(|(id, _)| id);
        removed_unit.unwrap_or_else(|| self.add_unit(create_removed_unit(path)))
    }

    /// Removes the file if `new` is `None`. Returns `None` if the file is unchanged.
    pub fn replace_source(&mut self, id: UnitId, new: Option<Unit>, had_problems: bool) -> Option<Invalidation> {
        let old = self.classes.unit(id);
        let new = new.unwrap_or_else(|| create_removed_unit(&old.path));
        let has_same_scan = old.source().zip(new.source()).is_some_and(|(old, new)| {
            (&old.class_names, &old.initializer_types, &old.keyword_occurrences)
                == (&new.class_names, &new.initializer_types, &new.keyword_occurrences)
        });
        let has_same_text = old.loaded_file().map(|file| &file.text) == new.loaded_file().map(|file| &file.text);
        if has_same_scan && has_same_text {
            return None;
        }
        let was_loaded = old.source().is_some_and(|source| source.file.get().is_some());
        // The file was loaded on demand after it had changed on disk, so any cached result may be inconsistent.
        let was_inconsistent = was_loaded && (old.loaded_file().is_none() || has_same_text);
        let (old_interface, new_interface) = (FileInterface::new(old), FileInterface::new(&new));
        let changes = match old.loaded_file() {
            Some(_) => old_interface.diff(&new_interface),
            None => InterfaceChanges { classes: old_interface.diff_class_names(&new_interface), ..Default::default() },
        };
        let has_same_interface =
            changes.classes.is_empty() && changes.members.is_empty() && old_interface.has_same_imports(&new_interface);
        // Only lowering reports a method's problem again.
        let keeps_results = has_same_interface && !was_inconsistent && !had_problems;
        if let Some(edit) = keeps_results.then(|| BodyEdit::find(old, &new)).flatten() {
            self.classes.replace_source_unit(id, new);
            return Some(Invalidation::Partial(edit.apply(&self.classes.unit(id).classes, &mut self.caches)));
        }
        let packages = changes.classes.iter().map(|name| package_of(name.as_str()));
        let mut packages: FxHashMap<&str, bool> = packages.map(|name| (name, self.classes.has_package(name))).collect();
        let old = self.classes.replace_source_unit(id, new);
        self.caches.resize(self.classes.id_count());
        let invalidates_all = was_inconsistent || changes.classes.iter().any(|name| self.is_used_implicitly(name));
        let mut invalidator = Invalidator::new(&self.classes, &mut self.caches);
        if invalidates_all {
            return Some(invalidator.invalidate_all());
        }
        packages.retain(|name, existed| *existed != self.classes.has_package(name));
        let edited_classes = old.classes.iter().chain(&self.classes.unit(id).classes).copied().collect();
        let invalidation = invalidator.invalidate_dependents(edited_classes, changes, packages.into_keys().collect());
        // Other files have inlined these constants, and a later change reaches that code only through their entries.
        for field in invalidator.into_dropped_constants() {
            self.declarations().constant(field);
        }
        Some(invalidation)
    }

    /// JDK classes and service providers are used by code that does not contain their names.
    fn is_used_implicitly(&self, class_name: &Name) -> bool {
        package_of(class_name) == "java.lang"
            || self.service_providers.values().flatten().any(|provider| provider == class_name.as_str())
            || self.classes.find_all(class_name).iter().any(|&class| self.classes.is_bootstrap_class(class))
    }
}

fn create_removed_unit(path: &Path) -> Unit {
    Unit::new(path.to_owned(), ClassOrigin::Main, UnitContent::Removed)
}
