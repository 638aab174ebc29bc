//! Flat syntax trees of parts of a file, whose spans are those of the whole file.

use crate::grammar::{FieldName, NodeKind};
use clinit_ir::{Name, Span};

pub(super) struct NodeData {
    pub kind: NodeKind,
    pub field_name: FieldName,
    pub span: Span,
    /// The index after the last descendant.
    pub subtree_end: u32,
}

/// Named nodes and binary operators, in preorder.
pub struct Tree {
    pub(super) nodes: Vec<NodeData>,
    pub first_error: Option<u32>,
}

impl Default for Tree {
    fn default() -> Self {
        let mut nodes = Vec::with_capacity(32);
        nodes.push(NodeData {
            kind: NodeKind::Other,
            field_name: FieldName::Other,
            span: Span::default(),
            subtree_end: 1,
        });
        Self { nodes, first_error: None }
    }
}

impl Tree {
    /// Records that the last descendant of the node at `index` has been added.
    pub(super) fn close_node(&mut self, index: usize) {
        self.nodes[index].subtree_end = self.nodes.len() as u32;
    }

    pub fn root<'t>(&'t self, source: &'t str) -> Node<'t> {
        self.node(source, 0)
    }

    pub fn node<'t>(&'t self, source: &'t str, index: u32) -> Node<'t> {
        Node { nodes: &self.nodes, source, index }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    nodes: &'t [NodeData],
    source: &'t str,
    pub index: u32,
}

impl<'t> Node<'t> {
    fn data(self) -> &'t NodeData {
        &self.nodes[self.index as usize]
    }

    pub fn kind(self) -> NodeKind {
        self.data().kind
    }

    pub fn field_name(self) -> FieldName {
        self.data().field_name
    }

    pub fn span(self) -> Span {
        self.data().span
    }

    pub fn text(self) -> &'t str {
        self.source.get(self.span().range()).unwrap_or_default()
    }

    pub fn name(self) -> Name {
        self.text().into()
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let end = self.data().subtree_end;
        let node_at = move |index| (index < end).then_some(Node { index, ..self });
        std::iter::successors(node_at(self.index + 1), move |child| node_at(child.data().subtree_end))
    }

    /// This node and its descendants, in preorder.
    pub fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        (self.index..self.data().subtree_end).map(move |index| Node { index, ..self })
    }

    pub fn first_child(self) -> Option<Node<'t>> {
        self.children().next()
    }

    pub fn last_child(self) -> Option<Node<'t>> {
        self.children().last()
    }

    pub fn children_by_field(self, field_name: FieldName) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().filter(move |child| child.field_name() == field_name)
    }

    pub fn child_by_field(self, field_name: FieldName) -> Option<Node<'t>> {
        self.children_by_field(field_name).next()
    }

    pub fn children_of_kind(self, kind: NodeKind) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub fn child_of_kind(self, kind: NodeKind) -> Option<Node<'t>> {
        self.children_of_kind(kind).next()
    }

    /// The children of the child with `field_name`, if there is one.
    pub fn field_children(self, field_name: FieldName) -> impl Iterator<Item = Node<'t>> + Clone {
        self.child_by_field(field_name).into_iter().flat_map(Node::children)
    }

    pub fn strip_parentheses(mut self) -> Node<'t> {
        while let (NodeKind::ParenthesizedExpression, Some(inner)) = (self.kind(), self.first_child()) {
            self = inner;
        }
        self
    }
}
