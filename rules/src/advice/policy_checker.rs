//! Runs the policy-dependent rules for the option planner.

use crate::checks::context::CheckContext;
use crate::checks::{init_conflict, run_time_object, static_state, unmatched_option};
use crate::filter::FindingFilter;
use crate::{Finding, Settings, Severity};
use clinit_analysis::{NextEdges, NodeId, SideEffect, find_side_effects};
use clinit_ir::ClassId;
use clinit_native_image::{Analysis, Policy, PolicyChecker};
use clinit_project::InitEntry;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct RuleChecker<'a> {
    analysis: &'a Analysis<'a>,
    settings: &'a Settings,
    min_severity: Severity,
    side_effects: FxHashMap<NodeId, Vec<SideEffect<'a>>>,
    unmatched_entry_findings: Vec<Finding>,
}

impl<'a> RuleChecker<'a> {
    /// `findings` are those that a lint reports.
    pub fn new(
        analysis: &'a Analysis<'a>,
        settings: &'a Settings,
        min_severity: Severity,
        mut findings: Vec<Finding>,
    ) -> Self {
        findings.retain(|finding| *finding.rule == unmatched_option::RULE);
        let side_effects = find_side_effects(&analysis.graph);
        Self { analysis, settings, min_severity, side_effects, unmatched_entry_findings: findings }
    }

    fn run_rules(&self, policy: &Policy, node: NodeId, conflict_edges: &NextEdges) -> Vec<Finding> {
        let class = self.analysis.graph.node(node).class().expect("the planner checks only class nodes");
        let context = CheckContext { analysis: self.analysis, policy, node, class };
        let mut findings = static_state::check_class(context, self.side_effects.get(&node).map_or(&[], Vec::as_slice));
        findings.extend(init_conflict::check_triggers(context, conflict_edges));
        findings
    }

    fn filter_by_severity(&self, findings: Vec<Finding>) -> Vec<Arc<Finding>> {
        findings.into_iter().filter(|finding| finding.severity >= self.min_severity).map(Arc::new).collect()
    }
}

impl PolicyChecker for RuleChecker<'_> {
    type Finding = Arc<Finding>;
    type Key = (&'static str, Vec<String>, String);

    fn check_class(&self, policy: &Policy, node: NodeId, conflict_edges: &NextEdges) -> Vec<Self::Finding> {
        self.filter_by_severity(self.run_rules(policy, node, conflict_edges))
    }

    fn list_reported_findings(&self, policy: &Policy, node: NodeId, conflict_edges: &NextEdges) -> Vec<Self::Finding> {
        let mut findings = self.run_rules(policy, node, conflict_edges);
        FindingFilter::new(self.analysis.workspace, self.settings).filter_findings(&mut findings);
        self.filter_by_severity(findings)
    }

    fn find_unmatched_entry_finding(&self, entry: &InitEntry) -> Option<Self::Finding> {
        let is_about_entry =
            |finding: &&Finding| finding.subject == entry.name && entry.location.as_ref() == Some(&finding.location);
        self.unmatched_entry_findings.iter().find(is_about_entry).cloned().map(Arc::new)
    }

    fn find_required_class(&self, finding: &Self::Finding) -> Option<ClassId> {
        let classes = self.analysis.program.classes();
        let is_about_class = [&run_time_object::RULE, &init_conflict::RULE].contains(&finding.rule);
        let build_time_class = *classes.find_all(finding.defer.as_ref()?).first()?;
        classes.find(finding.classes.get(1).filter(|_| is_about_class)?, build_time_class)
    }

    fn get_key(&self, finding: &Self::Finding) -> Self::Key {
        (finding.rule.name, finding.classes.clone(), finding.subject.clone())
    }
}
