//! Merges the findings that have one cause.
//!
//! Checks report each field or call on its own. Merging follows suppression and the baseline, which therefore hide
//! only what they name.

use crate::{Consequence, Finding, SharedCause, Step};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::hash::Hash;

const MAX_LISTED_FIELD_COUNT: usize = 10;
const MAX_RELATED_COUNT: usize = 20;

/// Keeps one finding for each cause and baseline entry.
pub fn merge_equal_subjects(findings: &mut Vec<Finding>) {
    merge_by_key(findings, |finding| (finding.classes.clone(), finding.subject.clone()));
}

/// Keeps one finding for each cause.
pub fn merge_shared_causes(findings: &mut Vec<Finding>) {
    merge_by_key(findings, |_| ());
}

/// The most severe finding of a group represents it. Among equals a build failure does, and then the check's first.
fn merge_by_key<K: Eq + Hash>(findings: &mut Vec<Finding>, get_key: impl Fn(&Finding) -> K) {
    let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        if let Some(cause) = &finding.cause {
            groups.entry((finding.rule.name, cause.clone(), get_key(finding))).or_default().push(index);
        }
    }
    let mut is_merged = vec![false; findings.len()];
    for ((_, cause, _), mut indices) in groups.into_iter().filter(|(_, indices)| indices.len() > 1) {
        indices.sort_by_key(|&index| {
            let finding = &findings[index];
            (Reverse(finding.severity), finding.consequence != Consequence::BuildFailure, finding.rank)
        });
        indices[1..].iter().for_each(|&index| is_merged[index] = true);
        if matches!(cause, SharedCause::AssignmentOrder(_) | SharedCause::InitializationCycle(_)) {
            let others: Vec<&Finding> = indices[1..].iter().map(|&index| &findings[index]).collect();
            let (sentence, related) = (describe_other_fields(&others), list_related(&others));
            findings[indices[0]].message += &sentence;
            findings[indices[0]].related.extend(related);
        }
    }
    let mut is_merged = is_merged.into_iter();
    findings.retain(|_| is_merged.next() == Some(false));
}

fn list_related(others: &[&Finding]) -> Vec<Step> {
    let build_step = |other: &&Finding| Step {
        location: other.location.clone(),
        message: format!("same cause: {} is read before it is assigned", format_field(other)),
        thread: None,
    };
    others.iter().take(MAX_RELATED_COUNT).map(build_step).collect()
}

/// The first class of an uninitialized read declares the field.
fn format_field(finding: &Finding) -> String {
    let class = finding.classes[0].rsplit('.').next().unwrap_or_default().replace('$', ".");
    format!("`{class}.{}`", if finding.subject == "$VALUES" { "values()" } else { &finding.subject })
}

fn describe_other_fields(others: &[&Finding]) -> String {
    let omitted_count = others.len().saturating_sub(MAX_LISTED_FIELD_COUNT);
    let names: Vec<String> = others.iter().take(MAX_LISTED_FIELD_COUNT).map(|other| format_field(other)).collect();
    let omitted = if omitted_count > 0 { format!(" and {omitted_count} more fields") } else { String::new() };
    format!(" The same applies to {}{omitted}.", names.join(", "))
}
