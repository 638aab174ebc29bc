//! Lowers whole methods and initializers, with the code that javac adds to them.

use super::lowerer::{Lowerer, TypedValue};
use crate::class::SourceClass;
use crate::file::collect_members;
use crate::grammar::{FieldName, NodeKind};
use crate::outline::{MemberExtent, MemberKind, TypeKind};
use crate::scan::scan_words;
use crate::scope::TypeScope;
use crate::syntax::Node;
use clinit_ir::{
    AccessFlags, CallKind, Callee, Constant, FieldId, LoweredMethod, MethodId, MethodOrigin, Name, Op, Register, Span,
    Terminator, Type, name,
};

impl SourceClass<'_> {
    /// `None` for a method without a body.
    pub fn lower_method(self, origin: MethodOrigin) -> Option<LoweredMethod> {
        let members = &self.extent().members;
        let belongs_to_method = |member: &&MemberExtent| match origin {
            MethodOrigin::StaticInitializer => {
                member.is_static && member.has_initializer() && !self.is_literal_data(member)
            }
            MethodOrigin::InstanceInitializer => !member.is_static && member.has_initializer(),
            MethodOrigin::CanonicalConstructor => member.kind == MemberKind::CompactConstructor,
            _ => false,
        };
        let mut parsed: Vec<&MemberExtent> = match origin {
            MethodOrigin::Declared(index) => {
                vec![Some(&members[index as usize]).filter(|member| member.has_body(self.file.code()))?]
            }
            _ => members.iter().filter(belongs_to_method).collect(),
        };
        // A generated field precedes the written ones, as its annotation does.
        let outline = &self.file.outline;
        parsed.sort_by_key(|it| (it.kind != MemberKind::EnumConstant, outline.map_to_written_span(it.span).start));
        let tree = (!parsed.is_empty()).then(|| self.file.parse_members(parsed.into_iter()));
        let nodes = tree.as_ref().map_or_else(Vec::new, |tree| collect_members(tree.root(self.file.code())));
        let mut lowerer = Lowerer::new(TypeScope::new(self));
        match origin {
            MethodOrigin::Declared(_) => lowerer.lower_declared_method(*nodes.first()?),
            MethodOrigin::StaticInitializer => lowerer.lower_static_initializer(&nodes),
            MethodOrigin::InstanceInitializer => {
                lowerer.push_instance_frame([], Type::Void);
                nodes.iter().for_each(|&node| lowerer.lower_initializer(node));
            }
            MethodOrigin::DefaultConstructor => {
                lowerer.push_instance_frame([], Type::Void);
                lowerer.lower_constructor_invocation(None, self.extent().name_span);
            }
            MethodOrigin::CanonicalConstructor => lowerer.lower_canonical_constructor(nodes.first().copied()),
            MethodOrigin::Accessor(name) => lowerer.lower_accessor(name),
            MethodOrigin::Values | MethodOrigin::ValueOf => lowerer.lower_enum_lookup(origin == MethodOrigin::ValueOf),
        }
        Some(lowerer.finish())
    }

    /// A field whose initializer need not be parsed: a literal constant, or a large literal array that contains no class name.
    fn is_literal_data(self, member: &MemberExtent) -> bool {
        !member.has_nonliteral_code
            && member.kind == MemberKind::Field
            && (self.is_literal_constant(member) || self.is_literal_array(member))
    }

    fn is_literal_constant(self, member: &MemberExtent) -> bool {
        let field = self.resolver.field(FieldId { class: self.id, name: self.file.slice(member.name_span).into() });
        let code = Span { start: member.code_start, end: member.span.end };
        field.is_some_and(|field| self.resolver.may_be_constant(field))
            && !member.may_have_multiple_declarators
            && scan_words(self.file.code(), code).all(|word| word != b"new")
    }

    fn is_literal_array(self, member: &MemberExtent) -> bool {
        let code = &self.file.code()[member.code_start as usize..member.span.end as usize];
        code.len() > 200
            && !member.may_have_multiple_declarators
            && !(code.contains('"') && code.contains('.'))
            && code.contains('{')
    }
}

impl<'t> Lowerer<'t> {
    fn push_instance_frame(&mut self, parameters: impl IntoIterator<Item = (Name, Type)>, return_type: Type) {
        let this = (name!("this"), self.resolver.this_type(self.class()));
        self.push_frame(std::iter::once(this).chain(parameters), return_type);
    }

    fn lower_declared_method(&mut self, node: Node<'t>) {
        self.scope.declare_type_parameters(node);
        let parameters =
            node.field_children(FieldName::Parameters).filter_map(|node| self.scope.resolve_parameter(node));
        let parameters: Vec<_> = parameters.map(|(name, ty)| (name.name(), ty)).collect();
        let return_type = self.scope.resolve_declared_type(node.child_by_field(FieldName::Type), node);
        if self.scope.class.read_member_flags(node).contains(AccessFlags::STATIC) {
            self.push_frame(parameters, return_type);
        } else {
            self.push_instance_frame(parameters, return_type);
        }
        let is_explicit_call = |statement: Node| statement.kind() == NodeKind::ExplicitConstructorInvocation;
        if node.kind() == NodeKind::ConstructorDeclaration
            && !node.field_children(FieldName::Body).any(is_explicit_call)
        {
            self.lower_constructor_invocation(None, node.child_by_field(FieldName::Name).unwrap_or(node).span());
        }
        node.field_children(FieldName::Body).for_each(|statement| self.lower_statement(statement));
    }

    fn lower_static_initializer(&mut self, nodes: &[Node<'t>]) {
        self.push_frame([], Type::Void);
        let (class, constants) =
            (self.scope.class, nodes.partition_point(|node| node.kind() == NodeKind::EnumConstant));
        if class.extent().kind == TypeKind::Enum {
            let objects: Vec<_> = nodes[..constants]
                .iter()
                .zip(0..)
                .map(|(&node, ordinal)| self.lower_enum_constant(node, ordinal))
                .collect();
            let values = self.emit_array(&Type::raw(class.id).into_array(), &objects, class.extent().name_span);
            self.emit_effect(Op::PutStatic(self.field_id(name!("$VALUES"))), &[values], class.extent().name_span);
        }
        let is_skipped = |member: &&MemberExtent| {
            member.is_static
                && member.has_initializer()
                && !member.has_nonliteral_code
                && class.is_literal_array(member)
        };
        let mut literal_arrays = class.extent().members.iter().filter(is_skipped).peekable();
        for node in nodes[constants..].iter().map(Some).chain([None]) {
            while let Some(literal_array) = literal_arrays.next_if(|literal_array| {
                node.is_none_or(|node| {
                    literal_array.span.start < class.file.outline.map_to_written_span(node.span()).start
                })
            }) {
                let (span, field) =
                    (literal_array.name_span, self.field_id(class.file.slice(literal_array.name_span).into()));
                let ty = self.resolver.field(field).map_or(Type::Unknown, |field| field.ty.clone());
                let unknown = self.emit(Op::Unknown, &[], span);
                let array = self.emit(Op::NewArray(ty), &[unknown], span);
                self.emit_effect(Op::PutElement, &[array, unknown, unknown], span);
                self.emit_effect(Op::PutStatic(field), &[array], span);
            }
            node.into_iter().for_each(|&node| self.lower_initializer(node));
        }
    }

    pub(super) fn field_id(&self, name: Name) -> FieldId {
        FieldId { class: self.class(), name }
    }

    fn lower_initializer(&mut self, node: Node<'t>) {
        match node.kind() {
            NodeKind::StaticInitializer => node.children().for_each(|block| self.lower_statement(block)),
            NodeKind::Block => self.lower_statement(node),
            _ => node
                .children_by_field(FieldName::Declarator)
                .for_each(|declarator| _ = self.lower_field_initializer(declarator)),
        }
    }

    fn lower_field_initializer(&mut self, declarator: Node<'t>) -> Option<()> {
        let name = declarator.child_by_field(FieldName::Name)?;
        let id = self.field_id(name.name());
        let field = self.resolver.field(id)?;
        let value = self.lower_expression(declarator.child_by_field(FieldName::Value)?, &field.ty);
        if !field.flags.contains(AccessFlags::STATIC) {
            let operands = [self.lookup_this().map(|this| self.load_register(&this))?, self.load_register(&value)];
            self.emit_effect(Op::PutField(id), &operands, name.span());
        } else if value.as_constant().is_none() || !self.resolver.may_be_constant(field) {
            let value = self.load_register(&value);
            self.emit_effect(Op::PutStatic(id), &[value], name.span());
        }
        Some(())
    }

    fn lower_canonical_constructor(&mut self, compact: Option<Node<'t>>) {
        let components = self.scope.class.resolve_components();
        self.push_instance_frame(components.iter().map(|(name, ty)| (name.name(), ty.clone())), Type::Void);
        compact
            .and_then(|node| node.child_by_field(FieldName::Body))
            .into_iter()
            .for_each(|body| self.lower_statement(body));
        for (name, _) in components {
            if let (Some(this), Some(value)) = (self.lookup_this(), self.lookup_local(name.name())) {
                let operands = [self.load_register(&this), self.load_register(&value)];
                self.emit_effect(Op::PutField(self.field_id(name.name())), &operands, name.span());
            }
        }
    }

    fn lower_accessor(&mut self, name: Name) {
        self.push_instance_frame([], Type::Unknown);
        let this = self.lookup_this().map(|this| self.load_register(&this));
        let value = self.emit(Op::GetField(self.field_id(name)), this.as_slice(), self.scope.class.extent().name_span);
        self.builder().terminate_block(Terminator::Return(Some(value)));
    }

    /// `values()` or `valueOf(name)`.
    fn lower_enum_lookup(&mut self, by_name: bool) {
        let span = self.scope.class.extent().name_span;
        self.push_frame(by_name.then_some((name!("name"), Type::Unknown)), Type::Unknown);
        let result = match self.resolver.find_platform_type("java.lang.Enum").class().filter(|_| by_name) {
            Some(class) => {
                let literal =
                    self.emit_constant(Constant::Class(self.resolver.class_name(self.class()), Some(self.class())));
                let callee = Callee::Method(MethodId { class, name: name!("valueOf"), overload_index: 0 });
                self.emit(Op::Call(CallKind::Static, callee), &[literal, Register(0)], span)
            }
            None => {
                let values = self.emit(Op::GetStatic(self.field_id(name!("$VALUES"))), &[], span);
                self.emit(Op::CloneArray, &[values], span)
            }
        };
        self.builder().terminate_block(Terminator::Return(Some(result)));
    }

    fn lower_enum_constant(&mut self, node: Node<'t>, ordinal: i64) -> TypedValue {
        let Some(name) = node.child_by_field(FieldName::Name) else { return self.emit_unknown(Type::Unknown) };
        let body = node.child_by_field(FieldName::Body).and_then(|body| self.declare_local_class(body));
        let object = self.emit(Op::New(body.unwrap_or(self.class())), &[], name.span());
        if let Some(class) = self.resolver.find_platform_type("java.lang.Enum").class() {
            let (text, ordinal) =
                (self.emit_constant(Constant::Str(name.text().into())), self.emit_constant(Constant::Int(ordinal)));
            let constructor = Callee::Method(MethodId { class, name: name!("<init>"), overload_index: 0 });
            self.emit_effect(Op::Call(CallKind::Special, constructor), &[object, text, ordinal], name.span());
        }
        let ty = self.lower_construction(
            object,
            &Type::raw(self.class()),
            node.child_by_field(FieldName::Arguments),
            &Type::Unknown,
            name.span(),
        );
        body.into_iter().for_each(|body| self.emit_instance_initializer_call(body, object, name.span()));
        self.emit_effect(Op::PutStatic(self.field_id(name.name())), &[object], name.span());
        TypedValue::from_register(object, ty)
    }
}
