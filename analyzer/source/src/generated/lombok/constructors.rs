//! The constructors that annotations request or imply, and their static factories.

use super::class::{LombokClass, get_access_keyword, has_builder_default};
use crate::generated::annotations::Annotation;
use crate::generated::declaration::{Variable, format_parameterized_type, get_type_parameters};
use crate::generated::names::join_with_commas;
use crate::generated::output::GeneratedCode;
use crate::outline::TypeKind;
use clinit_ir::AccessFlags;
use rustc_hash::FxHashSet;

pub fn generate_constructors(class: &LombokClass, output: &mut GeneratedCode) {
    if !matches!(class.declaration.extent.kind, TypeKind::Class | TypeKind::Enum) {
        return;
    }
    generate_fixed_constructors(class, output);
    let mut has_constructor = class.methods.iter().any(|method| method.return_type.is_none());
    let requested = [
        ("lombok.NoArgsConstructor", Vec::new()),
        ("lombok.RequiredArgsConstructor", list_required_arguments(class)),
        ("lombok.AllArgsConstructor", list_all_arguments(class)),
    ];
    for (name, fields) in requested {
        let Some(annotation) = class.find_annotation(name) else { continue };
        has_constructor = true;
        if let Some(access) = get_access_keyword(annotation, "access") {
            generate_constructor(class, annotation, access, &fields, output);
        }
    }
    if has_constructor || class.find_annotation("lombok.experimental.SuperBuilder").is_some() {
        return;
    }
    if let Some(annotation) = class.find_annotation("lombok.Builder") {
        generate_constructor(class, annotation, "", &list_all_arguments(class), output);
    } else if let Some(annotation) = class.find_annotation("lombok.Value") {
        generate_constructor(class, annotation, "public", &list_all_arguments(class), output);
    } else if let Some(annotation) = class.find_annotation("lombok.Data") {
        generate_constructor(class, annotation, "public", &list_required_arguments(class), output);
    }
}

/// The fields that can still be assigned.
pub fn list_all_arguments<'c, 't>(class: &'c LombokClass<'t>) -> Vec<&'c Variable<'t>> {
    class
        .list_instance_fields()
        .filter(|field| !(field.flags.contains(AccessFlags::FINAL) && is_initialized(field)))
        .collect()
}

fn list_required_arguments<'c, 't>(class: &'c LombokClass<'t>) -> Vec<&'c Variable<'t>> {
    let is_required = |field: &&Variable| {
        !is_initialized(field)
            && (field.flags.contains(AccessFlags::FINAL) || field.annotations.contains_simple_name("NonNull"))
    };
    class.list_instance_fields().filter(is_required).collect()
}

fn is_initialized(field: &Variable) -> bool {
    field.initializer.is_some() && !has_builder_default(field)
}

fn generate_constructor(
    class: &LombokClass,
    annotation: Annotation,
    access: &str,
    fields: &[&Variable],
    output: &mut GeneratedCode,
) {
    let (declaration, name) = (class.declaration, class.declaration.name);
    let parameters = join_with_commas(fields, |field| field.format_declaration());
    let mut body: String = fields.iter().map(|field| format!("this.{0} = {0}; ", field.name)).collect();
    let assigned: FxHashSet<&str> = fields.iter().map(|field| field.name).collect();
    let defaults = class.list_instance_fields().filter(|it| has_builder_default(it) && !assigned.contains(it.name));
    body.extend(defaults.map(|field| format!("this.{0} = $default${0}(); ", field.name)));
    let factory = annotation.get_name("staticName").or_else(|| annotation.get_name("staticConstructor"));
    let text = match factory.filter(|factory| !factory.is_empty()) {
        Some(factory) => {
            let (ty, type_parameters) =
                (format_parameterized_type(name, declaration.header), get_type_parameters(declaration.header));
            let arguments = join_with_commas(fields, |field| field.name.to_owned());
            format!(
                "private {name}({parameters}) {{ {body}}}\n\
                 {access} static {type_parameters} {ty} {factory}({parameters}) {{ return new {ty}({arguments}); }}"
            )
        }
        None => format!("{access} {name}({parameters}) {{ {body}}}"),
    };
    output.add_members(declaration.index, annotation.span(), &text);
}

/// The constructors that do not depend on the fields. A declared one with the same parameters takes precedence.
fn generate_fixed_constructors(class: &LombokClass, output: &mut GeneratedCode) {
    let (index, name) = (class.declaration.index, class.declaration.name);
    if let Some(annotation) = class.find_annotation("lombok.experimental.UtilityClass") {
        output.add_members(index, annotation.span(), &format!("private {name}() {{}}"));
    }
    if let Some(annotation) = class.find_annotation("lombok.experimental.StandardException") {
        let access = get_access_keyword(annotation, "access").unwrap_or("public");
        let text = format!(
            "{access} {name}() {{ this(null, null); }}\n\
             {access} {name}(java.lang.String message) {{ this(message, null); }}\n\
             {access} {name}(java.lang.Throwable cause) {{ this(null, cause); }}\n\
             {access} {name}(java.lang.String message, java.lang.Throwable cause) {{ super(message); initCause(cause); }}"
        );
        output.add_members(index, annotation.span(), &text);
    }
}
