//! The classes that the project registers in Java: by a framework's annotations, Spring's hints, or a Feature.

use clinit_database::{ClassOrigin, Program};
use clinit_ir::{Annotation, ClassId};
use clinit_native_image::{Analysis, Policy, registers_metadata};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Each registers the annotated class and the classes that its elements name.
const REGISTRATION_ANNOTATIONS: [&str; 11] = [
    "RegisterForReflection",
    "RegisterForProxy",
    "RegisterReflection",
    "RegisterReflectionForBinding",
    "Reflective",
    "ReflectiveAccess",
    "ReflectionConfig",
    "TypeHint",
    "Introspected",
    "Reflected",
    "Command",
];
const RUNTIME_HINTS: &str = "RuntimeHints";

pub struct CodeRegistrations {
    classes: FxHashSet<String>,
    /// The classes of Features that register anything.
    registering_features: Vec<ClassId>,
}

impl CodeRegistrations {
    pub fn collect(analysis: &Analysis) -> Self {
        let program = analysis.program;
        let units: Vec<_> = program.classes().units().filter(|(_, unit)| unit.origin == ClassOrigin::Main).collect();
        let has_framework = analysis.project.images.iter().any(|image| image.generates_metadata);
        let candidates = units.into_par_iter().filter(|&(id, _)| {
            let has_keyword =
                |text: &str| REGISTRATION_ANNOTATIONS.iter().chain([&RUNTIME_HINTS]).any(|word| text.contains(word));
            has_framework && program.loader().source_file(id).is_none_or(|file| has_keyword(&file.text))
        });
        let candidates = candidates
            .flat_map_iter(|(_, unit)| &unit.classes)
            .filter(|&&it| program.classes().origin(it) == ClassOrigin::Main);
        let mut classes: FxHashSet<String> =
            candidates.flat_map_iter(|&class| list_registered_classes(program, class)).collect();
        let mut registering_features = Vec::new();
        for features in analysis.policies.iter().map(|policy| &policy.features.classes) {
            let list_methods = || features.iter().flat_map(|&class| program.declarations().methods(class));
            if list_methods().any(|method| registers_metadata(program, method)) {
                registering_features
                    .extend(features.iter().filter(|&&class| program.classes().origin(class).is_application()));
                classes.extend(
                    list_methods().flat_map(|method| program.bodies().list_name_constants(method)).map(str::to_owned),
                );
            }
        }
        Self { classes, registering_features }
    }

    pub fn contains(&self, class: &str) -> bool {
        self.classes.contains(class)
    }

    /// Whether an application Feature may register classes whose names are not constants.
    pub fn may_be_incomplete(&self, policy: &Policy) -> bool {
        policy.features.classes.iter().any(|class| self.registering_features.contains(class))
    }
}

fn list_registered_classes(program: &Program, class: ClassId) -> Vec<String> {
    let list_methods = || {
        program.declarations().methods(class).filter(|method| method.name != "<clinit>" && method.name != "<fields>")
    };
    let mut annotations: Vec<Annotation> = program.declarations().read_class_annotations(class);
    annotations.extend(list_methods().flat_map(|method| program.declarations().read_method_annotations(method)));
    annotations.extend(
        program
            .declarations()
            .fields(class)
            .iter()
            .flat_map(|field| program.declarations().read_field_annotations(class, field)),
    );
    annotations.retain(|annotation| REGISTRATION_ANNOTATIONS.contains(&annotation.simple_name.as_str()));
    let named = annotations.iter().flat_map(|annotation| &annotation.elements).filter_map(|(_, it)| it.as_name());
    let has_hints_parameter = |&method: &_| {
        let mut parameters = program.declarations().signature(method).parameters.iter();
        parameters.any(|ty| program.typing().format_type_name(ty).is_some_and(|name| name.ends_with(RUNTIME_HINTS)))
    };
    let hinted =
        list_methods().filter(has_hints_parameter).flat_map(|method| program.bodies().list_name_constants(method));
    // Quarkus registers nested classes along with their outer one.
    let nest = if annotations.is_empty() { Vec::new() } else { program.hierarchy().list_nest_members(class) };
    named
        .chain(hinted)
        .chain(nest.into_iter().map(|class| program.classes().name(class).as_str()))
        .map(str::to_owned)
        .collect()
}
