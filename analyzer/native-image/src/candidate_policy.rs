//! A copy of one policy that the planner changes, with the reason for each change.

use crate::plan::{Change, ChangeReason, Obstacle, PolicyPlan};
use crate::policy::Policy;
use clinit_database::Program;
use clinit_ir::ClassId;
use clinit_project::{EntryOrigin, InitEntry, PolicyCompleteness, RequestedInitKind};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub struct CandidatePolicy<'a, F> {
    program: &'a Program,
    /// Where the original policy is unknown, this one has build time, so that the changes hold in any image.
    policy: Policy<'a>,
    /// These have the same indices in `policy`.
    original_entries: &'a [InitEntry],
    /// By entry index.
    added: BTreeMap<usize, ChangeReason<F>>,
    removed: BTreeMap<usize, ChangeReason<F>>,
    /// For each class that cannot be deferred, the index of the entry that prevents it.
    obstacles: FxHashMap<ClassId, usize>,
}

impl<'a, F: Clone> CandidatePolicy<'a, F> {
    pub fn new(program: &'a Program, original: &'a Policy<'a>) -> Self {
        let mut policy = original.with_entries(PolicyCompleteness::Complete, original.entries.clone());
        if original.completeness != PolicyCompleteness::Complete {
            policy.add_entry(InitEntry::new("", RequestedInitKind::BuildTime, EntryOrigin::CommandLine, None));
        }
        let (added, removed, obstacles) = Default::default();
        Self { program, policy, original_entries: &original.entries, added, removed, obstacles }
    }

    pub fn policy(&self) -> &Policy<'a> {
        &self.policy
    }

    /// Increases with every change and every new obstacle.
    pub fn revision(&self) -> usize {
        self.policy.entries.len() + self.removed.len() + self.obstacles.len()
    }

    /// Whether deferring `class` has failed.
    pub fn has_obstacle(&self, class: ClassId) -> bool {
        self.obstacles.contains_key(&class)
    }

    /// The indices of the build-time entries that name `class` or a subtype.
    pub fn list_build_time_entries(&self, class: ClassId) -> Vec<usize> {
        self.list_class_entries(class, RequestedInitKind::BuildTime)
            .chain(self.policy.list_forcing_entries(class))
            .collect()
    }

    /// A class with entries for both times stays at run time, unless only its run-time entry is the user's.
    /// Returns whether an entry was removed.
    pub fn resolve_contradictions(&mut self) -> bool {
        let removed_count = self.removed.len();
        for (index, entry) in self
            .original_entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.requested_kind == RequestedInitKind::RunTime)
        {
            let Some(&class) = self.program.classes().find_all(&entry.name).first() else { continue };
            let contradicting = self.list_build_time_entries(class);
            if contradicting.iter().all(|&other| is_user_entry(&self.policy.entries[other])) {
                contradicting
                    .into_iter()
                    .for_each(|other| _ = self.remove_entry(other, ChangeReason::ContradictsRunTimeEntry(class)));
            } else if is_user_entry(entry) {
                self.remove_entry(index, ChangeReason::ContradictsDependencyEntry);
            }
        }
        self.removed.len() > removed_count
    }

    /// Moves `class` to build time.
    pub fn promote_class(&mut self, class: ClassId, reason: ChangeReason<F>) {
        self.add_entry(class, RequestedInitKind::BuildTime, reason);
    }

    /// Moves `package` to build time, unless an entry names it.
    pub fn promote_package(&mut self, package: &str, reason: ChangeReason<F>) {
        if self.policy.find_entries_named(package).is_empty() {
            self.added.insert(self.policy.entries.len(), reason);
            self.policy.add_entry(InitEntry::new(
                package,
                RequestedInitKind::BuildTime,
                EntryOrigin::CommandLine,
                None,
            ));
        }
    }

    /// Moves `class` to run time, or records an obstacle. Returns the classes whose entries have changed.
    pub fn defer_class(&mut self, class: ClassId, reason: ChangeReason<F>) -> Vec<ClassId> {
        let indices = self.list_build_time_entries(class);
        if let Some(&index) = indices.iter().find(|&&index| !is_user_entry(&self.policy.entries[index])) {
            self.obstacles.insert(class, index);
            return Vec::new();
        }
        let mut changed: Vec<ClassId> = indices
            .into_iter()
            .flat_map(|index| self.remove_entry(index, ChangeReason::PreventsDeferral(class)))
            .collect();
        changed.push(class);
        self.add_entry(class, RequestedInitKind::RunTime, reason);
        changed
    }

    /// Returns the classes that the entry named or forced.
    pub fn remove_entry(&mut self, index: usize, reason: ChangeReason<F>) -> Vec<ClassId> {
        if self.added.remove(&index).is_none() {
            self.removed.insert(index, reason);
        }
        self.policy.remove_entry(index)
    }

    pub fn into_plan(self) -> PolicyPlan<F> {
        let entries = &self.policy.entries;
        let to_change = |(&index, reason): (&usize, &ChangeReason<F>)| Change {
            entry: entries[index].clone(),
            reason: reason.clone(),
        };
        let mut additions: Vec<_> =
            self.added.iter().map(to_change).filter(|change| !self.is_implied(&change.entry)).collect();
        additions.sort_by_cached_key(|change| {
            (change.entry.requested_kind == RequestedInitKind::BuildTime, change.entry.name.clone())
        });
        let retained = self.original_entries.iter().enumerate().filter(|(index, _)| !self.removed.contains_key(index));
        let resulting_entries = retained.map(|(_, entry)| entry).chain(additions.iter().map(|change| &change.entry));
        PolicyPlan {
            resulting_entries: resulting_entries.cloned().collect(),
            additions,
            removals: self.removed.iter().map(to_change).collect(),
            obstacles: self
                .obstacles
                .iter()
                .map(|(&class, &index)| Obstacle { class, entry: entries[index].clone() })
                .collect(),
        }
    }

    fn add_entry(&mut self, class: ClassId, time: RequestedInitKind, reason: ChangeReason<F>) {
        if self.list_class_entries(class, time).next().is_none() {
            self.added.insert(self.policy.entries.len(), reason);
            self.policy.add_entry(InitEntry::new(
                self.program.classes().name(class).as_str(),
                time,
                EntryOrigin::CommandLine,
                None,
            ));
        }
    }

    fn list_class_entries(&self, class: ClassId, time: RequestedInitKind) -> impl Iterator<Item = usize> {
        let indices = self.policy.find_entries_named(&self.program.classes().name(class)).iter().copied();
        indices.filter(move |&index| {
            self.policy.entries[index].requested_kind == time && self.policy.entry_applies_to(index, class)
        })
    }

    /// Whether the class of `entry` inherits run time from a supertype that a run-time entry names.
    fn is_implied(&self, entry: &InitEntry) -> bool {
        let (classes, hierarchy) = (self.program.classes(), self.program.hierarchy());
        let is_deferred_by_name = |supertype| {
            let entry = self.policy.find_deciding_entry(supertype);
            entry.is_some_and(|entry| {
                entry.requested_kind == RequestedInitKind::RunTime && !classes.find_all(&entry.name).is_empty()
            })
        };
        let inherits_run_time = |&class: &ClassId| {
            let mut supertypes = hierarchy.list_initialized_supertypes(class).into_iter();
            supertypes.any(|supertype| !hierarchy.is_subclass(supertype, class) && is_deferred_by_name(supertype))
        };
        entry.requested_kind == RequestedInitKind::RunTime
            && classes.find_all(&entry.name).iter().all(inherits_run_time)
    }
}

fn is_user_entry(entry: &InitEntry) -> bool {
    matches!(entry.origin, EntryOrigin::ProjectFile | EntryOrigin::CommandLine)
}
