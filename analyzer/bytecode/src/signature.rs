//! Reads descriptors (JVMS 4.3) and generic signatures (JVMS 4.7.9.1), whose grammar includes that of descriptors.

use clinit_ir::{AccessFlags, ClassHeader, ClassId, Linker, MethodSignature, Primitive, Span, Type};

/// An array has at most 255 dimensions, and type arguments nest far less.
const MAX_TYPE_DEPTH: u32 = 300;

/// Bounds the linear search for a type variable.
const MAX_TYPE_PARAMETER_COUNT: usize = 256;

/// A parser, with the type variables that are in scope in a declaration.
#[derive(Clone)]
pub struct SignatureParser<'a> {
    linker: &'a dyn Linker,
    /// Each with the erasure of its first bound, the innermost last.
    variables: Vec<(&'a str, Option<ClassId>)>,
}

impl<'a> SignatureParser<'a> {
    pub fn new(linker: &'a dyn Linker) -> Self {
        Self { linker, variables: Vec::new() }
    }

    /// A parser for the members of the class that has this `signature`.
    pub fn for_class(mut signature: &'a str, linker: &'a dyn Linker) -> Self {
        let mut parser = Self::new(linker);
        parser.parse_type_parameters(&mut signature);
        parser
    }

    /// A header with only its type parameters and supertypes.
    pub fn parse_header(mut self, mut signature: &'a str) -> Option<ClassHeader> {
        let type_parameters = self.parse_type_parameters(&mut signature)?;
        let mut supertypes = self.parse_types_until(&mut signature, "", 0)?.into_iter();
        let superclass = supertypes.next();
        Some(ClassHeader { type_parameters, superclass, interfaces: supertypes.collect(), ..ClassHeader::default() })
    }

    /// The type of a field.
    pub fn parse_field_type(&self, descriptor: &str, generic: Option<&str>) -> Type {
        let read = |mut text| self.parse_type(&mut text, 0);
        let erased = read(descriptor).unwrap_or(Type::Unknown);
        generic.and_then(read).and_then(|generic| self.refine_erasure(&erased, &generic)).unwrap_or(erased)
    }

    /// A signature without annotations or span; `None` if the descriptor is malformed.
    pub fn parse_method(
        &self,
        flags: AccessFlags,
        descriptor: &'a str,
        generic: Option<&'a str>,
    ) -> Option<MethodSignature> {
        let mut signature = self.clone().parse_method_type(flags, descriptor)?;
        if let Some(generic) = generic.and_then(|generic| self.clone().parse_method_type(flags, generic)) {
            let refine =
                |erased: &mut Type, generic| *erased = self.refine_erasure(erased, generic).unwrap_or(erased.clone());
            // Compilers omit synthetic parameters, such as the enclosing instance, from the generic signature.
            if generic.parameters.len() == signature.parameters.len() {
                signature.parameters.iter_mut().zip(&generic.parameters).for_each(|(to, from)| refine(to, from));
            }
            refine(&mut signature.return_type, &generic.return_type);
            signature.type_parameters = generic.type_parameters;
        }
        Some(signature)
    }

    /// A class by its internal name, with slashes.
    pub fn resolve_class(&self, internal_name: &str) -> Type {
        let name = internal_name.replace('/', ".");
        self.linker.resolve_class(&name).map_or_else(|| Type::Missing(name.as_str().into()), Type::raw)
    }

    /// `generic`, adjusted so that its erasure is `erased`. The JVM does not verify that, and the bounds of an
    /// enclosing class's type variables are known only from the descriptor.
    fn refine_erasure(&self, erased: &Type, generic: &Type) -> Option<Type> {
        match (erased, generic) {
            (Type::Class(class, _), Type::Class(same, _)) if class == same => Some(generic.clone()),
            (Type::Class(class, _), Type::Variable(name, _)) => Some(Type::Variable(*name, self.to_bound(*class))),
            (Type::Array(erased), Type::Array(generic)) => self.refine_erasure(erased, generic).map(Type::into_array),
            _ => None,
        }
    }

    fn to_bound(&self, class: ClassId) -> Option<ClassId> {
        (Some(class) != self.linker.resolve_class("java.lang.Object")).then_some(class)
    }

    fn parse_method_type(mut self, flags: AccessFlags, mut text: &'a str) -> Option<MethodSignature> {
        let type_parameters = self.parse_type_parameters(&mut text)?;
        text = text.strip_prefix('(')?;
        let parameters = self.parse_types_until(&mut text, ")", 0)?;
        let return_type = self.parse_type(&mut text, 0)?;
        Some(MethodSignature {
            flags,
            type_parameters,
            parameters,
            return_type,
            annotations: Vec::new(),
            span: Span::default(),
        })
    }

    /// Reads the type parameters at the start of `text`, if any, and brings them into scope.
    fn parse_type_parameters(&mut self, text: &mut &'a str) -> Option<Vec<Type>> {
        if !skip_prefix(text, ["<"]) {
            return Some(Vec::new());
        }
        let mut declared = Vec::new();
        while !skip_prefix(text, [">"]) {
            let (name, bounds) = text.split_at(text.find(':').filter(|_| declared.len() < MAX_TYPE_PARAMETER_COUNT)?);
            *text = bounds;
            let mut first_bound = None;
            while skip_prefix(text, ["::", ":"]) {
                first_bound = first_bound.or(Some(self.parse_type(text, 0)?));
            }
            declared.push((name, first_bound?));
        }
        // A bound may be a variable that is declared later in the same list.
        let sibling = |bound: &&Type| match bound {
            Type::Variable(name, _) => declared.iter().find(|other| *name == other.0).map(|other| &other.1),
            _ => None,
        };
        let first = self.variables.len();
        for (name, bound) in &declared {
            let bound = std::iter::successors(Some(bound), sibling).take(declared.len()).last()?;
            self.variables.push((name, bound.class().and_then(|class| self.to_bound(class))));
        }
        Some(self.variables[first..].iter().map(|&(name, bound)| Type::Variable(name.into(), bound)).collect())
    }

    /// Reads types up to and past `end`, or all of them if that is empty.
    fn parse_types_until(&self, text: &mut &str, end: &str, depth: u32) -> Option<Vec<Type>> {
        let mut types = Vec::new();
        while !(if end.is_empty() { text.is_empty() } else { skip_prefix(text, [end]) }) {
            types.push(self.parse_type(text, depth)?);
        }
        types.shrink_to_fit();
        Some(types)
    }

    fn parse_type(&self, text: &mut &str, depth: u32) -> Option<Type> {
        let (tag, rest) = text.split_at_checked(1).filter(|_| depth < MAX_TYPE_DEPTH)?;
        *text = rest;
        match tag {
            "V" => Some(Type::Void),
            "*" => Some(Type::Unknown),
            "+" | "-" => self.parse_type(text, depth + 1),
            "[" => self.parse_type(text, depth + 1).map(Type::into_array),
            "L" => self.parse_class_type(text, depth),
            "T" => {
                let (name, rest) = text.split_once(';')?;
                *text = rest;
                let variable = self.variables.iter().rfind(|variable| variable.0 == name);
                Some(Type::Variable(name.into(), variable.and_then(|variable| variable.1)))
            }
            _ => Primitive::ALL.into_iter().find(|ty| tag.starts_with(ty.descriptor())).map(Type::Primitive),
        }
    }

    /// Of `Outer<A>.Inner<B>`, only the last arguments are kept.
    fn parse_class_type(&self, text: &mut &str, depth: u32) -> Option<Type> {
        let mut name = String::new();
        loop {
            let (segment, rest) = text.split_at(text.find(['<', '.', ';'])?);
            name.push_str(segment);
            *text = rest;
            let arguments =
                if skip_prefix(text, ["<"]) { Some(self.parse_types_until(text, ">", depth + 1)?) } else { None };
            if skip_prefix(text, [";"]) {
                return Some(match self.resolve_class(&name) {
                    Type::Class(class, _) => Type::Class(class, arguments.map(Into::into)),
                    missing => missing,
                });
            }
            *text = text.strip_prefix('.')?;
            name.push('$');
        }
    }
}

/// Moves past the first of `prefixes` that `text` starts with.
fn skip_prefix<const N: usize>(text: &mut &str, prefixes: [&str; N]) -> bool {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix)).map(|rest| *text = rest).is_some()
}
