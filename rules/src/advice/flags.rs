//! The changes to each image's options that resolve its findings.

use super::policy_checker::RuleChecker;
use crate::names::format_class_name;
use crate::{Finding, Group, Settings, Severity, lint_analysis};
use clinit_database::Program;
use clinit_native_image::{Analysis, Change, ChangeReason, Obstacle, PolicyPlan, find_unneeded_entries, plan_policies};
use clinit_project::{EntryOrigin, InitEntry};
use std::sync::Arc;

/// The limit on how often the plans are checked under the reachability that they lead to.
const MAX_ROUND_COUNT: usize = 8;

#[derive(Clone, Copy)]
pub struct PlanOptions {
    /// The minimum severity of the findings to resolve.
    pub min_severity: Severity,
    /// Also move to build time every class that is proved safe there.
    pub maximizes_build_time: bool,
}

pub struct OptionPlans {
    /// One for each policy of the analysis.
    pub plans: Vec<Plan>,
    /// The findings that remain, or are new, after the plans are applied.
    pub remaining_findings: Vec<Finding>,
}

#[derive(Default)]
pub struct Plan {
    pub additions: Vec<Addition>,
    pub removals: Vec<Removal>,
    /// A sentence for each class that a third-party entry forces to build time.
    pub obstacles: Vec<String>,
    /// The run-time entries that the image builds and works without.
    pub unneeded_entries: Vec<Removal>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.additions.is_empty()
            && self.removals.is_empty()
            && self.obstacles.is_empty()
            && self.unneeded_entries.is_empty()
    }

    /// Adds the changes of a `later` plan, which may withdraw an earlier addition.
    fn append(&mut self, later: Self) {
        for removal in later.removals {
            match self.additions.iter().position(|addition| addition.option == removal.option) {
                Some(index) => _ = self.additions.remove(index),
                None => self.removals.push(removal),
            }
        }
        self.additions.extend(later.additions);
        self.obstacles.extend(later.obstacles);
        self.obstacles.sort_unstable();
        self.obstacles.dedup();
    }
}

pub struct Addition {
    pub option: String,
    /// A sentence.
    pub reason: String,
}

pub struct Removal {
    pub entry: InitEntry,
    /// The entry as an option of its own.
    pub option: String,
    /// A sentence.
    pub reason: String,
}

/// Replaces the policies of `analysis` with those that result from the plans.
pub fn plan_options(analysis: &mut Analysis, settings: &Settings, options: PlanOptions) -> OptionPlans {
    let collect_findings = |analysis: &Analysis| {
        let mut findings = lint_analysis(analysis, settings, None).findings;
        findings.retain(|finding| finding.severity >= options.min_severity);
        findings
    };
    let mut remaining_findings = collect_findings(analysis);
    let mut plans: Vec<Plan> = analysis.policies.iter().map(|_| Plan::default()).collect();
    // Deferring a class makes its initializer code of the image, which can reach classes that were not checked before.
    for round in 0..MAX_ROUND_COUNT {
        let checker = RuleChecker::new(analysis, settings, options.min_severity, remaining_findings.clone());
        let policy_plans = plan_policies(analysis, &checker, options.maximizes_build_time && round == 0);
        plans
            .iter_mut()
            .zip(&policy_plans)
            .for_each(|(plan, later)| plan.append(describe_plan(analysis.program, later)));
        if policy_plans.iter().all(|plan| plan.additions.is_empty() && plan.removals.is_empty()) {
            break;
        }
        *analysis = analysis.with_entries(policy_plans.into_iter().map(|plan| plan.resulting_entries).collect());
        remaining_findings = collect_findings(analysis);
        if remaining_findings.iter().all(|finding| finding.defer.is_none()) {
            break;
        }
    }
    for (plan, entries) in plans.iter_mut().zip(find_unneeded_entries(analysis)) {
        plan.unneeded_entries = entries.iter().map(|change| describe_removal(analysis.program, change)).collect();
    }
    // Code that has moved to run time may need an option that it did not need before.
    remaining_findings
        .retain(|finding| finding.rule.group != Group::Meta && !add_required_option(analysis, finding, &mut plans));
    OptionPlans { plans, remaining_findings }
}

fn describe_plan(program: &Program, plan: &PolicyPlan<Arc<Finding>>) -> Plan {
    Plan {
        additions: plan.additions.iter().map(|change| describe_addition(program, change)).collect(),
        removals: plan.removals.iter().map(|change| describe_removal(program, change)).collect(),
        obstacles: plan.obstacles.iter().map(|obstacle| describe_obstacle(program, obstacle)).collect(),
        unneeded_entries: Vec::new(),
    }
}

fn describe_addition(program: &Program, Change { entry, reason }: &Change<Arc<Finding>>) -> Addition {
    Addition {
        option: entry.requested_kind.format_option(&entry.name),
        reason: describe_change_reason(program, reason),
    }
}

fn describe_removal(program: &Program, change: &Change<Arc<Finding>>) -> Removal {
    let Addition { option, reason } = describe_addition(program, change);
    Removal { entry: change.entry.clone(), option, reason }
}

fn describe_change_reason(program: &Program, reason: &ChangeReason<Arc<Finding>>) -> String {
    let classes = program.classes();
    match *reason {
        ChangeReason::ResolvesFinding(ref finding) => finding.get_headline().to_owned(),
        ChangeReason::UnmatchedEntry(ref finding) => format!("{} {}", finding.get_headline(), finding.help),
        ChangeReason::ContradictsRunTimeEntry(class) => {
            format!("It contradicts the run-time entry for `{}`.", classes.name(class))
        }
        ChangeReason::ContradictsDependencyEntry => "It contradicts a build-time entry of a dependency.".into(),
        ChangeReason::PreventsDeferral(class) => format!("It forces `{}` to build time.", classes.name(class)),
        ChangeReason::TriggersDeferredClass { class, deferred } => {
            let [class, deferred] = [class, deferred].map(|class| format_class_name(program, class));
            format!("The initializer of {class} triggers {deferred}, which moves to run time.")
        }
        ChangeReason::RetainedLogger(ref finding) => {
            format!(
                "{} With the logging library at build time, its configuration is read during the build.",
                finding.get_headline()
            )
        }
        ChangeReason::RunTimeByDefault => "The class is initialized at run time without it.".into(),
        ChangeReason::ProvedSafe => "It is proved safe at build time.".into(),
    }
}

fn describe_obstacle(program: &Program, Obstacle { class, entry }: &Obstacle) -> String {
    let origin = match &entry.origin {
        EntryOrigin::Dependency(jar) => jar.file_name().unwrap_or_default().display().to_string(),
        _ => "the framework".to_owned(),
    };
    format!(
        "`{}` cannot be deferred while {origin} lists `{}` for build time.",
        program.classes().name(*class),
        entry.name
    )
}

/// Adds the `required_option` of `finding` to the plans of its images, and returns whether it has one.
fn add_required_option(analysis: &Analysis, finding: &Finding, plans: &mut [Plan]) -> bool {
    let Some(option) = finding.required_option else { return false };
    let classes = analysis.program.classes().find_all(&finding.classes[0]).iter();
    let classes = classes.filter(|&&class| analysis.program.classes().path(class) == finding.location.path);
    for index in classes.flat_map(|&class| analysis.policies.find_indices(class)) {
        let is_present = analysis.policies[index].image.is_some_and(|image| image.installs_exit_handlers);
        if !is_present && plans[index].additions.last().is_none_or(|last| last.option != option) {
            plans[index].additions.push(Addition { option: option.into(), reason: finding.get_headline().into() });
        }
    }
    true
}
