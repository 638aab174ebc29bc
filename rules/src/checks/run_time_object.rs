use super::confidence::Confidence;
use super::context::{CheckContext, apply_usage, format_outcome};
use crate::finding_builder::{build_steps, format_conditional_verb};
use crate::names::{format_class_name, format_field_as_subject};
use crate::policy_text::{build_policy_step, describe_deferral, describe_policy_reason, format_option};
use crate::{Consequence, Finding, Group, Rule, Severity, SharedCause};
use clinit_analysis::{RetainedKind, RetainedValue};
use clinit_database::Program;
use clinit_interpreter::{AbstractObject, ObjectKind};
use clinit_ir::ClassId;
use clinit_native_image::{DecisionReason, InitKind, Policy, find_logging_packages};
use clinit_project::RequestedInitKind;
use rustc_hash::FxHashSet;

pub static RULE: Rule = Rule {
    name: "run-time-object",
    group: Group::Image,
    severity: Severity::Error,
    consequence: Consequence::BuildFailure,
    page: include_str!("run_time_object.md"),
};

/// One finding for each field and each run-time class whose objects the field retains.
pub fn check_retained_values(context: CheckContext, values: &[RetainedValue]) -> Vec<Finding> {
    let objects = values.iter().filter_map(|value| match value.kind {
        RetainedKind::Object(object) => {
            Some((value, object, find_disallowed_class(context.analysis.program, context.policy, object)?))
        }
        RetainedKind::Hazard(_) => None,
    });
    let (mut objects, mut seen): (Vec<_>, _) = (objects.collect(), FxHashSet::default());
    objects.sort_by_cached_key(|(value, ..)| context.rank_value(value));
    objects.retain(|(value, _, retained_class)| seen.insert((value.store.field, *retained_class)));
    objects
        .into_iter()
        .map(|(value, object, retained_class)| build_finding(context, value, object, retained_class))
        .collect()
}

pub fn find_disallowed_class(program: &Program, policy: &Policy, object: &AbstractObject) -> Option<ClassId> {
    let class = object.class?;
    match (object.kind, policy.init_kind(class)) {
        // A lambda's class is named after its enclosing class, so only a package entry covers it.
        (ObjectKind::Function { method, .. }, _) if policy.is_strict() => {
            let is_uncovered = policy
                .compute_init_kind_by_name(&format!("{}$$Lambda", program.classes().name(method.class)))
                == InitKind::RunTime;
            let mut interfaces = program
                .hierarchy()
                .ancestors(class)
                .iter()
                .copied()
                .filter(|&interface| program.hierarchy().is_interface(interface));
            interfaces.find(|&interface| is_uncovered && policy.init_kind(interface) == InitKind::RunTime)
        }
        (ObjectKind::Library, _) if program.hierarchy().is_interface(class) => None,
        (ObjectKind::Instance | ObjectKind::Library, InitKind::Rerun) => Some(class),
        // Without a strict heap, creating the object is already an `init-conflict`.
        (ObjectKind::Instance | ObjectKind::Library, InitKind::RunTime) if policy.is_strict() => Some(class),
        _ => None,
    }
}

fn build_finding(
    context: CheckContext,
    value: &RetainedValue,
    object: &AbstractObject,
    retained_class: ClassId,
) -> Finding {
    let CheckContext { analysis, policy, class, .. } = context;
    let (field, class_name) = (value.store.field, format_class_name(analysis.program, retained_class));
    let description = if matches!(object.kind, ObjectKind::Function { .. }) {
        format!("a lambda of {class_name}")
    } else {
        format!("an instance of {class_name}")
    };
    let usage = context.get_value_usage(value);
    let message = format!(
        "{} {} {description}, a run-time class{} {} is initialized at build time because {}, and {class_name} is not because {}.",
        format_field_as_subject(analysis.program, field),
        format_conditional_verb("retain", object.point.path_flags),
        format_outcome(usage, "the image build fails"),
        format_class_name(analysis.program, field.class),
        describe_policy_reason(analysis, policy, field.class),
        describe_policy_reason(analysis, policy, retained_class),
    );
    let logging_packages = find_logging_packages(analysis.program, retained_class).join(",");
    let alternative_fix = match policy.decision(retained_class).reason {
        DecisionReason::Default if !logging_packages.is_empty() => {
            format!(
                "add {}, which fixes the logging configuration at build time",
                format_option(policy, RequestedInitKind::BuildTime, &logging_packages)
            )
        }
        DecisionReason::Default => {
            format!(
                "add {} if that class is safe at build time",
                format_option(policy, RequestedInitKind::BuildTime, &analysis.program.classes().name(retained_class))
            )
        }
        _ => "create the object at run time, on first use".to_owned(),
    };
    let (location, labels) = context.trace_retained_value(value, &description);
    let finding = Finding {
        subject: format!("{} {}", field.name, analysis.program.classes().name(retained_class)),
        // Every class of a library may retain the same kind of object, such as a logger.
        cause: Some(SharedCause::RunTimeObjects {
            holder: analysis.program.classes().origin(field.class).is_application().then_some(class),
            retained: retained_class,
        }),
        trace: build_steps(analysis, labels, None),
        related: [field.class, retained_class]
            .into_iter()
            .filter_map(|class| build_policy_step(analysis, policy, class))
            .collect(),
        help: format!("{}, or {alternative_fix}.", describe_deferral(analysis, policy, class)),
        defer: Some(analysis.program.classes().name(class).to_string()),
        ..Finding::new(&RULE, analysis, &[field.class, retained_class], location, message)
    };
    apply_usage(usage, Confidence::from_value(analysis.program, value).limit_severity(finding))
}
