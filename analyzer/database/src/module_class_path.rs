//! The dependencies of one module, in a build whose modules use different versions of a library.
//!
//! Shared code is linked once, against one version. An image relinks its references to the version that it contains.

use crate::program::Program;
use crate::unit::ClassOrigin;
use clinit_ir::{ClassId, FieldId, MethodId};
use std::path::Path;

#[derive(Clone, Copy)]
pub struct ModuleClassPath<'p> {
    pub program: &'p Program,
    pub module_directory: &'p Path,
}

impl ModuleClassPath<'_> {
    /// False only for a class of a dependency that the build model gives to other modules alone.
    pub fn contains(self, class: ClassId) -> bool {
        let classes = self.program.classes();
        classes.origin(class) != ClassOrigin::Dependency
            || !classes.class_paths.excludes(self.module_directory, classes.path(class))
    }

    /// The class of the same name on this class path.
    pub fn link_class(self, class: ClassId) -> Option<ClassId> {
        if self.contains(class) {
            return Some(class);
        }
        let classes = self.program.classes();
        let is_candidate = |&other: &ClassId| classes.origin(other) == ClassOrigin::Dependency && self.contains(other);
        classes.find_all(&classes.name(class)).iter().copied().find(is_candidate)
    }

    pub fn link_field(self, field: FieldId) -> Option<FieldId> {
        match self.link_class(field.class)? {
            class if class == field.class => Some(field),
            class => self.program.members().find_field(class, field.name),
        }
    }

    pub fn link_method(self, method: MethodId) -> Option<MethodId> {
        let class = self.link_class(method.class)?;
        if class == method.class {
            return Some(method);
        }
        // The parameter types may be classes of the other version too, so they are compared by name.
        let list_parameter_names = |method| {
            let parameters = &self.program.declarations().signature(method).parameters;
            parameters.iter().map(|parameter| self.program.typing().format_type_name(parameter)).collect::<Vec<_>>()
        };
        let expected_names = list_parameter_names(method);
        let declared = self.program.declarations().overloads(class, method.name);
        let mut candidates = declared.chain(self.program.members().find_methods(class, method.name));
        candidates.find(|&candidate| list_parameter_names(candidate) == expected_names)
    }
}
