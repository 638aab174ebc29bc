//! The calls and instance creations in an expression.

use super::{FileStructure, get_span, list_children};
use clinit_ir::{ClassId, Name, Span};
use tree_sitter::Node;

/// A method call, method reference or instance creation.
pub struct Invocation {
    pub span: Span,
    /// The class that is named or, without a qualifier, enclosing. `None` if the receiver is an expression, and
    /// `ClassId::UNKNOWN` for a missing or anonymous class.
    pub class: Option<ClassId>,
    /// `None` for a constructor.
    pub method: Option<Name>,
    pub argument_count: usize,
}

impl FileStructure<'_> {
    /// The invocations within `span`, those in lambda bodies included, outermost first.
    pub fn list_invocations(&self, span: Span) -> Vec<Invocation> {
        self.list_nodes(span).into_iter().filter_map(|node| self.read_invocation(node)).collect()
    }

    fn read_invocation(&self, node: Node) -> Option<Invocation> {
        let span = get_span(node);
        let resolve_receiver = |receiver: Node| {
            let is_name = matches!(receiver.kind(), "identifier" | "field_access" | "type_identifier" | "generic_type");
            let is_field = || self.list_field_references(get_span(receiver)).iter().any(|it| it.field.is_some());
            self.resolve_class(receiver).or_else(|| (is_name && !is_field()).then_some(ClassId::UNKNOWN))
        };
        let (class, method) = match node.kind() {
            "object_creation_expression" => {
                let is_anonymous = list_children(node).iter().any(|child| child.kind() == "class_body");
                let class = self.resolve_class(node.child_by_field_name("type")?).filter(|_| !is_anonymous);
                (class.or(Some(ClassId::UNKNOWN)), None)
            }
            "method_invocation" => {
                let receiver = node.child_by_field_name("object");
                let class = receiver.map_or_else(|| Some(self.find_class_at(span.start).id), resolve_receiver);
                (class, node.child_by_field_name("name"))
            }
            "method_reference" => {
                (resolve_receiver(node.named_child(0)?), list_children(node).get(1..)?.last().copied())
            }
            _ => return None,
        };
        let arguments = node.child_by_field_name("arguments").map(list_children).unwrap_or_default();
        let argument_count = arguments.iter().filter(|argument| !argument.is_extra()).count();
        Some(Invocation { span, class, method: method.map(|name| self.get_text(name).into()), argument_count })
    }
}
