//! Explains one class: what sets its policy, what triggers it, and what it triggers and retains.

use super::classes::{ClassRow, build_class_rows};
use crate::Step;
use crate::finding_builder::build_steps;
use crate::hazard_text::{describe_effect, describe_hazard};
use crate::names::{format_class_name, format_field_name};
use crate::trace::{label_class_edge, label_path, label_steps};
use clinit_analysis::{Edge, HeapScanOptions, NodeId, RetainedKind, find_side_effects};
use clinit_interpreter::{ObjectKind, SummaryKey};
use clinit_ir::ClassId;
use clinit_native_image::{Analysis, DecisionReason, InitKind, Policy, SafetyAnalysis, get_effective_hazard};
use clinit_text::Location;
use rustc_hash::FxHashSet;

/// Each trace requires a graph search, and a logger class may have thousands of predecessors.
const MAX_TRACE_COUNT: usize = 20;

#[derive(Default)]
pub struct ClassExplanation<'a> {
    pub class: &'static str,
    /// `None` for a JDK class, of which only the policy is known.
    pub location: Option<Location>,
    /// Empty for a test class.
    pub rows: Vec<ClassRow<'a>>,
    /// The location of the reason for a verdict other than safe.
    pub safety_reason_location: Option<Location>,
    /// The trace by which a build-time class triggers this class in the builder, if this is not a build-time class.
    pub build_time_trace: Vec<Step>,
    /// The trace by which application code reaches a dependency class.
    pub reachability_trace: Vec<Step>,
    pub triggered_by: Vec<TriggerRelation>,
    pub triggers: Vec<TriggerRelation>,
    pub retained_state: Vec<RetainedState>,
}

pub struct TriggerRelation {
    pub class: &'static str,
    pub is_error_path: bool,
    /// Empty after the first [`MAX_TRACE_COUNT`] relations of a list.
    pub trace: Vec<Step>,
}

/// A value that the initializer stores in static state, or a side effect.
pub struct RetainedState {
    /// A clause.
    pub text: String,
    pub location: Location,
    pub is_hazard: bool,
}

pub fn explain_classes<'a>(analysis: &'a Analysis<'a>, classes: &[ClassId]) -> Vec<ClassExplanation<'a>> {
    let safety = SafetyAnalysis::new(analysis);
    classes.iter().map(|&class| explain_class(analysis, &safety, class)).collect()
}

fn explain_class<'a>(analysis: &'a Analysis<'a>, safety: &SafetyAnalysis, class: ClassId) -> ClassExplanation<'a> {
    let (name, rows) = (analysis.program.classes().name(class).as_str(), build_class_rows(analysis, safety, class));
    let Some(node) = analysis.graph.find_node(SummaryKey::ClassInitializer(class)) else {
        return ClassExplanation { class: name, rows, ..ClassExplanation::default() };
    };
    let list_policies = || analysis.policies.find_indices(class).into_iter().map(|index| &analysis.policies[index]);
    let build_time_trace = list_policies().find_map(|policy| find_build_time_path(analysis, policy, node, class));
    let reachability_trace = list_policies().find_map(|policy| {
        Some(label_steps(analysis.program, analysis.usage.find_dependency_path(policy, class)?.steps))
    });
    let normal_path_sources: FxHashSet<NodeId> =
        analysis.graph.find_triggering_classes(&[node], |it| !it.is_error_path()).iter().map(|it| it.0).collect();
    let sources = analysis.graph.find_triggering_classes(&[node], |_| true).into_iter();
    let sources = sources
        .filter_map(|(from, _)| Some((analysis.graph.node(from).class()?, !normal_path_sources.contains(&from))));
    let targets = analysis.graph.list_class_edges(node).into_iter().map(|edge| (edge.to, edge.is_error_path));
    ClassExplanation {
        class: name,
        location: Some(analysis.program.loader().locate(analysis.program.declarations().class_location(class))),
        rows,
        safety_reason_location: safety
            .find_reason(node)
            .map(|(_, location)| analysis.program.loader().locate(location)),
        build_time_trace: build_steps(analysis, label_path(analysis, &build_time_trace.unwrap_or_default()), None),
        reachability_trace: build_steps(analysis, reachability_trace.unwrap_or_default(), None),
        triggered_by: build_relations(analysis, sources.collect(), |other| (other, class)),
        triggers: build_relations(analysis, targets.collect(), |other| (class, other)),
        retained_state: list_retained_state(analysis, node),
    }
}

/// `get_endpoints` returns the source and target of the edge between another class and the explained one.
fn build_relations(
    analysis: &Analysis,
    mut others: Vec<(ClassId, bool)>,
    get_endpoints: impl Fn(ClassId) -> (ClassId, ClassId),
) -> Vec<TriggerRelation> {
    others.sort_by_key(|&(other, is_error_path)| {
        (is_error_path, !analysis.program.classes().origin(other).is_application())
    });
    let build_relation = |(index, (other, is_error_path))| {
        let (from, to) = get_endpoints(other);
        let labels = if index < MAX_TRACE_COUNT { label_class_edge(analysis, from, to) } else { Vec::new() };
        TriggerRelation {
            class: analysis.program.classes().name(other).as_str(),
            is_error_path,
            trace: build_steps(analysis, labels, None),
        }
    };
    others.into_iter().enumerate().map(build_relation).collect()
}

/// The nearest build-time class whose initializer triggers `class`, if `class` is not a build-time class itself.
pub fn find_build_time_trigger(analysis: &Analysis, class: ClassId) -> Option<ClassId> {
    let node = analysis.graph.find_class_node(class)?;
    let mut policies = analysis.policies.find_indices(class).into_iter().map(|index| &analysis.policies[index]);
    let path = policies.find_map(|policy| find_build_time_path(analysis, policy, node, class))?;
    analysis.graph.node(path.first()?.from).class()
}

/// The shortest path to `target` from a build-time class.
fn find_build_time_path(analysis: &Analysis, policy: &Policy, target: NodeId, class: ClassId) -> Option<Vec<Edge>> {
    let is_build_time = |class| {
        policy.init_kind(class) == InitKind::BuildTime && policy.decision(class).reason != DecisionReason::ProvedSafe
    };
    let is_in_image =
        |class| analysis.policies.find_indices(class).iter().any(|&it| std::ptr::eq(&analysis.policies[it], policy));
    if policy.init_kind(class) == InitKind::BuildTime {
        return None;
    }
    let is_source =
        |node| analysis.graph.node(node).class().is_some_and(|class| is_build_time(class) && is_in_image(class));
    analysis.graph.find_shortest_path_to(target, is_source)
}

/// Lists hazards first, and omits the instances of build-time JDK classes.
fn list_retained_state(analysis: &Analysis, node: NodeId) -> Vec<RetainedState> {
    let default_policy = analysis.policies.default_policy();
    let values = analysis.scan_static_heap(node, HeapScanOptions::ALL).retained;
    let retained_items = values.iter().filter_map(|value| {
        let (description, is_hazard) = match value.kind {
            RetainedKind::Hazard(_) => (describe_hazard(get_effective_hazard(value, default_policy.version)?), true),
            RetainedKind::Object(object) => {
                let is_build_time_jdk_class = |&class: &ClassId| {
                    analysis.program.classes().is_platform(class)
                        && default_policy.init_kind(class) == InitKind::BuildTime
                };
                let kind = if matches!(object.kind, ObjectKind::Function { .. }) { "a lambda" } else { "an instance" };
                (
                    format!(
                        "{kind} of {}",
                        format_class_name(analysis.program, object.class.filter(|it| !is_build_time_jdk_class(it))?)
                    ),
                    false,
                )
            }
        };
        Some((
            format!("{} retains {description}", format_field_name(analysis.program, value.store.field)),
            value.store.point.location,
            is_hazard,
        ))
    });
    let mut effects = find_side_effects(&analysis.graph).remove(&node).unwrap_or_default();
    effects.retain(|effect| {
        !values.iter().any(|value| matches!(value.kind, RetainedKind::Hazard(it) if std::ptr::eq(it, effect.hazard)))
    });
    let side_effects = effects
        .iter()
        .map(|it| (format!("the initializer {}", describe_effect(it.hazard)), it.hazard.point.location, true));
    let mut seen = FxHashSet::default();
    let mut states: Vec<RetainedState> = retained_items
        .chain(side_effects)
        .filter(|(text, ..)| seen.insert(text.clone()))
        .map(|(text, location, is_hazard)| RetainedState {
            text,
            location: analysis.program.loader().locate(location),
            is_hazard,
        })
        .collect();
    states.sort_by_key(|state| !state.is_hazard);
    states
}
