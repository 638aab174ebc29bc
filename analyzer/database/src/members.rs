//! Member lookup, overriding and virtual dispatch.

use crate::class_cache::ClassCache;
use crate::declarations::Declarations;
use crate::hierarchy::Hierarchy;
use crate::typing::Typing;
use clinit_ir::{AccessFlags, ClassId, FieldId, MethodId, MethodOrigin, Name, Type, name};
use std::sync::OnceLock;

pub(crate) type FunctionalMethodCache = ClassCache<OnceLock<Option<MethodId>>>;

#[derive(Clone, Copy)]
pub struct Members<'p> {
    pub(crate) typing: Typing<'p>,
    pub(crate) cache: &'p FunctionalMethodCache,
}

impl<'p> Members<'p> {
    /// A field that `class` declares or inherits.
    pub fn find_field(&self, class: ClassId, name: Name) -> Option<FieldId> {
        let candidates = self.hierarchy().ancestors(class).iter().map(|&class| FieldId { class, name });
        let mut declared = candidates.filter_map(|id| Some((id, self.declarations().field(id)?.flags)));
        let nearest = declared.next()?;
        // A private field of a superclass does not hide a field of an interface.
        let is_inherited =
            |(id, flags): &(FieldId, AccessFlags)| self.hierarchy().inherits_member(class, id.class, *flags);
        Some(Some(nearest).filter(is_inherited).or_else(|| declared.find(is_inherited)).unwrap_or(nearest).0)
    }

    /// The methods with this `name` in `class` and its supertypes, overridden ones included, the nearest first.
    pub fn find_methods(&self, class: ClassId, name: Name) -> impl Iterator<Item = MethodId> + use<'p> {
        let declarations = *self.declarations();
        self.hierarchy().ancestors(class).iter().flat_map(move |&ancestor| declarations.overloads(ancestor, name))
    }

    /// Resolves a symbolic reference to a method or constructor of `owner` (JVMS 5.4.3.3).
    pub fn find_method_by_erasure(&self, owner: ClassId, name: Name, parameters: &[Type]) -> Option<MethodId> {
        let matches = |&method: &MethodId| {
            self.typing.have_same_erasures(&self.declarations().signature(method).parameters, parameters)
        };
        if name == name!("<init>") {
            self.declarations().overloads(owner, name).find(matches)
        } else {
            self.find_methods(owner, name).find(matches)
        }
    }

    /// The methods that `class` declares, excluding those whose source does not contain `identifier`. Parses none.
    pub fn find_methods_mentioning(&self, class: ClassId, identifier: Name) -> Vec<MethodId> {
        let Some(source) = self.declarations().loader.source_class(class) else {
            return self.declarations().methods(class).collect();
        };
        let members = source.extent().members.iter().enumerate();
        let finder = memchr::memmem::Finder::new(identifier.as_bytes());
        let matching = members.filter(|(_, member)| finder.find(source.file.slice(member.span).as_bytes()).is_some());
        let mut methods: Vec<MethodId> =
            matching.filter_map(|(index, _)| source.find_method_of_member(index)).collect();
        methods.dedup();
        methods
    }

    /// Does not parse the signature of a source method.
    pub fn accepts_argument_count(&self, method: MethodId, argument_count: usize) -> bool {
        let declarations = self.declarations();
        let data = declarations.method_data(method);
        let scanned_arity = match (data.signature.get(), data.origin) {
            (None, MethodOrigin::Declared(index)) => {
                declarations.loader.source_class(method.class).map(|source| source.scan_arity(index as usize))
            }
            _ => None,
        };
        let (parameter_count, is_varargs) = scanned_arity.unwrap_or_else(|| {
            let signature = declarations.signature(method);
            (signature.parameters.len(), signature.flags.contains(AccessFlags::VARARGS))
        });
        argument_count == parameter_count || (is_varargs && argument_count + 1 >= parameter_count)
    }

    /// Whether the source code of `from` may call `method`.
    pub fn is_accessible_from(&self, from: ClassId, method: MethodId) -> bool {
        let (hierarchy, flags) = (self.hierarchy(), self.method_flags(method));
        let is_accessible = match flags.contains(AccessFlags::PRIVATE) {
            true => hierarchy.top_level_class(from) == hierarchy.top_level_class(method.class),
            false => hierarchy.inherits_member(from, method.class, flags),
        };
        is_accessible && !flags.contains(AccessFlags::SYNTHETIC)
    }

    pub fn inherits_method(&self, class: ClassId, method: MethodId) -> bool {
        let (hierarchy, flags) = (self.hierarchy(), self.method_flags(method));
        hierarchy.inherits_member(class, method.class, flags)
            && !(flags.contains(AccessFlags::STATIC) && hierarchy.is_interface(method.class))
    }

    /// `method` must have the name of `other`, and be declared in the class of `other` or in a subtype.
    pub fn overrides(&self, method: MethodId, other: MethodId) -> bool {
        let (signature, other_signature) =
            (self.declarations().signature(method), self.declarations().signature(other));
        // Source has no bridge methods, so any reference type matches a type variable of the supertype.
        let is_class_variable = |mut ty: &Type| {
            while let Some(element) = ty.element_type() {
                ty = element;
            }
            matches!(ty, Type::Variable(..)) && !other_signature.type_parameters.contains(ty)
        };
        let matches = |(ty, other_type): (&Type, &Type)| {
            self.typing.has_same_erasure(ty, other_type)
                || (method.class != other.class && is_class_variable(other_type) && !matches!(ty, Type::Primitive(_)))
        };
        signature.parameters.len() == other_signature.parameters.len()
            && signature.parameters.iter().zip(&other_signature.parameters).all(matches)
    }

    /// The method that a virtual call of `callee` selects for a receiver of exactly `class` (JVMS 5.4.6).
    pub fn resolve_virtual_call(&self, class: ClassId, callee: MethodId) -> Option<MethodId> {
        let (hierarchy, declarations) = (self.hierarchy(), self.declarations());
        let signature = declarations.signature(callee);
        if signature.flags.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL) {
            return Some(callee);
        }
        let find_override = |&owner: &ClassId| {
            if owner == callee.class {
                return Some(callee);
            }
            let list_candidates = || {
                let overloads = declarations.overloads(owner, callee.name);
                overloads.filter(|&method| self.accepts_argument_count(method, signature.parameters.len()))
            };
            list_candidates()
                .find(|&method| {
                    self.typing.have_same_erasures(&declarations.signature(method).parameters, &signature.parameters)
                })
                .or_else(|| {
                    list_candidates().find(|&method| self.overrides(method, callee) || self.overrides(callee, method))
                })
                .filter(|&method| !self.method_flags(method).intersects(AccessFlags::PRIVATE | AccessFlags::STATIC))
        };
        let mut overrides = hierarchy.ancestors(class).iter().filter_map(find_override);
        let nearest = overrides.next()?;
        if !hierarchy.is_interface(nearest.class) {
            return Some(nearest);
        }
        let is_more_specific = |method: MethodId, best: MethodId| {
            hierarchy.is_subclass(method.class, best.class) || (self.is_abstract(best) && !self.is_abstract(method))
        };
        Some(overrides.fold(nearest, |best, method| if is_more_specific(method, best) { method } else { best }))
    }

    /// The single abstract method of a functional `interface` (JLS 9.8).
    pub fn functional_method(&self, interface: ClassId) -> Option<MethodId> {
        *self.cache.get(interface).get_or_init(|| {
            let hierarchy = self.hierarchy();
            let ancestors = hierarchy.ancestors(interface).iter().take_while(|_| hierarchy.is_interface(interface));
            let interfaces = ancestors.filter(|&&class| hierarchy.is_interface(class));
            let mut unimplemented =
                interfaces.flat_map(|&class| self.declarations().methods(class)).filter(|&method| {
                    self.is_abstract(method)
                        && self.resolve_virtual_call(interface, method).is_some_and(|target| self.is_abstract(target))
                        && !self.overrides_object_method(interface, method)
                });
            let first = unimplemented.next()?;
            unimplemented.all(|other| other.name == first.name).then_some(first)
        })
    }

    fn overrides_object_method(&self, interface: ClassId, method: MethodId) -> bool {
        let object = self.hierarchy().superclass(interface);
        let mut object_methods =
            object.into_iter().flat_map(|object| self.declarations().overloads(object, method.name));
        object_methods
            .any(|other| self.method_flags(other).contains(AccessFlags::PUBLIC) && self.overrides(method, other))
    }

    fn is_abstract(&self, method: MethodId) -> bool {
        self.method_flags(method).contains(AccessFlags::ABSTRACT)
    }

    fn method_flags(&self, method: MethodId) -> AccessFlags {
        self.declarations().signature(method).flags
    }

    fn hierarchy(&self) -> &Hierarchy<'p> {
        &self.typing.hierarchy
    }

    fn declarations(&self) -> &Declarations<'p> {
        &self.typing.hierarchy.declarations
    }
}
