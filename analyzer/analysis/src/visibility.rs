//! Decides from modifiers alone which code can use a class or member.

use clinit_database::Program;
use clinit_ir::{AccessFlags, ClassId, FieldId, name};

const INACCESSIBLE: AccessFlags = AccessFlags::PRIVATE.union(AccessFlags::SYNTHETIC);

/// The widest scope whose code can use a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Nest,
    Package,
    /// In the unnamed package, modifiers are no API boundary, so all that is not private is exported.
    Exported,
}

pub fn get_class_visibility(program: &Program, class: ClassId) -> Visibility {
    let get_declared = |enclosing| match program.declarations().header(enclosing).flags {
        flags if flags.contains(AccessFlags::LOCAL) => Visibility::Nest,
        flags => convert_flags(program, class, flags),
    };
    program.hierarchy().enclosing_classes(class).map(get_declared).min().unwrap_or(Visibility::Nest)
}

/// The visibility of a member of `class` that has these `flags`.
pub fn get_member_visibility(program: &Program, class: ClassId, mut flags: AccessFlags) -> Visibility {
    if program.declarations().header(class).flags.contains(AccessFlags::FINAL) {
        flags.remove(AccessFlags::PROTECTED);
    }
    convert_flags(program, class, flags).min(get_class_visibility(program, class))
}

pub fn get_constructor_visibility(program: &Program, class: ClassId) -> Visibility {
    let constructors = program.declarations().overloads(class, name!("<init>"));
    let flags = constructors.map(|method| program.declarations().signature(method).flags);
    flags.map(|flags| get_member_visibility(program, class, flags)).max().unwrap_or(Visibility::Nest)
}

/// The widest visibility among the static members whose use initializes `class`.
pub fn get_static_member_visibility(program: &Program, class: ClassId) -> Visibility {
    let declarations = program.declarations();
    let fields = declarations.fields(class).iter().filter(|field| {
        !field.flags.intersects(INACCESSIBLE) && declarations.constant(FieldId { class, name: field.name }).is_none()
    });
    let methods = declarations.methods(class).filter(|method| method.name != "<clinit>");
    let members = fields.map(|field| field.flags).chain(methods.map(|method| declarations.signature(method).flags));
    let (mut widest, limit) = (Visibility::Nest, get_class_visibility(program, class));
    for flags in members.filter(|flags| flags.contains(AccessFlags::STATIC)) {
        widest = widest.max(get_member_visibility(program, class, flags));
        // The remaining signatures need not be parsed.
        if widest == limit {
            break;
        }
    }
    widest
}

fn convert_flags(program: &Program, class: ClassId, flags: AccessFlags) -> Visibility {
    if flags.intersects(INACCESSIBLE) {
        Visibility::Nest
    } else if flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
        || program.classes().package(class).is_empty()
    {
        Visibility::Exported
    } else {
        Visibility::Package
    }
}
