//! The members that Lombok adds to a class, and the modifiers that it changes.

mod accessors;
mod builders;
mod class;
mod constructors;
mod loggers;
mod modifiers;

use super::declaration::TypeDeclaration;
use super::output::GeneratedCode;
use class::LombokClass;
use clinit_ir::Span;

pub fn generate_members(declaration: &TypeDeclaration, output: &mut GeneratedCode) {
    loggers::generate_logger(declaration, output);
    if !has_member_generator(declaration) {
        return;
    }
    let mut methods = declaration.list_methods();
    methods.retain(|method| !method.annotations.contains("lombok.experimental.Tolerate"));
    let method_keys = methods.iter().map(|method| (method.name.to_lowercase(), method.parameters.len())).collect();
    let mut class = LombokClass { declaration, fields: declaration.list_fields(), methods, method_keys };
    modifiers::add_modifiers(&mut class, output);
    accessors::generate_accessors(&class, output);
    constructors::generate_constructors(&class, output);
    builders::generate_builders(&class, output);
}

/// A prefilter that avoids parsing the members of a class that has only a logger.
fn has_member_generator(declaration: &TypeDeclaration) -> bool {
    const NAME_SUFFIXES: [&str; 12] = [
        "Builder",
        "Constructor",
        "Data",
        "EqualsAndHashCode",
        "FieldDefaults",
        "Getter",
        "Setter",
        "StandardException",
        "ToString",
        "UtilityClass",
        "Value",
        "With",
    ];
    let TypeDeclaration { file, extent, .. } = declaration;
    let prefixes = extent.members.iter().map(|member| Span { start: member.span.start, end: member.name_span.start });
    prefixes.chain([extent.header]).filter(|span| span.start < span.end).any(|span| {
        let mut annotations = file.slice(span).split('@').skip(1);
        annotations.any(|text| NAME_SUFFIXES.iter().any(|suffix| text.contains(suffix)))
    })
}
