//! The subclass that Immutables generates for a `@Value.Immutable` type, with its factories and its builder.

use super::annotations::Annotation;
use super::container::{Container, OptionalType};
use super::declaration::{Method, TypeDeclaration, format_parameterized_type, get_raw_type, get_type_parameters};
use super::names::{join_camel_case, join_with_commas, strip_camel_case_prefix};
use super::output::GeneratedCode;
use super::value_type::{format_missing_object_methods, list_accessors};
use crate::declarations::parse_modifiers;
use crate::grammar::NodeKind;
use crate::syntax::Node;
use clinit_ir::AccessFlags;

const IMMUTABLE: &str = "org.immutables.value.Value.Immutable";
const ENCLOSING: &str = "org.immutables.value.Value.Enclosing";

/// The `@Value.Style` of a type or of a type that encloses it. In its templates, `*` stands for a name.
#[derive(Clone, Copy)]
struct Style<'t>(Option<Annotation<'t>>);

struct Attribute<'t> {
    /// The name of its accessor, and here also of its field.
    accessor: &'t str,
    /// `accessor` without a prefix such as `get`.
    name: String,
    type_node: Node<'t>,
    kind: AttributeKind,
    is_parameter: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum AttributeKind {
    Required,
    /// The constructor calls the accessor's own implementation, unless the builder has a value.
    Default,
    /// The constructor always calls it.
    Derived,
}

struct Subclass<'t> {
    declaration: &'t TypeDeclaration<'t>,
    annotation: Annotation<'t>,
    style: Style<'t>,
    name: String,
    /// The name of the annotated type, as written in a top-level class.
    supertype: String,
    methods: Vec<Method<'t>>,
    attributes: Vec<Attribute<'t>>,
}

pub fn generate_subclass(declaration: &TypeDeclaration, output: &mut GeneratedCode) {
    if declaration.outer().is_some_and(|outer| outer.annotations.contains(ENCLOSING)) {
        return;
    }
    let (subclass, enclosing) = (Subclass::new(declaration, false), declaration.annotations.find(ENCLOSING));
    let Some(annotation) = subclass.as_ref().map(|subclass| subclass.annotation).or(enclosing) else { return };
    let member_types = declaration.list_member_types().filter(|_| enclosing.is_some());
    let nested_classes: String =
        member_types.filter_map(|member| Some(Subclass::new(&member, true)?.format_class("static", ""))).collect();
    let text = match subclass {
        Some(subclass) => subclass.format_class("", &nested_classes),
        None => {
            let style = Style::new(declaration);
            let name = style.format_name("typeImmutableEnclosing", "Immutable*", &style.strip_type_name(declaration));
            format!("{} final class {name} {{ private {name}() {{}}\n{nested_classes}}}", style.get_access(declaration))
        }
    };
    output.add_top_level_class(annotation.span(), &text);
}

impl<'t> Style<'t> {
    fn new(declaration: &TypeDeclaration<'t>) -> Self {
        Self(declaration.find_inherited_annotation("org.immutables.value.Value.Style"))
    }

    fn format_name(self, key: &str, default_template: &str, name: &str) -> String {
        let template = self.0.and_then(|style| style.get_name(key)).filter(|template| !template.is_empty());
        let template = template.unwrap_or(default_template);
        template.split_once('*').map_or(template.to_owned(), |(prefix, suffix)| join_camel_case(prefix, name) + suffix)
    }

    /// What `*` matches in the first template of the element `key` that matches `name`, or else `name`.
    fn strip_name(self, key: &str, default_template: &str, name: &str) -> String {
        let mut templates: Vec<&str> = self.0.into_iter().flat_map(|style| style.list_strings(key)).collect();
        templates.extend(templates.is_empty().then_some(default_template));
        let match_template = |template: &&str| {
            let (prefix, suffix) = template.split_once('*')?;
            strip_camel_case_prefix(name.strip_suffix(suffix)?, prefix)
        };
        templates.iter().find_map(match_template).unwrap_or_else(|| name.to_owned())
    }

    fn strip_type_name(self, declaration: &TypeDeclaration) -> String {
        let mut name = self.strip_name("typeAbstract", "Abstract*", declaration.name);
        name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        name
    }

    fn get_access(self, declaration: &TypeDeclaration) -> &'static str {
        let is_public = parse_modifiers(declaration.header).contains(AccessFlags::PUBLIC)
            || declaration.outer().is_some_and(|outer| outer.extent.kind.is_interface());
        match self.0.and_then(|style| style.get_enum_constant("visibility")) {
            Some("PUBLIC") => "public",
            Some("PACKAGE" | "PRIVATE") => "",
            _ if is_public => "public",
            _ => "",
        }
    }
}

impl<'t> Subclass<'t> {
    fn new(declaration: &'t TypeDeclaration<'t>, is_nested: bool) -> Option<Self> {
        let annotation = declaration.annotations.find(IMMUTABLE).filter(|_| declaration.is_extensible())?;
        let (style, methods) = (Style::new(declaration), declaration.list_methods());
        let has_all_parameters = style.0.and_then(|style| style.get_boolean("allParameters")) == Some(true);
        let read_attribute = |(method, type_node): (&Method<'t>, Node<'t>)| {
            let kind = match method.annotations {
                _ if method.flags.contains(AccessFlags::ABSTRACT) => AttributeKind::Required,
                found if found.contains("org.immutables.value.Value.Default") => AttributeKind::Default,
                found if found.contains("org.immutables.value.Value.Derived") => AttributeKind::Derived,
                _ => return None,
            };
            let is_parameter = kind != AttributeKind::Derived
                && (has_all_parameters || method.annotations.contains("org.immutables.value.Value.Parameter"));
            let name = style.strip_name("get", "get*", method.name);
            Some(Attribute { accessor: method.name, name, type_node, kind, is_parameter })
        };
        let attributes = list_accessors(&methods).filter_map(read_attribute).collect();
        let (key, template) = if is_nested { ("typeImmutableNested", "*") } else { ("typeImmutable", "Immutable*") };
        let name = style.format_name(key, template, &style.strip_type_name(declaration));
        let supertype = declaration.format_nested_name(".");
        // Such a name comes from a style that is declared in part elsewhere.
        (name != supertype).then_some(Self { declaration, annotation, style, name, supertype, methods, attributes })
    }

    fn format_class(&self, modifier: &str, nested_classes: &str) -> String {
        let Self { declaration, name, .. } = self;
        let fields: Vec<&str> = self.attributes.iter().map(|attribute| attribute.accessor).collect();
        let mut body: String = self.attributes.iter().map(|attribute| self.format_accessors(attribute)).collect();
        body += &format_missing_object_methods(name, &fields, &self.methods);
        body.extend([self.format_constructor(), self.format_factories(), self.format_builder()]);
        let supertype = format_parameterized_type(&self.supertype, declaration.header);
        let (access, keyword) = (self.style.get_access(declaration), declaration.get_inheritance_keyword());
        let type_parameters = get_type_parameters(declaration.header);
        format!(
            "{access} {modifier} final class {name}{type_parameters} {keyword} {supertype} {{\n{body}{nested_classes}}}\n"
        )
    }

    fn format_accessors(&self, attribute: &Attribute) -> String {
        let (class, field, ty) = (&self.name, attribute.accessor, attribute.type_node.text());
        let mut text = format!("private final {ty} {field}; public {ty} {field}() {{ return this.{field}; }}\n");
        if attribute.kind != AttributeKind::Derived {
            let method = self.style.format_name("with", "with*", &attribute.name);
            let setter = self.style.format_name("init", "*", &attribute.name);
            let unwrapped = OptionalType::from_type(attribute.type_node).map(|optional| optional.element_type);
            for ty in unwrapped.into_iter().chain([ty]) {
                text += &format!(
                    "public final {class} {method}({ty} value) {{ \
                     return new {class}(new Builder().$copy(this).{setter}(value)); }}\n"
                );
            }
        }
        text
    }

    /// The real constructor computes a default or derived attribute on its first use; this one does so last.
    fn format_constructor(&self) -> String {
        let receiver = match self.declaration.extent.kind.is_interface() {
            true => format!("{}.super", self.supertype),
            false => "super".to_owned(),
        };
        let (mut assignments, mut computations) = (String::new(), String::new());
        for Attribute { accessor: field, type_node, kind, .. } in &self.attributes {
            let stored = format!("builder.{field}");
            let value = Container::from_type(*type_node).map_or(stored.clone(), |it| it.format_copy(&stored));
            let computed = format!("{receiver}.{field}()");
            match kind {
                AttributeKind::Required => assignments += &format!("this.{field} = {value};\n"),
                AttributeKind::Default => {
                    computations += &format!("this.{field} = {stored}$set ? {value} : {computed};\n");
                }
                AttributeKind::Derived => computations += &format!("this.{field} = {computed};\n"),
            }
        }
        let checks = self.methods.iter().filter(|it| it.annotations.contains("org.immutables.value.Value.Check"));
        computations.extend(checks.map(|check| format!("this.{}();\n", check.name)));
        format!("private {}(Builder builder) {{\n{assignments}{computations}}}\n", self.name)
    }

    fn format_factories(&self) -> String {
        let Self { name: class, supertype, style, .. } = self;
        let (copy_of, of) = (style.format_name("copyOf", "copyOf", ""), style.format_name("of", "of", ""));
        let mut text = format!(
            "public static {class} {copy_of}({supertype} instance) {{ \
             return new {class}(new Builder().$copy(instance)); }}\n"
        );
        let parameters: Vec<&Attribute> = self.attributes.iter().filter(|attribute| attribute.is_parameter).collect();
        if !parameters.is_empty() {
            let declarations = join_with_commas(&parameters, |it| format!("{} {}", it.type_node.text(), it.accessor));
            let format_call =
                |it: &&Attribute| format!(".{}({})", style.format_name("init", "*", &it.name), it.accessor);
            let calls: String = parameters.iter().map(format_call).collect();
            text += &format!(
                "public static {class} {of}({declarations}) {{ return new {class}(new Builder(){calls}); }}\n"
            );
        }
        if self.annotation.get_boolean("singleton") == Some(true) {
            let instance = style.format_name("instance", "of", "");
            text += &format!(
                "private static final {class} INSTANCE = new {class}(new Builder());\n\
                 public static {class} {instance}() {{ return INSTANCE; }}\n"
            );
        }
        if !self.has_extending_builder() && self.annotation.get_boolean("builder") != Some(false) {
            let method = style.format_name("builder", "builder", "");
            let method = if method == "new" { "builder" } else { &method };
            text += &format!("public static Builder {method}() {{ return new Builder(); }}\n");
        }
        text
    }

    /// Whether the annotated type declares a `Builder` that extends the generated one, and replaces its factory method.
    fn has_extending_builder(&self) -> bool {
        let generated_builder = format!("{}.Builder", self.name);
        self.declaration.list_member_types().any(|member| {
            let superclass = member.header.child_of_kind(NodeKind::Superclass).and_then(Node::first_child);
            member.name == "Builder" && superclass.is_some_and(|it| get_raw_type(it).ends_with(&generated_builder))
        })
    }

    fn format_builder(&self) -> String {
        let Self { name: class, supertype, style, .. } = self;
        let (mut body, mut copies) = (String::new(), String::new());
        for attribute in self.attributes.iter().filter(|attribute| attribute.kind != AttributeKind::Derived) {
            body += &self.format_builder_attribute(attribute);
            copies +=
                &format!("this.{}(source.{}()); ", style.format_name("init", "*", &attribute.name), attribute.accessor);
        }
        let (from, build) = (style.format_name("from", "from", ""), style.format_name("build", "build", ""));
        format!(
            "public static class Builder {{\n{body}\
             private Builder $copy({supertype} source) {{ {copies}return this; }}\n\
             public final Builder {from}({supertype} source) {{ return $copy(source); }}\n\
             public {class} {build}() {{ return new {class}(this); }}\n}}\n"
        )
    }

    /// The builder's field for `attribute`, and the methods that assign it.
    fn format_builder_attribute(&self, attribute: &Attribute) -> String {
        let (field, ty) = (attribute.accessor, attribute.type_node.text());
        let assign = |ty: &str, value: &str| (format!("{ty} value"), format!("this.{field} = {value};"));
        let (declaration, setters) = if let Some(container) = Container::from_type(attribute.type_node) {
            let (parameters, add_all) = container.format_add_all(field);
            let mut setters = vec![("init", "*", (parameters.clone(), format!("this.{field}.clear(); {add_all}")))];
            if container.is_map() {
                setters.extend([
                    ("put", "put*", container.format_add(field)),
                    ("putAll", "putAll*", (parameters, add_all)),
                ]);
            } else {
                setters.extend(
                    [container.format_add(field), container.format_add_varargs(field)].map(|it| ("add", "add*", it)),
                );
                setters.push(("addAll", "addAll*", (parameters, add_all)));
            }
            (container.format_field(field), setters)
        } else if let Some(optional) = OptionalType::from_type(attribute.type_node) {
            let setters = [assign(ty, "value"), assign(optional.element_type, &optional.format_present("value"))];
            (
                format!("private {ty} {field} = {}.empty();", optional.raw_type),
                setters.map(|it| ("init", "*", it)).into(),
            )
        } else {
            (format!("private {ty} {field};"), vec![("init", "*", assign(ty, "value"))])
        };
        let format_setter = |(key, template, (parameters, statements)): (&str, &str, (String, String))| {
            let method = self.style.format_name(key, template, &attribute.name);
            format!(
                "public final Builder {method}({parameters}) {{ {statements} this.{field}$set = true; return this; }}\n"
            )
        };
        let methods: String = setters.into_iter().map(format_setter).collect();
        format!("{declaration} private boolean {field}$set;\n{methods}")
    }
}
