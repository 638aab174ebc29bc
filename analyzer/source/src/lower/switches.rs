//! Lowers switches and patterns.

use super::lowerer::{ControlScope, Lowerer, TypedValue};
use crate::grammar::{FieldName, NodeKind};
use crate::syntax::Node;
use clinit_ir::{AccessFlags, BlockId, Constant, Op, Operator, Register, Terminator, Type};

impl<'t> Lowerer<'t> {
    pub(super) fn lower_switch_statement(&mut self, node: Node<'t>) {
        let [break_target] = self.new_blocks();
        self.with_control_scope(ControlScope::Switch { break_target }, |this| {
            this.with_scope(|this| this.lower_switch(node, break_target, false))
        });
        self.builder().start_block(break_target);
    }

    pub(super) fn lower_switch_expression(&mut self, node: Node<'t>, expected: &Type) -> TypedValue {
        let (result, [break_target]) = (self.builder().new_register(), self.new_blocks());
        let control_scope = ControlScope::SwitchExpression { break_target, result, ty: expected.clone() };
        let finished = self.with_control_scope(control_scope, |this| {
            this.with_scope(|this| this.lower_switch(node, break_target, true))
        });
        self.builder().start_block(break_target);
        match finished {
            Some(ControlScope::SwitchExpression { ty, .. }) => TypedValue::from_register(result, ty),
            _ => TypedValue::from_register(result, Type::Unknown),
        }
    }

    pub(super) fn lower_yield(&mut self, value: Option<Node<'t>>) {
        let is_target = |control_scope: &ControlScope| matches!(control_scope, ControlScope::SwitchExpression { .. });
        let Some(depth) = self.frame().control_scopes.iter().rposition(is_target) else { return };
        let ControlScope::SwitchExpression { break_target, result, ty } = self.frame().control_scopes[depth].clone()
        else {
            return;
        };
        let value = self.lower_optional(value, &ty);
        self.emit_assignment(result, &value);
        if matches!(ty, Type::Unknown | Type::Null) {
            self.frame().control_scopes[depth] = ControlScope::SwitchExpression { break_target, result, ty: value.ty };
        }
        self.unwind_to_depth(depth);
        self.builder().terminate_block(Terminator::Goto(break_target));
    }

    fn lower_switch(&mut self, node: Node<'t>, break_target: BlockId, is_expression: bool) {
        let selector = self.lower_operand(node, FieldName::Condition);
        let arms: Vec<(Node, BlockId)> =
            node.field_children(FieldName::Body).map(|arm| (arm, self.builder().new_block())).collect();
        let labels: Vec<(Node, BlockId)> = arms
            .iter()
            .flat_map(|&(arm, block)| arm.children_of_kind(NodeKind::SwitchLabel).map(move |label| (label, block)))
            .collect();
        let default = labels.iter().find(|(label, _)| label.text().ends_with("default")).map(|label| label.1);
        // A block that is never entered throws, as an exhaustive switch does.
        let has_patterns = labels.iter().any(|(label, _)| label.child_of_kind(NodeKind::Pattern).is_some());
        let default = default
            .unwrap_or_else(|| if is_expression || has_patterns { self.builder().new_block() } else { break_target });
        let mut bindings = Vec::new();
        if has_patterns {
            for &(label, block) in &labels {
                let declared = self.frame().locals.len();
                self.lower_label_test(label, &selector, block);
                bindings.push((block, self.frame().locals.split_off(declared)));
            }
            self.builder().terminate_block(Terminator::Goto(default));
        } else {
            self.emit_switch_dispatch(node, &selector, &labels, default);
        }
        for (arm, block) in arms {
            self.builder().start_block(block);
            let bound = bindings.extract_if(.., |(target, _)| *target == block).flat_map(|(_, locals)| locals);
            self.frame().locals.extend(bound);
            for statement in arm.children().filter(|child| child.kind() != NodeKind::SwitchLabel) {
                if is_expression
                    && arm.kind() == NodeKind::SwitchRule
                    && statement.kind() == NodeKind::ExpressionStatement
                {
                    self.lower_yield(statement.first_child());
                } else {
                    self.lower_statement(statement);
                }
            }
            if arm.kind() == NodeKind::SwitchRule {
                self.builder().terminate_block(Terminator::Goto(break_target));
            }
        }
    }

    fn emit_switch_dispatch(
        &mut self,
        node: Node<'t>,
        selector: &TypedValue,
        labels: &[(Node<'t>, BlockId)],
        default: BlockId,
    ) {
        let span = node.child_by_field(FieldName::Condition).unwrap_or(node).span();
        let is_enum =
            selector.ty.class().filter(|&class| self.resolver.header(class).flags.contains(AccessFlags::ENUM));
        let mut cases: Vec<(Option<Constant>, BlockId)> = Vec::new();
        for &(label, block) in labels {
            cases.extend(label.children().map(|case| (self.evaluate_case(case, is_enum.is_some()), block)));
        }
        let mut value = self.load_register(selector);
        if cases.iter().any(|case| case.0.is_none()) {
            value = self.emit(Op::Unknown, &[], span);
        } else if let Some(class) = is_enum {
            // javac maps the constants of another file's enum to numbers through a table.
            if !self.scope.class.class_ids.contains(&class) && !cases.iter().any(|case| case.0 == Some(Constant::Null))
            {
                self.emit_effect(Op::SwitchTable(class), &[], span);
            }
            let mut names = Vec::new();
            for (label, _) in &mut cases {
                let index = if *label == Some(Constant::Null) { -1 } else { names.len() as i64 };
                names.extend(label.replace(Constant::Int(index)).filter(|_| index >= 0));
            }
            value = self.emit_label_match(names, value, span);
        }
        let cases = cases.into_iter().map(|(case, block)| (case.unwrap_or(Constant::Null), block)).collect();
        self.builder().terminate_block(Terminator::Switch { value, cases, default });
    }

    /// An enum constant is represented by its name.
    fn evaluate_case(&mut self, case: Node<'t>, is_enum: bool) -> Option<Constant> {
        match case.kind() {
            NodeKind::NullLiteral => Some(Constant::Null),
            _ if is_enum => Some(Constant::Str(case.child_by_field(FieldName::Field).unwrap_or(case).text().into())),
            _ => self.lower_expression(case, &Type::Unknown).as_constant().cloned(),
        }
    }

    fn emit_label_match(&mut self, labels: Vec<Constant>, selector: Register, span: clinit_ir::Span) -> Register {
        let first_index = self.emit_constant(Constant::Int(0));
        self.emit(Op::MatchLabel(labels.into()), &[selector, first_index], span)
    }

    /// Whether `selector` matches a constant among the labels of a pattern switch.
    fn lower_constant_test(&mut self, case: Node<'t>, selector: &TypedValue) -> Register {
        let is_enum = selector.ty.class().is_some_and(|class| {
            let flags = self.resolver.header(class).flags;
            flags.contains(AccessFlags::ENUM)
                || (flags.contains(AccessFlags::INTERFACE) && case.kind() == NodeKind::FieldAccess)
        });
        let (span, register) = (case.span(), self.load_register(selector));
        let operands = match self.evaluate_case(case, is_enum) {
            Some(Constant::Null) => [register, self.emit_constant(Constant::Null)],
            Some(label) => [self.emit_label_match(vec![label], register, span), self.emit_constant(Constant::Int(0))],
            None => return self.emit(Op::Unknown, &[], span),
        };
        self.emit(Op::Compute(Operator::Equal), &operands, span)
    }

    /// Jumps to `arm` if the label matches, and otherwise falls through.
    fn lower_label_test(&mut self, label: Node<'t>, selector: &TypedValue, arm: BlockId) {
        let [guarded, failed] = self.new_blocks();
        for case in label.children().filter(|case| case.kind() != NodeKind::Guard) {
            let condition = match case.first_child().filter(|_| case.kind() == NodeKind::Pattern) {
                Some(pattern) => self.lower_pattern_test(pattern, selector),
                None => self.lower_constant_test(case, selector),
            };
            let [false_target] = self.new_blocks();
            self.builder().terminate_block(Terminator::Branch { condition, true_target: guarded, false_target });
            self.builder().start_block(false_target);
        }
        self.builder().terminate_block(Terminator::Goto(failed));
        self.builder().start_block(guarded);
        let always = TypedValue::constant(Constant::boolean(true), Type::BOOLEAN);
        let guard = label
            .child_of_kind(NodeKind::Guard)
            .map_or(always, |guard| self.lower_optional(guard.first_child(), &Type::BOOLEAN));
        self.emit_branch(&guard, arm, failed);
        self.builder().start_block(failed);
    }

    /// Declares the variables of a pattern or `instanceof`, and returns whether it matches.
    pub(super) fn lower_pattern_test(&mut self, pattern: Node<'t>, value: &TypedValue) -> Register {
        let mut parts = pattern
            .children()
            .filter(|part| part.kind() != NodeKind::Modifiers && part.field_name() != FieldName::Left);
        let declared = self.scope.resolve_type(parts.next());
        let (register, class) = (self.load_register(value), declared.class());
        let test = match &declared {
            Type::Class(..) | Type::Array(_) | Type::Missing(_) => Op::InstanceOf(declared.clone()),
            // `var`, `_` and a primitive type match whatever a record component can hold.
            _ if declared == value.ty || declared == Type::Unknown => Op::Constant(Constant::boolean(true)),
            _ => Op::Unknown,
        };
        let is_match = self.emit(test, &[register], pattern.span());
        let matched =
            TypedValue::from_register(register, if declared == Type::Unknown { value.ty.clone() } else { declared });
        match parts.next() {
            Some(components) if components.kind() == NodeKind::RecordPatternBody => {
                let fields = class.map_or(&[][..], |class| self.resolver.fields(class));
                let mut accessors = fields.iter().filter(|field| !field.flags.contains(AccessFlags::STATIC));
                let [end] = self.new_blocks();
                for component in components.children() {
                    let [next] = self.new_blocks();
                    self.builder().terminate_block(Terminator::Branch {
                        condition: is_match,
                        true_target: next,
                        false_target: end,
                    });
                    self.builder().start_block(next);
                    let value = match accessors.next() {
                        Some(field) => self.emit_implicit_call(&matched, field.name, component.span()),
                        None => self.emit_unknown(Type::Unknown),
                    };
                    let mut is_component_match = clinit_ir::ensure_stack(|| self.lower_pattern_test(component, &value));
                    if self.is_unconditional_pattern(component, &value.ty) {
                        is_component_match = self.emit_constant(Constant::boolean(true));
                    }
                    self.builder().emit(Some(is_match), Op::Copy, &[is_component_match], component.span());
                }
                self.builder().start_block(end);
            }
            Some(name) => self.declare_local(name.name(), matched.ty.clone(), Some(&matched)),
            None => {}
        }
        is_match
    }

    /// Whether the pattern matches every value of the type, `null` included (JLS 14.30.3).
    fn is_unconditional_pattern(&self, pattern: Node<'t>, ty: &Type) -> bool {
        let declared = self.scope.resolve_type(pattern.children().find(|part| part.kind() != NodeKind::Modifiers));
        pattern.child_of_kind(NodeKind::RecordPatternBody).is_none()
            && declared.class().is_some_and(|declared| {
                self.resolver.is_object(declared)
                    || ty.class().is_some_and(|class| self.resolver.is_subclass(class, declared))
            })
    }
}
