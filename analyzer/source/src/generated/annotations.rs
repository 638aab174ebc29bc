//! Matches annotations by their canonical names, from a file's imports alone.

use crate::file::{Import, SourceFile};
use crate::grammar::{FieldName, NodeKind};
use crate::syntax::Node;
use clinit_ir::Span;

/// The annotations of one declaration.
#[derive(Clone, Copy)]
pub struct Annotations<'t> {
    imports: &'t [Import],
    modifiers: Option<Node<'t>>,
}

#[derive(Clone, Copy)]
pub struct Annotation<'t>(Node<'t>);

impl<'t> Annotations<'t> {
    pub fn new(file: &'t SourceFile, declaration: Node<'t>) -> Self {
        Self { imports: file.imports(), modifiers: declaration.child_of_kind(NodeKind::Modifiers) }
    }

    pub fn find(self, canonical_name: &str) -> Option<Annotation<'t>> {
        let is_match = |&(_, name): &(Node, &str)| denotes_type(self.imports, name, canonical_name);
        self.iter().find(is_match).map(|(node, _)| Annotation(node))
    }

    pub fn contains(self, canonical_name: &str) -> bool {
        self.find(canonical_name).is_some()
    }

    /// Whether an annotation of any package has `simple_name`.
    pub fn contains_simple_name(self, simple_name: &str) -> bool {
        self.iter().any(|(_, name)| name.rsplit('.').next() == Some(simple_name))
    }

    fn iter(self) -> impl Iterator<Item = (Node<'t>, &'t str)> {
        let modifiers = self.modifiers.into_iter().flat_map(Node::children);
        modifiers.filter_map(|node| Some((node, node.child_by_field(FieldName::Name)?.text())))
    }
}

/// Whether `written_name` denotes `canonical_name`. A single import shadows those on demand (JLS 6.4.1).
pub fn denotes_type(imports: &[Import], written_name: &str, canonical_name: &str) -> bool {
    let Some(prefix) = canonical_name.strip_suffix(written_name) else { return false };
    let Some(qualifier) = prefix.strip_suffix('.') else { return prefix.is_empty() };
    let first_segment = written_name.split('.').next();
    match imports.iter().find(|import| import.name.as_deref() == first_segment) {
        Some(single) => single.qualifier == qualifier,
        None => imports.iter().any(|import| import.name.is_none() && import.qualifier == qualifier),
    }
}

impl<'t> Annotation<'t> {
    pub fn span(self) -> Span {
        self.0.span()
    }

    /// The first string literal of the element `key`, without its quotes.
    pub fn get_string(self, key: &str) -> Option<&'t str> {
        self.list_strings(key).next()
    }

    pub fn list_strings(self, key: &str) -> impl Iterator<Item = &'t str> + use<'t> {
        let nodes = self.find_element(key).into_iter().flat_map(Node::descendants);
        nodes.filter(|node| node.kind() == NodeKind::StringLiteral).map(|node| node.text().trim_matches('"'))
    }

    /// As [`get_string`](Self::get_string), if it is an identifier in which `*` may stand for a name.
    pub fn get_name(self, key: &str) -> Option<&'t str> {
        let is_name_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$' | '*');
        self.get_string(key).filter(|name| name.chars().all(is_name_part))
    }

    pub fn get_boolean(self, key: &str) -> Option<bool> {
        self.find_element(key)?.text().parse().ok()
    }

    /// The simple name of the enum constant in the element `key`.
    pub fn get_enum_constant(self, key: &str) -> Option<&'t str> {
        self.find_element(key)?.text().rsplit('.').next().map(str::trim)
    }

    fn find_element(self, key: &str) -> Option<Node<'t>> {
        self.0.field_children(FieldName::Arguments).find_map(|argument| match argument.kind() {
            NodeKind::ElementValuePair if argument.child_by_field(FieldName::Key)?.text() == key => {
                argument.child_by_field(FieldName::Value)
            }
            NodeKind::ElementValuePair => None,
            _ => (key == "value").then_some(argument),
        })
    }
}
