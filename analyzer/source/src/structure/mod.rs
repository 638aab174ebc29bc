//! The declarations and name references of a whole file, as plain data for code that edits it.
//!
//! Unlike lowering, this parses the entire file and keeps comments, so it is used only on request.

mod invocations;
mod members;
mod references;

pub use invocations::Invocation;
pub use members::{FieldSyntax, MemberSyntax, MemberSyntaxKind, VariableSyntax};
pub use references::{FieldAccess, FieldReference};

use crate::class::SourceClass;
use crate::syntax::run_parser;
use clinit_ir::{ClassId, Name, Span};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use tree_sitter::{Node, Tree};

pub struct FileStructure<'p> {
    /// Any class of the file.
    class: SourceClass<'p>,
    tree: Tree,
    /// The offsets of the pattern variables of each name.
    pattern_variables: OnceCell<FxHashMap<Name, Vec<u32>>>,
}

impl<'p> FileStructure<'p> {
    /// Parses the file of `class`. `None` if it has a syntax error.
    pub fn parse(class: SourceClass<'p>) -> Option<Self> {
        let tree = run_parser(class.file.code().as_bytes());
        (!tree.root_node().has_error()).then_some(Self { class, tree, pattern_variables: OnceCell::new() })
    }

    /// The named nodes that lie within `span`, in preorder.
    fn list_nodes(&self, span: Span) -> Vec<Node<'_>> {
        let innermost = self.tree.root_node().named_descendant_for_byte_range(span.start as usize, span.end as usize);
        let (mut nodes, mut pending) = (Vec::new(), Vec::from_iter(innermost));
        while let Some(node) = pending.pop() {
            let node_span = get_span(node);
            if span.start < node_span.end && node_span.start < span.end {
                nodes.extend((span.start <= node_span.start && node_span.end <= span.end).then_some(node));
                pending.extend(list_children(node).into_iter().rev());
            }
        }
        nodes
    }

    /// The ancestors of `node`, innermost first. `Node::parent` would descend from the root for each of them.
    fn list_ancestors<'t>(&'t self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        let path = std::iter::successors(Some(self.tree.root_node()), |it| it.child_with_descendant(node));
        Vec::from_iter(path.take_while(|&ancestor| ancestor != node)).into_iter().rev()
    }

    fn get_text(&self, node: Node) -> &'p str {
        self.class.file.slice(get_span(node))
    }

    /// The innermost class whose body contains `offset`, or else the first class of the file.
    fn find_class_at(&self, offset: u32) -> SourceClass<'p> {
        self.class.sibling(self.class.file.outline.find_type_at(offset).unwrap_or(0))
    }

    /// The class that `node` names, if it is a simple or qualified name.
    fn resolve_class(&self, node: Node) -> Option<ClassId> {
        let node = if node.kind() == "generic_type" { node.named_child(0)? } else { node };
        let name: String = self.get_text(node).split_whitespace().collect();
        let is_name = name.chars().all(|character| character.is_alphanumeric() || "._$".contains(character));
        let offset = get_span(node).start;
        is_name.then(|| self.find_class_at(offset).resolve_class_name(&name, offset))?
    }
}

fn get_span(node: Node) -> Span {
    Span { start: node.start_byte() as u32, end: node.end_byte() as u32 }
}

fn list_children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// Whether `node` is the child of `parent` in the grammar's `field`.
fn is_child_in_field(parent: Node, field: &str, node: Node) -> bool {
    parent.child_by_field_name(field) == Some(node)
}
