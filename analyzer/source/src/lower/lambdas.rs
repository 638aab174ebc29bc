//! Lowers lambdas and method references, each to a body of its own.

use super::calls::{InferenceHints, PendingArgument, Receiver};
use super::lowerer::{Lowerer, TypedValue};
use crate::grammar::{FieldName, NodeKind};
use crate::overloads::{ArgumentType, TypeBindings};
use crate::syntax::Node;
use clinit_ir::{AccessFlags, MethodId, Name, Op, Register, Span, Terminator, Type, name};

/// The properties of `function` that overload resolution may use (JLS 15.12.2.1).
pub fn classify_function(function: Node) -> ArgumentType {
    let Some((parameters, body)) =
        function.child_by_field(FieldName::Parameters).zip(function.child_by_field(FieldName::Body))
    else {
        return ArgumentType::Function { arity: None, returns_value: None };
    };
    let arity = if parameters.kind() == NodeKind::Identifier { 1 } else { parameters.children().count() };
    let returns_value = match body.kind() {
        NodeKind::Block if body.last_child().is_some_and(|last| last.kind() == NodeKind::ThrowStatement) => None,
        NodeKind::Block => Some(has_value_return(body)),
        NodeKind::MethodInvocation
        | NodeKind::ObjectCreationExpression
        | NodeKind::AssignmentExpression
        | NodeKind::UpdateExpression => None,
        _ => Some(true),
    };
    ArgumentType::Function { arity: Some(arity), returns_value }
}

fn has_value_return(statement: Node) -> bool {
    match statement.kind() {
        NodeKind::ReturnStatement => statement.first_child().is_some(),
        NodeKind::LambdaExpression | NodeKind::ClassBody => false,
        _ => clinit_ir::ensure_stack(|| statement.children().any(has_value_return)),
    }
}

impl<'t> Lowerer<'t> {
    /// The parameter and return types of a functional interface.
    pub(super) fn resolve_function_type(&mut self, interface: &Type) -> Option<(Vec<Type>, Type)> {
        self.name_dependencies.push(self.resolver.class_name(interface.class()?));
        let method = self.resolver.functional_method(interface.class()?)?;
        self.name_dependencies.push(method.name);
        let (signature, bindings) =
            (self.resolver.signature(method), TypeBindings::for_member(self.resolver, interface, method.class));
        Some((
            signature.parameters.iter().map(|ty| bindings.substitute(ty)).collect(),
            bindings.substitute(&signature.return_type),
        ))
    }

    /// Returns the function object, and the type of what its body returns.
    pub(super) fn lower_function(&mut self, node: Node<'t>, target: &Type) -> (TypedValue, Type) {
        let function_type = self.resolve_function_type(target);
        let declared = self.frame().locals.len();
        if node.kind() == NodeKind::LambdaExpression {
            self.lower_lambda_body(node, function_type.unwrap_or((Vec::new(), Type::Unknown)));
        } else {
            self.lower_method_reference_body(node, function_type);
        }
        let frame = self.frames.pop().expect("the body opened a frame");
        self.lambdas.push(frame.builder.finish());
        let captured: Vec<Register> = frame
            .captured
            .iter()
            .filter_map(|&name| self.lookup_local(name).map(|value| self.load_register(&value)))
            .collect();
        self.frame().locals.truncate(declared);
        let lambda = Op::Lambda { interface: target.class(), body: self.lambdas.len() as u32 };
        let span = Span {
            end: node.child_by_field(FieldName::Body).map_or(node.span().end, |body| body.span().start),
            ..node.span()
        };
        (TypedValue::from_register(self.emit(lambda, &captured, span), target.clone()), frame.inferred_return_type)
    }

    fn lower_lambda_body(&mut self, node: Node<'t>, (types, return_type): (Vec<Type>, Type)) {
        let parameter_nodes: Vec<Node> = match node.child_by_field(FieldName::Parameters) {
            Some(only) if only.kind() == NodeKind::Identifier => vec![only],
            _ => node.field_children(FieldName::Parameters).collect(),
        };
        let parameter = |(index, &node): (usize, &Node)| {
            let (name, declared) = self.scope.resolve_parameter(node).unwrap_or((node, Type::Unknown));
            (
                name.name(),
                if declared == Type::Unknown { types.get(index).cloned().unwrap_or(declared) } else { declared },
            )
        };
        let parameters: Vec<(Name, Type)> = parameter_nodes.iter().enumerate().map(parameter).collect();
        self.push_frame(parameters, return_type.clone());
        if self.frames[0].locals.first().is_none_or(|(name, _)| *name != name!("this")) || !self.may_use_this(node) {
            let arrow = Span {
                end: node.child_by_field(FieldName::Body).map_or(node.span().end, |body| body.span().start),
                ..node.span()
            };
            self.emit_effect(Op::Initialize(self.class()), &[], arrow);
        }
        match node.child_by_field(FieldName::Body) {
            Some(block) if block.kind() == NodeKind::Block => self.lower_statement(block),
            body => {
                let value = self.lower_optional(body, &return_type);
                self.emit_return(Some(&value));
            }
        }
    }

    /// Whether javac compiles `lambda` to an instance method, whose call does not trigger class initialization.
    fn may_use_this(&self, lambda: Node) -> bool {
        let (resolver, class) = (self.resolver, self.class());
        let is_instance = |flags: AccessFlags| !flags.contains(AccessFlags::STATIC);
        lambda.descendants().any(|node| match node.kind() {
            NodeKind::This | NodeKind::Super | NodeKind::ClassBody => true,
            NodeKind::MethodInvocation => {
                let name =
                    node.child_by_field(FieldName::Name).filter(|_| node.child_by_field(FieldName::Object).is_none());
                name.is_some_and(|name| {
                    resolver
                        .find_methods(class, name.name())
                        .all(|method| is_instance(resolver.signature(method).flags))
                })
            }
            NodeKind::Identifier if !matches!(node.field_name(), FieldName::Name | FieldName::Field) => resolver
                .find_field(class, node.name())
                .and_then(|field| resolver.field(field))
                .is_some_and(|field| is_instance(field.flags)),
            _ => false,
        })
    }

    fn lower_method_reference_body(&mut self, node: Node<'t>, function_type: Option<(Vec<Type>, Type)>) {
        let name_node =
            node.last_child().filter(|last| last.kind() == NodeKind::Identifier && last.span().end == node.span().end);
        let name = name_node.map_or(name!("<init>"), Node::name);
        let receiver = match (self.lower_super_qualifier(node), node.first_child()) {
            (Some(object), _) => Receiver::Super(object),
            (None, Some(qualifier)) => self.lower_receiver(qualifier),
            (None, None) => Receiver::Type(Type::Unknown),
        };
        let (types, return_type) =
            function_type.unwrap_or_else(|| (self.infer_reference_parameters(&receiver, name), Type::Unknown));
        let receiver_name = name!("receiver$");
        if let Receiver::Object(object) | Receiver::Super(object) = &receiver {
            self.frame().locals.push((receiver_name, object.clone()));
        }
        self.push_frame(types.iter().map(|ty| (name!("argument$"), ty.clone())), return_type);
        let mut values: Vec<TypedValue> = self.frame().locals.iter().map(|(_, value)| value.clone()).collect();
        let pending = |values: &[TypedValue]| values.iter().cloned().map(PendingArgument::Value).collect::<Vec<_>>();
        let receiver = match receiver {
            Receiver::Type(ty) if name_node.is_none() => {
                let object = self.emit_allocation(ty.class(), None, node.span());
                let ty = self.emit_constructor_call(object, &ty, pending(&values), &Type::Unknown, node.span());
                return self.emit_return(Some(&TypedValue::from_register(object, ty)));
            }
            Receiver::Type(ty) if !values.is_empty() && !self.has_applicable_static(&ty, name, &pending(&values)) => {
                let first = values.remove(0);
                let is_more_specific = first
                    .ty
                    .class()
                    .zip(ty.class())
                    .is_some_and(|(first, named)| self.resolver.is_subclass(first, named));
                Receiver::Object(if is_more_specific { first } else { TypedValue { ty, ..first } })
            }
            Receiver::Object(object) => Receiver::Object(self.lookup_local(receiver_name).unwrap_or(object)),
            Receiver::Super(object) => Receiver::Super(self.lookup_local(receiver_name).unwrap_or(object)),
            other => other,
        };
        let result = self.emit_call(receiver, name, pending(&values), &InferenceHints::default(), node.span());
        self.emit_return(Some(&result));
    }

    fn has_applicable_static(&self, ty: &Type, name: Name, arguments: &[PendingArgument<'t>]) -> bool {
        let is_static = |method: &MethodId| self.resolver.signature(*method).flags.contains(AccessFlags::STATIC);
        let statics: Vec<MethodId> = ty
            .class()
            .into_iter()
            .flat_map(|class| self.resolver.find_methods(class, name))
            .filter(is_static)
            .collect();
        self.resolve_overload(&statics, arguments, false).is_some()
    }

    /// Without a target type, a method reference has the parameters of the first method with its `name`.
    fn infer_reference_parameters(&self, receiver: &Receiver, name: Name) -> Vec<Type> {
        let (Receiver::Type(ty) | Receiver::Object(TypedValue { ty, .. }) | Receiver::Super(TypedValue { ty, .. })) =
            receiver
        else {
            return Vec::new();
        };
        let Some(method) = ty.class().and_then(|class| self.resolver.find_methods(class, name).next()) else {
            return Vec::new();
        };
        let signature = self.resolver.signature(method);
        let is_unbound = matches!(receiver, Receiver::Type(_))
            && name != name!("<init>")
            && !signature.flags.contains(AccessFlags::STATIC);
        is_unbound.then(|| ty.clone()).into_iter().chain(signature.parameters.iter().cloned()).collect()
    }

    pub(super) fn emit_return(&mut self, value: Option<&TypedValue>) {
        let result = value.map(|value| {
            let frame = self.frame();
            if matches!(frame.inferred_return_type, Type::Unknown | Type::Null) {
                frame.inferred_return_type = value.ty.clone();
            }
            let return_type = self.frame().return_type.clone();
            let value = self.emit_boxing(value.clone(), &return_type);
            let register = self.load_register(&value);
            // A `finally` block may assign the variable that is returned.
            if self.has_cleanup() { self.emit(Op::Copy, &[register], Span::default()) } else { register }
        });
        self.unwind_to_depth(0);
        self.builder().terminate_block(Terminator::Return(result));
    }
}
