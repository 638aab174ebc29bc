//! Selects methods by the keywords that the scan has recorded and by the descriptors of class files, without parsing.

use clinit_database::{Program, Unit};
use clinit_ir::{ClassId, MethodId, MethodOrigin, Name};

/// A keyword in the source text of a member.
#[derive(Clone, Copy)]
pub struct KeywordOccurrence<'p> {
    unit: &'p Unit,
    offset: u32,
    pub file_text: &'p str,
    /// The member's text before its body.
    pub declaration: &'p str,
    pub is_in_declaration: bool,
}

impl<'p> KeywordOccurrence<'p> {
    pub fn get_line(&self) -> &'p str {
        let (before, after) = self.file_text.split_at(self.offset as usize);
        let end = before.len() + after.find('\n').unwrap_or(after.len());
        &self.file_text[before.rfind('\n').unwrap_or(0)..end]
    }

    pub fn find_method(&self, program: &Program) -> Option<MethodId> {
        let first_class = program.loader().source_class(*self.unit.classes.first()?)?;
        let class = first_class.sibling(first_class.file.outline.find_type_at(self.offset)?);
        class.find_method_of_member(class.extent().find_member_at(self.offset)?)
    }
}

/// Only a keyword of the workspace's scan has occurrences.
pub fn list_keyword_occurrences<'p>(program: &'p Program, keywords: &[Name]) -> Vec<KeywordOccurrence<'p>> {
    let create_occurrence = |id, unit: &'p Unit, offset: u32| {
        let file = program.loader().source_file(id)?;
        let extent = &file.outline.types[file.outline.find_type_at(offset)?];
        let member = &extent.members[extent.find_member_at(offset)?];
        let declaration = file.code().get(member.span.start as usize..member.code_start as usize).unwrap_or_default();
        let is_in_declaration = offset < member.code_start;
        Some(KeywordOccurrence { unit, offset, file_text: file.code(), declaration, is_in_declaration })
    };
    let list_in_unit = |(id, unit): (_, &'p Unit)| {
        let occurrences = unit.source().into_iter().flat_map(|source| &source.keyword_occurrences);
        let matching = occurrences.filter(|(keyword, _)| keywords.contains(keyword));
        matching.filter_map(move |&(_, offset)| create_occurrence(id, unit, offset))
    };
    program.classes().units().flat_map(list_in_unit).collect()
}

/// The application classes that are read from class files.
pub fn list_compiled_classes(program: &Program) -> Vec<ClassId> {
    let classes = program.classes();
    let units = classes.units().filter(|(_, unit)| unit.origin.is_application() && unit.source().is_none());
    units.flat_map(|(_, unit)| &unit.classes).copied().filter(|&class| classes.origin(class).is_application()).collect()
}

/// The methods of a class file that `is_selected` accepts, given their index and the parameters in their descriptor.
pub fn select_compiled_methods(
    program: &Program,
    class: ClassId,
    is_selected: impl Fn(usize, &str) -> bool,
) -> Vec<MethodId> {
    let methods = program.loader().class_file(class).into_iter().flat_map(|file| file.list_method_descriptors());
    let select_method = |(index, (name, descriptor)): (usize, (Name, std::borrow::Cow<str>))| {
        is_selected(index, descriptor.split(')').next()?).then_some(())?;
        program.declarations().find_method_by_origin(class, name, MethodOrigin::Declared(index as u32))
    };
    methods.enumerate().filter_map(select_method).collect()
}
