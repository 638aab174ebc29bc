//! The unresolved declarations of a type, as a generator sees them.

use super::annotations::{Annotation, Annotations};
use super::names::join_with_commas;
use crate::declarations::parse_modifiers;
use crate::file::{SourceFile, collect_members};
use crate::grammar::{FieldName, NodeKind};
use crate::outline::{MemberKind, TypeExtent, TypeKind};
use crate::syntax::{Node, Tree};
use clinit_ir::{AccessFlags, Span};
use std::cell::OnceCell;

pub struct TypeDeclaration<'t> {
    pub file: &'t SourceFile,
    pub index: usize,
    pub extent: &'t TypeExtent,
    pub header: Node<'t>,
    pub name: &'t str,
    pub annotations: Annotations<'t>,
    field_tree: OnceCell<Tree>,
    method_tree: OnceCell<Tree>,
}

/// A field, record component or parameter.
#[derive(Clone)]
pub struct Variable<'t> {
    pub name: &'t str,
    pub name_span: Span,
    pub type_text: String,
    pub type_node: Node<'t>,
    pub flags: AccessFlags,
    pub annotations: Annotations<'t>,
    pub initializer: Option<Span>,
}

/// A method or constructor.
pub struct Method<'t> {
    pub name: &'t str,
    pub node: Node<'t>,
    pub flags: AccessFlags,
    pub annotations: Annotations<'t>,
    pub parameters: Vec<Variable<'t>>,
    /// `None` for a constructor.
    pub return_type: Option<Node<'t>>,
}

impl<'t> TypeDeclaration<'t> {
    /// `None` for a type without a name.
    pub fn new(file: &'t SourceFile, index: usize) -> Option<Self> {
        let extent = &file.outline.types[index];
        let header = file.header_node(index).filter(|_| !extent.kind.is_anonymous())?;
        Some(Self {
            file,
            index,
            extent,
            header,
            name: file.slice(extent.name_span),
            annotations: Annotations::new(file, header),
            field_tree: OnceCell::new(),
            method_tree: OnceCell::new(),
        })
    }

    pub fn outer(&self) -> Option<Self> {
        Self::new(self.file, self.extent.outer? as usize)
    }

    /// The annotation with `canonical_name` on this type, or else on the innermost enclosing type that has one.
    pub fn find_inherited_annotation(&self, canonical_name: &str) -> Option<Annotation<'t>> {
        self.annotations.find(canonical_name).or_else(|| self.outer()?.find_inherited_annotation(canonical_name))
    }

    pub fn list_member_types(&self) -> impl Iterator<Item = Self> {
        let later_types = self.file.outline.types.iter().enumerate().skip(self.index + 1);
        later_types
            .take_while(|(_, other)| self.extent.body.contains(other.body.start))
            .filter(|(_, other)| other.outer == Some(self.index as u32) && other.enclosing_member.is_none())
            .filter_map(|(index, _)| Self::new(self.file, index))
    }

    /// The name with those of its enclosing types, joined by `separator`.
    pub fn format_nested_name(&self, separator: &str) -> String {
        let outer_name = self.outer().map(|outer| outer.format_nested_name(separator) + separator);
        outer_name.unwrap_or_default() + self.name
    }

    /// The keyword that precedes this type in the header of a subclass.
    pub fn get_inheritance_keyword(&self) -> &'static str {
        if self.extent.kind.is_interface() { "implements" } else { "extends" }
    }

    /// The fields and record components, in order.
    pub fn list_fields(&self) -> Vec<Variable<'_>> {
        let mut fields = self.read_parameters(self.header);
        fields.iter_mut().for_each(|component| component.flags = AccessFlags::PRIVATE | AccessFlags::FINAL);
        for node in self.parse_members(&self.field_tree, &[MemberKind::Field]) {
            let Some(index) = self.extent.find_member_at(node.span().start) else { continue };
            let member = &self.extent.members[index];
            let declarators = node.children_by_field(FieldName::Declarator);
            for declarator in declarators.clone() {
                let Some(mut field) = self.read_variable(node, declarator) else { continue };
                field.flags.set(AccessFlags::STATIC, member.is_static);
                field.initializer = declarator.child_by_field(FieldName::Value).map(Node::span);
                // Otherwise the declaration was parsed without the initializer of its last variable.
                if !member.may_have_multiple_declarators
                    && member.has_initializer()
                    && declarators.clone().last().is_some_and(|last| last.index == declarator.index)
                {
                    field.initializer = Some(Span { start: member.code_start + 1, end: member.span.end - 1 });
                }
                fields.push(field);
            }
        }
        fields
    }

    pub fn list_methods(&self) -> Vec<Method<'_>> {
        let nodes = self.parse_members(&self.method_tree, &[MemberKind::Method, MemberKind::Constructor]);
        nodes.into_iter().filter_map(|node| self.read_method(node)).collect()
    }

    /// Whether another class can extend or implement this one.
    pub fn is_extensible(&self) -> bool {
        matches!(self.extent.kind, TypeKind::Class | TypeKind::Interface) && self.extent.enclosing_member.is_none()
    }

    fn parse_members<'d>(&'d self, tree: &'d OnceCell<Tree>, kinds: &[MemberKind]) -> Vec<Node<'d>> {
        let members = self.extent.members.iter().filter(|member| kinds.contains(&member.kind));
        collect_members(tree.get_or_init(|| self.file.parse_declarations(members)).root(self.file.code()))
    }

    fn read_method<'d>(&'d self, node: Node<'d>) -> Option<Method<'d>> {
        let member = &self.extent.members[self.extent.find_member_at(node.span().start)?];
        let mut flags = parse_modifiers(node);
        flags.set(AccessFlags::ABSTRACT, !member.has_body(self.file.code()) && !flags.contains(AccessFlags::NATIVE));
        Some(Method {
            name: self.file.slice(member.name_span),
            node,
            flags,
            annotations: Annotations::new(self.file, node),
            parameters: self.read_parameters(node),
            return_type: node.child_by_field(FieldName::Type),
        })
    }

    fn read_parameters<'d>(&'d self, declaration: Node<'d>) -> Vec<Variable<'d>> {
        let read_parameter =
            |node: Node<'d>| self.read_variable(node, node.child_of_kind(NodeKind::VariableDeclarator).unwrap_or(node));
        declaration.field_children(FieldName::Parameters).filter_map(read_parameter).collect()
    }

    fn read_variable<'d>(&'d self, declaration: Node<'d>, declarator: Node<'d>) -> Option<Variable<'d>> {
        let (name, type_node) =
            (declarator.child_by_field(FieldName::Name)?, declaration.child_by_field(FieldName::Type)?);
        let dimensions = match declaration.kind() {
            NodeKind::SpreadParameter => "[]",
            _ => declarator.child_by_field(FieldName::Dimensions).map_or("", Node::text),
        };
        Some(Variable {
            name: name.text(),
            name_span: name.span(),
            type_text: [type_node.text(), dimensions].concat(),
            type_node,
            flags: parse_modifiers(declaration),
            annotations: Annotations::new(self.file, declaration),
            initializer: None,
        })
    }
}

impl Variable<'_> {
    pub fn is_static(&self) -> bool {
        self.flags.contains(AccessFlags::STATIC)
    }

    pub fn format_declaration(&self) -> String {
        format!("{} {}", self.type_text, self.name)
    }
}

/// The type parameters of `declaration` in their angle brackets, or an empty string.
pub fn get_type_parameters(declaration: Node<'_>) -> &str {
    declaration.child_by_field(FieldName::TypeParameters).map_or("", Node::text)
}

/// `name` with the type variables of `declaration` as its type arguments.
pub fn format_parameterized_type(name: &str, declaration: Node) -> String {
    let parameters = declaration.field_children(FieldName::TypeParameters);
    let variables = parameters.filter_map(|parameter| parameter.child_of_kind(NodeKind::TypeIdentifier));
    let arguments = join_with_commas(variables, |variable| variable.text().to_owned());
    if arguments.is_empty() { name.to_owned() } else { format!("{name}<{arguments}>") }
}

/// The name of the type at `node`, without type arguments.
pub fn get_raw_type(node: Node<'_>) -> &str {
    node.first_child().filter(|_| node.kind() == NodeKind::GenericType).unwrap_or(node).text()
}
