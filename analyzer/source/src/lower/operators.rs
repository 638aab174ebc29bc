//! Lowers unary, binary and assignment operators, folding constant expressions.

use super::lowerer::{Lowerer, TypedValue};
use crate::grammar::FieldName;
use crate::syntax::Node;
use clinit_ir::{Constant, Op, Operator, Primitive, Span, Type};
use smallvec::SmallVec;

impl<'t> Lowerer<'t> {
    pub(super) fn emit_operator(
        &mut self,
        operator: Operator,
        operands: &[TypedValue],
        ty: Type,
        span: Span,
    ) -> TypedValue {
        let constants: Option<SmallVec<&Constant, 2>> = operands.iter().map(TypedValue::as_constant).collect();
        if let Some(folded) = constants.and_then(|constants| operator.fold(&constants)) {
            return TypedValue::constant(folded, ty);
        }
        let registers: SmallVec<_, 2> = operands.iter().map(|operand| self.load_register(operand)).collect();
        TypedValue::from_register(self.emit(Op::Compute(operator), &registers, span), ty)
    }

    pub(super) fn lower_binary(&mut self, node: Node<'t>) -> TypedValue {
        let left = self.lower_operand(node, FieldName::Left);
        let symbol = node.child_by_field(FieldName::Operator).map_or("", Node::text);
        if symbol != "&&" && symbol != "||" {
            let right = self.lower_operand(node, FieldName::Right);
            return self.emit_binary_operator(symbol, left, right, node.span());
        }
        let short_circuit_value = TypedValue::constant(Constant::boolean(symbol == "||"), Type::BOOLEAN);
        let (result, [right_block, end]) = (self.builder().new_register(), self.new_blocks());
        self.emit_assignment(result, &short_circuit_value);
        if symbol == "&&" {
            self.emit_branch(&left, right_block, end)
        } else {
            self.emit_branch(&left, end, right_block)
        }
        self.builder().start_block(right_block);
        let right = self.lower_operand(node, FieldName::Right);
        self.emit_assignment(result, &right);
        self.builder().start_block(end);
        match (left.as_constant(), right.as_constant()) {
            (Some(_), Some(_)) if left.as_constant() == short_circuit_value.as_constant() => short_circuit_value,
            (Some(_), Some(_)) => right,
            _ => TypedValue::from_register(result, Type::BOOLEAN),
        }
    }

    fn emit_binary_operator(&mut self, symbol: &str, left: TypedValue, right: TypedValue, span: Span) -> TypedValue {
        if symbol == "+" && (self.resolver.is_string(&left.ty) || self.resolver.is_string(&right.ty)) {
            let parts = [left, right].map(|part| match self.resolver.unbox_type(&part.ty) {
                Some(ty @ (Primitive::Char | Primitive::Boolean)) => {
                    self.emit_operator(Operator::ToString(ty), &[part], Type::Unknown, span)
                }
                Some(ty @ (Primitive::Float | Primitive::Double)) => {
                    self.emit_operator(Operator::Convert(ty), &[part], Type::Unknown, span)
                }
                _ => part,
            });
            return self.emit_operator(Operator::Concat, &parts, self.resolver.string_type(), span);
        }
        let is_shift = matches!(symbol, "<<" | ">>" | ">>>");
        let promoted = match (self.resolver.unbox_type(&left.ty), self.resolver.unbox_type(&right.ty)) {
            (Some(Primitive::Boolean), _) | (_, Some(Primitive::Boolean)) => Some(Primitive::Boolean),
            (Some(left), _) if is_shift => Some(left.max(Primitive::Int)),
            (Some(left), Some(right)) => Some(left.max(right).max(Primitive::Int)),
            _ => None,
        };
        let (operand_type, numeric_type) =
            (promoted.unwrap_or(Primitive::Long), promoted.map_or(Type::Unknown, Type::Primitive));
        let (operator, ty) = match symbol {
            "+" => (Operator::Add(operand_type), numeric_type),
            "-" => (Operator::Subtract(operand_type), numeric_type),
            "*" => (Operator::Multiply(operand_type), numeric_type),
            "/" => (Operator::Divide(operand_type), numeric_type),
            "%" => (Operator::Remainder(operand_type), numeric_type),
            "<<" => (Operator::ShiftLeft(operand_type), numeric_type),
            ">>" => (Operator::ShiftRight(operand_type), numeric_type),
            ">>>" => (Operator::ShiftRightUnsigned(operand_type), numeric_type),
            "&" => (Operator::And, numeric_type),
            "|" => (Operator::Or, numeric_type),
            "^" => (Operator::Xor, numeric_type),
            "==" => (Operator::Equal, Type::BOOLEAN),
            "!=" => (Operator::NotEqual, Type::BOOLEAN),
            "<" => (Operator::Less, Type::BOOLEAN),
            "<=" => (Operator::LessOrEqual, Type::BOOLEAN),
            ">" => (Operator::Greater, Type::BOOLEAN),
            ">=" => (Operator::GreaterOrEqual, Type::BOOLEAN),
            _ => return self.emit_unknown(Type::Unknown),
        };
        self.emit_operator(operator, &[left, right], ty, span)
    }

    pub(super) fn lower_unary(&mut self, node: Node<'t>) -> TypedValue {
        let operand = self.lower_operand(node, FieldName::Operand);
        let int = |value| TypedValue::constant(Constant::Int(value), Type::INT);
        match node.text().chars().next() {
            Some('!') => self.emit_binary_operator("==", operand, int(0), node.span()),
            Some('~') => self.emit_binary_operator("^", operand, int(-1), node.span()),
            Some('-') => self.emit_binary_operator("-", int(0), operand, node.span()),
            _ => operand,
        }
    }

    pub(super) fn lower_assignment(&mut self, node: Node<'t>) -> TypedValue {
        let Some(left) = node.child_by_field(FieldName::Left) else { return self.emit_unknown(Type::Unknown) };
        let target = self.resolve_expression(left.strip_parentheses());
        let value =
            match node.child_by_field(FieldName::Operator).and_then(|operator| operator.text().strip_suffix('=')) {
                Some("") | None => self.lower_optional(node.child_by_field(FieldName::Right), &target.ty()),
                Some(symbol) => {
                    let old = self.emit_load(&target, left.span());
                    let right = self.lower_operand(node, FieldName::Right);
                    let result = self.emit_binary_operator(symbol, old, right, node.span());
                    self.emit_narrowing(result, &target.ty(), node.span())
                }
            };
        self.emit_store(&target, &value, left.span());
        TypedValue::from_register(self.load_register(&value), target.ty())
    }

    /// The implicit cast of a compound assignment (JLS 15.26.2).
    fn emit_narrowing(&mut self, value: TypedValue, target: &Type, span: Span) -> TypedValue {
        let narrowed = match self.resolver.unbox_type(target).map(Type::Primitive) {
            Some(ty @ Type::Primitive(primitive)) if ty != value.ty => {
                self.emit_operator(Operator::Convert(primitive), &[value], ty, span)
            }
            _ => value,
        };
        self.emit_boxing(narrowed, target)
    }

    pub(super) fn lower_update(&mut self, node: Node<'t>) -> TypedValue {
        let Some(operand) = node.first_child() else { return self.emit_unknown(Type::Unknown) };
        let target = self.resolve_expression(operand.strip_parentheses());
        let (before, old) = (self.builder().new_register(), self.emit_load(&target, operand.span()));
        self.emit_assignment(before, &old);
        let is_prefix = node.span().start < operand.span().start;
        let is_increment = if is_prefix { node.text().starts_with('+') } else { node.text().ends_with('+') };
        let step = TypedValue::constant(Constant::Int(if is_increment { 1 } else { -1 }), Type::INT);
        let new = self.emit_binary_operator("+", old, step, node.span());
        let new = self.emit_narrowing(new, &target.ty(), node.span());
        self.emit_store(&target, &new, operand.span());
        TypedValue::from_register(if is_prefix { self.load_register(&new) } else { before }, target.ty())
    }
}
