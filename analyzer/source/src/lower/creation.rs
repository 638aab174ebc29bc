//! Lowers `new`, constructor calls, and the captures of inner and local classes.

use super::calls::{InferenceHints, PendingArgument};
use super::lowerer::{Lowerer, TypedValue};
use super::names::{get_capture_field, get_outer_instance_field};
use crate::grammar::{FieldName, NodeKind};
use crate::overloads::TypeBindings;
use crate::scan::scan_words;
use crate::syntax::Node;
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, MethodId, Name, Op, Register, Span, Type, name};

impl<'t> Lowerer<'t> {
    pub(super) fn lower_instance_creation(&mut self, node: Node<'t>, expected: &Type) -> TypedValue {
        let Some(type_node) = node.child_by_field(FieldName::Type) else { return self.emit_unknown(Type::Unknown) };
        let is_qualifier = |first: &Node| first.span().start == node.span().start;
        let outer = node.first_child().filter(is_qualifier).map(|outer| self.lower_expression(outer, &Type::Unknown));
        let raw_type_node = if type_node.kind() == NodeKind::GenericType {
            type_node.first_child().unwrap_or(type_node)
        } else {
            type_node
        };
        let ty = match &outer {
            Some(outer) => self.scope.resolve_member_type(&outer.ty, raw_type_node.text()),
            None => self.scope.resolve_type(Some(type_node)),
        };
        let span = Span {
            start: if outer.is_some() { raw_type_node.span().start } else { node.span().start },
            end: raw_type_node.span().end,
        };
        let anonymous = node.child_of_kind(NodeKind::ClassBody).and_then(|body| self.declare_local_class(body));
        let object =
            self.emit_allocation(anonymous.or(ty.class()), outer.clone().filter(|_| anonymous.is_none()), span);
        let Some(anonymous) = anonymous else {
            return TypedValue::from_register(
                object,
                self.lower_construction(object, &ty, node.child_by_field(FieldName::Arguments), expected, span),
            );
        };
        if let Some(superclass) =
            self.resolver.header(anonymous).superclass.as_ref().filter(|superclass| superclass.class() == ty.class())
        {
            superclass
                .class()
                .into_iter()
                .for_each(|superclass| self.store_captures(superclass, object, outer.clone(), span));
            self.lower_construction(object, superclass, node.child_by_field(FieldName::Arguments), expected, span);
        }
        self.emit_instance_initializer_call(anonymous, object, span);
        TypedValue::from_register(object, Type::raw(anonymous))
    }

    pub(super) fn emit_allocation(
        &mut self,
        class: Option<ClassId>,
        outer: Option<TypedValue>,
        span: Span,
    ) -> Register {
        let object = self.emit(class.map_or(Op::Unknown, Op::New), &[], span);
        class.into_iter().for_each(|class| self.store_captures(class, object, outer.clone(), span));
        object
    }

    /// Stores in `object` the enclosing instance and the variables that `class` captures.
    fn store_captures(&mut self, class: ClassId, object: Register, outer: Option<TypedValue>, span: Span) {
        if let Some(outer) = outer.or_else(|| self.find_enclosing_instance(class)) {
            let outer = self.load_register(&outer);
            self.emit_effect(Op::PutField(get_outer_instance_field(class)), &[object, outer], span);
        }
        for (name, _) in self.find_captures(class) {
            if let Some(variable) = self.resolve_variable(name) {
                let value = self.emit_load(&variable, span);
                let value = self.load_register(&value);
                self.emit_effect(Op::PutField(get_capture_field(class, name)), &[object, value], span);
            }
        }
    }

    fn find_enclosing_instance(&mut self, inner: ClassId) -> Option<TypedValue> {
        let header = self.resolver.header(inner);
        let outer = header.outer.filter(|_| !header.flags.contains(AccessFlags::STATIC))?;
        let nearest =
            self.enclosing_classes().find(|class| class.id != inner && self.resolver.is_subclass(class.id, outer))?;
        Some(self.load_enclosing_instance(nearest.id))
    }

    /// Finds the local class that has this body, and records the variables that it captures.
    pub(super) fn declare_local_class(&mut self, body: Node<'t>) -> Option<ClassId> {
        let outline = &self.scope.class.file.outline;
        let index = outline
            .find_type_at(body.span().start)
            .filter(|&index| outline.types[index].body.start == body.span().start)?;
        let class = self.scope.class.sibling(index).id;
        let mut captured: Vec<(Name, Type)> = Vec::new();
        let has_variables = self.frames.iter().any(|frame| frame.locals.iter().any(|local| local.0 != name!("this")));
        for word in scan_words(self.scope.class.file.code(), body.span()).take_while(|_| has_variables) {
            let mut visible = self.frames.iter().rev().flat_map(|frame| frame.locals.iter().rev());
            if let Some((name, value)) = visible.find(|(name, _)| name.as_bytes() == word && *name != name!("this"))
                && captured.iter().all(|(other, _)| other != name)
            {
                captured.push((*name, value.ty.clone()));
            }
        }
        self.captures.push((class, captured));
        Some(class)
    }

    /// Calls a constructor of `ty` on `object`, and returns `ty` with the type arguments inferred for a diamond.
    pub(super) fn lower_construction(
        &mut self,
        object: Register,
        ty: &Type,
        arguments: Option<Node<'t>>,
        expected: &Type,
        span: Span,
    ) -> Type {
        let arguments = self.lower_arguments(arguments);
        self.emit_constructor_call(object, ty, arguments, expected, span)
    }

    pub(super) fn emit_constructor_call(
        &mut self,
        object: Register,
        ty: &Type,
        mut arguments: Vec<PendingArgument<'t>>,
        expected: &Type,
        span: Span,
    ) -> Type {
        let (resolver, name) = (self.resolver, name!("<init>"));
        let resolved = ty.class().and_then(|class| {
            if resolver.source_index(class).is_none() && !resolver.header(class).flags.contains(AccessFlags::STATIC) {
                // A compiled inner class takes its enclosing instance as an argument.
                let outer = self.emit(Op::GetField(get_outer_instance_field(class)), &[object], span);
                arguments.insert(0, PendingArgument::Value(TypedValue::from_register(outer, Type::Unknown)));
            }
            // The dependency is on the class name, or an edit to any constructor would invalidate every `new`.
            self.name_dependencies.push(resolver.class_name(class));
            let constructors: Vec<MethodId> = resolver.overloads(class, name).collect();
            self.resolve_overload(&constructors, &arguments, resolver.is_hierarchy_complete(class))
        });
        let Some(overload) = resolved else {
            self.emit_unresolved_call(CallKind::Special, ty, name, vec![object], arguments, span);
            return ty.clone();
        };
        let (mut bindings, generic) =
            (TypeBindings::for_member(resolver, ty, overload.method.class), resolver.this_type(overload.method.class));
        let hints = InferenceHints { expected: Some(expected), ..InferenceHints::default() };
        let mut operands = self.convert_arguments(overload, arguments, &mut bindings, &generic, &hints, span);
        operands.insert(0, object);
        let callee = self.create_callee(overload, CallKind::Special, span);
        self.emit_effect(Op::Call(CallKind::Special, callee), &operands, span);
        bindings.substitute(&generic)
    }

    /// `this(..)` or `super(..)`, explicit or implicit. After `super` the field initializers run (JLS 12.5).
    pub(super) fn lower_constructor_invocation(&mut self, node: Option<Node<'t>>, span: Span) {
        let (class, arguments) = (self.class(), node.and_then(|node| node.child_by_field(FieldName::Arguments)));
        let this = self.load_enclosing_instance(class);
        let object = self.load_register(&this);
        if node.is_some_and(|node| {
            node.child_by_field(FieldName::Constructor).is_some_and(|word| word.kind() == NodeKind::This)
        }) {
            self.lower_construction(object, &this.ty, arguments, &Type::Unknown, span);
            return;
        }
        let header = self.resolver.header(class);
        let has_code = |superclass: &&Type| {
            !header.flags.contains(AccessFlags::ENUM)
                && !superclass.class().is_some_and(|class| self.resolver.is_object(class))
        };
        if let Some(superclass) = header.superclass.as_ref().filter(has_code) {
            let outer = node
                .and_then(|node| node.child_by_field(FieldName::Object))
                .map(|outer| self.lower_expression(outer, &Type::Unknown));
            superclass
                .class()
                .into_iter()
                .for_each(|superclass| self.store_captures(superclass, object, outer.clone(), span));
            self.lower_construction(object, superclass, arguments, &Type::Unknown, span);
        }
        self.emit_instance_initializer_call(class, object, span);
    }

    pub(super) fn emit_instance_initializer_call(&mut self, class: ClassId, object: Register, span: Span) {
        if let Some(method) = self.resolver.overloads(class, name!("<fields>")).next() {
            self.emit_effect(Op::Call(CallKind::Special, Callee::Method(method)), &[object], span);
        }
    }
}
