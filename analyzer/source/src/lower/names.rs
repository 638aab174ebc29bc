//! Resolves expression names (JLS 6.5.2, 6.5.6), and emits their loads and stores.

use super::lowerer::{Lowerer, Operand, TypedValue};
use crate::class::SourceClass;
use crate::grammar::{FieldName, NodeKind};
use crate::overloads::TypeBindings;
use crate::syntax::Node;
use clinit_ir::{AccessFlags, ClassId, Constant, FieldId, Name, Op, Register, Span, Type, name};

pub enum Resolution {
    /// A local variable, or something that cannot be assigned.
    Value(TypedValue),
    StaticField(FieldId, Type),
    InstanceField(Register, FieldId, Type),
    ArrayElement {
        array: Register,
        index: Register,
        ty: Type,
    },
    Type(Type),
    /// A package, or an unresolved name.
    Package(String),
}

impl Resolution {
    pub fn ty(&self) -> Type {
        match self {
            Self::Value(TypedValue { ty, .. })
            | Self::StaticField(_, ty)
            | Self::InstanceField(_, _, ty)
            | Self::ArrayElement { ty, .. } => ty.clone(),
            Self::Type(_) | Self::Package(_) => Type::Unknown,
        }
    }
}

/// The synthetic field in which an inner object stores its enclosing instance.
pub fn get_outer_instance_field(class: ClassId) -> FieldId {
    FieldId { class, name: name!("this$0") }
}

/// The synthetic field in which an instance of a local `class` stores a captured `variable`.
pub fn get_capture_field(class: ClassId, variable: Name) -> FieldId {
    FieldId { class, name: format!("val${variable}").into() }
}

impl<'t> Lowerer<'t> {
    pub(super) fn resolve_expression(&mut self, node: Node<'t>) -> Resolution {
        clinit_ir::ensure_stack(|| match node.kind() {
            NodeKind::Identifier | NodeKind::TypeIdentifier => self.resolve_simple_name(node),
            NodeKind::FieldAccess => self.resolve_qualified_name(
                node,
                node.child_by_field(FieldName::Object),
                node.child_by_field(FieldName::Field),
            ),
            // Before `::` the grammar cannot tell a variable from a type.
            NodeKind::ScopedTypeIdentifier => self.resolve_qualified_name(node, node.first_child(), node.last_child()),
            NodeKind::GenericType | NodeKind::ArrayType | NodeKind::AnnotatedType => {
                Resolution::Type(self.scope.resolve_type(Some(node)))
            }
            NodeKind::ArrayAccess => {
                let array = self.lower_operand(node, FieldName::Array);
                let index = self.lower_operand(node, FieldName::Index);
                let ty = array.ty.element_type().cloned().unwrap_or(Type::Unknown);
                Resolution::ArrayElement { array: self.load_register(&array), index: self.load_register(&index), ty }
            }
            _ => Resolution::Value(self.lower_expression(node, &Type::Unknown)),
        })
    }

    pub(super) fn emit_load(&mut self, resolution: &Resolution, span: Span) -> TypedValue {
        let register = match resolution {
            Resolution::Value(value) => return value.clone(),
            Resolution::StaticField(field, ty) => match self.resolver.constant(*field) {
                Some(Constant::Null) => self.emit(Op::Unresolved, &[], span),
                Some(constant) => return TypedValue::constant(constant.clone(), ty.clone()),
                None => self.emit(Op::GetStatic(*field), &[], span),
            },
            Resolution::InstanceField(object, field, _) => self.emit(Op::GetField(*field), &[*object], span),
            Resolution::ArrayElement { array, index, .. } => self.emit(Op::GetElement, &[*array, *index], span),
            Resolution::Type(_) | Resolution::Package(_) => self.emit(Op::Unresolved, &[], span),
        };
        TypedValue::from_register(register, resolution.ty())
    }

    pub(super) fn emit_store(&mut self, resolution: &Resolution, value: &TypedValue, span: Span) {
        let (op, mut operands) = match *resolution {
            Resolution::Value(TypedValue { operand: Operand::Register(variable), .. }) => {
                return self.emit_assignment(variable, value);
            }
            Resolution::StaticField(field, _) => (Op::PutStatic(field), vec![]),
            Resolution::InstanceField(object, field, _) => (Op::PutField(field), vec![object]),
            Resolution::ArrayElement { array, index, .. } => (Op::PutElement, vec![array, index]),
            _ => return,
        };
        operands.push(self.load_register(value));
        self.emit_effect(op, &operands, span);
    }

    fn resolve_simple_name(&mut self, node: Node<'t>) -> Resolution {
        let name = node.name();
        self.resolve_variable(name).unwrap_or_else(|| match self.scope.resolve_simple_name(name, node.span().start) {
            Some(ty) => Resolution::Type(ty),
            None if name.starts_with(char::is_uppercase) => Resolution::Type(self.scope.create_missing_type(name)),
            None => Resolution::Package(name.to_string()),
        })
    }

    pub(super) fn resolve_variable(&mut self, name: Name) -> Option<Resolution> {
        if let Some(local) = self.lookup_local(name) {
            return Some(Resolution::Value(local));
        }
        self.name_dependencies.push(name);
        for class in self.enclosing_classes() {
            if let Some(field) =
                self.resolver.find_field(class.id, name).filter(|&field| self.inherits_field(class, field))
            {
                let is_static = self.resolver.field(field)?.flags.contains(AccessFlags::STATIC);
                let object = if is_static { None } else { Some(self.load_enclosing_instance(class.id)) };
                return Some(self.resolve_field_access(object, field));
            }
            if let Some((_, ty)) = self.find_captures(class.id).into_iter().find(|captured| captured.0 == name) {
                let object = self.load_enclosing_instance(class.id);
                return Some(Resolution::InstanceField(
                    self.load_register(&object),
                    get_capture_field(class.id, name),
                    ty,
                ));
            }
        }
        let is_static = |&field: &FieldId| {
            self.resolver.field(field).is_some_and(|field| field.flags.contains(AccessFlags::STATIC))
        };
        let mut imports = self.scope.find_static_imports(name);
        let imported = imports.find_map(|(owner, _)| self.resolver.find_field(owner.class()?, name).filter(is_static));
        drop(imports);
        imported.map(|field| self.resolve_field_access(None, field))
    }

    fn inherits_field(&self, class: SourceClass, field: FieldId) -> bool {
        self.resolver
            .field(field)
            .is_some_and(|declared| self.resolver.inherits_member(class.id, field.class, declared.flags))
    }

    /// The class being lowered, then its enclosing classes.
    pub(super) fn enclosing_classes(&self) -> impl Iterator<Item = SourceClass<'t>> + use<'t> {
        std::iter::successors(Some(self.scope.class), |class| class.outer())
    }

    /// `this` of one of the enclosing classes.
    pub(super) fn load_enclosing_instance(&mut self, target_class: ClassId) -> TypedValue {
        let ty = self.resolver.this_type(target_class);
        let Some(this) = self.lookup_this() else { return self.emit_unknown(ty) };
        let mut object = self.load_register(&this);
        for class in self.enclosing_classes().take_while(|class| class.id != target_class) {
            object = self.emit(Op::GetField(get_outer_instance_field(class.id)), &[object], Span::default());
        }
        TypedValue::from_register(object, ty)
    }

    /// The variables that a local class captures. They are computed when its declaring method is lowered.
    pub(super) fn find_captures(&self, class: ClassId) -> Vec<(Name, Type)> {
        let find = |captures: &[(ClassId, Vec<_>)]| {
            captures.iter().find(|entry| entry.0 == class).map(|entry| entry.1.clone())
        };
        let from_declaring_method = || {
            let index = self
                .resolver
                .source_index(class)
                .filter(|&index| self.scope.class.class_ids.get(index) == Some(&class))?;
            let class =
                Some(self.scope.class.sibling(index)).filter(|class| class.extent().enclosing_member.is_some())?;
            let declaring = class
                .outer()
                .filter(|outer| outer.id != self.class())?
                .find_method_of_member(class.extent().enclosing_member? as usize)?;
            find(&self.resolver.lowered_method(declaring)?.captures)
        };
        find(&self.captures).or_else(from_declaring_method).unwrap_or_default()
    }

    fn resolve_field_access(&mut self, object: Option<TypedValue>, id: FieldId) -> Resolution {
        let Some(field) = self.resolver.field(id) else { return Resolution::Value(self.emit_unknown(Type::Unknown)) };
        match object {
            _ if field.flags.contains(AccessFlags::STATIC) => Resolution::StaticField(id, field.ty.clone()),
            Some(object) => Resolution::InstanceField(
                self.load_register(&object),
                id,
                TypeBindings::for_member(self.resolver, &object.ty, id.class).substitute(&field.ty),
            ),
            None => Resolution::Value(self.emit_unknown(field.ty.clone())),
        }
    }

    fn resolve_qualified_name(
        &mut self,
        node: Node<'t>,
        qualifier: Option<Node<'t>>,
        last: Option<Node<'t>>,
    ) -> Resolution {
        let (Some(qualifier), Some(last)) = (qualifier, last) else { return Resolution::Package(String::new()) };
        let name = last.name();
        self.name_dependencies.push(name);
        let object = match (self.lower_super_qualifier(node), last.kind()) {
            (Some(object), _) => object,
            (None, NodeKind::This) => {
                let outer = self.scope.resolve_type(Some(qualifier)).class().unwrap_or(self.class());
                return Resolution::Value(self.load_enclosing_instance(outer));
            }
            _ => match self.resolve_expression(qualifier) {
                Resolution::Package(package) => {
                    let qualified_name = format!("{package}.{name}");
                    let is_class =
                        name.starts_with(char::is_uppercase) || self.scope.class.find_class(&qualified_name).is_some();
                    return if is_class {
                        Resolution::Type(self.scope.resolve_qualified_name(&qualified_name))
                    } else {
                        Resolution::Package(qualified_name)
                    };
                }
                Resolution::Type(ty) => {
                    return match ty.class().and_then(|class| self.resolver.find_field(class, name)) {
                        Some(field) => self.resolve_field_access(None, field),
                        None => Resolution::Type(self.scope.resolve_member_type(&ty, &name)),
                    };
                }
                variable => self.emit_load(&variable, qualifier.span()),
            },
        };
        let register = self.load_register(&object);
        match object.ty.class().and_then(|class| self.resolver.find_field(class, name)) {
            Some(field) => self.resolve_field_access(Some(object), field),
            None if name == "length" => Resolution::Value(TypedValue::from_register(
                self.emit(Op::ArrayLength, &[register], node.span()),
                Type::INT,
            )),
            None => Resolution::InstanceField(register, FieldId { class: ClassId::UNKNOWN, name }, Type::Unknown),
        }
    }

    /// For `super.x`, `Outer.super.x` and `Interface.super.x`, the object with the type in which `x` is looked up.
    pub(super) fn lower_super_qualifier(&mut self, access: Node<'t>) -> Option<TypedValue> {
        access.child_of_kind(NodeKind::Super)?;
        let named = access
            .first_child()
            .filter(|first| first.kind() != NodeKind::Super)
            .map(|first| self.scope.resolve_type(Some(first)));
        let is_enclosing = |class: &ClassId| self.enclosing_classes().any(|enclosing| enclosing.id == *class);
        let outer = named.as_ref().and_then(Type::class).filter(is_enclosing);
        let class = outer.unwrap_or(self.class());
        let ty = named.filter(|_| outer.is_none()).or_else(|| self.resolver.header(class).superclass.clone());
        Some(TypedValue { ty: ty.unwrap_or(Type::Unknown), ..self.load_enclosing_instance(class) })
    }
}
