//! Constant values.

use crate::names::{ClassId, Name};
use std::sync::Arc;

/// Floating-point values are not tracked beyond being constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Null,
    /// Any integral type, or a boolean as 0 or 1.
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    Str(Arc<str>),
    /// A class literal by the name that `Class.getName` gives, with the class if it is resolved.
    Class(Name, Option<ClassId>),
}

impl Constant {
    pub fn boolean(value: bool) -> Self {
        Self::Int(value.into())
    }

    /// Whether this is the default value of a field (JLS 4.12.5).
    pub fn is_default(&self) -> bool {
        matches!(self, Self::Null | Self::Int(0) | Self::Float(0))
    }

    /// The text of a string, or the name of a class.
    pub fn as_name(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            Self::Class(name, _) => Some(name),
            _ => None,
        }
    }
}
