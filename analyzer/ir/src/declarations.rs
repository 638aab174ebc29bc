//! The declarations of a class, with names resolved.

use crate::constant::Constant;
use crate::names::{ClassId, Name};
use crate::span::Span;
use crate::types::Type;

bitflags::bitflags! {
    /// The low 16 bits are those of the class file format. Implicit modifiers are set.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AccessFlags: u32 {
        const PUBLIC = 0x1;
        const PRIVATE = 0x2;
        const PROTECTED = 0x4;
        /// On a class: it has no enclosing instance, so top-level classes have it too.
        const STATIC = 0x8;
        const FINAL = 0x10;
        const SYNCHRONIZED = 0x20;
        /// On a method the same bit marks a bridge.
        const VOLATILE = 0x40;
        const TRANSIENT = 0x80;
        const VARARGS = 0x80;
        const NATIVE = 0x100;
        const INTERFACE = 0x200;
        const ABSTRACT = 0x400;
        const SYNTHETIC = 0x1000;
        const ANNOTATION = 0x2000;
        const ENUM = 0x4000;
        const RECORD = 0x1_0000;
        /// A local or anonymous class.
        const LOCAL = 0x2_0000;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId {
    /// The declaring class.
    pub class: ClassId,
    pub name: Name,
}

/// Constructors are named `<init>` and the static initializer `<clinit>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId {
    /// The declaring class.
    pub class: ClassId,
    pub name: Name,
    /// The index among the class's methods of this name, so that edits to other methods leave the id valid.
    pub overload_index: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassHeader {
    pub flags: AccessFlags,
    /// The lexically enclosing class.
    pub outer: Option<ClassId>,
    /// Each a [`Type::Variable`].
    pub type_parameters: Vec<Type>,
    /// `java.lang.Object` for an interface; `None` only for `Object` itself.
    pub superclass: Option<Type>,
    pub interfaces: Vec<Type>,
    pub annotations: Vec<Annotation>,
    /// The class's name in its declaration.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub flags: AccessFlags,
    pub ty: Type,
    pub annotations: Vec<Annotation>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct MethodSignature {
    pub flags: AccessFlags,
    /// Each a [`Type::Variable`].
    pub type_parameters: Vec<Type>,
    /// One for each argument that a call passes, the receiver left out.
    pub parameters: Vec<Type>,
    pub return_type: Type,
    pub annotations: Vec<Annotation>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// Without package or enclosing class, since most annotation types are not on the class path.
    pub simple_name: Name,
    /// Arrays are flattened to a pair for each item, and an enum constant is its name as a string.
    pub elements: Vec<(Name, Constant)>,
}

impl Annotation {
    pub fn element_values<'a>(&'a self, element: &'a str) -> impl Iterator<Item = &'a Constant> {
        self.elements.iter().filter(move |(name, _)| *name == element).map(|(_, value)| value)
    }
}

/// The declaration that a method comes from. Only a source class has implicit methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodOrigin {
    /// By its index among the members of a source class, or the methods of a compiled one.
    Declared(u32),
    StaticInitializer,
    /// Instance field initializers and blocks, as one method `<fields>` that constructors call.
    InstanceInitializer,
    DefaultConstructor,
    /// Of a record, compact or implicit.
    CanonicalConstructor,
    Accessor(Name),
    Values,
    ValueOf,
}
