//! What `@TargetClass` substitutions and field value transformers replace in an image.

use crate::features::is_feature;
use crate::policies::PolicySet;
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{AccessFlags, Annotation, ClassId, Constant, FieldId, MethodId, Name, Op, name};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The `onlyWith` condition of a substitution is assumed to hold.
pub struct Substitutions<'w> {
    program: &'w Program,
    pub(crate) by_target_name: FxHashMap<Name, ReplacedMembers>,
    /// The classes that `@InjectAccessors` names. The image calls them in place of accessing a field.
    pub accessor_classes: Vec<ClassId>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct ReplacedMembers {
    /// All but the members in `kept_members`.
    is_class_replaced: bool,
    kept_members: Vec<Name>,
    fields: Vec<Name>,
    /// Each with its number of parameters.
    methods: Vec<(Name, usize)>,
}

impl<'w> Substitutions<'w> {
    #[tracing::instrument(name = "read_substitutions", skip_all)]
    pub fn new(program: &'w Program, policies: &PolicySet) -> Self {
        let mut substitutions = Self { program, by_target_name: FxHashMap::default(), accessor_classes: Vec::new() };
        for (class, annotations) in list_candidate_classes(program) {
            substitutions.add_substitution_class(class, &annotations);
        }
        for features in policies.iter().map(|policy| &policy.features) {
            for &class in features.classes.iter().filter(|&&class| is_feature(program, class)) {
                substitutions.replace_all_fields(class);
            }
            features.transformed_fields.iter().for_each(|&field| substitutions.replace_field(field));
        }
        substitutions
    }

    fn replace_field(&mut self, field: FieldId) {
        self.by_target_name.entry(self.program.classes().name(field.class)).or_default().fields.push(field.name);
    }

    /// For a class that only the builder uses.
    fn replace_all_fields(&mut self, class: ClassId) {
        self.program
            .declarations()
            .fields(class)
            .iter()
            .for_each(|field| self.replace_field(FieldId { class, name: field.name }));
    }

    fn add_substitution_class(&mut self, class: ClassId, annotations: &[Annotation]) {
        let program = self.program;
        let Some(target) = find_annotation(annotations, &["TargetClass"]) else { return };
        // Its static fields are only aliases of the target's.
        self.replace_all_fields(class);
        let Some(target) = get_target_name(target) else { return };
        let replaced = self.by_target_name.entry(target).or_default();
        replaced.is_class_replaced |= find_annotation(annotations, &["Substitute", "Delete"]).is_some();
        for field in program.declarations().fields(class) {
            let annotations = program.declarations().read_field_annotations(class, field);
            let accessor =
                find_annotation(&annotations, &["InjectAccessors"]).and_then(|it| find_text_element(it, "value"));
            self.accessor_classes.extend(accessor.and_then(|name| program.classes().find(name, class)));
            let is_recomputed = find_annotation(&annotations, &["RecomputeFieldValue"])
                .is_some_and(|annotation| find_text_element(annotation, "kind") != Some("None"));
            if is_recomputed || find_annotation(&annotations, &["InjectAccessors", "Delete", "Substitute"]).is_some() {
                replaced.fields.push(get_target_member_name(&annotations, field.name));
            }
        }
        for method in program.declarations().methods(class) {
            let annotations = program.declarations().read_method_annotations(method);
            let name = get_target_member_name(&annotations, method.name);
            if find_annotation(&annotations, &["Substitute", "Delete"]).is_some() {
                replaced.methods.push((name, program.declarations().signature(method).parameters.len()));
            } else if find_annotation(&annotations, &["KeepOriginal"]).is_some() {
                replaced.kept_members.push(name);
            }
        }
    }

    fn find_replaced_members(&self, class: ClassId) -> Option<&ReplacedMembers> {
        (class != ClassId::UNKNOWN).then(|| self.by_target_name.get(&self.program.classes().name(class))).flatten()
    }

    /// Whether `method` is substituted or deleted in the image.
    pub fn is_method_replaced(&self, method: MethodId) -> bool {
        self.find_replaced_members(method.class).is_some_and(|replaced| {
            (replaced.is_class_replaced && !replaced.kept_members.contains(&method.name))
                || replaced
                    .methods
                    .contains(&(method.name, self.program.declarations().signature(method).parameters.len()))
        })
    }

    /// Whether the build-time value of `field` is absent from the image.
    pub fn is_field_replaced(&self, field: FieldId) -> bool {
        self.find_replaced_members(field.class).is_some_and(|replaced| {
            replaced.is_class_replaced
                || replaced.fields.contains(&field.name)
                || (!replaced.methods.is_empty() && self.has_only_replaced_readers(field))
        })
    }

    /// The heap scan follows only the fields that the image's code reads.
    fn has_only_replaced_readers(&self, field: FieldId) -> bool {
        let program = self.program;
        let reads_field = |&method: &MethodId| {
            method.name != "<clinit>"
                && program
                    .bodies()
                    .ops(method)
                    .any(|op| matches!(*op, Op::GetStatic(read) | Op::GetField(read) if read == field))
        };
        program.declarations().field(field).is_some_and(|field| field.flags.contains(AccessFlags::PRIVATE)) && {
            let nest = program.hierarchy().list_nest_members(program.hierarchy().top_level_class(field.class));
            let mut readers =
                nest.into_iter().flat_map(|class| program.declarations().methods(class)).filter(reads_field).peekable();
            readers.peek().is_some() && readers.all(|method| self.is_method_replaced(method))
        }
    }
}

/// Compiled classes are selected by name, since parsing every class of every dependency would cost more than the lint.
fn list_candidate_classes(program: &Program) -> Vec<(ClassId, Vec<Annotation>)> {
    let has_suggestive_name = |&class: &ClassId| {
        ["Target", "ubstitut", "svm.", "graal", "Graal", "nativeimage"]
            .iter()
            .any(|infix| program.classes().name(class).contains(infix))
            && !["org.graalvm.", "com.oracle."].iter().any(|prefix| program.classes().name(class).starts_with(prefix))
    };
    let mut classes: Vec<ClassId> = Vec::new();
    for (_, unit) in
        program.classes().units().filter(|(_, unit)| matches!(unit.origin, ClassOrigin::Main | ClassOrigin::Dependency))
    {
        match unit.source() {
            Some(source) if source.has_keyword(name!("@TargetClass")) => classes.extend(&unit.classes),
            Some(_) => {}
            None => classes.extend(unit.classes.iter().copied().filter(has_suggestive_name)),
        }
    }
    classes.into_par_iter().map(|class| (class, program.declarations().read_class_annotations(class))).collect()
}

fn find_annotation<'a>(annotations: &'a [Annotation], names: &[&str]) -> Option<&'a Annotation> {
    annotations.iter().find(|annotation| names.contains(&annotation.simple_name.as_str()))
}

fn find_text_element<'a>(annotation: &'a Annotation, element: &'a str) -> Option<&'a str> {
    annotation.element_values(element).find_map(Constant::as_name)
}

fn get_target_name(target: &Annotation) -> Option<Name> {
    let outer = find_text_element(target, "className").or(find_text_element(target, "value"))?;
    let parts: Vec<&str> =
        [outer].into_iter().chain(target.element_values("innerClass").filter_map(Constant::as_name)).collect();
    Some(parts.join("$").into())
}

fn get_target_member_name(annotations: &[Annotation], declared_name: Name) -> Name {
    match find_annotation(annotations, &["TargetElement"]).and_then(|element| find_text_element(element, "name")) {
        Some("CONSTRUCTOR_NAME") => name!("<init>"),
        renamed => renamed.map_or(declared_name, Name::from),
    }
}
