//! Lowers method calls: candidate lookup, overload resolution and result typing.

use super::lowerer::{Lowerer, TypedValue};
use super::names::Resolution;
use crate::grammar::{FieldName, NodeKind};
use crate::overloads::{self, ArgumentType, ResolvedOverload, TypeBindings};
use crate::syntax::Node;
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, MethodId, Name, Op, Register, Span, Type};

/// An argument. A lambda is lowered once the callee, and so its target type, is known.
pub enum PendingArgument<'t> {
    Value(TypedValue),
    Function(Node<'t>),
}

/// The qualifier of a call.
#[derive(Clone)]
pub enum Receiver {
    Object(TypedValue),
    Super(TypedValue),
    Type(Type),
    /// No qualifier: the method is a member of this enclosing class.
    Enclosing(ClassId),
}

/// The constraints that the context of a call puts on type variables.
#[derive(Default)]
pub struct InferenceHints<'a> {
    pub expected: Option<&'a Type>,
    pub type_arguments: Vec<Type>,
}

impl<'t> Lowerer<'t> {
    pub(super) fn lower_invocation(&mut self, node: Node<'t>, expected: &Type) -> TypedValue {
        let Some(name_node) = node.child_by_field(FieldName::Name) else { return self.emit_unknown(Type::Unknown) };
        let (name, qualifier) = (name_node.name(), node.child_by_field(FieldName::Object));
        let receiver = match (self.lower_super_qualifier(node), qualifier) {
            (Some(object), _) => Receiver::Super(object),
            (None, Some(qualifier)) => self.lower_receiver(qualifier),
            (None, None) => self.resolve_implicit_receiver(name, node.field_children(FieldName::Arguments).count()),
        };
        let start =
            qualifier.filter(|qualifier| qualifier.kind() == NodeKind::Identifier).unwrap_or(name_node).span().start;
        let arguments = self.lower_arguments(node.child_by_field(FieldName::Arguments));
        let type_arguments =
            node.field_children(FieldName::TypeArguments).map(|ty| self.scope.resolve_type(Some(ty))).collect();
        self.emit_call(
            receiver,
            name,
            arguments,
            &InferenceHints { expected: Some(expected), type_arguments },
            Span { start, ..name_node.span() },
        )
    }

    pub(super) fn lower_receiver(&mut self, qualifier: Node<'t>) -> Receiver {
        match self.resolve_expression(qualifier) {
            Resolution::Type(ty) => Receiver::Type(ty),
            variable => Receiver::Object(self.emit_load(&variable, qualifier.span())),
        }
    }

    /// The innermost class with a method of this name (JLS 15.12.1), or else a static import.
    fn resolve_implicit_receiver(&mut self, name: Name, arity: usize) -> Receiver {
        let resolver = self.resolver;
        for class in self.enclosing_classes() {
            let is_member = |method: MethodId| method.class == class.id || resolver.inherits_method(class.id, method);
            if resolver.find_methods(class.id, name).any(is_member) {
                return Receiver::Enclosing(class.id);
            }
        }
        let has_method = |(owner, is_named): &(Type, bool)| match owner.class() {
            Some(class) => {
                resolver.find_methods(class, name).any(|method| resolver.accepts_argument_count(method, arity))
            }
            None => *is_named,
        };
        let imported = self.scope.find_static_imports(name).find(has_method);
        imported.map_or(Receiver::Enclosing(self.class()), |(owner, _)| Receiver::Type(owner))
    }

    pub(super) fn lower_arguments(&mut self, list: Option<Node<'t>>) -> Vec<PendingArgument<'t>> {
        let lower = |node: Node<'t>| match node.strip_parentheses() {
            function if matches!(function.kind(), NodeKind::LambdaExpression | NodeKind::MethodReference) => {
                PendingArgument::Function(function)
            }
            _ => PendingArgument::Value(self.lower_expression(node, &Type::Unknown)),
        };
        list.into_iter().flat_map(Node::children).map(lower).collect()
    }

    /// Emits a call without arguments that the language makes implicitly.
    pub(super) fn emit_implicit_call(&mut self, object: &TypedValue, name: Name, span: Span) -> TypedValue {
        self.emit_call(Receiver::Object(object.clone()), name, Vec::new(), &InferenceHints::default(), span)
    }

    pub(super) fn emit_call(
        &mut self,
        receiver: Receiver,
        name: Name,
        arguments: Vec<PendingArgument<'t>>,
        hints: &InferenceHints,
        span: Span,
    ) -> TypedValue {
        let resolver = self.resolver;
        let ty = match &receiver {
            Receiver::Object(array) if array.ty.element_type().is_some() && name == "clone" => {
                let original = self.load_register(array);
                return TypedValue::from_register(self.emit(Op::CloneArray, &[original], span), array.ty.clone());
            }
            Receiver::Object(object) | Receiver::Super(object) => resolver.box_type(&object.ty),
            Receiver::Type(ty) => ty.clone(),
            Receiver::Enclosing(class) => resolver.this_type(*class),
        };
        let is_object = matches!(ty, Type::Array(_) | Type::Variable(..));
        let class =
            ty.class().or_else(|| is_object.then(|| resolver.find_platform_type("java.lang.Object").class())?);
        let candidates: Vec<MethodId> =
            class.into_iter().flat_map(|class| resolver.find_methods(class, name)).collect();
        self.name_dependencies.push(name);
        let overload = self.resolve_overload(
            &candidates,
            &arguments,
            class.is_some_and(|class| resolver.is_hierarchy_complete(class)),
        );
        let is_static = match overload {
            Some(overload) => resolver.signature(overload.method).flags.contains(AccessFlags::STATIC),
            None => matches!(receiver, Receiver::Type(_)),
        };
        let (kind, object) = match receiver {
            _ if is_static => (CallKind::Static, None),
            Receiver::Object(object) => (CallKind::Virtual, Some(object)),
            Receiver::Super(object) => (CallKind::Special, Some(object)),
            Receiver::Enclosing(class) => (CallKind::Virtual, Some(self.load_enclosing_instance(class))),
            Receiver::Type(_) => (CallKind::Virtual, Some(self.emit_unknown(ty.clone()))),
        };
        let mut operands: Vec<Register> = object.iter().map(|object| self.load_register(object)).collect();
        let Some(overload) = overload else {
            return self.emit_unresolved_call(kind, &ty, name, operands, arguments, span);
        };
        let mut bindings = if is_static {
            TypeBindings::default()
        } else {
            TypeBindings::for_member(resolver, &ty, overload.method.class)
        };
        let result = &resolver.signature(overload.method).return_type;
        operands.extend(self.convert_arguments(overload, arguments, &mut bindings, result, hints, span));
        let callee = self.create_callee(overload, kind, span);
        TypedValue::from_register(self.emit(Op::Call(kind, callee), &operands, span), bindings.substitute(result))
    }

    pub(super) fn resolve_overload(
        &self,
        candidates: &[MethodId],
        arguments: &[PendingArgument<'t>],
        is_complete: bool,
    ) -> Option<ResolvedOverload> {
        let to_argument_type = |argument: &PendingArgument| match argument {
            PendingArgument::Value(value) => ArgumentType::Value(value.ty.clone()),
            PendingArgument::Function(node) => super::lambdas::classify_function(*node),
        };
        let argument_types: Vec<ArgumentType> = arguments.iter().map(to_argument_type).collect();
        let is_callable = |&&method: &&MethodId| {
            self.resolver.accepts_argument_count(method, argument_types.len())
                && self.resolver.is_method_accessible(self.class(), method)
        };
        let callable: Vec<MethodId> = candidates.iter().filter(is_callable).copied().collect();
        overloads::resolve_overload(self.resolver, &callable, &argument_types, is_complete)
    }

    /// An ambiguous `overload` could lead into code that never runs, so only its class initialization is emitted.
    pub(super) fn create_callee(&mut self, overload: ResolvedOverload, kind: CallKind, span: Span) -> Callee {
        let MethodId { class, name, .. } = overload.method;
        if !overload.is_ambiguous || self.resolver.is_platform(class) {
            return Callee::Method(overload.method);
        }
        if kind == CallKind::Static {
            self.emit_effect(Op::Initialize(class), &[], span);
        }
        Callee::Missing { owner: Some(self.resolver.class_name(class)), name }
    }

    /// Converts the arguments for the chosen method, and binds its type variables.
    pub(super) fn convert_arguments(
        &mut self,
        overload: ResolvedOverload,
        arguments: Vec<PendingArgument<'t>>,
        bindings: &mut TypeBindings,
        result: &Type,
        hints: &InferenceHints,
        span: Span,
    ) -> Vec<Register> {
        let (resolver, signature) = (self.resolver, self.resolver.signature(overload.method));
        let parameter = |index| overloads::get_parameter_type(signature, index, overload.is_variable_arity);
        bindings.declare_variables(&signature.type_parameters);
        signature
            .type_parameters
            .iter()
            .zip(&hints.type_arguments)
            .for_each(|(variable, ty)| bindings.infer_bindings(resolver, variable, ty));
        for (index, argument) in arguments.iter().enumerate() {
            if let PendingArgument::Value(value) = argument {
                bindings.infer_bindings(resolver, parameter(index), &value.ty);
            }
        }
        if let Some(expected) = hints.expected {
            let result = expected
                .class()
                .filter(|_| matches!(result, Type::Class(..)))
                .and_then(|class| resolver.as_supertype(result, class))
                .unwrap_or(result.clone());
            bindings.infer_bindings(resolver, &result, expected);
        }
        let finish = |(index, argument)| match argument {
            PendingArgument::Value(value) => value,
            PendingArgument::Function(node) => {
                let (value, returned) = self.lower_function(node, &bindings.substitute(parameter(index)));
                if let Some((_, returns)) = self.resolve_function_type(parameter(index)) {
                    bindings.infer_bindings(resolver, &returns, &returned);
                }
                value
            }
        };
        let values: Vec<TypedValue> = arguments.into_iter().enumerate().map(finish).collect();
        let mut values: Vec<TypedValue> =
            values.into_iter().enumerate().map(|(index, value)| self.emit_boxing(value, parameter(index))).collect();
        let variable_arguments = overload.is_variable_arity.then(|| values.split_off(signature.parameters.len() - 1));
        let mut registers: Vec<Register> = values.iter().map(|value| self.load_register(value)).collect();
        registers
            .extend(variable_arguments.map(|items| self.emit_array(&signature.parameters[values.len()], &items, span)));
        registers
    }

    pub(super) fn emit_unresolved_call(
        &mut self,
        kind: CallKind,
        receiver: &Type,
        name: Name,
        mut operands: Vec<Register>,
        arguments: Vec<PendingArgument<'t>>,
        span: Span,
    ) -> TypedValue {
        for argument in arguments {
            let value = match argument {
                PendingArgument::Value(value) => value,
                PendingArgument::Function(node) => self.lower_expression(node, &Type::Unknown),
            };
            operands.push(self.load_register(&value));
        }
        let owner = match receiver {
            Type::Missing(name) => Some(*name),
            _ => None,
        };
        TypedValue::from_register(
            self.emit(Op::Call(kind, Callee::Missing { owner, name }), &operands, span),
            Type::Unknown,
        )
    }
}
