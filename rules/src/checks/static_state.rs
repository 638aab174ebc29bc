//! The scan of static state that the `build-time-*` rules, `unsafe-offset` and `run-time-object` share.

use super::confidence::Confidence;
use super::context::{CheckContext, apply_usage, format_outcome};
use super::template::MessageTemplate;
use super::{
    build_time_environment, build_time_handle, build_time_native, build_time_random, build_time_thread, dependency,
    run_time_object, unsafe_offset,
};
use crate::finding_builder::{build_steps, format_conditional_verb};
use crate::hazard_text::{describe_effect, describe_hazard, format_effect_subject};
use crate::names::{format_class_name, format_field_as_subject};
use crate::policy_text::{build_policy_step, describe_deferral, describe_policy_reason};
use crate::trace::{label_call_stack, label_path};
use crate::{Consequence, Finding, Rule, Severity};
use clinit_analysis::{HeapScanOptions, NodeId, RetainedValue, SideEffect, find_side_effects};
use clinit_database::ClassOrigin;
use clinit_interpreter::{AbstractObject, Hazard, HazardEffect, HazardKind, HazardSource, PathFlags};
use clinit_ir::{ClassId, CodeLocation, FieldId};
use clinit_native_image::{
    Analysis, ExtensionCoverage, FieldUsage, InitKind, MBEAN_SERVER_FACTORY, get_effective_hazard,
    is_guarded_by_image_check, is_read_only_by_initializer,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub static RULES: &[&Rule] = &[
    &build_time_random::RULE,
    &build_time_handle::RULE,
    &build_time_thread::RULE,
    &build_time_native::RULE,
    &build_time_environment::RULE,
    &unsafe_offset::RULE,
    &run_time_object::RULE,
];

fn get_template(kind: HazardKind) -> &'static MessageTemplate {
    match kind {
        HazardKind::Random => &build_time_random::TEMPLATE,
        HazardKind::Handle => &build_time_handle::TEMPLATE,
        HazardKind::Thread => &build_time_thread::TEMPLATE,
        HazardKind::Native => &build_time_native::TEMPLATE,
        HazardKind::Environment => &build_time_environment::TEMPLATE,
        HazardKind::Offset => &unsafe_offset::TEMPLATE,
    }
}

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let side_effects = find_side_effects(&analysis.graph);
    let classes: Vec<(NodeId, ClassId)> = analysis.graph.classes().collect();
    let check_in_each_image = |(node, class)| {
        let side_effects = side_effects.get(&node).map_or(&[][..], Vec::as_slice);
        let policies = analysis.policies.find_indices(class).into_iter().map(|index| &analysis.policies[index]);
        let contexts = policies.map(move |policy| CheckContext { analysis, policy, node, class });
        contexts.filter(|context| context.is_in_scope()).flat_map(|context| check_class(context, side_effects))
    };
    let mut findings: Vec<Finding> = classes.into_par_iter().flat_map_iter(check_in_each_image).collect();
    // Many initializers may write one field of another class, by calling the same lazy getter.
    let mut seen = FxHashSet::default();
    findings.retain(|finding| {
        let is_external_field = finding.defer.as_ref() != finding.classes.first();
        !is_external_field
            || seen.insert((finding.rule.name, finding.severity, finding.classes[0].clone(), finding.subject.clone()))
    });
    findings
}

pub fn check_class(context: CheckContext, side_effects: &[SideEffect]) -> Vec<Finding> {
    let CheckContext { analysis, policy, class, .. } = context;
    if policy.init_kind(class) > InitKind::Unknown {
        return Vec::new();
    }
    let mut retained = find_reportable_values(context, |usage| usage == FieldUsage::Read);
    if analysis.program.classes().origin(class).is_application() {
        // The classes that read a field in the builder report what they take from it.
        let mut unread =
            find_reportable_values(context, |usage| !matches!(usage, FieldUsage::Read | FieldUsage::ReadByBuilder));
        unread.retain(|value| retained.iter().all(|read| read.kind.point() != value.kind.point()));
        retained.extend(unread);
    }
    let mut hazards: Vec<(&RetainedValue, &Hazard)> =
        retained.iter().filter_map(|value| Some((value, get_effective_hazard(value, policy.version)?))).collect();
    let mut findings = run_time_object::check_retained_values(context, &retained);
    let is_reportable = |effect: &&SideEffect| {
        let is_retained = |hazard: &Hazard| {
            std::ptr::eq(hazard, effect.hazard)
                || (effect.hazard.source == HazardSource::MBeanServer && hazard.point == effect.hazard.point)
        };
        !hazards.iter().any(|(_, hazard)| is_retained(hazard))
            && !is_guarded_by_image_check(analysis.program, effect.summary, effect.hazard.point)
    };
    findings.extend(side_effects.iter().filter(is_reportable).map(|effect| report_side_effect(context, effect)));
    hazards.sort_by_cached_key(|(value, hazard)| {
        (context.rank_value(value), !hazard.effect.is_disallowed(), dependency::is_tuning_value(context, value, hazard))
    });
    let mut seen = FxHashSet::default();
    hazards.retain(|(value, hazard)| seen.insert((value.store.field, hazard.kind)));
    findings.extend(hazards.into_iter().map(|(value, hazard)| report_retained_hazard(context, value, hazard)));
    dependency::relocate_to_application(context, findings)
}

/// The hazards and disallowed objects that the initializer stores in the fields whose usage `is_selected` accepts.
fn find_reportable_values<'a>(
    context: CheckContext<'a>,
    is_selected: fn(FieldUsage) -> bool,
) -> Vec<RetainedValue<'a>> {
    let CheckContext { analysis, policy, node, class } = context;
    let (program, init_kind) = (analysis.program, policy.init_kind(class));
    let is_build_time = init_kind == InitKind::BuildTime;
    let is_image_field = |field: FieldId| {
        let (origin, usage) = (program.classes().origin(field.class), context.get_field_usage(field));
        (field.class == class
            || (policy.init_kind(field.class) <= init_kind && (is_build_time || origin.is_application())))
            && (origin != ClassOrigin::Dependency
                || (usage == FieldUsage::Read && policy.init_kind(field.class) == InitKind::BuildTime))
            && is_selected(usage)
    };
    // The value of a field that the image does not read is reported through the field that references it.
    let is_reported_separately = |field: FieldId| {
        policy.init_kind(field.class) <= init_kind
            && (!is_build_time
                || context.get_field_usage(field) == FieldUsage::Read
                || analysis.usage.get_extension_coverage(policy, field.class) == ExtensionCoverage::Transformed)
    };
    let is_disallowed =
        |object: &AbstractObject| run_time_object::find_disallowed_class(program, policy, object).is_some();
    // The scan attributes a value to the first path that retains it. If a field of that path is not in the image, another
    // path may retain the value too, so the scan is repeated without the field.
    let (mut excluded_roots, mut unread_fields) = (FxHashSet::<FieldId>::default(), FxHashSet::<FieldId>::default());
    let mut unread_values: Vec<RetainedValue> = Vec::new();
    loop {
        let options = HeapScanOptions {
            is_root_field: &|field| is_image_field(field) && !excluded_roots.contains(&field),
            is_excluded_field: &|field| unread_fields.contains(&field),
            is_reported_separately: &is_reported_separately,
            is_included_object: if is_build_time { Some(&is_disallowed) } else { None },
        };
        let mut retained = analysis.scan_static_heap(node, options).retained;
        retained.retain(|value| !is_guarded_by_image_check(program, value.summary, value.kind.point()));
        let mut roots: FxHashSet<FieldId> = retained.iter().map(|value| value.store.field).collect();
        roots.retain(|&field| is_read_only_by_initializer(program, field));
        if !roots.is_empty() {
            excluded_roots.extend(roots);
            continue;
        }
        let unread_count = unread_values.len();
        unread_values.extend(retained.extract_if(.., |value| {
            analysis.usage.find_unread_instance_field(policy, value).map(|field| unread_fields.insert(field)).is_some()
        }));
        if unread_values.len() == unread_count {
            unread_values.retain(|unread| retained.iter().all(|value| value.kind.point() != unread.kind.point()));
            retained.extend(unread_values);
            return retained;
        }
    }
}

/// The parts of a finding in which a retained value and a side effect differ.
struct HazardReport<'r> {
    hazard: &'r Hazard,
    usage: FieldUsage,
    classes: &'r [ClassId],
    location: CodeLocation,
    confidence: Confidence,
    /// The highest that the hazard has, whatever the policy.
    max_severity: Severity,
    /// The start of the message's first sentence.
    statement: String,
    /// Completes `statement` for a class that is initialized at build time.
    timing: &'r str,
    /// A clause.
    consequence: &'r str,
}

fn report_retained_hazard(context: CheckContext, value: &RetainedValue, hazard: &Hazard) -> Finding {
    let (field, template, description) = (value.store.field, get_template(hazard.kind), describe_hazard(hazard));
    let (consequence, consequence_text) = match hazard.effect.is_disallowed() {
        true => (Consequence::BuildFailure, "the image build fails"),
        false => (template.rule.consequence, template.consequence),
    };
    let verb = format_conditional_verb("store", hazard.point.path_flags);
    let (location, labels) = context.trace_retained_value(value, &description);
    let report = HazardReport {
        hazard,
        usage: context.get_value_usage(value),
        classes: &[field.class, context.class],
        location,
        confidence: Confidence::from_value(context.analysis.program, value),
        max_severity: dependency::limit_hazard_severity(context, value, hazard),
        statement: format!("{} {verb} {description}", format_field_as_subject(context.analysis.program, field)),
        timing: match hazard.effect {
            HazardEffect::RandomOutput => "generated at image build time",
            _ => "at image build time",
        },
        consequence: consequence_text,
    };
    let trace = build_steps(context.analysis, labels, None);
    apply_usage(
        report.usage,
        Finding { consequence, subject: field.name.to_string(), trace, ..build_finding(context, report) },
    )
}

fn report_side_effect(context: CheckContext, SideEffect { path, summary, hazard }: &SideEffect) -> Finding {
    let (analysis, effect, path_flags) = (context.analysis, describe_effect(hazard), hazard.point.path_flags);
    let mut labels = label_path(analysis, path);
    labels.extend(label_call_stack(analysis.program, summary, hazard.point, effect.clone()));
    let condition = if path_flags.contains(PathFlags::CONDITIONAL) { ", on some paths," } else { "" };
    let usage = if analysis.usage.is_unreachable(context.policy, context.class) {
        FieldUsage::Unreachable
    } else {
        FieldUsage::Read
    };
    let class = format_class_name(analysis.program, context.class);
    // The JDK retains every MBean server in a static field. A server that the image does not look up does no harm.
    let is_server = hazard.source == HazardSource::MBeanServer;
    let is_refused = is_server && analysis.reads_mbean_servers(context.policy);
    let holders = if is_refused { analysis.program.classes().find_all(MBEAN_SERVER_FACTORY) } else { &[] };
    let (consequence, consequence_text) = match is_refused {
        true => {
            (Consequence::BuildFailure, "the image build fails, because the image's code looks up an MBean server too")
        }
        false => (Consequence::MissingSideEffect, "this side effect occurs only in the builder and never in the image"),
    };
    let report = HazardReport {
        hazard,
        usage,
        classes: &[&[context.class], holders].concat(),
        location: labels[0].location,
        confidence: Confidence::from_path_flags(
            path.iter().fold(path_flags, |flags, edge| flags | (edge.path_flags & PathFlags::APPROXIMATED)),
        ),
        max_severity: if is_server && !is_refused { Severity::Note } else { Severity::Error },
        statement: format!("Static initializer of {class}{condition} {effect}"),
        timing: "at image build time",
        consequence: consequence_text,
    };
    let finding = Finding {
        consequence,
        subject: format_effect_subject(hazard),
        trace: build_steps(analysis, labels, None),
        ..build_finding(context, report)
    };
    apply_usage(usage, finding)
}

fn build_finding(context: CheckContext, report: HazardReport) -> Finding {
    let CheckContext { analysis, policy, class, .. } = context;
    let HazardReport { hazard, statement, timing, consequence, .. } = &report;
    let (template, class_name) = (get_template(hazard.kind), format_class_name(analysis.program, class));
    let message = match policy.init_kind(class) {
        InitKind::BuildTime => format!(
            "{statement} {timing}{} {class_name} is initialized at build time because {}.",
            format_outcome(report.usage, consequence),
            describe_policy_reason(analysis, policy, class)
        ),
        _ => format!("{statement}. If a native image initializes {class_name} at build time, {consequence}."),
    };
    report.confidence.limit_severity(Finding {
        severity: compute_severity(context, hazard).min(report.max_severity),
        related: build_policy_step(analysis, policy, class).into_iter().collect(),
        help: format!("{}, or {}.", describe_deferral(analysis, policy, class), template.code_fix),
        defer: Some(analysis.program.classes().name(class).to_string()),
        ..Finding::new(template.rule, analysis, report.classes, report.location, message)
    })
}

fn compute_severity(context: CheckContext, hazard: &Hazard) -> Severity {
    let CheckContext { analysis, policy, class, .. } = context;
    let (program, source_class) = (analysis.program, hazard.point.location.class);
    // Libraries have background threads that only a setting enables.
    let is_optional_thread = hazard.kind == HazardKind::Thread
        && hazard.point.path_flags.contains(PathFlags::MULTIPLY_CONDITIONAL)
        && program.hierarchy().top_level_class(source_class) != program.hierarchy().top_level_class(class);
    let is_minor_environment_read = hazard.kind == HazardKind::Environment
        && (!analysis.project.uses_native_image || program.classes().origin(source_class) == ClassOrigin::Dependency);
    match policy.init_kind(class) {
        _ if is_optional_thread => Severity::Note,
        InitKind::BuildTime => Severity::Error,
        _ if is_minor_environment_read => Severity::Note,
        _ => Severity::Warning,
    }
}
