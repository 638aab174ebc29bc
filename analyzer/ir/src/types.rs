//! Java types, with the subset of generics that typing a chain of calls requires.

use crate::names::{ClassId, Name};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    pub const ALL: [Self; 8] =
        [Self::Boolean, Self::Byte, Self::Short, Self::Char, Self::Int, Self::Long, Self::Float, Self::Double];

    pub fn keyword(self) -> &'static str {
        ["boolean", "byte", "short", "char", "int", "long", "float", "double"][self as usize]
    }

    pub fn descriptor(self) -> char {
        ['Z', 'B', 'S', 'C', 'I', 'J', 'F', 'D'][self as usize]
    }

    /// Identity or widening (JLS 5.1.2).
    pub fn widens_to(self, wider: Self) -> bool {
        self == wider || (self != Self::Boolean && self < wider && wider != Self::Char)
    }
}

/// A wildcard is represented by its upper or lower bound, and an unbounded one by `Unknown`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Unknown,
    Void,
    Null,
    Primitive(Primitive),
    /// A class and its type arguments, `None` if raw or not generic.
    Class(ClassId, Option<Arc<[Type]>>),
    /// An unresolved class, by its binary name, or by its simple name if the package is unknown.
    Missing(Name),
    Array(Arc<Type>),
    /// A type variable and the erasure of its first bound, `None` for `Object` or a missing class.
    Variable(Name, Option<ClassId>),
}

impl Type {
    pub const BOOLEAN: Self = Self::Primitive(Primitive::Boolean);
    pub const INT: Self = Self::Primitive(Primitive::Int);

    pub fn raw(class: ClassId) -> Self {
        Self::Class(class, None)
    }

    pub fn into_array(self) -> Self {
        Self::Array(Arc::new(self))
    }

    /// The class whose members a value of this type has.
    pub fn class(&self) -> Option<ClassId> {
        match self {
            Self::Class(class, _) => Some(*class),
            Self::Variable(_, bound) => *bound,
            _ => None,
        }
    }

    pub fn type_arguments(&self) -> &[Type] {
        match self {
            Self::Class(_, Some(arguments)) => arguments,
            _ => &[],
        }
    }

    pub fn element_type(&self) -> Option<&Type> {
        match self {
            Self::Array(element) => Some(element),
            _ => None,
        }
    }

    /// Erases deeply nested type arguments, whose size could otherwise double with each call of a chain.
    pub fn truncate_arguments(&self) -> Type {
        self.truncate_to_depth(3)
    }

    fn truncate_to_depth(&self, depth: u32) -> Type {
        match self {
            Self::Class(class, Some(_)) if depth == 0 => Self::raw(*class),
            Self::Class(class, Some(arguments)) => Self::Class(
                *class,
                Some(arguments.iter().map(|argument| argument.truncate_to_depth(depth - 1)).collect()),
            ),
            _ => self.clone(),
        }
    }

    /// Replaces each type variable for which `binding`, given its name and bound, has a type.
    pub fn substitute(&self, binding: &impl Fn(Name, Option<ClassId>) -> Option<Type>) -> Type {
        match self {
            Self::Variable(name, bound) => binding(*name, *bound).unwrap_or_else(|| self.clone()),
            Self::Array(element) => element.substitute(binding).into_array(),
            Self::Class(class, Some(arguments)) => {
                Self::Class(*class, Some(arguments.iter().map(|argument| argument.substitute(binding)).collect()))
            }
            _ => self.clone(),
        }
    }
}

/// The result of a subtype test, in three-valued logic since a type may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assignability {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Assignability {
    fn from(is_assignable: bool) -> Self {
        if is_assignable { Self::Yes } else { Self::No }
    }
}
