//! Implements the front ends' [`Resolver`] by delegating to the query groups.

use crate::program::Program;
use clinit_ir::{
    AccessFlags, Assignability, ClassHeader, ClassId, ClassResolver, Constant, DeclarationResolver, Field, FieldId,
    LoweredMethod, MemberResolver, MethodId, MethodOrigin, MethodSignature, Methods, Name, Primitive, Resolver, Type,
    TypeResolver,
};

impl Resolver for Program {
    fn report_problem(&self, class: ClassId, message: String) {
        self.problems().report(self.classes().path(class), message);
    }
}

impl ClassResolver for Program {
    fn find_class(&self, name: &str, from: ClassId) -> Option<ClassId> {
        self.classes().find(name, from)
    }

    fn find_member_class(&self, class: ClassId, simple_name: &str) -> Option<ClassId> {
        self.hierarchy().find_member_class(class, simple_name)
    }

    fn find_in_module(&self, module: &str, simple_name: &str, from: ClassId) -> Option<ClassId> {
        self.hierarchy().find_in_module(module, simple_name, from)
    }

    fn resolve_type_name_cached(&self, class: ClassId, name: Name, resolve: &dyn Fn() -> Option<Type>) -> Option<Type> {
        self.declarations().resolve_type_name_cached(class, name, resolve)
    }

    fn class_name(&self, class: ClassId) -> Name {
        self.classes().name(class)
    }

    fn has_package(&self, package: &str) -> bool {
        self.classes().has_package(package)
    }

    fn is_platform(&self, class: ClassId) -> bool {
        self.classes().is_platform(class)
    }

    fn is_object(&self, class: ClassId) -> bool {
        self.classes().is_object(class)
    }

    fn is_accessible_from(&self, class: ClassId, from: ClassId) -> bool {
        self.hierarchy().is_accessible_from(class, from)
    }
}

impl DeclarationResolver for Program {
    fn header(&self, class: ClassId) -> &ClassHeader {
        self.declarations().header(class)
    }

    fn fields(&self, class: ClassId) -> &[Field] {
        self.declarations().fields(class)
    }

    fn field(&self, id: FieldId) -> Option<&Field> {
        self.declarations().field(id)
    }

    fn may_be_constant(&self, field: &Field) -> bool {
        self.declarations().may_be_constant(field)
    }

    fn constant(&self, id: FieldId) -> Option<&Constant> {
        self.declarations().constant(id)
    }

    fn overloads(&self, class: ClassId, name: Name) -> Methods<'_> {
        Box::new(self.declarations().overloads(class, name))
    }

    fn find_method_by_origin(&self, class: ClassId, name: Name, origin: MethodOrigin) -> Option<MethodId> {
        self.declarations().find_method_by_origin(class, name, origin)
    }

    fn signature(&self, method: MethodId) -> &MethodSignature {
        self.declarations().signature(method)
    }

    fn lowered_method(&self, method: MethodId) -> Option<&LoweredMethod> {
        self.bodies().lowered_method(method)
    }

    fn source_index(&self, class: ClassId) -> Option<usize> {
        self.loader().source_class(class).map(|source| source.index)
    }
}

impl MemberResolver for Program {
    fn find_field(&self, class: ClassId, name: Name) -> Option<FieldId> {
        self.members().find_field(class, name)
    }

    fn find_methods(&self, class: ClassId, name: Name) -> Methods<'_> {
        Box::new(self.members().find_methods(class, name))
    }

    fn find_method_by_erasure(&self, owner: ClassId, name: Name, parameters: &[Type]) -> Option<MethodId> {
        self.members().find_method_by_erasure(owner, name, parameters)
    }

    fn functional_method(&self, interface: ClassId) -> Option<MethodId> {
        self.members().functional_method(interface)
    }

    fn accepts_argument_count(&self, method: MethodId, argument_count: usize) -> bool {
        self.members().accepts_argument_count(method, argument_count)
    }

    fn is_method_accessible(&self, from: ClassId, method: MethodId) -> bool {
        self.members().is_accessible_from(from, method)
    }

    fn inherits_member(&self, class: ClassId, owner: ClassId, flags: AccessFlags) -> bool {
        self.hierarchy().inherits_member(class, owner, flags)
    }

    fn inherits_method(&self, class: ClassId, method: MethodId) -> bool {
        self.members().inherits_method(class, method)
    }

    fn overrides(&self, method: MethodId, other: MethodId) -> bool {
        self.members().overrides(method, other)
    }
}

impl TypeResolver for Program {
    fn find_platform_type(&self, name: &str) -> Type {
        self.typing().find_platform_type(name)
    }

    fn string_type(&self) -> Type {
        self.typing().string_type()
    }

    fn is_string(&self, ty: &Type) -> bool {
        self.typing().is_string(ty)
    }

    fn this_type(&self, class: ClassId) -> Type {
        self.typing().this_type(class)
    }

    fn box_type(&self, ty: &Type) -> Type {
        self.typing().box_type(ty)
    }

    fn unbox_type(&self, ty: &Type) -> Option<Primitive> {
        self.typing().unbox_type(ty)
    }

    fn is_subclass(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.hierarchy().is_subclass(class, ancestor)
    }

    fn is_hierarchy_complete(&self, class: ClassId) -> bool {
        self.hierarchy().is_complete(class)
    }

    fn as_supertype(&self, ty: &Type, supertype: ClassId) -> Option<Type> {
        self.typing().as_supertype(ty, supertype)
    }

    fn check_assignability(&self, value: &Type, target: &Type, allows_boxing: bool) -> Assignability {
        self.typing().check_assignability(value, target, allows_boxing)
    }

    fn find_common_type(&self, first: &Type, second: &Type) -> Type {
        self.typing().find_common_type(first, second)
    }

    fn create_class_literal(&self, ty: &Type) -> Option<Constant> {
        self.typing().create_class_literal(ty)
    }
}
