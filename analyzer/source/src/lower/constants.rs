//! Evaluates constant variables (JLS 4.12.4) and the arguments of annotations.

use super::lowerer::Lowerer;
use crate::class::SourceClass;
use crate::file::collect_members;
use crate::grammar::{FieldName, NodeKind};
use crate::scope::TypeScope;
use crate::syntax::Node;
use clinit_ir::{Annotation, Constant, Field, LoweredMethod, MethodCode, Name, Op, Operator, Span, Type, name};

impl SourceClass<'_> {
    pub fn evaluate_annotations(self) -> Vec<Annotation> {
        let scope = TypeScope { is_in_header: true, ..TypeScope::new(self) };
        self.file.header_node(self.index).map_or_else(Vec::new, |node| evaluate_annotations(&scope, node))
    }

    /// The annotations on the member whose name is at `span`.
    pub fn evaluate_member_annotations(self, span: Span) -> Vec<Annotation> {
        let extent = self.extent();
        let Some(member) = extent.find_member_at(span.start) else { return Vec::new() };
        let tree = self.file.parse_declarations(std::iter::once(&extent.members[member]));
        collect_members(tree.root(self.file.code()))
            .first()
            .map_or_else(Vec::new, |&node| evaluate_annotations(&TypeScope::new(self), node))
    }

    /// The value of `field` if its initializer is a constant expression, and the member names that it depends on.
    /// `Null`, which no constant can be, represents a constant that depends on a missing class.
    pub fn evaluate_constant(self, field: &Field) -> (Option<Constant>, Box<[Name]>) {
        let extent = self.extent();
        let member = extent.find_member_at(field.span.start).map(|index| &extent.members[index]);
        let Some(member) = member.filter(|member| member.has_initializer()) else { return Default::default() };
        let tree = match member.may_have_multiple_declarators {
            true => self.file.parse_constant_declarator(field.span.start),
            false => self.file.parse_members(std::iter::once(member)),
        };
        let nodes = collect_members(tree.root(self.file.code()));
        let mut declarators = nodes.iter().flat_map(|node| node.children_by_field(FieldName::Declarator));
        let declarator = declarators.find(|declarator| declarator.span().start == field.span.start);
        let initializer = declarator
            .and_then(|declarator| declarator.child_by_field(FieldName::Value))
            .filter(|&value| may_be_constant(value));
        let mut lowerer = create_evaluator(&TypeScope::new(self));
        let value =
            initializer.and_then(|initializer| lowerer.lower_expression(initializer, &field.ty).as_constant().cloned());
        let converted = match field.ty {
            Type::Primitive(ty) => value.and_then(|value| Operator::Convert(ty).fold(&[&value])),
            _ => value,
        };
        let LoweredMethod { code, name_dependencies, .. } = lowerer.finish();
        (converted.or_else(|| depends_only_on_unresolved_names(&code).then_some(Constant::Null)), name_dependencies)
    }
}

fn depends_only_on_unresolved_names(code: &MethodCode) -> bool {
    let ops = || code.instructions().map(|instruction| &instruction.op);
    ops().any(|op| *op == Op::Unresolved)
        && ops().all(|op| matches!(op, Op::Unresolved | Op::Constant(_) | Op::Compute(_) | Op::Copy))
}

fn may_be_constant(expression: Node) -> bool {
    use NodeKind::*;
    !expression
        .descendants()
        .any(|node| matches!(node.kind(), MethodInvocation | ObjectCreationExpression | SwitchExpression))
}

fn create_evaluator<'t>(scope: &TypeScope<'t>) -> Lowerer<'t> {
    let mut lowerer = Lowerer::new(scope.clone());
    lowerer.push_frame([], Type::Void);
    lowerer
}

fn evaluate_annotations<'t>(scope: &TypeScope<'t>, declaration: Node<'t>) -> Vec<Annotation> {
    let modifiers = declaration.child_of_kind(NodeKind::Modifiers).into_iter().flat_map(Node::children);
    let read = |node: Node<'t>| {
        let name = node.child_by_field(FieldName::Name)?;
        let mut elements = Vec::new();
        for argument in node.field_children(FieldName::Arguments) {
            let key = argument.child_by_field(FieldName::Key).map_or(name!("value"), Node::name);
            let value = if argument.kind() == NodeKind::ElementValuePair {
                argument.child_by_field(FieldName::Value)?
            } else {
                argument
            };
            let is_array = value.kind() == NodeKind::ElementValueArrayInitializer;
            let items: Vec<Node> = if is_array { value.children().collect() } else { vec![value] };
            elements.extend(items.into_iter().filter_map(|item| Some((key, evaluate_element(scope, item)?))));
        }
        Some(Annotation { simple_name: name.child_by_field(FieldName::Name).unwrap_or(name).name(), elements })
    };
    modifiers.filter_map(read).collect()
}

fn evaluate_element<'t>(scope: &TypeScope<'t>, node: Node<'t>) -> Option<Constant> {
    if node.kind() == NodeKind::ClassLiteral {
        return scope.class.resolver.create_class_literal(&scope.resolve_type(node.first_child()));
    }
    let constant = create_evaluator(scope).lower_expression(node, &Type::Unknown).as_constant().cloned();
    let is_name = matches!(node.kind(), NodeKind::Identifier | NodeKind::FieldAccess);
    constant
        .or_else(|| is_name.then(|| Constant::Str(node.child_by_field(FieldName::Field).unwrap_or(node).text().into())))
}
