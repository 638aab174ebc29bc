//! The severity of a finding in a dependency, and its location in the application or its build files.

use super::context::CheckContext;
use super::run_time_object;
use crate::finding_builder::build_steps;
use crate::names::format_class_name;
use crate::policy_text::describe_deferral;
use crate::trace::label_steps;
use crate::{Consequence, Finding, Severity, SharedCause, Step};
use clinit_analysis::RetainedValue;
use clinit_database::{ClassOrigin, Program};
use clinit_interpreter::{Hazard, HazardEffect, HazardKind, HazardSource, PathFlags, SummaryKey};
use clinit_ir::{AccessFlags, ClassId};
use clinit_native_image::{ExtensionCoverage, InitKind, ReachabilityPath, RootKind};
use clinit_project::EntryOrigin;
use clinit_text::Location;

/// System properties that name a directory or the user.
const HOST_PROPERTIES: [&str; 5] = ["user.home", "user.dir", "user.name", "java.home", "java.io.tmpdir"];

/// The highest severity of `hazard`, which `value` is, given the code that creates and retains it.
pub fn limit_hazard_severity(context: CheckContext, value: &RetainedValue, hazard: &Hazard) -> Severity {
    let is_build_time = context.policy.init_kind(context.class) == InitKind::BuildTime;
    if is_library_default(context, value, hazard) || (is_build_time && is_tuning_value(context, value, hazard)) {
        Severity::Note
    } else if hazard.kind == HazardKind::Environment && is_library_state(context, value) {
        Severity::Warning
    } else {
        Severity::Error
    }
}

fn is_library_state(context: CheckContext, value: &RetainedValue) -> bool {
    let classes = context.analysis.program.classes();
    [context.class, value.store.field.class].iter().any(|&class| !classes.origin(class).is_application())
}

/// Whether `value` is an environment value that the initializer of another class, in a dependency, has read.
fn is_library_default(context: CheckContext, value: &RetainedValue, hazard: &Hazard) -> bool {
    let SummaryKey::ClassInitializer(source) = value.summary.key else { return false };
    let classes = context.analysis.program.classes();
    hazard.kind == HazardKind::Environment
        && !matches!(hazard.source, HazardSource::EnvironmentVariable | HazardSource::SystemProperty)
        && source != context.class
        && classes.origin(source) == ClassOrigin::Dependency
}

/// Whether `hazard`, which `value` is, only tunes a library: a setting, a regional default, a hash seed or a time stamp.
/// An environment value that a Quarkus extension covers counts too.
pub fn is_tuning_value(context: CheckContext, value: &RetainedValue, hazard: &Hazard) -> bool {
    let CheckContext { analysis, policy, class, .. } = context;
    let is_library = is_library_state(context, value);
    let field_name = value.store.field.name.to_ascii_lowercase();
    let is_hash_seed = ["seed", "salt", "hash"].iter().any(|word| field_name.contains(word));
    let is_setting = match &hazard.source {
        HazardSource::SystemProperty => hazard.argument.as_deref().is_none_or(|key| !HOST_PROPERTIES.contains(&key)),
        HazardSource::SystemProperties
        | HazardSource::ProcessorCount
        | HazardSource::HeapSize
        | HazardSource::DefaultCharset
        | HazardSource::DefaultLocale
        | HazardSource::DefaultTimeZone => true,
        _ => is_hash_seed,
    };
    // A library that reads the environment only on some paths has a default that it prefers.
    let is_fallback =
        hazard.point.path_flags.contains(PathFlags::CONDITIONAL) && hazard.source != HazardSource::SystemProperty;
    let is_covered = |class| analysis.usage.get_extension_coverage(policy, class) != ExtensionCoverage::None;
    match hazard.kind {
        HazardKind::Environment => {
            (is_library && (is_setting || is_fallback))
                || (is_setting && is_library_property(analysis.program, value, hazard))
                || is_cached_by_library(context, value)
                || is_library_time_stamp(analysis.program, value, hazard)
                || is_covered(hazard.point.location.class)
                || is_covered(class)
                || is_library_seed(analysis.program, hazard)
        }
        _ => {
            is_library
                && is_hash_seed
                && matches!(hazard.effect, HazardEffect::BuildTimeValue | HazardEffect::RandomOutput)
        }
    }
}

/// Whether `value` is inside an object that a dependency shares between initializers, such as a cache or a buffer pool.
fn is_cached_by_library(CheckContext { analysis, class, .. }: CheckContext, value: &RetainedValue) -> bool {
    let (classes, holder) = (analysis.program.classes(), value.store.field.class);
    holder != class
        && !value.instance_fields.is_empty()
        && [holder, value.kind.point().location.class].map(|class| classes.origin(class))
            == [ClassOrigin::Dependency; 2]
}

/// Whether `hazard` is a system property whose key a dependency supplies.
fn is_library_property(program: &Program, value: &RetainedValue, hazard: &Hazard) -> bool {
    let Some(key) = hazard.argument.as_deref().filter(|_| hazard.source == HazardSource::SystemProperty) else {
        return false;
    };
    let callees = value.summary.get_call_stack(hazard.point).into_iter().map(|call| call.method);
    callees.chain(value.summary.key.method(program)).any(|method| {
        program.classes().origin(method.class) == ClassOrigin::Dependency
            && program.bodies().list_name_constants(method).any(|text| text == key)
    })
}

/// Whether `hazard` is a reading of the clock that a dependency overwrites before it relies on it, unlike a time origin:
/// one in a mutable instance field, or in a `Calendar`.
fn is_library_time_stamp(program: &Program, value: &RetainedValue, hazard: &Hazard) -> bool {
    let field = value.instance_fields.first().map_or(value.store.field, |it| it.field);
    let is_calendar = |class| program.hierarchy().has_ancestor_named(class, "java.util.Calendar");
    hazard.source == HazardSource::Clock
        && [field.class, hazard.point.location.class].map(|class| program.classes().origin(class))
            == [ClassOrigin::Dependency; 2]
        && program.declarations().field(field).is_some_and(|field| {
            !field.flags.intersects(AccessFlags::STATIC | AccessFlags::FINAL)
                || field.ty.class().is_some_and(is_calendar)
        })
}

/// Whether `hazard` is the clock or a similar value, read by a dependency's class that has a seed field. Jackson seeds
/// the symbol table of every `ObjectMapper` that way.
fn is_library_seed(program: &Program, hazard: &Hazard) -> bool {
    let source_class = hazard.point.location.class;
    matches!(hazard.source, HazardSource::Clock | HazardSource::Described(_))
        && !hazard.source.has_argument()
        && !program.classes().origin(source_class).is_application()
        && program
            .declarations()
            .fields(source_class)
            .iter()
            .any(|field| field.name.to_ascii_lowercase().ends_with("seed"))
}

/// Leaves the findings of an application class unchanged. Drops those of a dependency that no reported file reaches.
pub fn relocate_to_application(context: CheckContext, mut findings: Vec<Finding>) -> Vec<Finding> {
    let CheckContext { analysis, policy, class, .. } = context;
    if findings.is_empty() || analysis.program.classes().origin(class).is_application() {
        return findings;
    }
    let Some(path) = analysis.usage.find_dependency_path(policy, class) else { return Vec::new() };
    let root_step = build_root_step(context, &path);
    let is_reported = match path.root_kind {
        RootKind::Application => {
            path.steps.first().is_some_and(|step| analysis.workspace.is_reported_class(step.location.class))
        }
        _ => root_step.as_ref().is_none_or(|step| {
            policy.image.is_some_and(|image| image.has_exact_arguments)
                || analysis.workspace.is_reported(&step.location.path)
        }),
    };
    if !is_reported {
        return Vec::new();
    }
    let (max_severity, caveat) = limit_severity(context, &path);
    let is_covered = |class| analysis.usage.get_extension_coverage(policy, class) != ExtensionCoverage::None;
    let is_supported = is_covered(class) || path.steps.iter().any(|step| is_covered(step.location.class));
    let code_steps = build_steps(analysis, label_steps(analysis.program, path.steps), None);
    let trace_prefix: Vec<Step> = root_step.iter().cloned().chain(code_steps).collect();
    let location = trace_prefix
        .first()
        .map(|step| &step.location)
        .filter(|_| root_step.is_some() || path.root_kind == RootKind::Application);
    for finding in &mut findings {
        finding.trace.splice(0..0, trace_prefix.iter().cloned());
        finding.location = location.unwrap_or(&finding.location).clone();
        // An extension's tests run its libraries in an image, so only a refusal can have escaped them.
        if is_supported && finding.consequence != Consequence::BuildFailure {
            finding.severity = Severity::Note;
        }
        if finding.severity > max_severity {
            finding.severity = max_severity;
            finding.message += caveat;
        }
        // The user cannot change the library's code.
        if *finding.rule != run_time_object::RULE {
            finding.help = format!("{}.", describe_deferral(analysis, policy, class));
            finding.cause = Some(SharedCause::DependencyClasses(finding.classes.clone()));
        }
    }
    findings
}

/// The highest severity that the evidence supports, and a sentence that says why.
fn limit_severity(
    CheckContext { analysis, policy, class, .. }: CheckContext,
    path: &ReachabilityPath,
) -> (Severity, &'static str) {
    let is_used_directly = matches!(path.root_kind, RootKind::Application | RootKind::Configuration(_));
    match analysis.usage.get_extension_coverage(policy, class) {
        ExtensionCoverage::Transformed => {
            (Severity::Note, " A Quarkus extension rewrites the class, which may prevent that.")
        }
        ExtensionCoverage::Read | ExtensionCoverage::Unread if !is_used_directly => (
            Severity::Note,
            " Only the configuration of a library that a Quarkus extension supports leads to the class.",
        ),
        ExtensionCoverage::Unread => {
            (Severity::Warning, " A Quarkus extension whose deployment artifact is not available may defer the class.")
        }
        _ if path.is_approximate => {
            (Severity::Warning, " The application is too large to resolve each call, so the class may be unreachable.")
        }
        _ => (Severity::Error, ""),
    }
}

/// The line of a configuration or build file that brings the root of `path` into the image.
fn build_root_step(context: CheckContext, path: &ReachabilityPath) -> Option<Step> {
    let (policy, name) = (context.policy, format_class_name(context.analysis.program, path.root_class));
    let find_declaration = || find_dependency_declaration(context, path.root_class);
    let (location, message) = match path.root_kind {
        RootKind::Application => return None,
        RootKind::Configuration(index) => (policy.image?.configured_classes[index].1.clone(), format!("names {name}")),
        RootKind::Entry(index) => {
            let entry = &policy.entries[index];
            let location = entry.location.clone().filter(|_| entry.origin == EntryOrigin::ProjectFile);
            (location.or_else(find_declaration)?, format!("{name} is listed for build time"))
        }
        RootKind::MainClass => (policy.image?.build_location.clone()?, format!("{name} is the main class")),
        RootKind::Feature => (find_declaration()?, format!("a Feature registers {name}")),
        RootKind::Metadata => (find_declaration()?, format!("reachability metadata registers {name}")),
        RootKind::ServiceProvider => (find_declaration()?, format!("{name} provides a service that the image uses")),
    };
    Some(Step { location, message, thread: None })
}

/// The POM's dependency on the jar of `class`, or else the declaration of the image build.
fn find_dependency_declaration(context: CheckContext, class: ClassId) -> Option<Location> {
    let (image, artifact) = (context.policy.image?, context.analysis.program.classes().find_artifact_name(class));
    let artifact_id = artifact.as_ref().and_then(|coordinates| coordinates.split(':').nth(1));
    let declared =
        image.dependency_declarations.iter().find(|(id, _)| Some(id.as_str()) == artifact_id).map(|it| &it.1);
    let mut candidates =
        declared.into_iter().chain(&image.build_location).chain(image.dependency_declarations.iter().map(|it| &it.1));
    candidates.find(|it| image.has_exact_arguments || context.analysis.workspace.is_reported(&it.path)).cloned()
}
