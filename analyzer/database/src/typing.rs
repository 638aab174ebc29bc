//! Conversions and subtyping (JLS 4.10, 5), tolerant of unknown types.

use crate::hierarchy::Hierarchy;
use clinit_ir::{AccessFlags, Assignability, ClassId, Constant, Name, Primitive, Type, name, simple_name};

/// Parallel to [`Primitive::ALL`].
const WRAPPER_CLASSES: [&str; 8] = [
    "java.lang.Boolean",
    "java.lang.Byte",
    "java.lang.Short",
    "java.lang.Character",
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.Float",
    "java.lang.Double",
];

#[derive(Clone, Copy)]
pub struct Typing<'p> {
    pub(crate) hierarchy: Hierarchy<'p>,
}

impl Typing<'_> {
    /// The raw type of the JDK class with this binary `name`.
    pub fn find_platform_type(&self, name: &str) -> Type {
        self.hierarchy.classes().find(name, ClassId(0)).map_or(Type::Unknown, Type::raw)
    }

    pub fn string_type(&self) -> Type {
        self.find_platform_type("java.lang.String")
    }

    pub fn is_string(&self, ty: &Type) -> bool {
        ty.class().is_some_and(|class| self.hierarchy.classes().name(class) == name!("java.lang.String"))
    }

    /// The type of `this` in a class.
    pub fn this_type(&self, class: ClassId) -> Type {
        let variables = &self.hierarchy.declarations.header(class).type_parameters;
        Type::Class(class, (!variables.is_empty()).then(|| variables[..].into()))
    }

    pub fn box_type(&self, ty: &Type) -> Type {
        match ty {
            Type::Primitive(primitive) => self.find_platform_type(WRAPPER_CLASSES[*primitive as usize]),
            _ => ty.clone(),
        }
    }

    pub fn unbox_type(&self, ty: &Type) -> Option<Primitive> {
        match ty {
            Type::Primitive(primitive) => Some(*primitive),
            _ => ty
                .class()
                .and_then(|class| WRAPPER_CLASSES.iter().position(|name| self.hierarchy.classes().name(class) == *name))
                .map(|index| Primitive::ALL[index]),
        }
    }

    /// The parameterization of `supertype` that `ty` extends.
    pub fn as_supertype(&self, ty: &Type, supertype: ClassId) -> Option<Type> {
        let mut current = Type::Class(
            ty.class()?,
            Some(ty.type_arguments()).filter(|arguments| !arguments.is_empty()).map(Into::into),
        );
        for _ in 0..self.hierarchy.ancestors(ty.class()?).len() {
            let class = current.class()?;
            if self.hierarchy.classes().name(class) == self.hierarchy.classes().name(supertype) {
                return Some(current);
            }
            let header = self.hierarchy.declarations.header(class);
            let extends_supertype =
                |direct: &&Type| direct.class().is_some_and(|next| self.hierarchy.is_subclass(next, supertype));
            let next = header.superclass.iter().chain(&header.interfaces).find(extends_supertype)?;
            current = next.substitute(&|name, bound| {
                let index = header
                    .type_parameters
                    .iter()
                    .position(|variable| matches!(variable, Type::Variable(other, _) if *other == name))?;
                Some(
                    current
                        .type_arguments()
                        .get(index)
                        .map_or(bound.map_or(Type::Unknown, Type::raw), Type::truncate_arguments),
                )
            });
        }
        None
    }

    /// Whether a `value` of one type may be passed as `target`, ignoring type arguments.
    pub fn check_assignability(&self, value: &Type, target: &Type, allows_boxing: bool) -> Assignability {
        let is_object = |target: &Type| self.get_erased_name(target) == Some(name!("java.lang.Object"));
        match (value, target) {
            (Type::Void, _) => Assignability::No,
            (Type::Primitive(value), Type::Primitive(target)) => value.widens_to(*target).into(),
            (Type::Primitive(_), _) if allows_boxing => self.check_assignability(&self.box_type(value), target, false),
            (Type::Primitive(_), _) => Assignability::No,
            (Type::Unknown, _) | (_, Type::Unknown) => Assignability::Maybe,
            (_, Type::Primitive(target)) => {
                (allows_boxing && self.unbox_type(value).is_some_and(|value| value.widens_to(*target))).into()
            }
            (Type::Null, _) => Assignability::Yes,
            _ if is_object(target) => Assignability::Yes,
            (Type::Array(value), Type::Array(target)) => match (&**value, &**target) {
                (Type::Primitive(_), _) | (_, Type::Primitive(_)) => (value == target).into(),
                _ => self.check_assignability(value, target, false),
            },
            (Type::Array(_), _) => {
                matches!(self.get_erased_name(target).as_deref(), Some("java.lang.Cloneable" | "java.io.Serializable"))
                    .into()
            }
            (_, Type::Array(_)) => Assignability::No,
            _ => match (value.class(), target.class()) {
                (Some(value), Some(target)) if self.hierarchy.is_subclass(value, target) => Assignability::Yes,
                (None, None) if self.has_same_erasure(value, target) => Assignability::Yes,
                (_, Some(target)) if self.hierarchy.declarations.header(target).flags.contains(AccessFlags::FINAL) => {
                    Assignability::No
                }
                (Some(value), _) if self.hierarchy.is_complete(value) => Assignability::No,
                _ if matches!(value, Type::Variable(_, None)) && target.class().is_some() => Assignability::No,
                _ => Assignability::Maybe,
            },
        }
    }

    /// An approximation of the type of a conditional expression with these operand types.
    pub fn find_common_type(&self, first: &Type, second: &Type) -> Type {
        match (first, second) {
            (Type::Null | Type::Unknown, other) | (other, Type::Null | Type::Unknown) => other.clone(),
            _ if self.check_assignability(second, first, true) == Assignability::Yes => first.clone(),
            _ if self.check_assignability(first, second, true) == Assignability::Yes => second.clone(),
            _ => Type::Unknown,
        }
    }

    fn get_erased_name(&self, ty: &Type) -> Option<Name> {
        match ty {
            Type::Variable(_, None) => Some(name!("java.lang.Object")),
            Type::Missing(name) => Some(*name),
            _ => ty.class().map(|class| self.hierarchy.classes().name(class)),
        }
    }

    pub fn has_same_erasure(&self, first: &Type, second: &Type) -> bool {
        let simple = |name: &Name| simple_name(name.as_str());
        match (first, second) {
            (Type::Array(first), Type::Array(second)) => self.has_same_erasure(first, second),
            (Type::Missing(first), Type::Missing(second)) => simple(first) == simple(second),
            _ => self
                .get_erased_name(first)
                .map_or_else(|| first == second, |name| self.get_erased_name(second) == Some(name)),
        }
    }

    pub fn have_same_erasures(&self, first: &[Type], second: &[Type]) -> bool {
        first.len() == second.len()
            && first.iter().zip(second).all(|(first, second)| self.has_same_erasure(first, second))
    }

    /// The name that `Class.getName` returns.
    pub fn format_type_name(&self, ty: &Type) -> Option<Name> {
        match ty {
            Type::Primitive(primitive) => Some(primitive.keyword().into()),
            Type::Void => Some(name!("void")),
            Type::Array(element) => Some(Name::from(&match &**element {
                Type::Primitive(primitive) => format!("[{}", primitive.descriptor()),
                Type::Array(_) => format!("[{}", self.format_type_name(element)?),
                _ => format!("[L{};", self.format_type_name(element)?),
            })),
            _ => self.get_erased_name(ty),
        }
    }

    pub fn create_class_literal(&self, ty: &Type) -> Option<Constant> {
        Some(Constant::Class(self.format_type_name(ty)?, ty.class()))
    }
}
