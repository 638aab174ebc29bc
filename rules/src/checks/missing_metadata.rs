mod registrations;
mod requirements;

use crate::finding_builder::{build_steps, downgrade_if_low_confidence};
use crate::names::format_class_name;
use crate::trace::TraceLabel;
use crate::{Consequence, Finding, Group, Rule, Severity, SharedCause};
use clinit_database::{ClassOrigin, Program};
use clinit_ir::AccessFlags;
use clinit_native_image::{Analysis, Policy};
use clinit_project::{GraalVmVersion, MetadataKind, ReachabilityMetadata, TypeRegistration};
use registrations::CodeRegistrations;
use requirements::{Member, Requirement, Target};

pub static RULE: Rule = Rule {
    name: "missing-metadata",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::RunTimeFailure,
    page: include_str!("missing_metadata.md"),
};

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let requirements =
        if analysis.project.uses_native_image { requirements::find_requirements(analysis) } else { Vec::new() };
    if requirements.is_empty() {
        return Vec::new();
    }
    let registrations = CodeRegistrations::collect(analysis);
    let find_most_severe = |requirement: &Requirement| {
        let policies =
            analysis.policies.find_indices(requirement.method.class).into_iter().map(|index| &analysis.policies[index]);
        let policies = policies.filter(|policy| !analysis.policies.is_outside_images(policy));
        let findings = policies.filter_map(|policy| build_finding(analysis, policy, &registrations, requirement));
        findings.max_by_key(|finding| finding.severity)
    };
    let mut findings: Vec<Finding> = requirements.iter().filter_map(find_most_severe).collect();
    findings.sort_by_key(|finding| finding.location.start);
    findings
}

fn is_registered(
    program: &Program,
    metadata: &ReachabilityMetadata,
    requirement: &Requirement,
    target: &Target,
) -> bool {
    let Target { class, member } = target;
    let provider = match (requirement.kind, member) {
        (MetadataKind::Reflection, Some(member)) => {
            return is_member_registered(program, metadata, requirement, class, member);
        }
        (MetadataKind::Reflection, None) => metadata.find_type_provider(class),
        (MetadataKind::Proxy, _) => metadata.find_proxy_provider(&[class]),
        (MetadataKind::Serialization, _) => metadata.find_serialization_provider(class),
        (MetadataKind::Jni, _) => metadata.find_jni_provider(class),
    };
    provider.is_some()
}

/// Using a member needs an entry for the class that declares it, or an `allPublic*` flag on the class that is searched.
fn is_member_registered(
    program: &Program,
    metadata: &ReachabilityMetadata,
    requirement: &Requirement,
    class: &str,
    member: &Member,
) -> bool {
    let (declarations, members) = (program.declarations(), program.members());
    let declaration = program.classes().find(class, requirement.method.class).and_then(|class| match member {
        Member::Field(name) => members
            .find_field(class, name.into())
            .and_then(|field| Some((field.class, declarations.field(field)?.flags))),
        Member::Method(name) => members
            .find_methods(class, name.into())
            .next()
            .map(|method| (method.class, declarations.signature(method).flags)),
    });
    let is_public = declaration.is_none_or(|(_, flags)| flags.contains(AccessFlags::PUBLIC));
    let owner = declaration.map_or(class, |(owner, _)| program.classes().name(owner).as_str());
    let allows_access = |entry: &TypeRegistration, name: &str| match (member, requirement.uses_member) {
        (Member::Field(_), true) => entry.allows_field_access(name, || is_public),
        (Member::Field(_), false) => entry.allows_field_lookup(name, is_public),
        (Member::Method(_), true) => entry.allows_call(name, || is_public),
        (Member::Method(_), false) => entry.allows_method_lookup(name, is_public),
    };
    let (Member::Field(name) | Member::Method(name)) = member;
    // No entry lists the empty name, so only the flags of a subclass apply.
    let name_in_subclass = if requirement.uses_member { "" } else { name };
    metadata.find_member_provider(owner, |entry| allows_access(entry, name)).is_some()
        || (owner != class
            && metadata.find_member_provider(class, |entry| allows_access(entry, name_in_subclass)).is_some())
}

fn build_finding(
    analysis: &Analysis,
    policy: &Policy,
    registrations: &CodeRegistrations,
    requirement: &Requirement,
) -> Option<Finding> {
    let (program, empty_metadata) = (analysis.program, ReachabilityMetadata::default());
    let metadata = policy.image.map_or(&empty_metadata, |image| &image.metadata);
    if requirement.is_folded_if_exact && policy.image.is_some_and(|image| image.requires_exact_metadata) {
        return None;
    }
    let is_generated =
        policy.image.is_some_and(|image| image.generates_metadata) || registrations.may_be_incomplete(policy);
    let is_missing = |target: &&Target| {
        !is_registered(program, metadata, requirement, target) && !registrations.contains(&target.class)
    };
    let target = if requirement.targets.is_empty() { None } else { Some(requirement.targets.iter().find(is_missing)?) };
    // The JDK, or a dependency that is not on the class path, may register its own classes.
    let is_application_class = |target: &&Target| {
        program.classes().find_all(&target.class).iter().any(|&it| program.classes().origin(it) == ClassOrigin::Main)
    };
    let is_certain = requirement.kind != MetadataKind::Jni && target.filter(is_application_class).is_some();
    let is_likely =
        target.is_none_or(|target| is_application_class(&target)) && !metadata.has_project_entries(requirement.kind);
    let (kind_name, legacy_file) = match requirement.kind {
        MetadataKind::Reflection => ("reflection", "reflect-config.json"),
        MetadataKind::Proxy => ("proxy", "proxy-config.json"),
        MetadataKind::Serialization => ("serialization", "serialization-config.json"),
        MetadataKind::Jni => ("JNI", "jni-config.json"),
    };
    let file = if policy.version >= GraalVmVersion::V25 { "reachability-metadata.json" } else { legacy_file };
    let (class, api) = (format_class_name(analysis.program, requirement.method.class), &requirement.api);
    let (message, description) = match target {
        Some(target) if requirement.kind == MetadataKind::Jni => (
            format!(
                "Missing JNI metadata for {target}. The native method `{api}` fails in a native image if it accesses that class."
            ),
            target.to_string(),
        ),
        Some(target) => (
            format!(
                "Missing {kind_name} metadata for {target}. {class} calls `{api}`, which fails in a native image without it."
            ),
            target.to_string(),
        ),
        None => (
            format!(
                "Possibly missing {kind_name} metadata: {class} calls `{api}` on a class that is known only at run time. The call fails in a native image unless that class is registered."
            ),
            "every possible target class".to_owned(),
        ),
    };
    let severity = if !is_generated && (is_certain || is_likely) { RULE.severity } else { Severity::Note };
    let text = format!("requires {kind_name} metadata");
    Some(Finding {
        severity: downgrade_if_low_confidence(severity, requirement.path_flags),
        trace: build_steps(analysis, vec![TraceLabel { location: requirement.location, text }], None),
        help: format!(
            "Register {description} in `META-INF/native-image/…/{file}`; the tracing agent can write that file."
        ),
        // Loading a class by name and then looking up its members is one cause.
        cause: Some(SharedCause::MetadataUses {
            method: requirement.method,
            kind: std::mem::discriminant(&requirement.kind),
            target: target.map(|target| target.class.clone()),
        }),
        subject: format!("{} {api}", requirement.method.name),
        ..Finding::new(&RULE, analysis, &[requirement.method.class], requirement.location, message)
    })
}
