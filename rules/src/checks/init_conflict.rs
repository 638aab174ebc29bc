use super::context::CheckContext;
use super::dependency;
use crate::finding_builder::{build_steps, downgrade_if_low_confidence, format_conditional_verb};
use crate::names::format_class_name;
use crate::policy_text::{build_policy_step, describe_deferral, describe_policy_reason};
use crate::trace::{describe_trigger, label_call_stack, label_path};
use crate::{Consequence, Finding, Group, Rule, Severity, Step};
use clinit_analysis::{Edge, NextEdges};
use clinit_interpreter::{PathFlags, ProgramPoint, Summary, SummaryKey, TriggerKind};
use clinit_ir::ClassId;
use clinit_native_image::{
    Analysis, DecisionReason, InitKind, Policy, compute_conflict_edges, list_run_time_triggers, may_conflict,
};
use clinit_project::{EntryOrigin, InitEntry, RequestedInitKind};
use rustc_hash::FxHashSet;

pub static RULE: Rule = Rule {
    name: "init-conflict",
    group: Group::Image,
    severity: Severity::Error,
    consequence: Consequence::BuildFailure,
    page: include_str!("init_conflict.md"),
};

const MAX_TRANSITIVE_TRIGGER_COUNT: usize = 5;

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, policy) in analysis.policies.iter().enumerate() {
        findings.extend(check_contradictory_entries(analysis, policy));
        if policy.is_strict() || policy.image.is_none() {
            continue;
        }
        let conflict_edges = compute_conflict_edges(&analysis.graph, policy);
        let contexts = analysis.graph.classes().map(|(node, class)| CheckContext { analysis, policy, node, class });
        let in_scope = contexts
            .filter(|context| context.is_in_scope() && analysis.policies.find_indices(context.class).contains(&index));
        findings.extend(in_scope.flat_map(|context| check_triggers(context, &conflict_edges)));
    }
    findings
}

/// `conflict_edges` is from [`compute_conflict_edges`].
pub fn check_triggers(context: CheckContext, conflict_edges: &NextEdges) -> Vec<Finding> {
    let CheckContext { analysis, policy, node, class } = context;
    if !may_conflict(policy, class) {
        return Vec::new();
    }
    let has_trigger = |node| list_run_time_triggers(policy, &analysis.graph.node(node).summary).next().is_some();
    let leads_to_trigger = |edge: &Edge| !edge.is_error_path() && conflict_edges.reaches_target(edge.to);
    let paths = match conflict_edges.reaches_target(node) {
        true => analysis.graph.find_shared_method_paths(node, has_trigger, leads_to_trigger),
        false => Vec::new(),
    };
    let paths = [&[][..]].into_iter().chain(paths.iter().map(Vec::as_slice));
    let mut triggers: Vec<RunTimeTrigger> = Vec::new();
    for path in paths {
        let summary = &analysis.graph.node(path.last().map_or(node, |edge| edge.to)).summary;
        let to_trigger = |(class, kind, point)| RunTimeTrigger { path, summary, class, kind, point };
        triggers.extend(list_run_time_triggers(policy, summary).map(to_trigger));
    }
    triggers.sort_by_key(|trigger| {
        (trigger.point.path_flags.is_abnormal(), analysis.program.classes().name(trigger.class))
    });
    // A class and the supertype from which it inherits its policy are one cause.
    let mut seen = FxHashSet::default();
    triggers.retain(|trigger| seen.insert(find_listed_ancestor(policy, trigger.class)));
    let findings = triggers.iter().map(|trigger| build_conflict_finding(context, trigger)).collect();
    dependency::relocate_to_application(context, findings)
}

/// A point at which a build-time initializer triggers the run-time class `class`.
struct RunTimeTrigger<'a> {
    /// From the initializer to `summary`.
    path: &'a [Edge],
    summary: &'a Summary,
    class: ClassId,
    kind: TriggerKind,
    point: ProgramPoint,
}

fn build_conflict_finding(context: CheckContext, trigger: &RunTimeTrigger) -> Finding {
    let CheckContext { analysis, policy, class, .. } = context;
    let (program, pair) = (analysis.program, [class, trigger.class]);
    let [build_time_name, run_time_name] = pair.map(|class| format_class_name(program, class));
    let [build_time_reason, run_time_reason] = pair.map(|class| describe_policy_reason(analysis, policy, class));
    let verb = format_conditional_verb("trigger", trigger.point.path_flags);
    let mut message = format!(
        "Initialization conflict: build-time class {build_time_name} {verb} run-time class {run_time_name}, so the \
         image build fails. {build_time_name} is initialized at build time because {build_time_reason}, and \
         {run_time_name} is not because {run_time_reason}."
    );
    let (transitive_classes, transitive_paths): (Vec<ClassId>, Vec<Vec<Edge>>) =
        find_transitive_triggers(context, trigger.class).into_iter().unzip();
    if !transitive_classes.is_empty() {
        let names: Vec<String> = transitive_classes.iter().map(|&class| format_class_name(program, class)).collect();
        message += &format!(" That also triggers {}, listed for run time.", names.join(", "));
    }
    let classes = [&pair[..], &[find_listed_ancestor(policy, trigger.class)], &transitive_classes].concat();

    let mut labels = label_path(analysis, trigger.path);
    let trigger_label = describe_trigger(program, trigger.class, trigger.kind);
    labels.extend(label_call_stack(program, trigger.summary, trigger.point, trigger_label));
    let (mut transitive_edges, mut visited) = (transitive_paths.concat(), FxHashSet::default());
    transitive_edges.retain(|edge| visited.insert(edge.to));
    labels.extend(label_path(analysis, &transitive_edges));

    let (location, deferral) = (labels[0].location, describe_deferral(analysis, policy, class));
    Finding {
        severity: if is_ruled_out_by_library(context, trigger.point.path_flags) {
            Severity::Note
        } else {
            downgrade_if_low_confidence(RULE.severity, trigger.point.path_flags)
        },
        trace: build_steps(analysis, labels, None),
        related: pair.into_iter().filter_map(|class| build_policy_step(analysis, policy, class)).collect(),
        help: format!("{deferral}, or remove its initializer's dependency on {run_time_name}."),
        defer: Some(program.classes().name(class).to_string()),
        ..Finding::new(&RULE, analysis, &classes, location, message)
    }
}

/// `class`, or the supertype from which it inherits its policy.
fn find_listed_ancestor(policy: &Policy, class: ClassId) -> ClassId {
    match policy.decision(class).reason {
        DecisionReason::Inherited(supertype) => find_listed_ancestor(policy, supertype),
        _ => class,
    }
}

/// The nearest listed run-time classes that `class` triggers through run-time classes. The builder's error lists them
/// too.
fn find_transitive_triggers(
    CheckContext { analysis, policy, .. }: CheckContext,
    class: ClassId,
) -> Vec<(ClassId, Vec<Edge>)> {
    let Some(start) = analysis.graph.find_node(SummaryKey::ClassInitializer(class)) else { return Vec::new() };
    let get_class = |node| analysis.graph.node(node).class();
    let is_traversable = |edge: &Edge| {
        !edge.is_error_path() && get_class(edge.to).is_none_or(|to| policy.init_kind(to) == InitKind::RunTime)
    };
    let mut triggers: Vec<(ClassId, Vec<Edge>)> = Vec::new();
    while triggers.len() < MAX_TRANSITIVE_TRIGGER_COUNT {
        let is_new = |run_time_class| {
            ![class, find_listed_ancestor(policy, class)].contains(&run_time_class)
                && !policy.find_entries_named(&analysis.program.classes().name(run_time_class)).is_empty()
                && triggers.iter().all(|trigger| trigger.0 != run_time_class)
        };
        let Some(path) =
            analysis.graph.find_shortest_path(start, |node| get_class(node).is_some_and(is_new), is_traversable)
        else {
            break;
        };
        triggers.extend(path.last().and_then(|edge| get_class(edge.to)).map(|run_time_class| (run_time_class, path)));
    }
    triggers
}

/// Reports each class that is listed for run time, and also for build time by its own name or a subtype's.
fn check_contradictory_entries(analysis: &Analysis, policy: &Policy) -> Vec<Finding> {
    let program = analysis.program;
    let check_entry = |run_time_entry: &InitEntry| {
        let class = *program.classes().find_all(&run_time_entry.name).first()?;
        let same_name_index = policy
            .find_entries_named(&run_time_entry.name)
            .iter()
            .copied()
            .find(|&index| policy.entries[index].requested_kind == RequestedInitKind::BuildTime);
        let build_time_entry = &policy.entries[same_name_index.or(policy.find_forcing_entry(class))?];
        let build_time_class = *program.classes().find_all(&build_time_entry.name).first()?;
        let message = match same_name_index {
            Some(_) => format!(
                "Initialization conflict: {} is listed for both build time and run time, so the image build fails.",
                format_class_name(analysis.program, class)
            ),
            None => format!(
                "Initialization conflict: {} is listed for build time and its supertype {} for run time, so the image build fails.",
                format_class_name(analysis.program, build_time_class),
                format_class_name(analysis.program, class)
            ),
        };
        let build_step = |entry: &InitEntry, time| {
            Some(Step {
                location: entry.location.clone()?,
                message: format!("`{}` is listed for {time} time", entry.name),
                thread: None,
            })
        };
        let trace: Vec<Step> =
            [build_step(build_time_entry, "build"), build_step(run_time_entry, "run")].into_iter().flatten().collect();
        let finding = Finding::new(
            &RULE,
            analysis,
            &[build_time_class, class],
            analysis.program.declarations().class_location(build_time_class),
            message,
        );
        let is_reported = |location: &&clinit_text::Location| analysis.workspace.is_reported(&location.path);
        let list_locations = || trace.iter().map(|step| &step.location).chain([&finding.location]);
        let location = list_locations()
            .find(is_reported)
            .or(list_locations().find(|location| !location.path.as_os_str().is_empty()))?
            .clone();
        let help = format!("Remove `{}` from the build-time list.", build_time_entry.name);
        Some(Finding {
            location,
            trace,
            subject: "options".into(),
            help,
            defer: Some(build_time_entry.name.clone()),
            ..finding
        })
    };
    policy
        .entries
        .iter()
        .filter(|entry| entry.requested_kind == RequestedInitKind::RunTime)
        .filter_map(check_entry)
        .collect()
}

/// A library tests the entries that it ships, so a conflict on an undecided path of such a class is not taken.
fn is_ruled_out_by_library(CheckContext { policy, class, .. }: CheckContext, path_flags: PathFlags) -> bool {
    path_flags.contains(PathFlags::CONDITIONAL)
        && policy.find_deciding_entry(class).is_some_and(|entry| matches!(entry.origin, EntryOrigin::Dependency(_)))
}
