//! Runs the checks, and applies settings, suppressions and the baseline.

use crate::base_revision::BaseRevision;
use crate::checks::{RULES, init_deadlock, run_checks, unmatched_option, unused_suppression};
use crate::filter::FindingFilter;
use crate::merge::{merge_equal_subjects, merge_shared_causes};
use crate::{Baseline, Finding, Rule, Settings};
use clinit_native_image::{Analysis, AnalysisHost, Coverage};

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Ordered by location.
    pub findings: Vec<Finding>,
    /// The number of findings that a suppression hides.
    pub suppressed_count: usize,
    /// The number of findings that the baseline hides.
    pub baselined_count: usize,
    /// The number of findings that the base revision has too.
    pub preexisting_count: usize,
    /// The number of checked baseline entries that match no finding.
    pub stale_count: usize,
    /// A warning for each unmatched name in clinit-lint's own options. These have no location, so they are not
    /// findings.
    pub option_warnings: Vec<String>,
}

pub fn lint(workspace: &AnalysisHost, settings: &Settings, baseline: Option<&Baseline>) -> Report {
    workspace.with_hazard_analysis(|analysis| lint_analysis(analysis, settings, baseline))
}

/// As [`lint`], for a caller that reuses the analysis.
pub fn lint_analysis(analysis: &Analysis, settings: &Settings, baseline: Option<&Baseline>) -> Report {
    let mut report = collect_findings(analysis, settings);
    if let Some(baseline) = baseline {
        let unfiltered_count = report.findings.len();
        report.stale_count = baseline.filter_findings(&mut report.findings, analysis.workspace, settings);
        report.baselined_count = unfiltered_count - report.findings.len();
    }
    if let Some(base_revision) = &settings.base_revision {
        let unfiltered_count = report.findings.len();
        base_revision.filter_findings(&mut report.findings, analysis.workspace);
        report.preexisting_count = unfiltered_count - report.findings.len();
    }
    merge_shared_causes(&mut report.findings);
    report
}

/// The findings of `workspace`, which is a checkout of an earlier revision.
pub fn collect_base_revision(workspace: &AnalysisHost, settings: &Settings) -> BaseRevision {
    BaseRevision::new(collect_findings(&workspace.analyze(Coverage::Hazards), settings).findings, workspace)
}

/// The findings of the enabled rules, ignoring suppressions, levels and baselines.
pub fn collect_unfiltered_findings(analysis: &Analysis, is_enabled: &(dyn Fn(&Rule) -> bool + Sync)) -> Vec<Finding> {
    let mut findings = run_checks(analysis, is_enabled);
    merge_equal_subjects(&mut findings);
    merge_shared_causes(&mut findings);
    findings
}

/// A baseline of the current findings, and of the entries of `previous` that this run does not check.
pub fn create_baseline(workspace: &AnalysisHost, settings: &Settings, previous: Option<&Baseline>) -> Baseline {
    let findings = collect_findings(&workspace.analyze(Coverage::Hazards), settings).findings;
    previous
        .map_or_else(|| Baseline::from_findings(&findings), |previous| previous.update(&findings, workspace, settings))
}

/// The findings that settings and suppressions leave, one for each baseline entry.
pub(crate) fn collect_findings(analysis: &Analysis, settings: &Settings) -> Report {
    let workspace = analysis.workspace;
    let is_enabled = |rule: &Rule| settings.runs_rule(rule, workspace);
    let (mut findings, mut filter) = (run_checks(analysis, &is_enabled), FindingFilter::new(workspace, settings));
    let suppressed = filter.filter_findings(&mut findings);
    if suppressed.iter().any(|finding| finding.rule.is_cycle()) {
        let mut remaining = init_deadlock::check_suppressed_cycles(analysis, &mut filter.suppressions);
        filter.filter_findings(&mut remaining);
        findings.extend(remaining);
    }
    if is_enabled(&unused_suppression::RULE) {
        let mut unused = unused_suppression::check(workspace, RULES, &is_enabled, &mut filter.suppressions);
        filter.filter_findings(&mut unused);
        findings.extend(unused);
    }
    let option_warnings =
        if is_enabled(&unmatched_option::RULE) { unmatched_option::check_command_line(analysis) } else { Vec::new() };
    merge_equal_subjects(&mut findings);
    findings.sort_by(|a, b| a.get_sort_key().cmp(&b.get_sort_key()));
    Report { findings, suppressed_count: suppressed.len(), option_warnings, ..Report::default() }
}
