//! Describes the initialization policy of a class, and how to change it.

use crate::Step;
use crate::names::format_class_name;
use clinit_ir::ClassId;
use clinit_native_image::{Analysis, DecisionReason, InitKind, Policy};
use clinit_project::{EntryOrigin, OptionSyntax, PolicyCompleteness, RequestedInitKind, escape_argument};

/// The reason for the policy of `class`, as a clause: "the project lists `shop`".
pub fn describe_policy_reason(analysis: &Analysis, policy: &Policy, class: ClassId) -> String {
    match policy.decision(class).reason {
        DecisionReason::Entry(index) => match &policy.entries[index] {
            entry if entry.name.is_empty() && matches!(entry.origin, EntryOrigin::Framework(_)) => {
                "that is the Quarkus default".into()
            }
            entry if entry.name.is_empty() => "an option without names covers every class".into(),
            entry => match &entry.origin {
                EntryOrigin::Framework(framework) => format!("{framework} itself lists `{}`", entry.name),
                EntryOrigin::CommandLine => format!("a clinit-lint option lists `{}`", entry.name),
                EntryOrigin::Dependency(jar) => {
                    format!("{} lists `{}`", jar.file_name().unwrap_or_default().display(), entry.name)
                }
                EntryOrigin::ProjectFile => format!("the project lists `{}`", entry.name),
            },
        },
        DecisionReason::SupertypeOf(index) => {
            format!("its subtype `{}` is listed for build time", policy.entries[index].name)
        }
        DecisionReason::Inherited(supertype) => {
            format!("it inherits the policy of its supertype {}", format_class_name(analysis.program, supertype))
        }
        DecisionReason::MissingSupertype => "its superclass is not on the class path".into(),
        DecisionReason::ProvedSafe => "the builder proves its initializer safe".into(),
        DecisionReason::Default if policy.init_kind(class) == InitKind::Unknown => {
            "no known image build sets it".into()
        }
        DecisionReason::Default => "no option lists it".into(),
    }
}

/// The location of the entry that sets the policy of `class`, if it is in a file.
pub fn build_policy_step(analysis: &Analysis, policy: &Policy, class: ClassId) -> Option<Step> {
    let entry = policy.find_deciding_entry(class)?;
    let time = if entry.requested_kind == RequestedInitKind::BuildTime { "build" } else { "run" };
    let message = format!("initializes {} at {time} time", format_class_name(analysis.program, class));
    Some(Step { location: entry.location.clone()?, message, thread: None })
}

/// Escapes the `$` of a nested class, which a shell or Gradle script would expand as a variable.
pub fn format_option(policy: &Policy, time: RequestedInitKind, name: &str) -> String {
    let syntax = match policy.image.filter(|image| image.build_location.is_some()) {
        _ if !name.contains('$') => OptionSyntax::Plain,
        Some(image) => image.options_syntax,
        None if policy.completeness == PolicyCompleteness::Complete => OptionSyntax::Shell,
        None => OptionSyntax::Properties,
    };
    format!("`{}`", escape_argument(&time.format_option(name), syntax))
}

/// The change that initializes `class` at run time, as the start of a sentence.
pub fn describe_deferral(analysis: &Analysis, policy: &Policy, class: ClassId) -> String {
    let (name, decision) = (analysis.program.classes().name(class), policy.decision(class));
    let option = format_option(policy, RequestedInitKind::RunTime, &name);
    match decision.reason {
        DecisionReason::SupertypeOf(index) => {
            format!("Remove `{}` from the build-time list and add {option}", policy.entries[index].name)
        }
        DecisionReason::Entry(index)
            if decision.init_kind == InitKind::BuildTime && policy.entries[index].name == *name =>
        {
            format!("Remove `{name}` from the build-time list and add {option}")
        }
        _ => {
            match policy
                .image
                .filter(|image| image.build_location.is_some())
                .and_then(|image| image.options_file.file_name())
            {
                Some(file) => format!("Add {option} in {}", file.display()),
                None if policy.completeness != PolicyCompleteness::Complete => {
                    format!("Add {option} in `META-INF/native-image/…/native-image.properties`")
                }
                None => format!("Add {option}"),
            }
        }
    }
}
