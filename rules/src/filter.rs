//! Applies the settings and the suppressions to findings, for the linter and the option planner alike.

use crate::suppression::Suppressions;
use crate::{Finding, Settings};
use clinit_database::Workspace;

pub struct FindingFilter<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    pub suppressions: Suppressions<'a>,
}

impl<'a> FindingFilter<'a> {
    pub fn new(workspace: &'a Workspace, settings: &'a Settings) -> Self {
        Self { workspace, settings, suppressions: Suppressions::new(workspace) }
    }

    /// Removes the findings that are disabled or suppressed, and gives the others their configured severity.
    /// Returns the suppressed findings.
    pub fn filter_findings(&mut self, findings: &mut Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| self.settings.runs_rule(finding.rule, self.workspace));
        self.suppressions.load_for_findings(findings);
        let suppressed = findings.extract_if(.., |finding| self.suppressions.match_finding(finding)).collect();
        findings.retain_mut(|finding| {
            let severity = self.settings.resolve_severity(finding.rule, &finding.location.path, finding.severity);
            severity.map(|severity| finding.severity = severity).is_some()
        });
        suppressed
    }
}
