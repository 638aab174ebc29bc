//! Describes safety verdicts.

use crate::hazard_text::{describe_effect, describe_hazard};
use crate::names::{format_class_name, format_field_name};
use clinit_database::Program;
use clinit_interpreter::Incompleteness;
use clinit_native_image::{DependencyKind, SafetyReason, Verdict};

pub fn format_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Safe => "safe",
        Verdict::Unknown => "unknown",
        Verdict::Unsafe => "unsafe",
    }
}

/// Why a class is not safe, as a clause.
pub fn describe_safety_reason(program: &Program, reason: SafetyReason) -> String {
    let format_field = |field| format_field_name(program, field);
    let describe_dependency = |kind, class, state| {
        let relation = match kind {
            DependencyKind::Supertype => "it depends on its supertype",
            DependencyKind::RetainedObject => "it retains an instance of",
            DependencyKind::Trigger => "it triggers",
        };
        format!("{relation} {}, which {state}", format_class_name(program, class))
    };
    match reason {
        SafetyReason::RetainedHazard(field, hazard) => {
            format!("{} stores {}", format_field(field), describe_hazard(hazard))
        }
        SafetyReason::SideEffect(hazard) => format!("it {}", describe_effect(hazard)),
        SafetyReason::AlwaysThrows => "its initializer always throws".into(),
        SafetyReason::MissingSupertype => "one of its supertypes is not on the class path".into(),
        SafetyReason::MutableFieldRead(field) => format!("it reads {}, which is not final", format_field(field)),
        SafetyReason::Incomplete(Incompleteness::UnanalyzedCall) => "it calls code that could not be analyzed".into(),
        SafetyReason::Incomplete(Incompleteness::LimitExceeded(_)) => {
            "its initializer exceeds an analysis limit".into()
        }
        SafetyReason::Incomplete(Incompleteness::ProcessSideEffect) => "it changes or depends on process state".into(),
        SafetyReason::ThreadDeadlock => "it waits for a thread that blocks on its initialization".into(),
        SafetyReason::InitializationCycle => "it is in a cycle that can deadlock the builder".into(),
        SafetyReason::UninitializedRead(field) => {
            format!("it may read {} before its assignment", format_field(field))
        }
        SafetyReason::Dependency(kind, class, Verdict::Unsafe) => describe_dependency(kind, class, "is unsafe"),
        SafetyReason::Dependency(kind, class, _) => describe_dependency(kind, class, "is not proved safe"),
        SafetyReason::RunTimeDependency(kind, class) => {
            describe_dependency(kind, class, "GraalVM initializes at run time")
        }
    }
}
