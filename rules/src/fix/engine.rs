//! Finds the verified fixes of findings, and applies them until none is left.

use super::batch::{Candidate, CandidateQueue, merge_edits};
use super::budget::{Budget, VerificationLimit};
use super::overlay::Overlay;
use super::snapshot::Snapshot;
use super::{FileChange, Fix, options, source};
use crate::{Baseline, Finding, Settings, Severity, lint};
use clinit_native_image::AnalysisHost;
use rustc_hash::FxHashSet;
use std::path::Path;

const MAX_REPEATED_EDIT_BYTES: usize = 1 << 20;

/// Its methods edit a workspace while they run, and restore it before they return.
pub struct Fixer<'a> {
    pub settings: &'a Settings,
    pub baseline: Option<&'a Baseline>,
    /// Polled between analyses. Once it returns `true`, the results are incomplete but still verified.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

#[derive(Default)]
pub struct FixOutcome {
    /// In the order of application. Their edits refer to intermediate texts.
    pub applied: Vec<AppliedFix>,
    pub changes: Vec<FileChange>,
    /// A change of options that would have introduced a finding.
    pub rejected: Option<RejectedFix>,
}

pub struct AppliedFix {
    pub fix: Fix,
    /// The reported findings that it cleared.
    pub findings: Vec<Finding>,
}

pub struct RejectedFix {
    pub title: String,
    pub new_finding: Finding,
}

/// The numbers of findings that [`Fixer::attach_fixes`] left without some of their fixes.
#[derive(Clone, Copy, Default)]
pub struct OmittedFixes {
    /// A source fix was proposed, but its verification would have exceeded the limit.
    pub unverified_count: usize,
    /// The change of options that earlier findings carry clears these too, and is too large to repeat.
    pub duplicate_count: usize,
}

/// A verified change of options, with the indices of the targets that it clears.
type OptionFix = (Fix, Vec<usize>);

impl Fixer<'_> {
    /// Sets the `fixes` of each of the reported `findings`, the preferred one first.
    pub fn attach_fixes(
        &self,
        host: &mut AnalysisHost,
        mut findings: Vec<&mut Finding>,
        limit: VerificationLimit,
    ) -> Result<OmittedFixes, String> {
        findings.retain(|finding| is_fixable(finding));
        findings.iter_mut().for_each(|finding| finding.fixes.clear());
        let targets: Vec<Finding> = findings.iter().map(|finding| Finding::clone(finding)).collect();
        let mut omitted = OmittedFixes::default();
        if targets.is_empty() {
            return Ok(omitted);
        }
        let settings = self.settings.without_selection();
        let before = Snapshot::capture(host, &settings);
        let mut queue =
            CandidateQueue::new(source::propose_fixes(host, &before, &targets), Budget::new(limit, &before));
        // Options are verified first, while no source edit has invalidated the summaries.
        let (option_fix, _) = self.find_option_fix(host, &before, &targets)?;
        let mut verified: Vec<(usize, Fix)> = Vec::new();
        while queue.can_verify() && !(self.is_cancelled)() {
            let passed = queue.verify_batch(host, &settings, &before)?;
            verified.extend(queue.take_candidates(&passed).into_iter().map(|it| (it.target_index, it.fix)));
        }
        omitted.unverified_count = FxHashSet::from_iter(queue.list_undecided().iter().map(|it| it.target_index)).len();
        if let Some((fix, target_indices)) = option_fix {
            // Each copy holds the whole plan, so the copies of a large plan would be quadratic in size.
            let byte_count: usize = fix.edits.iter().map(|it| it.replacement.len() + 1).sum();
            let copy_count = (MAX_REPEATED_EDIT_BYTES / byte_count).max(1);
            omitted.duplicate_count = target_indices.len().saturating_sub(copy_count);
            verified.extend(target_indices.into_iter().take(copy_count).map(|index| (index, fix.clone())));
        }
        verified.sort_by_key(|(_, fix)| fix.applicability);
        verified.into_iter().for_each(|(index, fix)| findings[index].fixes.push(fix));
        Ok(omitted)
    }

    /// Fixes the reported findings of at least `min_severity`, only in the file `scope` if there is one.
    pub fn fix_all(
        &self,
        host: &mut AnalysisHost,
        min_severity: Severity,
        allows_unsafe: bool,
        scope: Option<&Path>,
    ) -> Result<FixOutcome, String> {
        let settings = self.settings.without_selection();
        let is_target = |finding: &Finding| {
            finding.severity >= min_severity
                && is_fixable(finding)
                && scope.is_none_or(|path| finding.location.path == path)
        };
        Overlay::scope(host, |overlay| {
            let mut outcome = FixOutcome::default();
            // Each round clears a finding and introduces none, so this terminates.
            while !(self.is_cancelled)() {
                let mut targets = lint(overlay.host, self.settings, self.baseline).findings;
                targets.retain(is_target);
                outcome.rejected = None;
                if targets.is_empty() {
                    break;
                }
                let before = Snapshot::capture(overlay.host, &settings);
                let mut fixes = self.find_source_fixes(overlay.host, &before, &targets, allows_unsafe)?;
                if fixes.is_empty() && (allows_unsafe || options::is_safe(overlay.host)) {
                    let (option_fix, rejected) = self.find_option_fix(overlay.host, &before, &targets)?;
                    let get_targets = |indices: Vec<usize>| indices.into_iter().map(|it| targets[it].clone()).collect();
                    fixes.extend(option_fix.map(|(fix, indices)| AppliedFix { fix, findings: get_targets(indices) }));
                    outcome.rejected = rejected;
                }
                if fixes.is_empty() {
                    break;
                }
                overlay.apply_edits(&merge_edits(fixes.iter().map(|applied| &applied.fix)))?;
                outcome.applied.extend(fixes);
            }
            outcome.changes = overlay.list_changes();
            Ok(outcome)
        })
    }

    /// Source fixes that were verified together. Empty only if no target has one.
    fn find_source_fixes(
        &self,
        host: &mut AnalysisHost,
        before: &Snapshot,
        targets: &[Finding],
        allows_unsafe: bool,
    ) -> Result<Vec<AppliedFix>, String> {
        let mut candidates = source::propose_fixes(host, before, targets);
        candidates.retain(|candidate| allows_unsafe || candidate.fix.is_safe());
        let mut queue = CandidateQueue::new(candidates, Budget::new(VerificationLimit::Unlimited, before));
        while queue.can_verify() && !(self.is_cancelled)() {
            let passed = queue.verify_batch(host, &self.settings.without_selection(), before)?;
            if passed.is_whole_batch {
                let accept = |Candidate { fix, target_index, .. }| AppliedFix {
                    fix,
                    findings: vec![targets[target_index].clone()],
                };
                return Ok(queue.take_candidates(&passed).into_iter().map(accept).collect());
            }
        }
        Ok(Vec::new())
    }

    /// The first plan that clears one of `targets` and introduces no finding, or else why the first one failed.
    fn find_option_fix(
        &self,
        host: &mut AnalysisHost,
        before: &Snapshot,
        targets: &[Finding],
    ) -> Result<(Option<OptionFix>, Option<RejectedFix>), String> {
        let severities = targets.iter().filter(|target| options::is_applicable(target)).map(|target| target.severity);
        let Some(max_severity) = severities.max() else { return Ok((None, None)) };
        let (settings, mut rejected) = (self.settings.without_selection(), None);
        // A plan for the warnings may introduce a note, which the plan for the notes then covers.
        for min_severity in [Severity::Warning, Severity::Note].into_iter().filter(|&it| it <= max_severity) {
            for fix in options::propose_fixes(host, self.settings, min_severity)? {
                if (self.is_cancelled)() {
                    return Ok((None, None));
                }
                let Some(after) = before.capture_edited(host, &settings, &fix.edits)? else { continue };
                let is_cleared = |&index: &usize| before.is_cleared(&targets[index], &after);
                let cleared: Vec<usize> = (0..targets.len()).filter(is_cleared).collect();
                match before.list_new_findings(&after).first() {
                    _ if cleared.is_empty() => {}
                    None => return Ok((Some((fix, cleared)), None)),
                    Some(&finding) => {
                        _ = rejected.get_or_insert(RejectedFix { title: fix.title, new_finding: finding.clone() })
                    }
                }
            }
        }
        Ok((None, rejected))
    }
}

fn is_fixable(finding: &Finding) -> bool {
    source::is_applicable(finding) || options::is_applicable(finding)
}
