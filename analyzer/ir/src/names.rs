//! Interned names and class ids.

/// An interned identifier or binary class name (`shop.Tariff$Flat`). Ordered by its text.
pub type Name = ustr::Ustr;

pub fn package_of(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(package, _)| package)
}

/// `name` without its package and enclosing classes.
pub fn simple_name(name: &str) -> &str {
    name.rsplit(['.', '$']).next().unwrap_or_default()
}

/// An index into the class table. Its value depends on the edit history, so output must not be ordered by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub u32);

impl ClassId {
    /// The declaring class of a field whose receiver has no known static type. Such a field is identified by name.
    pub const UNKNOWN: Self = Self(u32::MAX);
}

/// A [`Name`] for a literal, interned once.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::Name> = std::sync::LazyLock::new(|| $text.into());
        *NAME
    }};
}
