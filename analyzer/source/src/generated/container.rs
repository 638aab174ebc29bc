//! The collection and optional types for which a builder has extra methods.

use super::declaration::get_raw_type;
use crate::grammar::NodeKind;
use crate::syntax::Node;

/// A collection or map, which a builder fills element by element.
pub struct Container<'t> {
    raw_type: &'t str,
    /// The JDK class that the builder accumulates the elements in.
    accumulator_class: &'static str,
    /// The type of an element, or those of a key and a value.
    element_types: Vec<&'t str>,
}

impl<'t> Container<'t> {
    pub fn from_type(node: Node<'t>) -> Option<Self> {
        let simple_name = get_simple_type(node);
        let (accumulator_class, arity) = match simple_name.trim_start_matches("Immutable") {
            "List" | "Collection" | "Iterable" => ("java.util.ArrayList", 1),
            "Set" => ("java.util.LinkedHashSet", 1),
            "SortedSet" | "NavigableSet" => ("java.util.TreeSet", 1),
            "Map" | "BiMap" => ("java.util.LinkedHashMap", 2),
            "SortedMap" | "NavigableMap" => ("java.util.TreeMap", 2),
            _ => return None,
        };
        let mut element_types = list_type_arguments(node);
        element_types.resize(arity, "java.lang.Object");
        Some(Self { raw_type: get_raw_type(node), accumulator_class, element_types })
    }

    pub fn is_map(&self) -> bool {
        self.element_types.len() == 2
    }

    /// The builder's field `name`, initially empty.
    pub fn format_field(&self, name: &str) -> String {
        let (class, arguments) = (self.accumulator_class, self.element_types.join(", "));
        format!("private final {class}<{arguments}> {name} = new {class}<>();")
    }

    /// The parameter list, and the statement that adds one element or entry to the field `name`.
    pub fn format_add(&self, name: &str) -> (String, String) {
        match self.element_types[..] {
            [key, value] => (format!("{key} key, {value} value"), format!("this.{name}.put(key, value);")),
            _ => (format!("{} element", self.element_types[0]), format!("this.{name}.add(element);")),
        }
    }

    /// The parameter list, and the statement that adds every element or entry of the parameter to the field `name`.
    pub fn format_add_all(&self, name: &str) -> (String, String) {
        match self.element_types[..] {
            [key, value] => (
                format!("java.util.Map<? extends {key}, ? extends {value}> entries"),
                format!("this.{name}.putAll(entries);"),
            ),
            _ => self.format_loop(&format!("java.lang.Iterable<? extends {}>", self.element_types[0]), name),
        }
    }

    /// As [`format_add_all`](Self::format_add_all), for a collection and a variable arity parameter.
    pub fn format_add_varargs(&self, name: &str) -> (String, String) {
        self.format_loop(&format!("{}...", self.element_types[0]), name)
    }

    fn format_loop(&self, parameter_type: &str, name: &str) -> (String, String) {
        let statement = format!("for ({} element : elements) this.{name}.add(element);", self.element_types[0]);
        (format!("{parameter_type} elements"), statement)
    }

    /// An expression of this type with the elements of the expression `accumulator`.
    pub fn format_copy(&self, accumulator: &str) -> String {
        if self.raw_type.contains("Immutable") {
            format!("{}.copyOf({accumulator})", self.raw_type)
        } else {
            format!("new {}<>({accumulator})", self.accumulator_class)
        }
    }
}

/// An `Optional` or one of its primitive variants, which a builder also accepts unwrapped.
pub struct OptionalType<'t> {
    pub raw_type: &'t str,
    pub element_type: &'t str,
}

impl<'t> OptionalType<'t> {
    pub fn from_type(node: Node<'t>) -> Option<Self> {
        let element_type = match get_simple_type(node) {
            "Optional" => list_type_arguments(node).pop()?,
            "OptionalInt" => "int",
            "OptionalLong" => "long",
            "OptionalDouble" => "double",
            _ => return None,
        };
        Some(Self { raw_type: get_raw_type(node), element_type })
    }

    /// An expression of this type that holds the expression `element`.
    pub fn format_present(&self, element: &str) -> String {
        let factory = if self.raw_type.ends_with("Optional") { "ofNullable" } else { "of" };
        format!("{}.{factory}({element})", self.raw_type)
    }
}

pub fn get_simple_type(node: Node<'_>) -> &str {
    get_raw_type(node).rsplit('.').next().unwrap_or_default()
}

/// A wildcard is replaced by its bound.
fn list_type_arguments(node: Node<'_>) -> Vec<&str> {
    let arguments = node.child_of_kind(NodeKind::TypeArguments).into_iter().flat_map(Node::children);
    let types = arguments.map(|it| if it.kind() == NodeKind::Wildcard { it.last_child() } else { Some(it) });
    types.map(|bound| bound.map_or("java.lang.Object", Node::text)).collect()
}
