//! The findings of an earlier revision, which `--changed-since` hides.

use crate::finding::Finding;
use crate::fingerprint::compute_fingerprints;
use clinit_database::Workspace;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

#[derive(Clone, Debug, Default)]
pub struct BaseRevision {
    findings: Vec<Finding>,
    /// The binary names of its top-level application classes.
    class_names: FxHashSet<String>,
}

impl BaseRevision {
    pub(crate) fn new(findings: Vec<Finding>, workspace: &Workspace) -> Self {
        Self { findings, class_names: list_class_names(workspace) }
    }

    /// Removes the findings that this revision has with at least the same severity.
    pub(crate) fn filter_findings(&self, findings: &mut Vec<Finding>, workspace: &Workspace) {
        let mut base_findings = self.findings.clone();
        self.rename_moved_classes(&mut base_findings, workspace);
        // Fingerprints number equal findings, and this order pairs the most severe ones.
        base_findings.sort_by_key(|finding| Reverse(finding.severity));
        findings.sort_by_key(|finding| Reverse(finding.severity));
        let base_by_fingerprint: FxHashMap<String, &Finding> =
            compute_fingerprints(&base_findings).into_iter().zip(&base_findings).collect();
        let base_cycles: Vec<&Finding> = base_findings.iter().filter(|finding| finding.rule.is_cycle()).collect();
        let mut fingerprints = compute_fingerprints(findings).into_iter();
        findings.retain(|finding| {
            let equal = fingerprints.next().and_then(|fingerprint| base_by_fingerprint.get(&fingerprint));
            let enclosing_cycles = base_cycles.iter().filter(|cycle| is_part_of_cycle(finding, cycle));
            !equal.into_iter().chain(enclosing_cycles).any(|base| base.severity >= finding.severity)
        });
        findings.sort_by(|a, b| a.get_sort_key().cmp(&b.get_sort_key()));
    }

    /// A class has moved to another package if it is the only removed one, and the only added one, of its simple name.
    fn rename_moved_classes(&self, findings: &mut [Finding], workspace: &Workspace) {
        let current_names = list_class_names(workspace);
        let removed = index_by_simple_name(self.class_names.difference(&current_names));
        let added = index_by_simple_name(current_names.difference(&self.class_names));
        let new_names: FxHashMap<&str, &str> =
            (removed.iter()).filter_map(|(simple_name, old_name)| old_name.zip(*added.get(simple_name)?)).collect();
        for finding in findings {
            for text in finding.classes.iter_mut().chain([&mut finding.subject]) {
                *text = rename_classes(text, &new_names);
            }
        }
    }
}

/// A cycle that shrank or split is not new.
fn is_part_of_cycle(finding: &Finding, cycle: &Finding) -> bool {
    finding.rule == cycle.rule
        && finding.classes.len() < cycle.classes.len()
        && finding.classes.iter().all(|class| cycle.classes.contains(class))
}

fn list_class_names(workspace: &Workspace) -> FxHashSet<String> {
    let classes = workspace.program().classes();
    let names = classes.application_classes().map(|class| classes.name(class).as_str());
    names.filter(|name| !name.contains('$')).map(str::to_owned).collect()
}

/// The value is `None` where several `names` share a simple name.
fn index_by_simple_name<'a>(names: impl Iterator<Item = &'a String>) -> FxHashMap<&'a str, Option<&'a str>> {
    let mut index = FxHashMap::default();
    for name in names {
        let simple_name = name.rsplit('.').next().unwrap_or(name);
        index.entry(simple_name).and_modify(|unique_name| *unique_name = None).or_insert(Some(name.as_str()));
    }
    index
}

/// Replaces the class that starts each qualified name in `text`, as in `a.Outer$Inner` or `a.Outer.FIELD`.
fn rename_classes(text: &str, new_names: &FxHashMap<&str, &str>) -> String {
    let is_separator = |c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_');
    let rename_prefix = |word: &str| {
        let mut ends = word.match_indices(|c| c == '.' || is_separator(c)).map(|(index, _)| index).chain([word.len()]);
        let renamed = ends.find_map(|end| Some(format!("{}{}", new_names.get(&word[..end])?, &word[end..])));
        renamed.unwrap_or_else(|| word.to_owned())
    };
    text.split_inclusive(is_separator).map(rename_prefix).collect()
}
