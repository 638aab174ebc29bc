//! Lowers expressions.

use super::literals;
use super::lowerer::{Lowerer, TypedValue};
use crate::grammar::{FieldName, NodeKind};
use crate::scope::add_dimensions;
use crate::syntax::Node;
use clinit_ir::{Constant, Op, Operator, Primitive, Register, Span, Terminator, Type};

impl<'t> Lowerer<'t> {
    /// `expected` is the target type, which lambdas and generic calls need.
    pub(super) fn lower_expression(&mut self, node: Node<'t>, expected: &Type) -> TypedValue {
        let value = clinit_ir::ensure_stack(|| self.dispatch_expression(node.strip_parentheses(), expected));
        self.emit_boxing(value, expected)
    }

    /// Boxes a primitive if `target` is a reference type (JLS 5.1.7).
    pub(super) fn emit_boxing(&mut self, value: TypedValue, target: &Type) -> TypedValue {
        let (&Type::Primitive(own), Type::Class(..) | Type::Variable(..)) = (&value.ty, target) else { return value };
        let (primitive, register) = (self.resolver.unbox_type(target).unwrap_or(own), self.load_register(&value));
        let boxed = self.emit(Op::Box(primitive), &[register], Span::default());
        TypedValue::from_register(boxed, self.resolver.box_type(&Type::Primitive(primitive)))
    }

    /// Lowers the child of `parent` with `field_name`, which may be absent after a syntax error.
    pub(super) fn lower_operand(&mut self, parent: Node<'t>, field_name: FieldName) -> TypedValue {
        self.lower_optional(parent.child_by_field(field_name), &Type::Unknown)
    }

    pub(super) fn lower_optional(&mut self, node: Option<Node<'t>>, expected: &Type) -> TypedValue {
        match node {
            Some(node) => self.lower_expression(node, expected),
            None => self.emit_unknown(Type::Unknown),
        }
    }

    fn dispatch_expression(&mut self, node: Node<'t>, expected: &Type) -> TypedValue {
        let primitive = |(constant, ty)| TypedValue::constant(constant, Type::Primitive(ty));
        match node.kind() {
            NodeKind::DecimalIntegerLiteral
            | NodeKind::HexIntegerLiteral
            | NodeKind::OctalIntegerLiteral
            | NodeKind::BinaryIntegerLiteral => primitive(literals::parse_integer(node.kind(), node.text())),
            NodeKind::DecimalFloatingPointLiteral | NodeKind::HexFloatingPointLiteral => {
                primitive(literals::parse_float(node.text()))
            }
            NodeKind::True | NodeKind::False => {
                primitive((Constant::boolean(node.kind() == NodeKind::True), Primitive::Boolean))
            }
            NodeKind::CharacterLiteral => {
                let code = literals::parse_quoted(node.text()).chars().next().map_or(0, u32::from);
                primitive((Constant::Int(code.into()), Primitive::Char))
            }
            NodeKind::StringLiteral => {
                TypedValue::constant(literals::parse_string(node.text()), self.resolver.string_type())
            }
            NodeKind::NullLiteral => TypedValue::from_register(self.emit_constant(Constant::Null), Type::Null),
            NodeKind::ClassLiteral => self.lower_class_literal(node),
            NodeKind::This => self.load_enclosing_instance(self.class()),
            NodeKind::Identifier | NodeKind::FieldAccess | NodeKind::ArrayAccess => {
                let resolution = self.resolve_expression(node);
                self.emit_load(&resolution, node.span())
            }
            NodeKind::AssignmentExpression => self.lower_assignment(node),
            NodeKind::UpdateExpression => self.lower_update(node),
            NodeKind::BinaryExpression => self.lower_binary(node),
            NodeKind::UnaryExpression => self.lower_unary(node),
            NodeKind::TernaryExpression => self.lower_conditional(node, expected),
            NodeKind::CastExpression => self.lower_cast(node),
            NodeKind::InstanceofExpression => {
                let value = self.lower_operand(node, FieldName::Left);
                TypedValue::from_register(
                    self.lower_pattern_test(node.child_by_field(FieldName::Pattern).unwrap_or(node), &value),
                    Type::BOOLEAN,
                )
            }
            NodeKind::MethodInvocation => self.lower_invocation(node, expected),
            NodeKind::ObjectCreationExpression => self.lower_instance_creation(node, expected),
            NodeKind::ArrayCreationExpression => self.lower_array_creation(node),
            NodeKind::ArrayInitializer => {
                let element = expected.element_type().unwrap_or(&Type::Unknown);
                let elements: Vec<TypedValue> =
                    node.children().map(|element_node| self.lower_expression(element_node, element)).collect();
                TypedValue::from_register(self.emit_array(expected, &elements, node.span()), expected.clone())
            }
            NodeKind::LambdaExpression | NodeKind::MethodReference => self.lower_function(node, expected).0,
            NodeKind::SwitchExpression => self.lower_switch_expression(node, expected),
            _ => self.emit_unknown(Type::Unknown),
        }
    }

    fn lower_class_literal(&mut self, node: Node<'t>) -> TypedValue {
        let named = self.scope.resolve_type(node.first_child());
        let class = self.resolver.find_platform_type("java.lang.Class").class();
        let ty = class.map_or(Type::Unknown, |class| Type::Class(class, Some([self.resolver.box_type(&named)].into())));
        let op = self.resolver.create_class_literal(&named).map_or(Op::Unknown, Op::Constant);
        TypedValue::from_register(self.emit(op, &[], node.span()), ty)
    }

    fn lower_conditional(&mut self, node: Node<'t>, expected: &Type) -> TypedValue {
        let condition = self.lower_operand(node, FieldName::Condition);
        let (result, [true_block, false_block, end]) = (self.builder().new_register(), self.new_blocks());
        self.emit_branch(&condition, true_block, false_block);
        let [first, second] =
            [(true_block, FieldName::Consequence), (false_block, FieldName::Alternative)].map(|(block, field_name)| {
                self.builder().start_block(block);
                let value = self.lower_optional(node.child_by_field(field_name), expected);
                self.emit_assignment(result, &value);
                self.builder().terminate_block(Terminator::Goto(end));
                value
            });
        self.builder().start_block(end);
        let ty = self.resolver.find_common_type(&first.ty, &second.ty);
        match (condition.as_constant(), first.as_constant(), second.as_constant()) {
            (Some(condition), Some(first), Some(second)) => {
                TypedValue::constant(if condition.is_default() { second } else { first }.clone(), ty)
            }
            _ => TypedValue::from_register(result, ty),
        }
    }

    fn lower_cast(&mut self, node: Node<'t>) -> TypedValue {
        let ty = self.scope.resolve_type(node.child_by_field(FieldName::Type));
        let value = self.lower_optional(node.child_by_field(FieldName::Value), &ty);
        match (&ty, self.resolver.unbox_type(&value.ty)) {
            (&Type::Primitive(to), from) if to >= Primitive::Float || from.is_none_or(|from| !from.widens_to(to)) => {
                self.emit_operator(Operator::Convert(to), &[value], ty, node.span())
            }
            (Type::Class(..) | Type::Array(_), _) if value.as_constant().is_none() && value.ty != ty => {
                let register = self.load_register(&value);
                TypedValue::from_register(self.emit(Op::Cast(ty.clone()), &[register], node.span()), ty)
            }
            _ => TypedValue { ty, ..value },
        }
    }

    fn lower_array_creation(&mut self, node: Node<'t>) -> TypedValue {
        let element = add_dimensions(
            self.scope.resolve_type(node.child_by_field(FieldName::Type)),
            node.child_of_kind(NodeKind::Dimensions),
        );
        if let Some(elements) = node.child_by_field(FieldName::Value) {
            return self.lower_expression(elements, &element);
        }
        let lengths: Vec<TypedValue> = node
            .children_of_kind(NodeKind::DimensionsExpr)
            .map(|length| self.lower_optional(length.last_child(), &Type::INT))
            .collect();
        let lengths: Vec<Register> = lengths.iter().take(255).map(|length| self.load_register(length)).collect();
        let ty = lengths.iter().fold(element, |element, _| element.into_array());
        TypedValue::from_register(self.emit(Op::NewArray(ty.clone()), &lengths, node.span()), ty)
    }

    pub(super) fn emit_array(&mut self, ty: &Type, elements: &[TypedValue], span: Span) -> Register {
        let length = self.emit_constant(Constant::Int(elements.len() as i64));
        let array = self.emit(Op::NewArray(ty.clone()), &[length], span);
        for (element_node, index) in elements.iter().zip(0..) {
            let operands = [array, self.emit_constant(Constant::Int(index)), self.load_register(element_node)];
            self.emit_effect(Op::PutElement, &operands, span);
        }
        array
    }
}
