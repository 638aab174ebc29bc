//! What the declared types of fields and methods rule out.

use clinit_database::Program;
use clinit_ir::{ClassId, MethodId, Type};

/// Whether `method` returns a value, and not one that can be closed or iterated lazily.
pub fn returns_plain_value(program: &Program, method: MethodId) -> bool {
    const LAZY_TYPES: [&str; 2] = ["java.lang.AutoCloseable", "java.util.Iterator"];
    let return_type = &program.declarations().signature(method).return_type;
    let is_lazy = |class| LAZY_TYPES.iter().any(|name| program.hierarchy().has_ancestor_named(class, name));
    *return_type != Type::Void && !return_type.class().is_some_and(is_lazy)
}

pub fn is_container(program: &Program, class: ClassId) -> bool {
    const CONTAINER_TYPES: [&str; 3] = ["java.util.Collection", "java.util.Map", "java.util.Optional"];
    program.classes().is_object(class)
        || (program.classes().is_platform(class)
            && CONTAINER_TYPES.iter().any(|name| program.hierarchy().has_ancestor_named(class, name)))
}

/// Whether an instance of `class` is compatible with `ty`, its element type, or one of its type arguments.
pub fn may_hold_instance(program: &Program, ty: &Type, class: ClassId) -> bool {
    match ty {
        Type::Array(element) => may_hold_instance(program, element, class),
        Type::Class(declared, _) if program.hierarchy().is_subclass(class, *declared) => true,
        Type::Class(declared, None) => !program.declarations().header(*declared).type_parameters.is_empty(),
        Type::Class(_, Some(arguments)) => arguments.iter().any(|argument| may_hold_instance(program, argument, class)),
        _ => true,
    }
}
