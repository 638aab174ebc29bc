//! A source class's header, fields and method signatures, the implicit ones included.

use super::class::SourceClass;
use super::file::collect_members;
use super::grammar::{FieldName, NodeKind};
use super::outline::{MemberExtent, MemberKind, TypeKind};
use super::scope::TypeScope;
use super::syntax::Node;
use clinit_ir::{AccessFlags, ClassHeader, Field, MethodId, MethodOrigin, MethodSignature, Name, Type, name};

impl<'p> SourceClass<'p> {
    pub fn resolve_header(self) -> ClassHeader {
        let (extent, resolver) = (self.extent(), self.resolver);
        let mut header = ClassHeader {
            flags: self.compute_implicit_flags() | extent.added_flags,
            outer: self.outer().map(|outer| outer.id),
            span: extent.name_span,
            ..ClassHeader::default()
        };
        let platform_type = |name| resolver.find_platform_type(name);
        header.superclass = match extent.kind {
            TypeKind::EnumConstantBody => header.outer.map(Type::raw),
            TypeKind::Enum => platform_type("java.lang.Enum")
                .class()
                .map(|class| Type::Class(class, Some([Type::raw(self.id)].into()))),
            TypeKind::Record => Some(platform_type("java.lang.Record")),
            _ => (!resolver.is_object(self.id)).then(|| platform_type("java.lang.Object")),
        };
        let Some(node) = self.file.header_node(self.index) else { return header };
        let mut scope = TypeScope { is_in_header: true, ..TypeScope::new(self) };
        header.flags |= parse_modifiers(node);
        header.type_parameters = scope.declare_type_parameters(node);
        if let Some(extended) =
            node.child_of_kind(NodeKind::Superclass).map(|extends| scope.resolve_type(extends.first_child()))
        {
            let is_interface = |class| resolver.header(class).flags.contains(AccessFlags::INTERFACE);
            if extent.kind == TypeKind::Anonymous && extended.class().is_some_and(is_interface) {
                header.interfaces.push(extended);
            } else {
                header.superclass = Some(extended);
            }
        }
        let list = node
            .child_of_kind(NodeKind::SuperInterfaces)
            .or(node.child_of_kind(NodeKind::ExtendsInterfaces))
            .and_then(Node::first_child);
        header.interfaces.extend(list.into_iter().flat_map(Node::children).map(|ty| scope.resolve_type(Some(ty))));
        header
    }

    fn compute_implicit_flags(self) -> AccessFlags {
        let extent = self.extent();
        let mut flags = match extent.kind {
            TypeKind::Interface => AccessFlags::INTERFACE | AccessFlags::ABSTRACT | AccessFlags::STATIC,
            TypeKind::Annotation => {
                AccessFlags::ANNOTATION | AccessFlags::INTERFACE | AccessFlags::ABSTRACT | AccessFlags::STATIC
            }
            TypeKind::Enum => AccessFlags::ENUM | AccessFlags::STATIC,
            TypeKind::Record => AccessFlags::RECORD | AccessFlags::FINAL | AccessFlags::STATIC,
            _ => AccessFlags::empty(),
        };
        match (self.outer().map(SourceClass::extent), extent.enclosing_member) {
            (None, _) => flags |= AccessFlags::STATIC,
            (Some(outer), Some(member)) => {
                flags |= AccessFlags::LOCAL;
                if outer.members.get(member as usize).is_some_and(|member| member.is_static) {
                    flags |= AccessFlags::STATIC;
                }
            }
            (Some(outer), None) if outer.kind.is_interface() => flags |= AccessFlags::STATIC | AccessFlags::PUBLIC,
            (Some(_), None) => {}
        }
        flags
    }

    /// The modifiers of the member at `declaration`, with those that a generator adds.
    pub(crate) fn read_member_flags(self, declaration: Node) -> AccessFlags {
        let extent = self.extent();
        let member = extent.find_member_at(declaration.span().start).map(|index| &extent.members[index]);
        parse_modifiers(declaration) | member.map_or_default(|member| member.added_flags)
    }

    /// The names and types of a record's components.
    pub(crate) fn resolve_components(self) -> Vec<(Node<'p>, Type)> {
        let scope = TypeScope::new(self);
        self.component_nodes().filter_map(|component| scope.resolve_parameter(component)).collect()
    }

    fn component_nodes(self) -> impl Iterator<Item = Node<'p>> {
        let record = (self.extent().kind == TypeKind::Record).then(|| self.file.header_node(self.index)).flatten();
        record.into_iter().flat_map(|record| record.field_children(FieldName::Parameters))
    }

    pub fn resolve_fields(self) -> Vec<Field> {
        let extent = self.extent();
        let field =
            |name: Node, flags, ty| Field { name: name.name(), flags, ty, annotations: Vec::new(), span: name.span() };
        let constant = AccessFlags::PUBLIC | AccessFlags::STATIC | AccessFlags::FINAL;
        let mut fields: Vec<Field> = self
            .resolve_components()
            .into_iter()
            .map(|(name, ty)| field(name, AccessFlags::PRIVATE | AccessFlags::FINAL, ty))
            .collect();
        let of_kind = |kind| extent.members.iter().filter(move |member: &&MemberExtent| member.kind == kind);
        let implicit_field = |name, flags, ty, span| Field { name, flags, ty, annotations: Vec::new(), span };
        for member in of_kind(MemberKind::EnumConstant) {
            fields.push(implicit_field(
                self.file.slice(member.name_span).into(),
                constant | AccessFlags::ENUM,
                Type::raw(self.id),
                member.name_span,
            ));
        }
        if extent.kind == TypeKind::Enum {
            let flags = AccessFlags::PRIVATE | AccessFlags::STATIC | AccessFlags::FINAL | AccessFlags::SYNTHETIC;
            fields.push(implicit_field(name!("$VALUES"), flags, Type::raw(self.id).into_array(), extent.name_span));
        }
        if of_kind(MemberKind::Field).next().is_some() {
            let (tree, scope) = (self.file.parse_declarations(of_kind(MemberKind::Field)), TypeScope::new(self));
            for node in collect_members(tree.root(self.file.code())) {
                let flags = self.read_member_flags(node)
                    | if extent.kind.is_interface() { constant } else { AccessFlags::empty() };
                fields.extend(node.children_by_field(FieldName::Declarator).filter_map(|declarator| {
                    Some(field(
                        declarator.child_by_field(FieldName::Name)?,
                        flags,
                        scope.resolve_declared_type(node.child_by_field(FieldName::Type), declarator),
                    ))
                }));
            }
        }
        fields
    }

    /// Declared methods come first, so they take precedence over implicit ones with the same parameters.
    pub fn list_methods(self) -> Vec<(Name, MethodOrigin)> {
        let extent = self.extent();
        let declared = extent.members.iter().zip(0..).filter_map(|(member, index)| {
            Some((member.get_method_name(self.file.code())?, MethodOrigin::Declared(index)))
        });
        let mut methods: Vec<(Name, MethodOrigin)> = declared.collect();
        let has_constructor = methods.iter().any(|(name, _)| *name == name!("<init>"));
        let has_initializer =
            |is_static| extent.members.iter().any(|member| member.is_initializer() && member.is_static == is_static);
        if has_initializer(true) || extent.kind == TypeKind::Enum {
            methods.push((name!("<clinit>"), MethodOrigin::StaticInitializer));
        }
        if extent.members.iter().any(|member| !member.is_static && member.has_initializer()) {
            methods.push((name!("<fields>"), MethodOrigin::InstanceInitializer));
        }
        match extent.kind {
            TypeKind::Record => {
                methods.push((name!("<init>"), MethodOrigin::CanonicalConstructor));
                methods.extend(
                    self.resolve_components()
                        .into_iter()
                        .map(|(name, _)| (name.name(), MethodOrigin::Accessor(name.name()))),
                );
            }
            TypeKind::Class | TypeKind::Enum | TypeKind::Implicit if !has_constructor => {
                methods.push((name!("<init>"), MethodOrigin::DefaultConstructor));
            }
            _ => {}
        }
        if extent.kind == TypeKind::Enum {
            methods.extend([(name!("values"), MethodOrigin::Values), (name!("valueOf"), MethodOrigin::ValueOf)]);
        }
        methods
    }

    /// The number of parameters of a declared method, and whether the last is variable.
    pub fn scan_arity(self, member: usize) -> (usize, bool) {
        super::scan::scan_arity(self.file.code(), self.extent().members[member].name_span)
    }

    pub fn has_instance_method_body(self) -> bool {
        self.extent()
            .members
            .iter()
            .any(|member| member.kind == MemberKind::Method && !member.is_static && member.has_body(self.file.code()))
    }

    /// The method that contains the code of the member at index `member`.
    pub fn find_method_of_member(self, member: usize) -> Option<MethodId> {
        let declared = self.extent().members.get(member)?;
        let (name, origin) = match declared.kind {
            MemberKind::Method => (self.file.slice(declared.name_span).into(), MethodOrigin::Declared(member as u32)),
            MemberKind::Constructor => (name!("<init>"), MethodOrigin::Declared(member as u32)),
            MemberKind::CompactConstructor => (name!("<init>"), MethodOrigin::CanonicalConstructor),
            _ if declared.is_static => (name!("<clinit>"), MethodOrigin::StaticInitializer),
            _ => (name!("<fields>"), MethodOrigin::InstanceInitializer),
        };
        self.resolver.find_method_by_origin(self.id, name, origin)
    }

    pub fn resolve_signature(self, origin: MethodOrigin) -> MethodSignature {
        let (span, this) = (self.extent().name_span, Type::raw(self.id));
        let implicit = |flags, parameters, return_type| MethodSignature {
            flags,
            type_parameters: Vec::new(),
            parameters,
            return_type,
            annotations: Vec::new(),
            span,
        };
        let class_access = || match self.extent().kind {
            TypeKind::Enum => AccessFlags::PRIVATE,
            _ => {
                self.resolver.header(self.id).flags
                    & (AccessFlags::PUBLIC | AccessFlags::PROTECTED | AccessFlags::PRIVATE)
            }
        };
        match origin {
            MethodOrigin::Declared(index) => self
                .resolve_declared_signature(&self.extent().members[index as usize])
                .unwrap_or_else(|| implicit(AccessFlags::PRIVATE, Vec::new(), Type::Unknown)),
            MethodOrigin::StaticInitializer => {
                implicit(AccessFlags::PRIVATE | AccessFlags::STATIC, Vec::new(), Type::Void)
            }
            MethodOrigin::InstanceInitializer => implicit(AccessFlags::PRIVATE, Vec::new(), Type::Void),
            MethodOrigin::DefaultConstructor => implicit(class_access(), Vec::new(), Type::Void),
            MethodOrigin::CanonicalConstructor => {
                let parameters = self.resolve_components().into_iter().map(|(_, ty)| ty).collect();
                implicit(class_access() | compute_varargs_flag(self.component_nodes()), parameters, Type::Void)
            }
            MethodOrigin::Accessor(name) => {
                let component = self.resolve_components().into_iter().find(|(component, _)| name == component.text());
                implicit(AccessFlags::PUBLIC, Vec::new(), component.map_or(Type::Unknown, |(_, ty)| ty))
            }
            MethodOrigin::Values => implicit(AccessFlags::PUBLIC | AccessFlags::STATIC, Vec::new(), this.into_array()),
            MethodOrigin::ValueOf => {
                implicit(AccessFlags::PUBLIC | AccessFlags::STATIC, vec![self.resolver.string_type()], this)
            }
        }
    }

    fn resolve_declared_signature(self, member: &MemberExtent) -> Option<MethodSignature> {
        let tree = self.file.parse_declarations(std::iter::once(member));
        let node = *collect_members(tree.root(self.file.code())).first()?;
        let mut scope = TypeScope::new(self);
        let type_parameters = scope.declare_type_parameters(node);
        let mut flags = self.read_member_flags(node) | compute_varargs_flag(node.field_children(FieldName::Parameters));
        let kind = self.extent().kind;
        if kind.is_interface() && !flags.contains(AccessFlags::PRIVATE) {
            flags |= AccessFlags::PUBLIC;
        }
        if kind == TypeKind::Enum && member.kind == MemberKind::Constructor {
            flags |= AccessFlags::PRIVATE;
        }
        if !member.has_body(self.file.code()) && !flags.contains(AccessFlags::NATIVE) {
            flags |= AccessFlags::ABSTRACT;
        }
        Some(MethodSignature {
            flags,
            type_parameters,
            parameters: node
                .field_children(FieldName::Parameters)
                .filter_map(|node| Some(scope.resolve_parameter(node)?.1))
                .collect(),
            return_type: node
                .child_by_field(FieldName::Type)
                .map_or(Type::Void, |ty| scope.resolve_declared_type(Some(ty), node)),
            annotations: Vec::new(),
            span: member.name_span,
        })
    }
}

fn compute_varargs_flag<'t>(parameters: impl Iterator<Item = Node<'t>>) -> AccessFlags {
    if parameters.last().is_some_and(|last| last.kind() == NodeKind::SpreadParameter) {
        AccessFlags::VARARGS
    } else {
        AccessFlags::empty()
    }
}

pub(crate) fn parse_modifiers(declaration: Node) -> AccessFlags {
    let flag = |modifier: Node| match modifier.text() {
        "public" => AccessFlags::PUBLIC,
        "private" => AccessFlags::PRIVATE,
        "protected" => AccessFlags::PROTECTED,
        "static" => AccessFlags::STATIC,
        "final" => AccessFlags::FINAL,
        "abstract" => AccessFlags::ABSTRACT,
        "synchronized" => AccessFlags::SYNCHRONIZED,
        "volatile" => AccessFlags::VOLATILE,
        "transient" => AccessFlags::TRANSIENT,
        "native" => AccessFlags::NATIVE,
        _ => AccessFlags::empty(),
    };
    declaration.child_of_kind(NodeKind::Modifiers).into_iter().flat_map(Node::children).map(flag).collect()
}
