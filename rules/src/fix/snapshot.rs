//! The findings of one state of a workspace, to compare with those of another.

use super::overlay::Overlay;
use crate::fingerprint::Entry;
use crate::report::collect_findings;
use crate::{Finding, Settings};

use clinit_native_image::AnalysisHost;
use clinit_text::{FileEdit, group_edits};
use rustc_hash::FxHashMap;

pub struct Snapshot {
    /// Keyed as in a baseline, so that a finding is recognized wherever its code moves.
    findings: FxHashMap<Entry, Vec<Finding>>,
    /// Errors in the build files.
    problem_count: usize,
    /// The step count of each summary in the initialization graph, by its evaluation id.
    pub step_counts: FxHashMap<u64, u64>,
}

impl Snapshot {
    pub fn capture(host: &AnalysisHost, settings: &Settings) -> Self {
        host.with_hazard_analysis(|analysis| {
            let mut findings: FxHashMap<Entry, Vec<Finding>> = FxHashMap::default();
            for finding in collect_findings(analysis, settings).findings {
                findings.entry(Entry::from_finding(&finding)).or_default().push(finding);
            }
            let step_counts =
                analysis.graph.nodes().map(|(_, node)| (node.summary.evaluation_id, node.summary.step_count)).collect();
            Self { findings, problem_count: host.project().problems.len(), step_counts }
        })
    }

    /// The snapshot that `edits` would give. `None` if they make a file invalid.
    pub fn capture_edited(
        &self,
        host: &mut AnalysisHost,
        settings: &Settings,
        edits: &[FileEdit],
    ) -> Result<Option<Self>, String> {
        Overlay::scope(host, |overlay| {
            overlay.apply_edits(edits)?;
            let host = &*overlay.host;
            let is_valid = host.project().problems.len() <= self.problem_count
                && group_edits(edits).all(|(path, _)| {
                    host.read_text(path).is_some_and(|it| clinit_database::count_syntax_errors(path, &it) == 0)
                });
            Ok(is_valid.then(|| Self::capture(host, settings)))
        })
    }

    /// The findings that `reported` stands for: itself, and those that were merged into it.
    pub fn expand_finding<'s>(&'s self, reported: &'s Finding) -> Vec<&'s Finding> {
        let has_same_cause = |other: &&Finding| other.rule == reported.rule && other.cause == reported.cause;
        let all = self.findings.values().flatten().take_while(|_| reported.cause.is_some());
        let mut merged: Vec<&Finding> = all.filter(has_same_cause).collect();
        merged.sort_by_key(|finding| finding.rank);
        if merged.is_empty() { vec![reported] } else { merged }
    }

    /// Whether `finding`, which is one of this snapshot's, is gone in `after`.
    pub fn is_cleared(&self, finding: &Finding, after: &Self) -> bool {
        let entry = Entry::from_finding(finding);
        after.get_findings(&entry).len() < self.get_findings(&entry).len()
    }

    /// The findings of `after` that this snapshot lacks, or has with a lower severity.
    pub fn list_new_findings<'a>(&self, after: &'a Self) -> Vec<&'a Finding> {
        let get_max_severity = |findings: &[Finding]| findings.iter().map(|finding| finding.severity).max();
        let worsened = after.findings.iter().filter(|(entry, findings)| {
            let previous = self.get_findings(entry);
            findings.len() > previous.len() || get_max_severity(findings) > get_max_severity(previous)
        });
        let mut new_findings: Vec<&Finding> = worsened.flat_map(|(_, findings)| findings).collect();
        new_findings.sort_by(|a, b| b.severity.cmp(&a.severity).then_with(|| a.get_sort_key().cmp(&b.get_sort_key())));
        new_findings
    }

    fn get_findings(&self, entry: &Entry) -> &[Finding] {
        self.findings.get(entry).map_or(&[], Vec::as_slice)
    }
}
