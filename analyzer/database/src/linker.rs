//! Resolves the symbolic references of compiled classes.

use clinit_ir::{ClassId, FieldId, Linker, MethodId, Name, Resolver, Type};

pub struct ClassLinker<'p> {
    pub resolver: &'p dyn Resolver,
    /// The class that contains the references.
    pub from: ClassId,
}

impl Linker for ClassLinker<'_> {
    fn resolve_class(&self, name: &str) -> Option<ClassId> {
        self.resolver.find_class(name, self.from)
    }

    fn resolve_field(&self, owner: ClassId, name: Name) -> Option<FieldId> {
        self.resolver.find_field(owner, name)
    }

    fn resolve_method(&self, owner: ClassId, name: Name, parameters: &[Type]) -> Option<MethodId> {
        self.resolver.find_method_by_erasure(owner, name, parameters)
    }
}
