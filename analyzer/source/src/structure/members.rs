//! The members of a class body, each with the comments that belong to it.

use super::{FileStructure, get_span, list_children};
use crate::class::SourceClass;
use clinit_ir::{Name, Span};
use tree_sitter::Node;

pub struct MemberSyntax {
    pub kind: MemberSyntaxKind,
    pub span: Span,
    /// `span`, the comments directly above it, and a comment that follows on its last line.
    pub commented_span: Span,
    /// Modifier keywords, without annotations.
    pub modifiers: Vec<Span>,
    pub annotations: Vec<Span>,
}

pub enum MemberSyntaxKind {
    Field(FieldSyntax),
    StaticInitializer,
    EnumConstant,
    /// A method, constructor or member class.
    Named(Name),
    Other,
}

pub struct FieldSyntax {
    pub type_span: Span,
    pub variables: Vec<VariableSyntax>,
}

pub struct VariableSyntax {
    pub name: Name,
    pub initializer: Option<Span>,
}

impl MemberSyntax {
    /// The variables of a field declaration; none for other members.
    pub fn variables(&self) -> &[VariableSyntax] {
        match &self.kind {
            MemberSyntaxKind::Field(field) => &field.variables,
            _ => &[],
        }
    }

    pub fn declares_field(&self, name: Name) -> bool {
        self.variables().iter().any(|variable| variable.name == name)
    }
}

impl FileStructure<'_> {
    /// The members of `class` in source order. Empty for the implicit class of a compact source file.
    pub fn list_members<'t>(&'t self, class: SourceClass) -> Vec<MemberSyntax> {
        let body_range = class.extent().body.range();
        let body = self.tree.root_node().named_descendant_for_byte_range(body_range.start, body_range.end);
        let list_tokens = |node: Node<'t>| Vec::from_iter(node.children(&mut node.walk()));
        let flatten =
            |node: Node<'t>| if node.kind() == "enum_body_declarations" { list_tokens(node) } else { vec![node] };
        let children = body.filter(|body| body.kind().ends_with("_body")).map(list_tokens).unwrap_or_default();
        let siblings: Vec<Node> = children.into_iter().flat_map(flatten).collect();
        let member_indices = (0..siblings.len()).filter(|&it| siblings[it].is_named() && !is_comment(siblings[it]));
        member_indices.map(|index| self.read_member(siblings[index], include_comments(&siblings, index))).collect()
    }

    fn read_member(&self, node: Node, commented_span: Span) -> MemberSyntax {
        let read_name = |node: Node| Some(Name::from(self.get_text(node.child_by_field_name("name")?)));
        let read_variable = |declarator: Node| {
            let initializer = declarator.child_by_field_name("value").map(get_span);
            Some(VariableSyntax { name: read_name(declarator)?, initializer })
        };
        let kind = match (node.kind(), node.child_by_field_name("type")) {
            ("field_declaration" | "constant_declaration", Some(type_node)) => MemberSyntaxKind::Field(FieldSyntax {
                type_span: get_span(type_node),
                variables: node
                    .children_by_field_name("declarator", &mut node.walk())
                    .flat_map(read_variable)
                    .collect(),
            }),
            ("static_initializer", _) => MemberSyntaxKind::StaticInitializer,
            ("enum_constant", _) => MemberSyntaxKind::EnumConstant,
            _ => read_name(node).map_or(MemberSyntaxKind::Other, MemberSyntaxKind::Named),
        };
        let modifier_list = list_children(node).into_iter().find(|child| child.kind() == "modifiers");
        let modifier_nodes = modifier_list.map(list_children).unwrap_or_default();
        let select_spans = |suffixes: &[&str]| {
            let has_suffix = |node: &&Node| suffixes.iter().any(|suffix| node.kind().ends_with(suffix));
            modifier_nodes.iter().filter(has_suffix).map(|&node| get_span(node)).collect()
        };
        MemberSyntax {
            kind,
            span: get_span(node),
            commented_span,
            modifiers: select_spans(&["modifier", "visibility"]),
            annotations: select_spans(&["annotation"]),
        }
    }
}

fn is_comment(node: Node) -> bool {
    node.kind().ends_with("_comment")
}

/// The span of the member at `index` with its comments. `Node::prev_sibling` would take time linear in `siblings`.
fn include_comments(siblings: &[Node], index: usize) -> Span {
    let count_line_breaks_after =
        |index: usize| Some(siblings.get(index + 1)?.start_position().row - siblings[index].end_position().row);
    let is_leading_comment = |&index: &usize| {
        let trails_previous_token = index.checked_sub(1).and_then(count_line_breaks_after) == Some(0);
        is_comment(siblings[index]) && count_line_breaks_after(index) <= Some(usize::from(!trails_previous_token))
    };
    let first = (0..index).rev().take_while(is_leading_comment).last().unwrap_or(index);
    let has_trailing_comment = count_line_breaks_after(index) == Some(0)
        && is_comment(siblings[index + 1])
        && count_line_breaks_after(index + 1) != Some(0);
    Span {
        start: get_span(siblings[first]).start,
        end: get_span(siblings[index + usize::from(has_trailing_comment)]).end,
    }
}
