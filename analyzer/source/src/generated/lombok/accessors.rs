//! Getters, setters, `with` methods, and `equals`, `hashCode` and `toString`.

use super::class::{LombokClass, get_access_keyword, is_instance_field};
use super::constructors::list_all_arguments;
use crate::generated::annotations::Annotation;
use crate::generated::declaration::{Variable, format_parameterized_type};
use crate::generated::names::{join_camel_case, join_with_commas, strip_camel_case_prefix};
use crate::generated::output::GeneratedCode;
use crate::generated::value_type::format_object_methods;
use clinit_ir::AccessFlags;

/// The JVM's limit (JVMS 4.3.3). It also bounds the text of the `with` methods, which is quadratic.
const MAX_PARAMETER_COUNT: usize = 255;

/// The names that `@Accessors` gives the methods of one field.
pub struct AccessorNames {
    /// The field's name without its prefix.
    pub base_name: String,
    is_fluent: bool,
    is_boolean: bool,
}

impl AccessorNames {
    pub fn new(class: &LombokClass, field: &Variable) -> Self {
        const ACCESSORS: &str = "lombok.experimental.Accessors";
        let annotations = [field.annotations.find(ACCESSORS), class.declaration.find_inherited_annotation(ACCESSORS)];
        let mut prefixes = annotations.iter().flatten().flat_map(|annotation| annotation.list_strings("prefix"));
        Self {
            base_name: prefixes
                .find_map(|prefix| strip_camel_case_prefix(field.name, prefix))
                .unwrap_or_else(|| field.name.to_owned()),
            is_fluent: annotations.iter().flatten().find_map(|it| it.get_boolean("fluent")) == Some(true),
            is_boolean: field.type_text == "boolean",
        }
    }

    fn format_name(&self, verb: &str) -> String {
        if self.is_fluent && verb != "with" {
            return self.base_name.clone();
        }
        let stripped = strip_camel_case_prefix(&self.base_name, "is").filter(|_| self.is_boolean);
        let verb = if verb == "get" && self.is_boolean { "is" } else { verb };
        join_camel_case(verb, stripped.as_ref().unwrap_or(&self.base_name))
    }
}

pub fn generate_accessors(class: &LombokClass, output: &mut GeneratedCode) {
    let getter = class.find_annotation("lombok.Getter").or_else(|| class.find_shorthand());
    let setter = class.find_annotation("lombok.Setter").or_else(|| class.find_annotation("lombok.Data"));
    let (with, arguments) = (class.find_annotation("lombok.With"), list_all_arguments(class));
    for field in &class.fields {
        let find_annotation =
            |name, on_class: Option<_>| field.annotations.find(name).or(on_class.filter(|_| is_instance_field(field)));
        if let Some(annotation) = find_annotation("lombok.Getter", getter) {
            generate_getter(class, field, annotation, output);
        }
        if let Some(annotation) = find_annotation("lombok.Setter", setter) {
            generate_setter(class, field, annotation, output);
        }
        if let Some(annotation) = find_annotation("lombok.With", with) {
            generate_with_method(class, field, annotation, &arguments, output);
        }
    }
    generate_object_methods(class, output);
}

fn generate_getter(class: &LombokClass, field: &Variable, annotation: Annotation, output: &mut GeneratedCode) {
    let Some(access) = get_access_keyword(annotation, "value") else { return };
    let (name, ty, modifier) = (field.name, &field.type_text, if field.is_static() { "static" } else { "" });
    let method = AccessorNames::new(class, field).format_name("get");
    let is_lazy = annotation.get_boolean("lazy") == Some(true);
    let text = match is_lazy.then(|| class.move_initializer(output, field, modifier)).flatten() {
        Some(()) => format!(
            "private {modifier} {ty} {name}$value; private {modifier} boolean {name}$set;\n\
             {access} {modifier} {ty} {method}() {{ \
             if (!{name}$set) {{ {name}$value = $default${name}(); {name}$set = true; }} return {name}$value; }}"
        ),
        None => format!("{access} {modifier} {ty} {method}() {{ return {name}; }}"),
    };
    class.add_method(output, field.name_span, &method, 0, &text);
}

/// An instance setter returns `this`, since `lombok.config` may chain setters and other callers ignore the result.
fn generate_setter(class: &LombokClass, field: &Variable, annotation: Annotation, output: &mut GeneratedCode) {
    let access = get_access_keyword(annotation, "value").filter(|_| !field.flags.contains(AccessFlags::FINAL));
    let Some(access) = access else { return };
    let (name, ty, method) = (field.name, &field.type_text, AccessorNames::new(class, field).format_name("set"));
    let text = if field.is_static() {
        format!("{access} static void {method}({ty} $value) {{ {name} = $value; }}")
    } else {
        let this_type = format_parameterized_type(class.declaration.name, class.declaration.header);
        format!("{access} {this_type} {method}({ty} $value) {{ {name} = $value; return this; }}")
    };
    class.add_method(output, field.name_span, &method, 1, &text);
}

fn generate_with_method(
    class: &LombokClass,
    field: &Variable,
    annotation: Annotation,
    arguments: &[&Variable],
    output: &mut GeneratedCode,
) {
    let is_argument = arguments.len() <= MAX_PARAMETER_COUNT && arguments.iter().any(|it| it.name == field.name);
    let Some(access) = get_access_keyword(annotation, "value").filter(|_| is_argument) else { return };
    let method = AccessorNames::new(class, field).format_name("with");
    let this_type = format_parameterized_type(class.declaration.name, class.declaration.header);
    let (parameter, arguments) = (field.format_declaration(), join_with_commas(arguments, |it| it.name.to_owned()));
    let text = format!("{access} {this_type} {method}({parameter}) {{ return new {this_type}({arguments}); }}");
    class.add_method(output, field.name_span, &method, 1, &text);
}

fn generate_object_methods(class: &LombokClass, output: &mut GeneratedCode) {
    for annotation_name in ["lombok.EqualsAndHashCode", "lombok.ToString"] {
        let Some(annotation) = class.find_annotation(annotation_name).or_else(|| class.find_shorthand()) else {
            continue;
        };
        let is_to_string = annotation_name == "lombok.ToString";
        let [include, exclude] = ["Include", "Exclude"].map(|member| format!("{annotation_name}.{member}"));
        let is_explicit =
            annotation.get_boolean("onlyExplicitlyIncluded") == Some(true) || annotation.get_string("of").is_some();
        let is_included = |field: &&Variable| {
            let is_listed = |key| annotation.list_strings(key).any(|name| name == field.name);
            let is_excluded = field.annotations.contains(&exclude)
                || is_listed("exclude")
                || (!is_to_string && field.flags.contains(AccessFlags::TRANSIENT));
            field.annotations.contains(&include) || is_listed("of") || !(is_explicit || is_excluded)
        };
        let fields: Vec<&str> = class.list_instance_fields().filter(is_included).map(|field| field.name).collect();
        for (name, parameter_count, text) in format_object_methods(class.declaration.name, &fields) {
            if (name == "toString") == is_to_string {
                class.add_method(output, annotation.span(), name, parameter_count, &text);
            }
        }
    }
}
