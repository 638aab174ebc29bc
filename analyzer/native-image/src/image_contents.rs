//! Distinguishes the code and fields of an image from those that only its builder, or only a JVM, uses.

use crate::features::is_feature;
use crate::policies::PolicySet;
use crate::policy::InitKind;
use crate::substitutions::Substitutions;
use clinit_analysis::{CallSite, RetainedKind, RetainedValue};
use clinit_database::{Program, Workspace};
use clinit_interpreter::{Hazard, HazardEffect, ProgramPoint, Summary};
use clinit_ir::{AccessFlags, Annotation, Body, Callee, ClassId, FieldId, MethodId, Name, Op};
use clinit_project::GraalVmVersion;
use std::path::PathBuf;

/// The limit on the chain of private methods between a static initializer and a method that only it calls.
const MAX_HELPER_DEPTH: u32 = 4;

#[derive(Clone, Copy)]
pub struct ImageContents<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) policies: &'a PolicySet<'a>,
    pub(crate) substitutions: &'a Substitutions<'a>,
}

impl ImageContents<'_> {
    /// Whether `site` is in a reported class, and may run in an image as opposed to only in the builder.
    pub fn may_run_in_image(self, site: &CallSite) -> bool {
        let (program, class) = (self.workspace.program(), site.method.class);
        let is_builder_only = |index: usize| {
            self.policies[index].init_kind(class) == InitKind::BuildTime
                && site.point.call_index.is_none()
                && is_called_only_by_initializer(program, site.method, MAX_HELPER_DEPTH)
        };
        self.workspace.is_reported_class(class)
            && !self.policies.find_indices(class).into_iter().all(is_builder_only)
            && self.contains_method(site.method)
            && (site.point.path_flags.is_empty() || !may_detect_image(program, site.method))
    }

    /// False for a method that is substituted or hosted-only.
    pub fn contains_method(self, method: MethodId) -> bool {
        let program = self.workspace.program();
        let is_hosted_only = |annotation: &Annotation| {
            annotation.simple_name == "BuildStep"
                || annotation
                    .element_values("value")
                    .any(|value| value.as_name().is_some_and(|name| name.ends_with("HOSTED_ONLY")))
        };
        let is_hosted_class = |class| {
            is_feature(program, class)
                || program.declarations().read_class_annotations(class).iter().any(is_hosted_only)
        };
        !self.substitutions.is_method_replaced(method)
            && !program.hierarchy().enclosing_classes(method.class).any(is_hosted_class)
            && (method.name.starts_with('<')
                || !program.declarations().read_method_annotations(method).iter().any(is_hosted_only))
    }

    /// Whether the project lists a predefined class. The tracing agent writes the file even when it has none to list.
    pub fn has_predefined_classes(self) -> bool {
        let lists_class = |file: &PathBuf| {
            let lists: Vec<serde_json::Value> = serde_json::from_str(&self.workspace.read_text(file)?).ok()?;
            Some(lists.iter().any(|list| list["classes"].as_array().is_some_and(|classes| !classes.is_empty())))
        };
        let files = self.workspace.list_build_files();
        files
            .iter()
            .filter(|file| file.ends_with("predefined-classes-config.json"))
            .any(|file| lists_class(file) == Some(true))
    }
}

/// The hazard of `value`, if it is one in this `version` of GraalVM.
pub fn get_effective_hazard<'a>(value: &RetainedValue<'a>, version: GraalVmVersion) -> Option<&'a Hazard> {
    match value.kind {
        RetainedKind::Hazard(hazard)
            if hazard.effect != HazardEffect::DisallowedSince21 || version >= GraalVmVersion::V21 =>
        {
            Some(hazard)
        }
        _ => None,
    }
}

/// Whether the first undecided condition before `point` is in a method that calls GraalVM's test for an image.
/// The builder then most likely does not reach `point`.
pub fn is_guarded_by_image_check(program: &Program, summary: &Summary, point: ProgramPoint) -> bool {
    let is_image_check = |op: &Op| match op {
        Op::Call(_, callee) => callee.name().starts_with("inImage"),
        Op::Constant(constant) => constant.as_name() == Some("org.graalvm.nativeimage.imagecode"),
        _ => false,
    };
    summary
        .find_first_conditional_point(point)
        .and_then(|point| summary.find_method_at(point, program))
        .is_some_and(|method| program.bodies().ops(method).any(is_image_check))
}

/// Whether `field` is private and only the initializer of its class reads it. The builder omits its value.
pub fn is_read_only_by_initializer(program: &Program, field: FieldId) -> bool {
    if !program.declarations().field(field).is_some_and(|declared| declared.flags.contains(AccessFlags::PRIVATE)) {
        return false;
    }
    let reads_field = |body: &Body| body.instructions.iter().any(|instruction| instruction.op == Op::GetStatic(field));
    let methods = list_nest_bodies_mentioning(program, field.class, field.name);
    let mut readers = methods.filter(|(_, bodies)| bodies.iter().any(reads_field)).peekable();
    readers.peek().is_some()
        && readers.all(|(method, bodies)| {
            method.class == field.class
                && !bodies[1..].iter().any(reads_field)
                && is_called_only_by_initializer(program, method, MAX_HELPER_DEPTH)
        })
}

/// Whether `method` uses `ImageInfo`, its system property, or a member whose name suggests such a test.
fn may_detect_image(program: &Program, method: MethodId) -> bool {
    let suggests_image_check = |name: &str| {
        let name = name.to_ascii_lowercase().replace('_', "");
        ["inimage", "nativeimage", "isnative", "graal"].iter().any(|keyword| name.contains(keyword))
    };
    program.bodies().ops(method).any(|op| match op {
        Op::Call(_, callee) => suggests_image_check(&callee.name()),
        Op::GetStatic(field) => suggests_image_check(&field.name),
        Op::Constant(constant) => constant.as_name().is_some_and(|name| name.starts_with("org.graalvm.nativeimage.")),
        _ => false,
    })
}

/// Whether `method` is a static initializer, or a private method that only such methods of its class call.
fn is_called_only_by_initializer(program: &Program, method: MethodId, remaining_depth: u32) -> bool {
    let is_private = || program.declarations().signature(method).flags.contains(AccessFlags::PRIVATE);
    if method.name.starts_with('<') || remaining_depth == 0 || !is_private() {
        return method.name == "<clinit>";
    }
    let calls_method = |body: &Body| {
        body.instructions
            .iter()
            .any(|instruction| matches!(instruction.op, Op::Call(_, Callee::Method(callee)) if callee == method))
    };
    let mut callers =
        list_nest_bodies_mentioning(program, method.class, method.name).filter(|(caller, _)| *caller != method);
    callers.all(|(caller, bodies)| {
        !bodies[1..].iter().any(calls_method)
            && (!calls_method(&bodies[0])
                || (caller.class == method.class
                    && is_called_only_by_initializer(program, caller, remaining_depth - 1)))
    })
}

/// The methods in the nest of `class` that may contain `identifier`, each with its own body and those of its lambdas.
fn list_nest_bodies_mentioning(
    program: &Program,
    class: ClassId,
    identifier: Name,
) -> impl Iterator<Item = (MethodId, &[Body])> {
    let members = program.hierarchy().list_nest_members(program.hierarchy().top_level_class(class));
    let methods =
        members.into_iter().flat_map(move |member| program.members().find_methods_mentioning(member, identifier));
    methods.filter_map(|method| Some((method, &*program.bodies().code(method)?.bodies)))
}
