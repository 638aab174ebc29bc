//! The queries that a front end makes about other classes. The program database implements them.

use crate::code::LoweredMethod;
use crate::constant::Constant;
use crate::declarations::{AccessFlags, ClassHeader, Field, FieldId, MethodId, MethodOrigin, MethodSignature};
use crate::names::{ClassId, Name};
use crate::types::{Assignability, Primitive, Type};

pub type Methods<'r> = Box<dyn Iterator<Item = MethodId> + 'r>;

/// Resolves the names in source code.
pub trait Resolver: ClassResolver + DeclarationResolver + MemberResolver + TypeResolver + Sync {
    /// Reports an error in the file that defines `class`.
    fn report_problem(&self, class: ClassId, message: String);
}

/// Finds classes by name.
pub trait ClassResolver {
    /// Resolves a binary `name` in the code of `from`.
    fn find_class(&self, name: &str, from: ClassId) -> Option<ClassId>;
    /// A member class that `class` declares or inherits.
    fn find_member_class(&self, class: ClassId, simple_name: &str) -> Option<ClassId>;
    /// The class that `import module` imports into `from`.
    fn find_in_module(&self, module: &str, simple_name: &str, from: ClassId) -> Option<ClassId>;
    /// Memoizes `resolve`, which resolves the simple type `name` in the body of `class`.
    fn resolve_type_name_cached(&self, class: ClassId, name: Name, resolve: &dyn Fn() -> Option<Type>) -> Option<Type>;
    /// The binary name.
    fn class_name(&self, class: ClassId) -> Name;
    fn has_package(&self, package: &str) -> bool;
    /// Whether `class` is part of the JDK's API.
    fn is_platform(&self, class: ClassId) -> bool;
    /// Whether `class` is `java.lang.Object`.
    fn is_object(&self, class: ClassId) -> bool;
    fn is_accessible_from(&self, class: ClassId, from: ClassId) -> bool;
}

/// Provides the declarations of any class.
pub trait DeclarationResolver {
    fn header(&self, class: ClassId) -> &ClassHeader;
    fn fields(&self, class: ClassId) -> &[Field];
    fn field(&self, id: FieldId) -> Option<&Field>;
    /// Whether the modifiers and type of `field` are those of a static constant variable.
    fn may_be_constant(&self, field: &Field) -> bool;
    /// The value of a static constant variable.
    fn constant(&self, id: FieldId) -> Option<&Constant>;
    /// The methods with this `name` that `class` declares.
    fn overloads(&self, class: ClassId, name: Name) -> Methods<'_>;
    fn find_method_by_origin(&self, class: ClassId, name: Name, origin: MethodOrigin) -> Option<MethodId>;
    fn signature(&self, method: MethodId) -> &MethodSignature;
    fn lowered_method(&self, method: MethodId) -> Option<&LoweredMethod>;
    /// The index of `class` among the types of its source file. `None` for a compiled class.
    fn source_index(&self, class: ClassId) -> Option<usize>;
}

/// Looks up declared and inherited members.
pub trait MemberResolver {
    fn find_field(&self, class: ClassId, name: Name) -> Option<FieldId>;
    /// Includes overridden methods. The nearest comes first.
    fn find_methods(&self, class: ClassId, name: Name) -> Methods<'_>;
    fn find_method_by_erasure(&self, owner: ClassId, name: Name, parameters: &[Type]) -> Option<MethodId>;
    /// The single abstract method of a functional `interface`.
    fn functional_method(&self, interface: ClassId) -> Option<MethodId>;
    fn accepts_argument_count(&self, method: MethodId, argument_count: usize) -> bool;
    fn is_method_accessible(&self, from: ClassId, method: MethodId) -> bool;
    /// Whether a member of `owner` with these `flags` is also a member of its subtype `class`.
    fn inherits_member(&self, class: ClassId, owner: ClassId, flags: AccessFlags) -> bool;
    fn inherits_method(&self, class: ClassId, method: MethodId) -> bool;
    fn overrides(&self, method: MethodId, other: MethodId) -> bool;
}

/// Subtyping and conversions.
pub trait TypeResolver {
    fn find_platform_type(&self, name: &str) -> Type;
    fn string_type(&self) -> Type;
    fn is_string(&self, ty: &Type) -> bool;
    /// The type of `this` in `class`.
    fn this_type(&self, class: ClassId) -> Type;
    fn box_type(&self, ty: &Type) -> Type;
    fn unbox_type(&self, ty: &Type) -> Option<Primitive>;
    /// Reflexive.
    fn is_subclass(&self, class: ClassId, ancestor: ClassId) -> bool;
    /// Whether all supertypes of `class` are resolved.
    fn is_hierarchy_complete(&self, class: ClassId) -> bool;
    /// The parameterization of `supertype` that `ty` extends.
    fn as_supertype(&self, ty: &Type, supertype: ClassId) -> Option<Type>;
    fn check_assignability(&self, value: &Type, target: &Type, allows_boxing: bool) -> Assignability;
    /// The type of a conditional expression with these operand types.
    fn find_common_type(&self, first: &Type, second: &Type) -> Type;
    fn create_class_literal(&self, ty: &Type) -> Option<Constant>;
}

/// Resolves the symbolic references of one compiled class (JVMS 5.4.3).
pub trait Linker {
    /// By binary name, with dots.
    fn resolve_class(&self, name: &str) -> Option<ClassId>;
    /// Searches `owner` and its supertypes.
    fn resolve_field(&self, owner: ClassId, name: Name) -> Option<FieldId>;
    /// Searches `owner` and its supertypes for these erased parameter types.
    fn resolve_method(&self, owner: ClassId, name: Name, parameters: &[Type]) -> Option<MethodId>;
}
