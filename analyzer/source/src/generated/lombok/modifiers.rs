//! The modifiers that `@UtilityClass`, `@Value` and `@FieldDefaults` add.

use super::class::{LombokClass, get_access_keyword, is_instance_field};
use crate::generated::declaration::TypeDeclaration;
use crate::generated::output::{DeclarationChange, GeneratedCode};
use crate::outline::MemberKind;
use clinit_ir::AccessFlags;

const NON_FINAL: &str = "lombok.experimental.NonFinal";
const ACCESS_FLAGS: AccessFlags = AccessFlags::PUBLIC.union(AccessFlags::PROTECTED).union(AccessFlags::PRIVATE);

pub fn add_modifiers(class: &mut LombokClass, output: &mut GeneratedCode) {
    if class.find_annotation("lombok.experimental.UtilityClass").is_some() {
        make_members_static(class.declaration, output);
        class.fields.iter_mut().for_each(|field| field.flags |= AccessFlags::STATIC);
    }
    let (type_index, is_value) = (class.declaration.index, class.find_annotation("lombok.Value").is_some());
    if is_value && class.find_annotation(NON_FINAL).is_none() {
        output.add_change(DeclarationChange::AddTypeFlags { type_index, flags: AccessFlags::FINAL });
    }
    let default_flags = match class.find_annotation("lombok.experimental.FieldDefaults") {
        Some(defaults) => {
            let mut flags = match defaults.get_enum_constant("level").and(get_access_keyword(defaults, "level")) {
                Some("public") => AccessFlags::PUBLIC,
                Some("protected") => AccessFlags::PROTECTED,
                Some("private") => AccessFlags::PRIVATE,
                _ => AccessFlags::empty(),
            };
            flags.set(AccessFlags::FINAL, defaults.get_boolean("makeFinal") == Some(true));
            flags
        }
        None if is_value => AccessFlags::PRIVATE | AccessFlags::FINAL,
        None => return,
    };
    for field in class.fields.iter_mut().filter(|field| is_instance_field(field)) {
        let Some(member_index) = class.declaration.extent.find_member_at(field.name_span.start) else { continue };
        let mut flags = default_flags;
        if field.flags.intersects(ACCESS_FLAGS) || field.annotations.contains("lombok.experimental.PackagePrivate") {
            flags -= ACCESS_FLAGS;
        }
        if field.annotations.contains(NON_FINAL) {
            flags -= AccessFlags::FINAL;
        }
        field.flags |= flags;
        output.add_change(DeclarationChange::AddMemberFlags { type_index, member_index, flags });
    }
}

fn make_members_static(declaration: &TypeDeclaration, output: &mut GeneratedCode) {
    let (type_index, flags) = (declaration.index, AccessFlags::STATIC);
    output.add_change(DeclarationChange::AddTypeFlags { type_index, flags: flags | AccessFlags::FINAL });
    for (member_index, member) in declaration.extent.members.iter().enumerate() {
        if matches!(member.kind, MemberKind::Field | MemberKind::Method) {
            output.add_change(DeclarationChange::AddMemberFlags { type_index, member_index, flags });
        }
    }
    for member in declaration.list_member_types() {
        output.add_change(DeclarationChange::AddTypeFlags { type_index: member.index, flags });
    }
}
