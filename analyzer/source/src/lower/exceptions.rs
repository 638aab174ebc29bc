//! Lowers `try` and `synchronized`, and the cleanup that runs on each way out of them.

use super::lowerer::{Cleanup, ControlScope, Lowerer, TypedValue};
use crate::grammar::{FieldName, NodeKind};
use crate::syntax::Node;
use clinit_ir::{BlockId, Handler, Op, Register, Terminator, Type, name};

/// A `catch` clause, with the block and the register that receive its exception.
type CatchClause<'t> = (Node<'t>, BlockId, Register);

impl<'t> Lowerer<'t> {
    pub(super) fn lower_synchronized(&mut self, node: Node<'t>) {
        let monitor = self.lower_optional(node.first_child(), &Type::Unknown);
        let span = node.first_child().unwrap_or(node).span();
        let monitor = self.load_register(&monitor);
        let monitor = self.emit(Op::Copy, &[monitor], span);
        self.emit_effect(Op::MonitorEnter, &[monitor], span);
        self.with_cleanup(Cleanup::Monitor(monitor, span), |this| this.lower_body(node, FieldName::Body));
    }

    pub(super) fn lower_try(&mut self, node: Node<'t>) {
        match node.child_of_kind(NodeKind::FinallyClause).and_then(Node::first_child) {
            Some(finally) => self.with_cleanup(Cleanup::Finally(finally), |this| this.lower_catch_clauses(node)),
            None => self.lower_catch_clauses(node),
        }
    }

    fn lower_catch_clauses(&mut self, node: Node<'t>) {
        let create_clause = |clause| (clause, self.builder().new_block(), self.builder().new_register());
        let clauses: Vec<CatchClause> = node.children_of_kind(NodeKind::CatchClause).map(create_clause).collect();
        let outer_handlers = self.builder().handlers().to_vec();
        let mut handlers = Vec::new();
        for &(clause, target, exception) in &clauses {
            let to_handler = |ty| Handler { catch_type: Some(ty), target, exception, always_throws: false };
            handlers.extend(self.resolve_catch_types(clause).into_iter().map(to_handler));
        }
        handlers.extend_from_slice(&outer_handlers);
        self.builder().set_handlers(handlers);
        let resources: Vec<Node> = node.field_children(FieldName::Resources).collect();
        self.with_scope(|this| this.lower_resources(node, &resources));
        self.builder().set_handlers(outer_handlers);
        let [end] = self.new_blocks();
        for (clause, block, exception) in clauses {
            self.builder().terminate_block(Terminator::Goto(end));
            self.builder().start_block(block);
            self.with_scope(|this| {
                let ty = this.resolve_catch_types(clause).into_iter().next().unwrap_or(Type::Unknown);
                let name = clause
                    .child_of_kind(NodeKind::CatchFormalParameter)
                    .and_then(|it| it.child_by_field(FieldName::Name));
                this.frame().locals.extend(name.map(|name| (name.name(), TypedValue::from_register(exception, ty))));
                this.lower_body(clause, FieldName::Body);
            });
        }
        self.builder().start_block(end);
    }

    fn resolve_catch_types(&self, clause: Node<'t>) -> Vec<Type> {
        let types =
            clause.child_of_kind(NodeKind::CatchFormalParameter).and_then(|it| it.child_of_kind(NodeKind::CatchType));
        types.into_iter().flat_map(Node::children).map(|ty| self.scope.resolve_type(Some(ty))).collect()
    }

    /// Opens the `resources` of a `try`, lowers its body, and closes them.
    fn lower_resources(&mut self, statement: Node<'t>, resources: &[Node<'t>]) {
        let Some((&node, remaining)) = resources.split_first() else {
            return self.lower_body(statement, FieldName::Body);
        };
        let resource = match node.child_by_field(FieldName::Name) {
            Some(name) => {
                self.lower_local_variable(node, node);
                self.lookup_local(name.name())
            }
            None => node.first_child().map(|variable| self.lower_expression(variable, &Type::Unknown)),
        };
        let resource = resource.unwrap_or_else(|| self.emit_unknown(Type::Unknown));
        let cleanup = Cleanup::Resource(resource, node.child_by_field(FieldName::Name).unwrap_or(node).span());
        self.with_cleanup(cleanup, |this| clinit_ir::ensure_stack(|| this.lower_resources(statement, remaining)));
    }

    /// Lowers code after which `cleanup` runs, whether it completes, jumps or throws.
    fn with_cleanup(&mut self, cleanup: Cleanup<'t>, lower: impl FnOnce(&mut Self)) {
        let (outer_handlers, [target, end], exception) =
            (self.builder().handlers().to_vec(), self.new_blocks(), self.builder().new_register());
        let has_handler = self.reserve_copy(&cleanup);
        if has_handler {
            self.builder().set_handlers(vec![Handler { catch_type: None, target, exception, always_throws: false }]);
        }
        self.with_control_scope(ControlScope::Cleanup(cleanup.clone(), outer_handlers.clone()), lower);
        self.builder().set_handlers(outer_handlers);
        self.emit_cleanup(&cleanup);
        if has_handler {
            self.builder().terminate_block(Terminator::Goto(end));
            self.builder().start_block(target);
            self.emit_cleanup(&cleanup);
            self.builder().terminate_block(Terminator::Throw(Some(exception)));
            self.builder().start_block(end);
        }
    }

    /// Whether one more copy of the cleanup may be emitted.
    fn reserve_copy(&mut self, cleanup: &Cleanup) -> bool {
        let is_counted = matches!(cleanup, Cleanup::Finally(_));
        let is_allowed = !is_counted || self.remaining_finally_copies > 0;
        self.remaining_finally_copies -= u32::from(is_counted && is_allowed);
        is_allowed
    }

    pub(super) fn has_cleanup(&mut self) -> bool {
        self.frame().control_scopes.iter().any(|scope| matches!(scope, ControlScope::Cleanup(..)))
    }

    /// Runs the cleanups of the control scopes from `depth` inward, ahead of a jump out of them.
    pub(super) fn unwind_to_depth(&mut self, depth: usize) {
        let (exited_scopes, handlers) =
            (self.frame().control_scopes[depth..].to_vec(), self.builder().handlers().to_vec());
        for control_scope in exited_scopes.iter().rev() {
            self.frame().control_scopes.pop();
            if let ControlScope::Cleanup(cleanup, outer_handlers) = control_scope
                && self.reserve_copy(cleanup)
            {
                self.builder().set_handlers(outer_handlers.clone());
                self.emit_cleanup(cleanup);
            }
        }
        self.builder().set_handlers(handlers);
        self.frame().control_scopes.extend(exited_scopes);
    }

    fn emit_cleanup(&mut self, cleanup: &Cleanup<'t>) {
        match cleanup {
            Cleanup::Finally(block) => self.lower_statement(*block),
            Cleanup::Resource(resource, span) => _ = self.emit_implicit_call(resource, name!("close"), *span),
            Cleanup::Monitor(monitor, span) => self.emit_effect(Op::MonitorExit, &[*monitor], *span),
        }
    }
}
