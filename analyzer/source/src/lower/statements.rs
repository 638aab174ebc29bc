//! Lowers statements.

use super::lowerer::{ControlScope, Lowerer, TypedValue};
use crate::declarations::parse_modifiers;
use crate::grammar::{FieldName, NodeKind};
use crate::syntax::Node;
use clinit_ir::{AccessFlags, BlockId, Constant, Name, Op, Operator, Primitive, Terminator, Type, name};

const MAX_LOOP_DEPTH: usize = 200;

impl<'t> Lowerer<'t> {
    pub(super) fn lower_statement(&mut self, node: Node<'t>) {
        clinit_ir::ensure_stack(|| self.dispatch_statement(node, None));
    }

    pub(super) fn lower_body(&mut self, parent: Node<'t>, field_name: FieldName) {
        parent
            .child_by_field(field_name)
            .into_iter()
            .for_each(|body| self.with_scope(|this| this.lower_statement(body)));
    }

    fn dispatch_statement(&mut self, node: Node<'t>, label: Option<Name>) {
        match node.kind() {
            NodeKind::Block => {
                self.with_scope(|this| node.children().for_each(|statement| this.lower_statement(statement)))
            }
            NodeKind::ExpressionStatement => match node.child_of_kind(NodeKind::SwitchExpression) {
                // The grammar may parse a switch statement and a stray `;` this way.
                Some(switch) => self.lower_switch_statement(switch),
                None => _ = self.lower_optional(node.first_child(), &Type::Unknown),
            },
            NodeKind::LocalVariableDeclaration => node
                .children_by_field(FieldName::Declarator)
                .for_each(|declarator| self.lower_local_variable(node, declarator)),
            NodeKind::IfStatement => self.lower_if(node),
            NodeKind::WhileStatement | NodeKind::ForStatement => {
                self.with_scope(|this| this.lower_conditional_loop(node, label))
            }
            NodeKind::DoStatement => self.lower_do_loop(node, label),
            NodeKind::EnhancedForStatement => self.with_scope(|this| this.lower_enhanced_for(node, label)),
            NodeKind::LabeledStatement => self.lower_labeled(node),
            NodeKind::BreakStatement | NodeKind::ContinueStatement => self.lower_jump(node),
            NodeKind::ReturnStatement => {
                let return_type = self.frame().return_type.clone();
                let value = node.first_child().map(|value| self.lower_expression(value, &return_type));
                self.emit_return(value.as_ref());
            }
            NodeKind::YieldStatement => self.lower_yield(node.first_child()),
            NodeKind::ThrowStatement => {
                let exception = self.lower_optional(node.first_child(), &Type::Unknown);
                let exception = self.load_register(&exception);
                self.builder().terminate_block(Terminator::Throw(Some(exception)));
            }
            NodeKind::SwitchExpression => self.lower_switch_statement(node),
            NodeKind::SynchronizedStatement => self.lower_synchronized(node),
            NodeKind::TryStatement | NodeKind::TryWithResourcesStatement => self.lower_try(node),
            NodeKind::ExplicitConstructorInvocation => self.lower_constructor_invocation(
                Some(node),
                node.child_by_field(FieldName::Constructor).unwrap_or(node).span(),
            ),
            NodeKind::ClassDeclaration => {
                _ = node.child_by_field(FieldName::Body).and_then(|body| self.declare_local_class(body))
            }
            // Assertions are disabled by default, on a JVM and in an image.
            _ => {}
        }
    }

    pub(super) fn new_blocks<const N: usize>(&mut self) -> [BlockId; N] {
        std::array::from_fn(|_| self.builder().new_block())
    }

    pub(super) fn emit_branch(&mut self, condition: &TypedValue, true_target: BlockId, false_target: BlockId) {
        let terminator = match condition.as_constant() {
            Some(constant) => Terminator::Goto(if constant.is_default() { false_target } else { true_target }),
            None => Terminator::Branch { condition: self.load_register(condition), true_target, false_target },
        };
        self.builder().terminate_block(terminator);
    }

    pub(super) fn lower_local_variable(&mut self, declaration: Node<'t>, declarator: Node<'t>) {
        let Some(name) = declarator.child_by_field(FieldName::Name).map(Node::name) else { return };
        let declared = self.scope.resolve_declared_type(declaration.child_by_field(FieldName::Type), declarator);
        let value = declarator.child_by_field(FieldName::Value).map(|value| self.lower_expression(value, &declared));
        let ty = value.as_ref().filter(|_| declared == Type::Unknown).map_or(declared, |value| value.ty.clone());
        match value {
            Some(value)
                if value.as_constant().is_some() && parse_modifiers(declaration).contains(AccessFlags::FINAL) =>
            {
                self.frame().locals.push((name, TypedValue { ty, ..value }));
            }
            _ => self.declare_local(name, ty, value.as_ref()),
        }
    }

    fn lower_if(&mut self, node: Node<'t>) {
        let declared = self.frame().locals.len();
        let condition = self.lower_operand(node, FieldName::Condition);
        let [true_target, false_target, end] = self.new_blocks();
        let alternative = node.child_by_field(FieldName::Alternative);
        self.emit_branch(&condition, true_target, if alternative.is_some() { false_target } else { end });
        self.builder().start_block(true_target);
        self.lower_body(node, FieldName::Consequence);
        // A pattern variable outlives the statement only if its test is negated (JLS 6.3.2.2).
        let is_negation = |part: Node| part.kind() == NodeKind::UnaryExpression;
        if self.frame().locals.len() > declared
            && !node.child_by_field(FieldName::Condition).is_some_and(|test| test.descendants().any(is_negation))
        {
            self.frame().locals.truncate(declared);
        }
        if alternative.is_some() {
            self.builder().terminate_block(Terminator::Goto(end));
            self.builder().start_block(false_target);
            self.lower_body(node, FieldName::Alternative);
        }
        self.builder().start_block(end);
    }

    pub(super) fn with_control_scope(
        &mut self,
        control_scope: ControlScope<'t>,
        lower: impl FnOnce(&mut Self),
    ) -> Option<ControlScope<'t>> {
        self.frame().control_scopes.push(control_scope);
        lower(self);
        self.frame().control_scopes.pop()
    }

    fn lower_loop_body(
        &mut self,
        node: Node<'t>,
        label: Option<Name>,
        break_target: BlockId,
        continue_target: BlockId,
    ) {
        if self.frame().control_scopes.len() < MAX_LOOP_DEPTH {
            self.with_control_scope(ControlScope::Loop { label, break_target, continue_target }, |this| {
                this.lower_body(node, FieldName::Body)
            });
        } else {
            let message = format!("loops that are nested more than {MAX_LOOP_DEPTH} deep are skipped");
            self.resolver.report_problem(self.class(), message);
        }
        self.builder().start_block(continue_target);
    }

    fn lower_conditional_loop(&mut self, node: Node<'t>, label: Option<Name>) {
        for start in node.children_by_field(FieldName::Init) {
            if start.kind() == NodeKind::LocalVariableDeclaration {
                self.lower_statement(start);
            } else {
                self.lower_expression(start, &Type::Unknown);
            }
        }
        let [header, body, continue_target, break_target] = self.new_blocks();
        self.builder().start_block(header);
        if let Some(condition) = node.child_by_field(FieldName::Condition) {
            let condition = self.lower_expression(condition, &Type::BOOLEAN);
            self.emit_branch(&condition, body, break_target);
        }
        self.builder().start_block(body);
        self.lower_loop_body(node, label, break_target, continue_target);
        node.children_by_field(FieldName::Update).for_each(|update| _ = self.lower_expression(update, &Type::Unknown));
        self.builder().terminate_block(Terminator::Goto(header));
        self.builder().start_block(break_target);
    }

    fn lower_do_loop(&mut self, node: Node<'t>, label: Option<Name>) {
        let [body, continue_target, break_target] = self.new_blocks();
        self.builder().start_block(body);
        self.lower_loop_body(node, label, break_target, continue_target);
        let condition = self.lower_operand(node, FieldName::Condition);
        self.emit_branch(&condition, body, break_target);
        self.builder().start_block(break_target);
    }

    /// Desugars as in JLS 14.14.2.
    fn lower_enhanced_for(&mut self, node: Node<'t>, label: Option<Name>) {
        let span = node.child_by_field(FieldName::Value).unwrap_or(node).span();
        let iterable = self.lower_operand(node, FieldName::Value);
        let declared = self.scope.resolve_declared_type(node.child_by_field(FieldName::Type), node);
        let iterator =
            iterable.ty.element_type().is_none().then(|| self.emit_implicit_call(&iterable, name!("iterator"), span));
        // The variable that holds the array may be assigned in the body.
        let array = self.load_register(&iterable);
        let array = self.emit(Op::Copy, &[array], span);
        let index = self.builder().new_register();
        self.emit_assignment(index, &TypedValue::constant(Constant::Int(0), Type::INT));
        let [header, body, continue_target, break_target] = self.new_blocks();
        self.builder().start_block(header);
        let has_more = match &iterator {
            Some(iterator) => self.emit_implicit_call(iterator, name!("hasNext"), span),
            None => {
                let length = TypedValue::from_register(self.emit(Op::ArrayLength, &[array], span), Type::INT);
                self.emit_operator(
                    Operator::Less,
                    &[TypedValue::from_register(index, Type::INT), length],
                    Type::BOOLEAN,
                    span,
                )
            }
        };
        self.emit_branch(&has_more, body, break_target);
        self.builder().start_block(body);
        let element = match &iterator {
            Some(iterator) => self.emit_implicit_call(iterator, name!("next"), span),
            None => TypedValue::from_register(
                self.emit(Op::GetElement, &[array, index], span),
                iterable.ty.element_type().cloned().unwrap_or(Type::Unknown),
            ),
        };
        if let Some(name) = node.child_by_field(FieldName::Name) {
            self.declare_local(
                name.name(),
                if declared == Type::Unknown { element.ty.clone() } else { declared },
                Some(&element),
            );
        }
        self.lower_loop_body(node, label, break_target, continue_target);
        if iterator.is_none() {
            let operands = [index, self.emit_constant(Constant::Int(1))];
            self.builder().emit(Some(index), Op::Compute(Operator::Add(Primitive::Int)), &operands, span);
        }
        self.builder().terminate_block(Terminator::Goto(header));
        self.builder().start_block(break_target);
    }

    fn lower_labeled(&mut self, node: Node<'t>) {
        let (Some(label), Some(statement)) = (node.first_child().map(Node::name), node.children().nth(1)) else {
            return;
        };
        let [break_target] = self.new_blocks();
        self.with_control_scope(ControlScope::Labeled { label, break_target }, |this| {
            clinit_ir::ensure_stack(|| this.dispatch_statement(statement, Some(label)))
        });
        self.builder().start_block(break_target);
    }

    fn lower_jump(&mut self, node: Node<'t>) {
        let (target_label, is_break) = (node.first_child().map(Node::name), node.kind() == NodeKind::BreakStatement);
        let target = |control_scope: &ControlScope| match *control_scope {
            ControlScope::Loop { label, break_target, continue_target }
                if target_label.is_none() || target_label == label =>
            {
                Some(if is_break { break_target } else { continue_target })
            }
            ControlScope::Labeled { label, break_target } if target_label == Some(label) => Some(break_target),
            ControlScope::Switch { break_target } if is_break && target_label.is_none() => Some(break_target),
            _ => None,
        };
        let mut control_scope = self.frame().control_scopes.iter().enumerate().rev();
        if let Some((depth, target)) =
            control_scope.find_map(|(depth, control_scope)| Some((depth, target(control_scope)?)))
        {
            self.unwind_to_depth(depth);
            self.builder().terminate_block(Terminator::Goto(target));
        }
    }
}
