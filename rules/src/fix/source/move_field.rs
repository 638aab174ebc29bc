//! Moves static fields above the initializer that reads them before they are assigned.

use super::class::format_field_names;
use super::class::{EditableClass, MemberSet};
use super::index::SourceIndex;
use super::purity;
use crate::Finding;
use crate::fix::{Applicability, Fix};
use clinit_ir::{FieldId, Name};
use clinit_source::structure::{FieldAccess, MemberSyntaxKind};

/// `findings` are about fields of `class` that one reader reads too early.
pub fn propose_fix(index: &SourceIndex, class: &EditableClass, findings: &[&Finding]) -> Option<Fix> {
    let names: Vec<Name> = findings.iter().map(|finding| finding.subject.as_str().into()).collect();
    let traced = findings.iter().flat_map(|finding| class.list_traced_members(finding));
    let reader = traced.filter(|&member| class.is_static_state(member)).min()?;
    let moved = collect_dependencies(class, &names, reader)?;
    let is_enum_constant = matches!(class.members[reader].kind, MemberSyntaxKind::EnumConstant);
    if is_enum_constant || skips_mutation(index, class, &moved, reader) {
        return None;
    }
    let offset = class.members[reader].commented_span.start as usize;
    let runs = class.list_runs(&moved);
    let texts = runs.iter().map(|run| &class.file.text[run.clone()]);
    let insertion: String = texts.map(|text| text.to_owned() + &class.format_separator(text, offset)).collect();
    let removals = runs.into_iter().map(|run| class.create_removal(run));
    let is_moved =
        |field: FieldId| moved.iter().any(|&member| class.list_declared_fields(member).any(|it| it == field));
    let is_pure = moved.iter().all(|&member| {
        let mut initializers = class.members[member].variables().iter().filter_map(|variable| variable.initializer);
        !class.is_static_initializer(member) && initializers.all(|span| purity::is_pure(index, class, span, is_moved))
    });
    let destination = class.members[reader].variables().first();
    let destination = destination.map_or("the static initializer".to_owned(), |it| format!("`{}`", it.name));
    Fix::new(
        format!("Move {} above {destination}", format_field_names(class, &names)),
        if is_pure { Applicability::Safe } else { Applicability::ChangesTiming },
        removals.chain([class.file.create_edit(offset..offset, &insertion)]).collect(),
    )
}

/// The members below `reader` that define the fields called `names`, or fields that those members refer to. `None` if
/// one of them depends on `reader` itself.
fn collect_dependencies(class: &EditableClass, names: &[Name], reader: usize) -> Option<MemberSet> {
    let (mut moved, mut pending) = (MemberSet::new(), names.to_vec());
    while let Some(name) = pending.pop() {
        for member in
            class.list_defining_members(name).into_iter().filter(|&it| it >= reader && class.is_static_state(it))
        {
            if member == reader {
                return None;
            }
            if moved.insert(member) {
                pending.extend(class.list_own_field_references(member).map(|reference| reference.name));
            }
        }
    }
    (!moved.is_empty()).then_some(moved)
}

/// Whether a member that the `moved` ones would overtake may modify a field that they read.
fn skips_mutation(index: &SourceIndex, class: &EditableClass, moved: &MemberSet, reader: usize) -> bool {
    moved.iter().any(|&member| {
        let inputs = class.list_own_field_references(member).filter(|it| it.access != FieldAccess::Write);
        let mutable_inputs: Vec<FieldId> =
            inputs.filter_map(|it| it.field).filter(|&field| !purity::is_final_value(index, field)).collect();
        let overtaken = (reader..member).filter(|other| !moved.contains(other) && class.is_static_state(*other));
        let mut references = overtaken.flat_map(|other| class.list_own_field_references(other));
        references.any(|reference| reference.field.is_some_and(|field| mutable_inputs.contains(&field)))
    })
}
