//! The subclass that AutoValue generates: `AutoValue_Outer_Name`, with its builder.

use super::container::{Container, OptionalType, get_simple_type};
use super::declaration::{Method, TypeDeclaration, format_parameterized_type, get_type_parameters};
use super::names::{join_with_commas, strip_camel_case_prefix};
use super::output::GeneratedCode;
use super::value_type::{format_missing_object_methods, list_accessors};
use crate::syntax::Node;
use clinit_ir::AccessFlags;
use rustc_hash::FxHashMap;

struct Property<'t> {
    /// The name of its accessor, and here also of its field.
    name: &'t str,
    type_node: Node<'t>,
}

pub fn generate_subclass(declaration: &TypeDeclaration, output: &mut GeneratedCode) {
    let annotation = declaration.annotations.find("com.google.auto.value.AutoValue");
    let Some(annotation) = annotation.filter(|_| declaration.is_extensible()) else { return };
    let class = format!("AutoValue_{}", declaration.format_nested_name("_"));
    let builder =
        declaration.list_member_types().find(|it| it.annotations.contains("com.google.auto.value.AutoValue.Builder"));
    let methods = declaration.list_methods();
    let (builder_accessors, properties): (Vec<_>, Vec<_>) = list_accessors(&methods)
        .filter(|(method, _)| method.flags.contains(AccessFlags::ABSTRACT))
        .map(|(method, type_node)| Property { name: method.name, type_node })
        .partition(|it| builder.as_ref().is_some_and(|builder| builder.name == get_simple_type(it.type_node)));

    let (mut body, mut assignments) = (String::new(), String::new());
    for Property { name, type_node } in &properties {
        let ty = type_node.text();
        body += &format!("private final {ty} {name}; public {ty} {name}() {{ return this.{name}; }}\n");
        assignments += &format!("this.{name} = {name}; ");
    }
    let parameters = join_with_commas(&properties, |it| format!("{} {}", it.type_node.text(), it.name));
    let access = if builder.is_some() { "private" } else { "" };
    body += &format!("{access} {class}({parameters}) {{ {assignments}}}\n");
    let names: Vec<&str> = properties.iter().map(|property| property.name).collect();
    body += &format_missing_object_methods(&class, &names, &methods);
    for Property { name, type_node } in builder_accessors {
        body += &format!("public {} {name}() {{ return new Builder(this); }}\n", type_node.text());
    }
    body.extend(builder.map(|builder| format_builder(declaration, &builder, &class, &properties)));

    let supertype = format_parameterized_type(&declaration.format_nested_name("."), declaration.header);
    let (type_parameters, keyword) = (get_type_parameters(declaration.header), declaration.get_inheritance_keyword());
    let text = format!("final class {class}{type_parameters} {keyword} {supertype} {{\n{body}}}");
    output.add_top_level_class(annotation.span(), &text);
}

fn format_builder(value: &TypeDeclaration, builder: &TypeDeclaration, class: &str, properties: &[Property]) -> String {
    let (mut body, mut copies) = (String::new(), String::new());
    let mut by_name = FxHashMap::default();
    for property @ Property { name, type_node } in properties {
        let default = OptionalType::from_type(*type_node).map(|it| format!(" = {}.empty()", it.raw_type));
        body += &format!("private {} {name}{};\n", type_node.text(), default.unwrap_or_default());
        copies += &format!("this.{name} = source.{name}(); ");
        let bean_names = ["get", "is"].into_iter().filter_map(|prefix| strip_camel_case_prefix(name, prefix));
        by_name.extend(bean_names.chain([name.to_string()]).map(|name| (name, property)));
    }
    let value_type = value.format_nested_name(".");
    body += &format!("Builder() {{}} Builder({value_type} source) {{ {copies}}}\n");
    let find_property = |name: &str| by_name.get(name).or_else(|| by_name.get(&strip_camel_case_prefix(name, "set")?));
    for method in builder.list_methods().iter().filter(|method| method.flags.contains(AccessFlags::ABSTRACT)) {
        let Some(return_type) = method.return_type else { continue };
        let statements = match (&method.parameters[..], find_property(method.name)) {
            ([_], Some(property)) => {
                format!("this.{} = {}; return this;", property.name, format_conversion(method, property))
            }
            ([], _) if get_simple_type(return_type) == value.name => {
                format!("return new {class}({});", join_with_commas(properties, |it| format!("this.{}", it.name)))
            }
            ([], Some(property)) if property.type_node.text() == return_type.text() => {
                format!("return this.{};", property.name)
            }
            _ => continue,
        };
        let parameters = join_with_commas(&method.parameters, |parameter| parameter.format_declaration());
        body += &format!("public {} {}({parameters}) {{ {statements} }}\n", return_type.text(), method.name);
    }
    let supertype = format_parameterized_type(&builder.format_nested_name("."), builder.header);
    let (type_parameters, keyword) = (get_type_parameters(builder.header), builder.get_inheritance_keyword());
    format!("static final class Builder{type_parameters} {keyword} {supertype} {{\n{body}}}\n")
}

/// The expression that converts the only parameter of `setter` to the type of `property`.
fn format_conversion(setter: &Method, property: &Property) -> String {
    let parameter = &setter.parameters[0];
    let converted = OptionalType::from_type(property.type_node)
        .map(|optional| optional.format_present(parameter.name))
        .or_else(|| Container::from_type(property.type_node).map(|container| container.format_copy(parameter.name)));
    let has_other_type = get_simple_type(parameter.type_node) != get_simple_type(property.type_node);
    converted.filter(|_| has_other_type).unwrap_or_else(|| parameter.name.to_owned())
}
