//! Identifies a finding by its subject, never by its location.

use crate::finding::Finding;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub rule: String,
    /// Sorted.
    pub classes: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
}

impl Entry {
    pub(crate) fn from_finding(finding: &Finding) -> Self {
        let mut classes: Vec<String> = finding.classes.iter().map(|class| erase_synthetic_numbers(class)).collect();
        classes.sort();
        // The pair that a cycle's trace shows can change with edits that do not change the cycle.
        let subject = if finding.rule.is_cycle() { String::new() } else { erase_synthetic_numbers(&finding.subject) };
        Self { rule: finding.rule.name.to_owned(), classes, subject }
    }
}

/// A unique id for each finding, as stable as its baseline entry.
pub fn compute_fingerprints(findings: &[Finding]) -> Vec<String> {
    let mut occurrence_counts: FxHashMap<String, u32> = FxHashMap::default();
    let compute_fingerprint = |Entry { rule, classes, subject }| {
        let identity = format!("{rule}\0{}\0{subject}", classes.join(" "));
        let occurrence = *occurrence_counts.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        format!("{:032x}", xxh3_128(format!("{identity}\0{occurrence}").as_bytes()))
    };
    findings.iter().map(Entry::from_finding).map(compute_fingerprint).collect()
}

/// Converts `Outer$2` to `Outer$#`, because javac numbers anonymous classes and lambdas by their order in the file.
pub fn erase_synthetic_numbers(name: &str) -> String {
    let parts =
        name.split('$').enumerate().map(|(index, part)| match part.trim_start_matches(|c: char| c.is_ascii_digit()) {
            rest if index > 0 && rest.len() < part.len() => format!("#{rest}"),
            _ => part.to_owned(),
        });
    parts.collect::<Vec<_>>().join("$")
}
