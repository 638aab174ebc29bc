//! Makes the nested subclasses in a cycle private, so that no other code can trigger them before their superclass.

use super::class::{EditableClass, find_word_offsets};
use super::index::{SourceIndex, Visibility};
use crate::fix::{Applicability, Fix};
use clinit_ir::{AccessFlags, ClassId, Span};
use clinit_text::FileEdit;
use std::rc::Rc;

pub fn propose_fix(index: &SourceIndex, cycle: &[EditableClass]) -> Option<Fix> {
    let (hierarchy, declarations) = (index.program.hierarchy(), index.program.declarations());
    let is_nested_subclass = |class: &&EditableClass| {
        let extends_enclosing = |other: &EditableClass| {
            other.id != class.id
                && hierarchy.is_subclass(class.id, other.id)
                && hierarchy.top_level_class(class.id) == hierarchy.top_level_class(other.id)
        };
        !declarations.header(class.id).flags.intersects(AccessFlags::PRIVATE | AccessFlags::LOCAL)
            && cycle.iter().any(extends_enclosing)
    };
    let subclasses: Vec<&EditableClass> = cycle.iter().filter(is_nested_subclass).collect();
    let edits = subclasses.iter().map(|class| restrict_access(index, class, &subclasses)).collect::<Option<_>>()?;
    let is_internal = subclasses.iter().all(|class| !may_have_unseen_users(index, class.id));
    let title = match subclasses[..] {
        [only] => format!("Make `{}` private", index.program.classes().format_short_name(only.id)),
        _ => format!("Make {} nested subclasses private", subclasses.len()),
    };
    Fix::new(title, if is_internal { Applicability::Safe } else { Applicability::ChangesApi }, edits)
}

/// The edit of the modifiers of `class`. `None` if the project would not compile once all `subclasses` are private.
fn restrict_access(index: &SourceIndex, class: &EditableClass, subclasses: &[&EditableClass]) -> Option<FileEdit> {
    // The members of an interface are always public.
    let outer = index.open_class(class.source.outer().filter(|outer| !outer.extent().kind.is_interface())?.id)?;
    let (name, visibility) = (class.get_simple_name(), index.get_class_visibility(class.id));
    for file in index.find_files_containing(name, class.id, visibility)? {
        let references = file.structure.find_class_references(class.id, name);
        let is_own_file = Rc::ptr_eq(&file, &class.file);
        let is_reflective = file.text.contains(&format!("${name}\""));
        if is_reflective || !references.iter().all(|&span| is_own_file && is_internal_use(class, span, subclasses)) {
            return None;
        }
    }
    let member = outer.members.iter().find(|member| member.span.contains(class.source.extent().name_span.start))?;
    let is_access_modifier = |&&modifier: &&Span| matches!(class.get_text(modifier), "public" | "protected");
    if let Some(modifier) = member.modifiers.iter().find(is_access_modifier) {
        return Some(class.file.create_edit(modifier.range(), "private"));
    }
    let annotations_end = member.annotations.last().map_or(member.span.start, |annotation| annotation.end) as usize;
    let keyword_start = class.file.text.len() - class.file.text[annotations_end..].trim_start().len();
    let offset = member.modifiers.first().map_or(keyword_start, |modifier| modifier.start as usize);
    Some(class.file.create_edit(offset..offset, "private "))
}

/// Whether the reference at `span` is inside the top-level class of `class`, and in no signature that code outside it
/// can use.
fn is_internal_use(class: &EditableClass, span: Span, subclasses: &[&EditableClass]) -> bool {
    let (file, offset) = (class.source.file, span.start);
    let is_within = |other: &&EditableClass| {
        other.source.extent().header.start <= offset && offset < other.source.extent().body.end
    };
    let Some(user) = file.outline.find_type_at(offset).map(|index| class.source.sibling(index)) else { return false };
    let find_top_level =
        |class| std::iter::successors(Some(class), |it: &clinit_source::SourceClass| it.outer()).last();
    let member = user.extent().find_member_at(offset).map(|index| &user.extent().members[index]);
    let nested_header = || file.outline.types.iter().map(|extent| extent.header).find(|header| header.contains(offset));
    let signature = member.map(|it| Span { start: it.span.start, end: it.code_start }).or_else(nested_header);
    let is_exposed = signature.is_some_and(|signature| {
        signature.contains(offset) && find_word_offsets(file.slice(signature), "private").count() == 0
    });
    find_top_level(user).map(|it| it.id) == find_top_level(class.source).map(|it| it.id)
        && (!is_exposed || subclasses.iter().any(is_within))
}

/// Whether other projects, unanalyzed sources, a framework or serialized objects may depend on the access to `class`.
fn may_have_unseen_users(index: &SourceIndex, class: ClassId) -> bool {
    let declarations = index.program.declarations();
    // The default serialVersionUID is a hash of the modifiers and the non-private constructors.
    let has_default_serial_version = index.program.hierarchy().has_ancestor_named(class, "java.io.Serializable")
        && !declarations.fields(class).iter().any(|field| field.name == "serialVersionUID");
    let is_annotated = declarations.read_class_annotations(class).iter().any(|it| it.simple_name != "SuppressWarnings");
    index.get_class_visibility(class) == Visibility::Public
        || declarations.header(class).flags.contains(AccessFlags::PUBLIC)
        || index.workspace.has_unanalyzed_sources()
        || has_default_serial_version
        || is_annotated
}
