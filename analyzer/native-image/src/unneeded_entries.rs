//! Finds the run-time entries that an image does not need, as after the hazard of a class has been removed.

use crate::analysis::Analysis;
use crate::plan::{Change, ChangeReason};
use crate::policy::{InitKind, Policy};
use crate::safety::SafetyAnalysis;
use crate::safety_classifier::Verdict;
use clinit_project::{EntryOrigin, InitEntry, PolicyCompleteness, RequestedInitKind};
use std::cell::LazyCell;

/// For each policy, the user's entries for application classes that are run-time classes anyway, or proved safe.
pub fn find_unneeded_entries<'a, F>(analysis: &'a Analysis<'a>) -> Vec<Vec<Change<F>>> {
    let (classes, graph) = (analysis.program.classes(), &analysis.graph);
    let safety = LazyCell::new(|| SafetyAnalysis::new(analysis));
    let find_reason = |policy: &Policy, entry: &InitEntry| {
        let &[class] = classes.find_all(&entry.name) else { return None };
        let node = graph.find_class_node(class).filter(|_| classes.origin(class).is_application())?;
        if policy.init_kind(class) == InitKind::RunTime {
            return Some(ChangeReason::RunTimeByDefault);
        }
        // Its subclasses would move to build time with it.
        let has_subclass = graph.incoming_edges(node).iter().any(|edge| edge.event_index.is_none());
        let is_other_build_time_class = |other| other != class && policy.init_kind(other) == InitKind::BuildTime;
        let is_safe = !has_subclass
            && safety.verdict(node) == Verdict::Safe
            && safety.list_transitive_dependencies(vec![node], is_other_build_time_class).all(|other| other == class);
        is_safe.then_some(ChangeReason::ProvedSafe)
    };
    let list_unneeded = |original: &Policy| {
        let Some(image) = original.image.filter(|_| original.completeness == PolicyCompleteness::Complete) else {
            return Vec::new();
        };
        // Other images may need the entries of a module that this one only uses.
        let is_candidate = |(_, entry): &(usize, &InitEntry)| {
            entry.requested_kind == RequestedInitKind::RunTime
                && entry.origin == EntryOrigin::ProjectFile
                && entry
                    .location
                    .as_ref()
                    .is_some_and(|it| analysis.project.find_module(&it.path) == Some(image.module))
        };
        let mut policy = original.with_entries(original.completeness, original.entries.clone());
        let mut unneeded = Vec::new();
        for (index, entry) in original.entries.iter().enumerate().filter(is_candidate) {
            policy.remove_entry(index);
            match find_reason(&policy, entry) {
                Some(reason) => unneeded.push(Change { entry: entry.clone(), reason }),
                None => policy.add_entry(entry.clone()),
            }
        }
        unneeded
    };
    analysis.policies.iter().map(list_unneeded).collect()
}
