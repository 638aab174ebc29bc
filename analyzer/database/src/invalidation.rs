//! Invalidates the cached results that depend on changed declarations.
//!
//! Code depends on a type only through a name in its own file, or through a member that it looks up. So the dependents
//! of a changed class are found by text search, and those of a changed member by the names that lowering recorded.

use crate::caches::Caches;
use crate::changes::{Changes, Invalidation};
use crate::class_table::ClassTable;
use crate::declarations::ClassData;
use crate::file_interface::{FileInterface, IdentifierMatcher, InterfaceChanges, is_local_class};
use crate::unit::{Unit, UnitId};
use clinit_ir::{Callee, ClassId, FieldId, LoweredMethod, Name, Op, name, simple_name};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use ustr::UstrSet;

/// Searching for more names costs about as much as invalidating everything.
const MAX_SEARCHED_NAME_COUNT: usize = 500;

pub(crate) struct Invalidator<'p> {
    classes: &'p ClassTable,
    caches: &'p mut Caches,
    /// The constants that depend on others, and whose cached values were dropped with their class.
    dropped_constants: Vec<FieldId>,
}

impl<'p> Invalidator<'p> {
    pub fn new(classes: &'p ClassTable, caches: &'p mut Caches) -> Self {
        Self { classes, caches, dropped_constants: Vec::new() }
    }

    pub fn into_dropped_constants(self) -> Vec<FieldId> {
        self.dropped_constants
    }

    pub fn invalidate_all(&mut self) -> Invalidation {
        self.caches.invalidate_all();
        Invalidation::All
    }

    /// `edited` are the classes of the file before and after the edit, and `packages` those that it added or removed.
    pub fn invalidate_dependents(
        &mut self,
        edited: FxHashSet<ClassId>,
        changes: InterfaceChanges,
        packages: Vec<&'static str>,
    ) -> Invalidation {
        let InterfaceChanges { classes, mut members } = changes;
        let mut invalidated_classes = edited.clone();
        if !classes.is_empty() {
            let names = classes.iter().map(|name| simple_name(name.as_str())).chain(packages);

            let Some(units) = self.find_dependent_units(names.collect(), &mut members) else {
                return self.invalidate_all();
            };
            let compiled = self.classes.units().filter(|(_, unit)| unit.is_compiled());
            let units = units.into_iter().chain(compiled.map(|(id, _)| id));
            invalidated_classes.extend(units.flat_map(|unit| &self.classes.unit(unit).classes));
        }
        let mut stale = Changes {
            classes: invalidated_classes.clone(),
            class_names: classes.into_iter().collect(),
            ..Changes::default()
        };
        if !members.is_empty() {
            self.invalidate_subtypes(&edited, &mut members, &mut stale.classes);
            self.invalidate_constants(&mut members, &mut stale.classes);
            self.invalidate_code(&edited, &members, &mut stale);
        }
        // Last, because the old entries show how a change propagates through these classes.
        invalidated_classes.iter().for_each(|&class| self.invalidate_class(class));
        Invalidation::Partial(stale)
    }

    fn invalidate_class(&mut self, class: ClassId) {
        if let Some(table) = self.caches.declarations.get_mut(class).and_then(|data| data.fields.get()) {
            let entries = table.fields.iter().zip(&table.constants);
            let derived = entries.filter(|(_, constant)| constant.get().is_some_and(|(_, names)| !names.is_empty()));
            self.dropped_constants.extend(derived.map(|(field, _)| FieldId { class, name: field.name }));
        }
        self.caches.invalidate(class);
    }

    /// The loaded files that contain one of `names` or the name of a subtype; other files have no cached results.
    /// Adds the members whose declarations contain such a name to `members`. `None` if there are too many names.
    fn find_dependent_units(
        &self,
        mut names: FxHashSet<&'static str>,
        members: &mut UstrSet,
    ) -> Option<FxHashSet<UnitId>> {
        let units: Vec<(UnitId, &Unit)> = self.classes.units().collect();
        let (mut dependents, mut searched) = (FxHashSet::default(), FxHashSet::default());
        while !names.is_empty() {
            searched.extend(names.iter().copied());
            if searched.len() > MAX_SEARCHED_NAME_COUNT {
                return None;
            }
            let matcher = IdentifierMatcher::new(names.drain());
            let matching = units.par_iter().filter_map(|&(id, unit)| {
                unit.loaded_file().filter(|file| matcher.is_match(file.code()))?;
                let mut changes = InterfaceChanges::default();
                FileInterface::new(unit).add_matching_declarations(|text| matcher.is_match(text), &mut changes);
                Some((id, changes))
            });
            for (unit, changes) in matching.collect::<Vec<_>>() {
                dependents.insert(unit);
                members.extend(changes.members);
                let subtypes = changes.classes.iter().map(|name| simple_name(name.as_str()));
                names.extend(subtypes.filter(|name| !searched.contains(name)));
            }
        }
        Some(dependents)
    }

    fn invalidate_subtypes(
        &mut self,
        edited: &FxHashSet<ClassId>,
        changed: &mut UstrSet,
        stale: &mut FxHashSet<ClassId>,
    ) {
        for (class, data) in self.caches.hierarchy.iter_mut() {
            if data
                .ancestors
                .get()
                .is_some_and(|ancestors| ancestors.classes.iter().any(|class| edited.contains(class)))
            {
                let functional_method = self.caches.functional_methods.get_mut(class).and_then(|cell| cell.take());
                changed.extend(functional_method.map(|_| self.classes.name(class)));
                stale.insert(class);
            }
        }
    }

    /// Iterates to a fixed point, since a constant may depend on other constants.
    fn invalidate_constants(&mut self, changed: &mut UstrSet, stale: &mut FxHashSet<ClassId>) {
        let mut previous_count = 0;
        while std::mem::replace(&mut previous_count, changed.len()) != changed.len() {
            for (class, data) in self.caches.declarations.iter_mut() {
                let Some(table) = data.fields.get_mut() else { continue };
                for (field, constant) in table.fields.iter().zip(&mut table.constants) {
                    if constant.get().is_some_and(|(_, names)| names.iter().any(|name| changed.contains(name))) {
                        constant.take();
                        changed.insert(field.name);
                        stale.insert(class);
                    }
                }
            }
        }
    }

    fn invalidate_code(&mut self, edited: &FxHashSet<ClassId>, changed: &UstrSet, stale: &mut Changes) {
        let classes = self.classes;
        let uses_edited = |op: &Op| match *op {
            Op::Call(_, Callee::Method(callee)) => edited.contains(&callee.class) || changed.contains(&callee.name),
            Op::Call(_, Callee::Missing { name, .. }) => changed.contains(&name),
            Op::GetStatic(field) | Op::PutStatic(field) | Op::GetField(field) | Op::PutField(field) => {
                changed.contains(&field.name)
            }
            // A field that could not be linked.
            Op::Unresolved => true,
            _ => false,
        };
        let invalidate_methods = |(class, data): (ClassId, &mut ClassData)| {
            let is_compiled = classes.unit(classes.unit_id(class)).is_compiled();
            let is_dependent = |lowered: &LoweredMethod| match is_compiled {
                true => lowered.code.instructions().any(|instruction| uses_edited(&instruction.op)),
                false => lowered.name_dependencies.iter().any(|name| changed.contains(name)),
            };
            let mut dropped: Vec<(ClassId, Name, Box<LoweredMethod>)> = Vec::new();
            for (&name, overloads) in data.methods.get_mut().into_iter().flatten() {
                let dependents = overloads
                    .iter_mut()
                    .filter(|it| it.lowered.get().and_then(Option::as_deref).is_some_and(is_dependent));
                dropped.extend(dependents.filter_map(|method| Some((class, name, method.lowered.take()??))));
            }
            dropped
        };
        let dropped: Vec<_> = self.caches.declarations.par_iter_mut().flat_map_iter(invalidate_methods).collect();
        for (class, name, lowered) in dropped {
            stale.methods.insert((class, name));
            // The code that triggers a class inspects its initializer.
            stale.classes.extend((name == name!("<clinit>")).then_some(class));
            // A local class takes the types of its captured variables from the method that declares it.
            for &other in classes.unit(classes.unit_id(class)).classes.iter().filter(|_| !lowered.captures.is_empty()) {
                if is_local_class(&classes.name(other)) {
                    self.invalidate_class(other);
                    stale.classes.insert(other);
                }
            }
        }
    }
}
