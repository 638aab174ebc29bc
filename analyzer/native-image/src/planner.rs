//! Changes the entries of each policy until a checker has no more findings under it.
//!
//! After a change only the classes that trigger the changed ones are checked again, so a chain of classes that retain
//! each other's objects takes linear time.

use crate::analysis::Analysis;
use crate::candidate_policy::CandidatePolicy;
use crate::conflicts::{compute_conflict_edges, may_conflict};
use crate::logging::find_logging_packages;
use crate::plan::{ChangeReason, PolicyPlan};
use crate::policy::{InitKind, Policy};
use crate::safety::SafetyAnalysis;
use clinit_analysis::{NextEdges, NodeId, Worklist};
use clinit_ir::ClassId;
use clinit_project::{InitEntry, RequestedInitKind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use std::sync::OnceLock;

/// A class that requires more classes than this at build time is deferred instead.
const MAX_PROMOTED_CLASS_COUNT: usize = 64;

/// The rules that the planner satisfies.
pub trait PolicyChecker: Sync {
    type Finding: Clone + Send + Sync;
    /// Identifies a finding across policies.
    type Key: Eq + Hash + Sync;

    /// The findings in the initializer at `node` under `policy`. `conflict_edges` are from [`compute_conflict_edges`].
    fn check_class(&self, policy: &Policy, node: NodeId, conflict_edges: &NextEdges) -> Vec<Self::Finding>;

    /// As [`check_class`](Self::check_class), but without the findings that settings and suppressions hide.
    fn list_reported_findings(&self, policy: &Policy, node: NodeId, conflict_edges: &NextEdges) -> Vec<Self::Finding>;

    /// The finding that reports `entry` as matching no class.
    fn find_unmatched_entry_finding(&self, entry: &InitEntry) -> Option<Self::Finding>;

    /// The run-time class whose initialization at build time would also resolve `finding`.
    fn find_required_class(&self, finding: &Self::Finding) -> Option<ClassId>;

    fn get_key(&self, finding: &Self::Finding) -> Self::Key;
}

/// One plan for each policy of `analysis`. With `maximizes_build_time`, every safe class also moves to build time.
#[tracing::instrument(skip_all)]
pub fn plan_policies<'a, C: PolicyChecker>(
    analysis: &'a Analysis<'a>,
    checker: &C,
    maximizes_build_time: bool,
) -> Vec<PolicyPlan<C::Finding>> {
    let mut members_by_policy: Vec<Vec<NodeId>> = vec![Vec::new(); analysis.policies.len()];
    for (node, class) in analysis.graph.classes() {
        analysis.policies.find_indices(class).into_iter().for_each(|index| members_by_policy[index].push(node));
    }
    let safety = OnceLock::new();
    let plan_policy = |(original, members)| {
        let (candidate, ignored_keys) = (CandidatePolicy::new(analysis.program, original), FxHashSet::default());
        Planner { analysis, checker, safety: &safety, maximizes_build_time, original, candidate, members, ignored_keys }
            .compute_plan()
    };
    analysis.policies.iter().zip(members_by_policy).map(plan_policy).collect()
}

struct Planner<'a, 'p, C: PolicyChecker> {
    analysis: &'a Analysis<'a>,
    checker: &'p C,
    /// Computed on demand, once for all policies.
    safety: &'p OnceLock<SafetyAnalysis<'a>>,
    maximizes_build_time: bool,
    original: &'a Policy<'a>,
    candidate: CandidatePolicy<'a, C::Finding>,
    /// The class nodes that the policy applies to, in ascending order.
    members: Vec<NodeId>,
    /// The findings that exist under the original policy, and that are hidden from the user.
    ignored_keys: FxHashSet<C::Key>,
}

/// A class, and the findings that deferring it would resolve.
struct Violation<F> {
    node: NodeId,
    findings: Vec<F>,
}

type Deferral<F> = (NodeId, ChangeReason<F>);

impl<F: Clone> Violation<F> {
    fn to_reason(&self) -> ChangeReason<F> {
        ChangeReason::ResolvesFinding(self.findings[0].clone())
    }
}

impl<'a, C: PolicyChecker> Planner<'a, '_, C> {
    fn compute_plan(mut self) -> PolicyPlan<C::Finding> {
        for (index, entry) in self.original.entries.iter().enumerate() {
            if let Some(finding) = self.checker.find_unmatched_entry_finding(entry) {
                self.candidate.remove_entry(index, ChangeReason::UnmatchedEntry(finding));
            }
        }
        let mut violations = self.list_reported_violations();
        self.ignored_keys = self.collect_keys(&self.check_all_members());
        self.collect_keys(&violations).iter().for_each(|key| _ = self.ignored_keys.remove(key));
        if self.candidate.resolve_contradictions() {
            violations = self.check_all_members();
        }
        while !violations.is_empty() {
            let revision = self.candidate.revision();
            self.resolve_violations(violations);
            if self.candidate.revision() == revision {
                // No change of entries resolves the remaining findings.
                break;
            }
            violations = self.check_all_members();
        }
        if self.maximizes_build_time {
            self.promote_safe_classes();
        }
        self.candidate.into_plan()
    }

    /// What a lint reports under the original policy.
    fn list_reported_violations(&self) -> Vec<Violation<C::Finding>> {
        let conflict_edges = compute_conflict_edges(&self.analysis.graph, self.original);
        self.collect_violations(self.original, &self.members, |node| {
            let class = self.get_class(node);
            let is_reported = self.analysis.workspace.is_reported_class(class)
                || !self.analysis.program.classes().origin(class).is_application();
            if is_reported {
                self.checker.list_reported_findings(self.original, node, &conflict_edges)
            } else {
                Vec::new()
            }
        })
    }

    fn check_all_members(&self) -> Vec<Violation<C::Finding>> {
        self.check_nodes(&self.members, &compute_conflict_edges(&self.analysis.graph, self.candidate.policy()))
    }

    fn check_nodes(&self, nodes: &[NodeId], conflict_edges: &NextEdges) -> Vec<Violation<C::Finding>> {
        let policy = self.candidate.policy();
        self.collect_violations(policy, nodes, |node| {
            let mut findings = self.checker.check_class(policy, node, conflict_edges);
            findings.retain(|finding| !self.ignored_keys.contains(&self.checker.get_key(finding)));
            findings
        })
    }

    fn collect_violations(
        &self,
        policy: &Policy,
        nodes: &[NodeId],
        check: impl Fn(NodeId) -> Vec<C::Finding> + Sync,
    ) -> Vec<Violation<C::Finding>> {
        let in_scope = nodes.par_iter().filter(|&&node| self.is_in_scope(policy, node));
        in_scope
            .map(|&node| Violation { node, findings: check(node) })
            .filter(|violation| !violation.findings.is_empty())
            .collect()
    }

    fn collect_keys(&self, violations: &[Violation<C::Finding>]) -> FxHashSet<C::Key> {
        violations
            .iter()
            .flat_map(|violation| &violation.findings)
            .map(|finding| self.checker.get_key(finding))
            .collect()
    }

    /// Whether a lint of the whole project would check the class at `node`, and no obstacle prevents its deferral.
    fn is_in_scope(&self, policy: &Policy, node: NodeId) -> bool {
        let class = self.get_class(node);
        self.members.binary_search(&node).is_ok()
            && !self.candidate.has_obstacle(class)
            && (self.analysis.program.classes().origin(class).is_application()
                || self.analysis.usage.is_dependency_in_scope(policy, class))
    }

    /// Defers the classes that have no alternative. Only if there are none, promotes the classes that the others require.
    fn resolve_violations(&mut self, violations: Vec<Violation<C::Finding>>) {
        if self.promote_logging_packages(&violations) {
            return;
        }
        let mut ineligible = None;
        let limit = if self.maximizes_build_time { usize::MAX } else { MAX_PROMOTED_CLASS_COUNT };
        let find_promotion = |violation: &Violation<C::Finding>| {
            let required: Vec<NodeId> =
                violation.findings.iter().map(|finding| self.find_required_node(finding)).collect::<Option<_>>()?;
            let ineligible = ineligible.get_or_insert_with(|| self.find_ineligible_nodes());
            if required.iter().any(|&node| ineligible.contains(node)) {
                return None;
            }
            let is_build_time = |class| self.candidate.policy().init_kind(class) == InitKind::BuildTime;
            let classes: Vec<ClassId> =
                self.get_safety().list_transitive_dependencies(required, is_build_time).take(limit).collect();
            (1..limit).contains(&classes.len()).then_some(classes)
        };
        let mut promotions: Vec<Option<Vec<ClassId>>> = violations.iter().map(find_promotion).collect();
        if promotions.iter().all(Option::is_some) && !self.maximizes_build_time {
            // Deferring a class that the user names for build time would override their choice.
            let is_explicit = |index: usize| {
                !self.candidate.list_build_time_entries(self.get_class(violations[index].node)).is_empty()
            };
            discard_expensive_promotions(&mut promotions, is_explicit);
        }
        if promotions.iter().all(Option::is_some) {
            for (violation, classes) in violations.iter().zip(promotions) {
                classes
                    .into_iter()
                    .flatten()
                    .for_each(|class| self.candidate.promote_class(class, violation.to_reason()));
            }
        } else {
            let without_promotion = violations.iter().zip(promotions).filter(|(_, promotion)| promotion.is_none());
            self.defer_transitively(
                without_promotion.map(|(violation, _)| (violation.node, violation.to_reason())).collect(),
            );
        }
    }

    /// A library that is designed for build time has loggers in many classes, and cannot be deferred class by class.
    /// Returns whether an entry was added.
    fn promote_logging_packages(&mut self, violations: &[Violation<C::Finding>]) -> bool {
        let (program, revision) = (self.analysis.program, self.candidate.revision());
        for violation in violations {
            let is_dependency = !program.classes().origin(self.get_class(violation.node)).is_application();
            for finding in violation.findings.iter().filter(|_| is_dependency) {
                let class =
                    self.checker.find_required_class(finding).filter(|&class| !self.is_run_time_requested(class));
                for package in class.map(|class| find_logging_packages(program, class)).unwrap_or_default() {
                    self.candidate.promote_package(package, ChangeReason::RetainedLogger(finding.clone()));
                }
            }
        }
        self.candidate.revision() > revision
    }

    fn promote_safe_classes(&mut self) {
        let ineligible = self.find_ineligible_nodes();
        let get_name = |node: NodeId| self.analysis.program.classes().name(self.get_class(node));
        // An entry applies to all classes of its name.
        let ineligible_names: FxHashSet<_> =
            self.members.iter().copied().filter(|&node| ineligible.contains(node)).map(get_name).collect();
        let is_eligible = |&node: &NodeId| {
            self.analysis.workspace.is_reported_class(self.get_class(node))
                && !ineligible_names.contains(&get_name(node))
        };
        let nodes = self.members.iter().copied().filter(is_eligible).collect();
        let is_build_time = |class| {
            [self.original, self.candidate.policy()].iter().all(|policy| policy.init_kind(class) == InitKind::BuildTime)
        };
        let classes: Vec<ClassId> = self.get_safety().list_transitive_dependencies(nodes, is_build_time).collect();
        classes.into_iter().for_each(|class| self.candidate.promote_class(class, ChangeReason::ProvedSafe));
    }

    /// Applies `deferrals`, and then defers the classes that cannot stay at build time without them.
    fn defer_transitively(&mut self, mut deferrals: Vec<Deferral<C::Finding>>) {
        let graph = &self.analysis.graph;
        let mut run_time_nodes: Worklist<NodeId> =
            self.members.iter().copied().filter(|&node| self.is_run_time(node)).collect();
        run_time_nodes.pop_level();
        while !deferrals.is_empty() {
            let changed: Vec<ClassId> = deferrals
                .into_iter()
                .flat_map(|(node, reason)| self.candidate.defer_class(self.get_class(node), reason))
                .collect();
            let changed_nodes = changed.into_iter().filter_map(|class| graph.find_class_node(class));
            run_time_nodes.extend(changed_nodes.filter(|&node| self.is_run_time(node)));
            let mut deferred = Vec::new();
            while let Some(node) = run_time_nodes.pop() {
                deferred.push(node);
                let subtypes =
                    graph.incoming_edges(node).iter().filter(|edge| edge.event_index.is_none()).map(|edge| edge.from);
                run_time_nodes.extend(subtypes.filter(|&subtype| self.is_run_time(subtype)));
            }
            deferrals = self.find_forced_deferrals(&deferred);
        }
    }

    /// The classes that cannot stay at build time after `deferred` have moved to run time.
    fn find_forced_deferrals(&self, deferred: &[NodeId]) -> Vec<Deferral<C::Finding>> {
        let policy = self.candidate.policy();
        let triggering =
            self.analysis.graph.find_triggering_classes(deferred, |edge| !edge.path_flags.is_low_confidence());
        let (conflicting, others): (Vec<_>, Vec<_>) = triggering
            .into_iter()
            .partition(|&(node, _)| may_conflict(policy, self.get_class(node)) && self.is_in_scope(policy, node));
        let conflicts = conflicting.into_iter().map(|(node, target)| {
            (
                node,
                ChangeReason::TriggersDeferredClass { class: self.get_class(node), deferred: self.get_class(target) },
            )
        });
        let others: Vec<NodeId> = others.into_iter().map(|(node, _)| node).collect();
        let mut violations = self.check_nodes(&others, &NextEdges::default());
        violations
            .retain(|violation| violation.findings.iter().any(|finding| self.find_required_node(finding).is_none()));
        conflicts.chain(violations.iter().map(|violation| (violation.node, violation.to_reason()))).collect()
    }

    /// The node whose promotion would resolve `finding`, unless an entry requests run time for it.
    fn find_required_node(&self, finding: &C::Finding) -> Option<NodeId> {
        let class = self.checker.find_required_class(finding)?;
        self.analysis.graph.find_class_node(class).filter(|_| !self.is_run_time_requested(class))
    }

    fn find_ineligible_nodes(&self) -> Worklist<NodeId> {
        self.get_safety().find_ineligible_nodes(|class| self.is_run_time_requested(class))
    }

    fn is_run_time_requested(&self, class: ClassId) -> bool {
        self.candidate
            .policy()
            .find_deciding_entry(class)
            .is_some_and(|entry| entry.requested_kind != RequestedInitKind::BuildTime)
    }

    fn is_run_time(&self, node: NodeId) -> bool {
        self.candidate.policy().init_kind(self.get_class(node)) == InitKind::RunTime
    }

    fn get_class(&self, node: NodeId) -> ClassId {
        self.analysis.graph.node(node).class().expect("the planner checks only class nodes")
    }

    fn get_safety(&self) -> &SafetyAnalysis<'a> {
        self.safety.get_or_init(|| SafetyAnalysis::new(self.analysis))
    }
}

/// A deferral costs one option. A promotion costs one for each class, divided among the promotions that include it.
/// Discards each promotion that costs more, unless `is_exempt` accepts its index.
fn discard_expensive_promotions(promotions: &mut [Option<Vec<ClassId>>], is_exempt: impl Fn(usize) -> bool) {
    let mut use_counts: FxHashMap<ClassId, u32> = FxHashMap::default();
    promotions.iter().flatten().flatten().for_each(|&class| *use_counts.entry(class).or_default() += 1);
    for (_, promotion) in promotions.iter_mut().enumerate().filter(|(index, _)| !is_exempt(*index)) {
        promotion
            .take_if(|classes| classes.iter().map(|class| 1.0 / f64::from(use_counts[class])).sum::<f64>() > 1.001);
    }
}
