//! One class's members, and edits that remove and insert them in the layout of their file.

use crate::Finding;
use clinit_ir::{ClassId, FieldId, Name, Span};
use clinit_source::SourceClass;
use clinit_source::structure::FileStructure;
use clinit_source::structure::{FieldAccess, FieldReference, MemberSyntax, MemberSyntaxKind};
use clinit_text::{FileEdit, extend_to_lines, find_indentation};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

/// Indices into [`EditableClass::members`].
pub type MemberSet = BTreeSet<usize>;

#[derive(Clone)]
pub struct EditableClass<'w> {
    pub id: ClassId,
    pub file: Rc<ParsedFile<'w>>,
    pub source: SourceClass<'w>,
    pub members: Rc<[MemberSyntax]>,
}

impl<'w> EditableClass<'w> {
    pub fn new(file: Rc<ParsedFile<'w>>, source: SourceClass<'w>) -> Self {
        Self { id: source.id, members: file.structure.list_members(source).into(), file, source }
    }

    pub fn get_text(&self, span: Span) -> &'w str {
        &self.file.text[span.range()]
    }

    pub fn get_simple_name(&self) -> &'w str {
        self.source.file.slice(self.source.extent().name_span)
    }

    pub fn find_field_declaration(&self, name: Name) -> Option<usize> {
        self.members.iter().position(|member| member.declares_field(name))
    }

    pub fn has_modifier(&self, index: usize, keyword: &str) -> bool {
        self.members[index].modifiers.iter().any(|&modifier| self.get_text(modifier) == keyword)
    }

    /// Whether the member is a static field, a static initializer or an enum constant.
    pub fn is_static_state(&self, index: usize) -> bool {
        match self.members[index].kind {
            MemberSyntaxKind::Field(_) => {
                self.source.extent().kind.is_interface() || self.has_modifier(index, "static")
            }
            MemberSyntaxKind::StaticInitializer | MemberSyntaxKind::EnumConstant => true,
            MemberSyntaxKind::Named(_) | MemberSyntaxKind::Other => false,
        }
    }

    pub fn is_static_initializer(&self, index: usize) -> bool {
        matches!(self.members[index].kind, MemberSyntaxKind::StaticInitializer)
    }

    pub fn list_declared_fields(&self, index: usize) -> impl Iterator<Item = FieldId> {
        self.members[index].variables().iter().map(|variable| FieldId { class: self.id, name: variable.name })
    }

    /// The member's references to the fields that this class declares.
    pub fn list_own_field_references(&self, index: usize) -> impl Iterator<Item = FieldReference> {
        let references = self.file.structure.list_field_references(self.members[index].span);
        references.into_iter().filter(|reference| reference.field.is_some_and(|field| field.class == self.id))
    }

    /// The declaration of the field `name`, and the static initializers that assign it.
    pub fn list_defining_members(&self, name: Name) -> MemberSet {
        let assigns_field = |&index: &usize| {
            self.is_static_initializer(index)
                && self.list_own_field_references(index).any(|it| it.name == name && it.access == FieldAccess::Write)
        };
        (0..self.members.len()).filter(assigns_field).chain(self.find_field_declaration(name)).collect()
    }

    /// The members that contain the location of `finding` or a step of its trace.
    pub fn list_traced_members(&self, finding: &Finding) -> MemberSet {
        let locations = finding.trace.iter().map(|step| &step.location).chain([&finding.location]);
        let ranges = locations.filter(|it| it.path == self.file.path).filter_map(|it| it.byte_range.as_ref());
        ranges.filter_map(|range| self.members.iter().position(|it| it.span.contains(range.start as u32))).collect()
    }

    /// The byte range of each run of consecutive members in `indices`, comments included.
    pub fn list_runs(&self, indices: &MemberSet) -> Vec<Range<usize>> {
        let indices = Vec::from_iter(indices.iter().copied());
        let get_range = |index: usize| self.members[index].commented_span.range();
        let is_adjacent = |&first: &usize, &second: &usize| {
            first + 1 == second && self.file.text[get_range(first).end..get_range(second).start].trim().is_empty()
        };
        indices.chunk_by(is_adjacent).map(|run| get_range(run[0]).start..get_range(run[run.len() - 1]).end).collect()
    }

    /// Deletes `byte_range` with its lines, and a blank line that would otherwise be doubled or border a brace.
    pub fn create_removal(&self, byte_range: Range<usize>) -> FileEdit {
        let text = self.file.text;
        let Some(mut lines) = extend_to_lines(text, byte_range.clone()) else {
            let (before, after) = (&text[..byte_range.start], &text[byte_range.end..]);
            let range = match find_indentation(text, byte_range.start) {
                Some(_) => byte_range.start..text.len() - after.trim_start_matches([' ', '\t']).len(),
                None => before.trim_end_matches([' ', '\t']).len()..byte_range.end,
            };
            return self.file.create_edit(range, "");
        };
        let previous_line = text[..lines.start].split_inclusive('\n').next_back().unwrap_or_default();
        let next_line = text[lines.end..].split_inclusive('\n').next().unwrap_or_default();
        match (previous_line.trim(), next_line.trim()) {
            (previous, "") if previous.is_empty() || previous.ends_with('{') => lines.end += next_line.len(),
            ("", "}") => lines.start -= previous_line.len(),
            _ => {}
        }
        self.file.create_edit(lines, "")
    }

    /// The white space that separates `member_text` from the member at `offset`, when inserted before it.
    pub fn format_separator(&self, member_text: &str, offset: usize) -> String {
        let Some(indentation) = find_indentation(self.file.text, offset) else {
            return if member_text.contains("//") { "\n" } else { " " }.to_owned();
        };
        let previous_line = self.file.text[..offset - indentation.len()].lines().next_back().unwrap_or_default();
        let needs_blank_line = previous_line.trim().is_empty() || member_text.contains('\n');
        format!("{}{indentation}", if needs_blank_line { "\n\n" } else { "\n" })
    }

    /// The indentation of the member at `offset`, and the amount by which it exceeds that of the class. `None` if the
    /// member shares its line with preceding code.
    pub fn find_member_indentation(&self, offset: usize) -> Option<(&'w str, &'w str)> {
        let indentation = find_indentation(self.file.text, offset)?;
        let class_indentation = find_indentation(self.file.text, self.source.extent().header.start as usize);
        let step = class_indentation.and_then(|outer| indentation.strip_prefix(outer)).filter(|step| !step.is_empty());
        Some((indentation, step.unwrap_or("    ")))
    }
}

/// Adds `step` to the start of each line of `text` after the first. Blank lines stay as they are.
pub fn indent_continuation_lines(text: &str, step: &str) -> String {
    let indent = |(index, line): (usize, &str)| {
        if index == 0 || line.trim().is_empty() { line.to_owned() } else { format!("{step}{line}") }
    };
    text.split_inclusive('\n').enumerate().map(indent).collect()
}

/// The offsets at which `word` is a whole identifier in `text`, in comments and literals too.
pub fn find_word_offsets(text: &str, word: &str) -> impl Iterator<Item = usize> {
    let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word).map(|(offset, _)| offset).filter(move |&offset| {
        !text[..offset].ends_with(is_word_character) && !text[offset + word.len()..].starts_with(is_word_character)
    })
}

pub struct ParsedFile<'w> {
    pub path: &'w Path,
    pub text: &'w str,
    /// The file's first class.
    pub class: SourceClass<'w>,
    pub structure: FileStructure<'w>,
}

impl ParsedFile<'_> {
    pub fn create_edit(&self, byte_range: Range<usize>, replacement: &str) -> FileEdit {
        FileEdit::new(self.path, self.text, byte_range, replacement)
    }
}

pub fn format_field_names(class: &EditableClass, names: &[Name]) -> String {
    let first = format!("`{}.{}`", class.get_simple_name(), names[0]);
    match names {
        [_] => first,
        [_, second] => format!("{first} and `{second}`"),
        _ => format!("{first} and {} more fields", names.len() - 1),
    }
}
