//! The classes and methods of `@Builder` and `@SuperBuilder`.

use super::accessors::AccessorNames;
use super::class::{LombokClass, get_access_keyword, has_builder_default};
use super::constructors::list_all_arguments;
use crate::declarations::parse_modifiers;
use crate::generated::annotations::Annotation;
use crate::generated::container::{Container, get_simple_type};
use crate::generated::declaration::{Method, Variable, get_raw_type, get_type_parameters};
use crate::generated::names::{join_camel_case, join_with_commas};
use crate::generated::output::GeneratedCode;
use crate::grammar::NodeKind;
use crate::syntax::Node;
use clinit_ir::AccessFlags;
use rustc_hash::FxHashSet;

/// The name and text of a member of a builder class. A declared member of that name replaces it.
type Member = (String, String);

struct Builder<'t> {
    class: &'t LombokClass<'t>,
    annotation: Annotation<'t>,
    name: String,
    /// The fields or parameters that it collects.
    variables: Vec<&'t Variable<'t>>,
}

pub fn generate_builders<'t>(class: &'t LombokClass<'t>, output: &mut GeneratedCode) {
    for field in class.list_instance_fields().filter(|field| has_builder_default(field)) {
        class.move_initializer(output, field, "static");
    }
    let name = class.declaration.name;
    if let Some(annotation) = class.find_annotation("lombok.Builder") {
        Builder::new(class, annotation, name, list_all_arguments(class)).generate_plain_builder(None, output);
    }
    if let Some(annotation) = class.find_annotation("lombok.experimental.SuperBuilder") {
        Builder::new(class, annotation, name, list_all_arguments(class)).generate_super_builder(output);
    }
    for method in &class.methods {
        let Some(annotation) = method.annotations.find("lombok.Builder") else { continue };
        let result = method.return_type.map_or(name, get_simple_type);
        let result = join_camel_case("_", result.trim_end_matches(['[', ']', ' ']));
        let builder = Builder::new(class, annotation, &result[1..], method.parameters.iter().collect());
        builder.generate_plain_builder(Some(method), output);
    }
}

impl<'t> Builder<'t> {
    fn new(class: &'t LombokClass, annotation: Annotation<'t>, result: &str, variables: Vec<&'t Variable>) -> Self {
        let template = annotation.get_name("builderClassName").filter(|name| !name.is_empty());
        Self { class, annotation, name: template.unwrap_or("*Builder").replace('*', result), variables }
    }

    /// `target` is the annotated method or constructor, if the annotation is not on the class.
    fn generate_plain_builder(&self, target: Option<&Method>, output: &mut GeneratedCode) {
        let (declaration, name) = (self.class.declaration, &self.name);
        let access = get_access_keyword(self.annotation, "access").unwrap_or("public");
        let method = target.and_then(|method| Some((method, method.return_type?.text())));
        let is_instance_method = method.is_some_and(|(method, _)| !method.flags.contains(AccessFlags::STATIC));
        let modifier = if is_instance_method { "" } else { "static" };
        let (result, callee) = match method {
            Some((method, result)) if is_instance_method => {
                (result, format!("{}.this.{}", declaration.name, method.name))
            }
            Some((method, result)) => (result, format!("{}.{}", declaration.name, method.name)),
            None => (declaration.name, format!("new {}", declaration.name)),
        };
        let arguments = join_with_commas(&self.variables, |variable| self.format_value(variable, "this"));
        let (build, keyword) = (self.get_build_method(), if result == "void" { "" } else { "return" });
        let mut members = self.list_variable_members(name, "this");
        members.push((name.clone(), format!("{name}() {{}}")));
        members.push((build.to_owned(), format!("{access} {result} {build}() {{ {keyword} {callee}({arguments}); }}")));
        let type_parameters = method.map_or("", |(method, _)| get_type_parameters(method.node));
        self.add_class(name, &format!("{access} {modifier} class {name}{type_parameters}"), members, output);
        self.add_factory_method(&format!("{access} {modifier}"), name, output);
        if self.annotation.get_boolean("toBuilder") == Some(true) {
            let copies = self.format_copies("builder", "this");
            let text =
                format!("{access} {name} toBuilder() {{ {name} builder = new {name}(); {copies}return builder; }}");
            self.class.add_method(output, self.annotation.span(), "toBuilder", 0, &text);
        }
    }

    /// The factory methods return the concrete builder, so that its type arguments are known in a chain of calls.
    fn generate_super_builder(&self, output: &mut GeneratedCode) {
        let (declaration, name, origin) = (self.class.declaration, &self.name, self.annotation.span());
        let (class, build) = (declaration.name, self.get_build_method());
        let superclass = declaration.header.child_of_kind(NodeKind::Superclass).and_then(Node::first_child);
        let (extends, super_call, super_copy) = superclass.map_or_default(|superclass| {
            let extends =
                format!("extends {}.{}Builder<C$, B$>", get_raw_type(superclass), get_simple_type(superclass));
            (extends, "super(builder);", "super.$fillValuesFrom(instance);")
        });
        let copies = self.format_copies("this", &format!("(({class}) instance)"));
        let mut members = self.list_variable_members("B$", "(B$) this");
        members.push((build.to_owned(), format!("public abstract C$ {build}();")));
        let copy = format!("protected void $fillValuesFrom(java.lang.Object instance) {{ {super_copy} {copies}}}");
        members.push(("$fillValuesFrom".to_owned(), copy));
        let header = format!("public abstract static class {name}<C$ extends {class}, B$ extends {name}> {extends}");
        self.add_class(name, &header, members, output);

        let format_assignment = |it: &&Variable| format!("this.{} = {};\n", it.name, self.format_value(it, "builder"));
        let assignments: String = self.variables.iter().map(format_assignment).collect();
        let constructor = format!("protected {class}({name} builder) {{ {super_call}\n{assignments}}}");
        output.add_members(declaration.index, origin, &constructor);

        if parse_modifiers(declaration.header).contains(AccessFlags::ABSTRACT) {
            return;
        }
        let concrete = format!("{name}Impl");
        let members = vec![(build.to_owned(), format!("public {class} {build}() {{ return new {class}(this); }}"))];
        let header = format!("static final class {concrete} extends {name}<{class}, {concrete}>");
        self.add_class(&concrete, &header, members, output);
        self.add_factory_method("public static", &concrete, output);
        if self.annotation.get_boolean("toBuilder") == Some(true) {
            let text = format!(
                "public {concrete} toBuilder() {{ \
                 {concrete} builder = new {concrete}(); builder.$fillValuesFrom(this); return builder; }}"
            );
            self.class.add_method(output, origin, "toBuilder", 0, &text);
        }
    }

    fn get_build_method(&self) -> &'t str {
        self.annotation.get_name("buildMethodName").filter(|name| !name.is_empty()).unwrap_or("build")
    }

    fn add_factory_method(&self, modifiers: &str, builder_class: &str, output: &mut GeneratedCode) {
        let method = self.annotation.get_name("builderMethodName").unwrap_or("builder");
        if !method.is_empty() {
            let text = format!("{modifiers} {builder_class} {method}() {{ return new {builder_class}(); }}");
            self.class.add_method(output, self.annotation.span(), method, 0, &text);
        }
    }

    /// Adds the member class `name`, or if it is declared, the `members` that it lacks.
    fn add_class(&self, name: &str, header: &str, members: Vec<Member>, output: &mut GeneratedCode) {
        let (declaration, origin) = (self.class.declaration, self.annotation.span());
        let Some(declared) = declaration.list_member_types().find(|member| member.name == name) else {
            let body: String = members.into_iter().map(|(_, text)| text + "\n").collect();
            return output.add_members(declaration.index, origin, &format!("{header} {{\n{body}}}"));
        };
        let mut methods = declared.list_methods();
        methods.retain(|method| !method.annotations.contains("lombok.experimental.Tolerate"));
        let mut names: FxHashSet<String> = methods.iter().map(|method| method.name.to_owned()).collect();
        names.extend(declared.list_fields().iter().map(|field| format_field_key(field.name)));
        let missing = members.into_iter().filter(|(name, _)| !names.contains(name));
        missing.for_each(|(_, text)| output.add_members(declared.index, origin, &text));
    }

    /// The fields and setters for all variables. A setter returns the expression `this_value` of type `this_type`.
    fn list_variable_members(&self, this_type: &str, this_value: &str) -> Vec<Member> {
        let mut members = Vec::new();
        let prefix = self.annotation.get_name("setterPrefix").unwrap_or_default();
        for variable in &self.variables {
            let (field, base_name) =
                (format_builder_field(variable), AccessorNames::new(self.class, variable).base_name);
            let setter = join_camel_case(prefix, &base_name);
            let setters = if let Some((singular, container)) = find_singular(variable) {
                members.push((format_field_key(&field), container.format_field(&field)));
                let element = singular.get_name("value").map_or_else(|| singularize(&base_name), str::to_owned);
                vec![
                    (join_camel_case(prefix, &element), container.format_add(&field)),
                    (setter, container.format_add_all(&field)),
                    (join_camel_case("clear", &base_name), (String::new(), format!("this.{field}.clear();"))),
                ]
            } else {
                members.push((format_field_key(&field), format!("private {} {field};", variable.type_text)));
                if has_builder_default(variable) {
                    let flag = format!("{}$set", variable.name);
                    members.push((format_field_key(&flag), format!("private boolean {flag};")));
                }
                vec![(setter, (variable.format_declaration(), format_store(variable, "this", variable.name)))]
            };
            members.extend(setters.into_iter().map(|(name, (parameters, statements))| {
                let text = format!("public {this_type} {name}({parameters}) {{ {statements} return {this_value}; }}");
                (name, text)
            }));
        }
        members
    }

    /// The expression for the value of `variable` in the expression `builder`.
    fn format_value(&self, variable: &Variable, builder: &str) -> String {
        let (name, stored) = (variable.name, format!("{builder}.{}", format_builder_field(variable)));
        match find_singular(variable) {
            Some((_, container)) => container.format_copy(&stored),
            None if has_builder_default(variable) => {
                format!("{builder}.{name}$set ? {stored} : {}.$default${name}()", self.class.declaration.name)
            }
            None => stored,
        }
    }

    /// The statements that copy every variable from the expression `instance` to the expression `builder`.
    fn format_copies(&self, builder: &str, instance: &str) -> String {
        self.variables.iter().map(|it| format_store(it, builder, &format!("{instance}.{}", it.name))).collect()
    }
}

/// Distinguishes a field from the method of the same `name`.
fn format_field_key(name: &str) -> String {
    format!("this.{name}")
}

fn format_builder_field(variable: &Variable) -> String {
    format!("{}{}", variable.name, if has_builder_default(variable) { "$value" } else { "" })
}

/// The statements that store the expression `value` as `variable` of the expression `builder`.
fn format_store(variable: &Variable, builder: &str, value: &str) -> String {
    let field = format!("{builder}.{}", format_builder_field(variable));
    match find_singular(variable) {
        Some((_, container)) => format!("{field}.{}({value}); ", if container.is_map() { "putAll" } else { "addAll" }),
        None if has_builder_default(variable) => format!("{field} = {value}; {builder}.{}$set = true; ", variable.name),
        None => format!("{field} = {value}; "),
    }
}

fn find_singular<'t>(variable: &Variable<'t>) -> Option<(Annotation<'t>, Container<'t>)> {
    variable.annotations.find("lombok.Singular").zip(Container::from_type(variable.type_node))
}

/// Inverts the regular English plurals, and the irregular ones that are common in code.
fn singularize(plural: &str) -> String {
    const ENDINGS: [(&str, &str); 12] = [
        ("hildren", "hild"),
        ("ndices", "ndex"),
        ("liases", "lias"),
        ("tatuses", "tatus"),
        ("ookies", "ookie"),
        ("aches", "ache"),
        ("ies", "y"),
        ("sses", "ss"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("s", ""),
    ];
    let singular =
        ENDINGS.iter().find_map(|(ending, singular)| Some([plural.strip_suffix(ending)?, singular].concat()));
    singular.unwrap_or_else(|| plural.to_owned())
}
