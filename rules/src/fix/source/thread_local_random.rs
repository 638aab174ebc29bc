//! Replaces a private static unseeded `java.util.Random` with `ThreadLocalRandom.current()`.

use super::class::{EditableClass, find_word_offsets};
use super::index::SourceIndex;
use crate::fix::{Applicability, Fix};
use clinit_ir::{FieldId, Name, Span};
use clinit_source::structure::FieldAccess;
use clinit_text::{FileEdit, find_indentation};

const REPLACED_CLASS: &str = "java.util.Random";
const REPLACEMENT_CLASS: &str = "java.util.concurrent.ThreadLocalRandom";
const SIMPLE_NAME: &str = "ThreadLocalRandom";

pub fn propose_fix(index: &SourceIndex, class: &EditableClass, name: Name) -> Option<Fix> {
    let member_index = class.find_field_declaration(name).filter(|&it| class.has_modifier(it, "private"))?;
    let member = &class.members[member_index];
    let ([variable], []) = (member.variables(), &member.annotations[..]) else { return None };
    let initializer = variable.initializer?;
    let [creation] = &class.file.structure.list_invocations(initializer)[..] else { return None };
    let is_unseeded_random = creation.span == initializer
        && creation.method.is_none()
        && creation.argument_count == 0
        && creation.class == index.program.classes().find(REPLACED_CLASS, class.id);
    let uses = index.find_field_uses(FieldId { class: class.id, name }).filter(|_| is_unseeded_random)?;
    let is_draw = |method: Name| method.starts_with("next") || matches!(method.as_str(), "ints" | "longs" | "doubles");
    if !uses.iter().all(|it| matches!(it.reference.access, FieldAccess::Call(method) if is_draw(method))) {
        return None;
    }
    // Other comments stay, but the field's Javadoc would document the next member.
    let leading_comments = &class.file.text[member.commented_span.start as usize..member.span.start as usize];
    let javadoc_start = leading_comments.find("/**").map(|offset| member.commented_span.start + offset as u32);
    let removed = Span { start: javadoc_start.unwrap_or(member.span.start), end: member.span.end };
    let (class_name, mut edits) = update_imports(index, class, removed, !uses.is_empty());
    let replacement = format!("{class_name}.current()");
    edits.extend(uses.iter().map(|it| class.file.create_edit(it.reference.span.range(), &replacement)));
    edits.push(class.create_removal(removed.range()));
    let title = format!("Replace `{}.{name}` with `ThreadLocalRandom.current()`", class.get_simple_name());
    Fix::new(title, Applicability::Safe, edits)
}

/// How the file can name `ThreadLocalRandom`, and the edits of its imports once the code at `removed` is gone.
fn update_imports(
    index: &SourceIndex,
    class: &EditableClass,
    removed: Span,
    is_used: bool,
) -> (&'static str, Vec<FileEdit>) {
    let text = class.file.text;
    let statements = class.source.file.outline.preamble.iter().copied();
    let get_imported_name = |span| class.get_text(span).strip_prefix("import ")?.trim_start().strip_suffix(';');
    let imports: Vec<(Span, &str)> = statements.filter_map(|span| Some((span, get_imported_name(span)?))).collect();
    let is_unused = |&&(span, name): &&(Span, &str)| {
        name == REPLACED_CLASS
            && find_word_offsets(text, "Random").all(|it| span.contains(it as u32) || removed.contains(it as u32))
    };
    let unused_import = imports.iter().find(is_unused).map(|&(span, _)| span);
    let mut edits = Vec::from_iter(unused_import.map(|span| class.create_removal(span.range())));
    let resolved = class.source.resolve_class_name(SIMPLE_NAME, removed.start);
    if !is_used || resolved.is_some_and(|it| index.program.classes().name(it) == REPLACEMENT_CLASS) {
        return (SIMPLE_NAME, edits);
    }
    let is_name_free = resolved.is_none() && find_word_offsets(text, SIMPLE_NAME).next().is_none();
    let predecessor = imports.iter().rfind(|(_, name)| name.starts_with("java.") && *name < REPLACEMENT_CLASS);
    let Some(&(predecessor, _)) = predecessor.filter(|_| is_name_free) else { return (REPLACEMENT_CLASS, edits) };
    let statement = format!("import {REPLACEMENT_CLASS};");
    if unused_import == Some(predecessor) {
        return (SIMPLE_NAME, vec![class.file.create_edit(predecessor.range(), &statement)]);
    }
    // The new import goes after a comment on the line of its predecessor.
    let end = predecessor.end as usize;
    let line_suffix = text[end..].lines().next().filter(|suffix| suffix.trim_start().starts_with("//"));
    let offset = end + line_suffix.map_or(0, str::len);
    let separator = find_indentation(text, predecessor.start as usize).map_or(" ".to_owned(), |it| format!("\n{it}"));
    let separator = if line_suffix.is_some() && separator == " " { "\n" } else { &separator };
    edits.push(class.file.create_edit(offset..offset, &format!("{separator}{statement}")));
    (SIMPLE_NAME, edits)
}
