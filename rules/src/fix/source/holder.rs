//! Moves static fields into a nested holder class, which the JVM initializes on the first use of one of them.

use super::class::format_field_names;
use super::class::{EditableClass, MemberSet, find_word_offsets, indent_continuation_lines};
use super::index::{FieldUse, SourceIndex, Visibility};
use crate::Finding;
use crate::fix::{Applicability, Fix};
use clinit_ir::{AccessFlags, FieldId, Name, simple_name};
use clinit_source::structure::{FieldAccess, MemberSyntaxKind};
use clinit_text::{FileEdit, apply_edits, sort_edits};
use heck::ToUpperCamelCase;
use std::rc::Rc;

/// Fixes for the cycle of `finding` that move fields of `class`, the smallest first.
pub fn propose_cycle_fixes(index: &SourceIndex, class: &EditableClass, finding: &Finding) -> Vec<Fix> {
    let traced = class.list_traced_members(finding);
    let seeds: MemberSet = traced.iter().copied().filter(|&member| class.is_static_state(member)).collect();
    if seeds.is_empty() {
        return Vec::new();
    }
    // A trace shows one edge of the cycle. Other fields may add parallel edges.
    let mut candidate_members = list_members_mentioning_cycle(class, finding, traced);
    candidate_members.retain(|&member| class.is_static_state(member));
    candidate_members.retain(|&member| collect_movable_members(index, class, [member].into()).is_some());
    candidate_members.extend(&seeds);
    let mut fixes: Vec<Fix> =
        [seeds, candidate_members].into_iter().filter_map(|it| propose_fix(index, class, it)).collect();
    fixes.dedup();
    fixes
}

/// Moves the members in `seeds`, and those that cannot stay without them.
pub fn propose_fix(index: &SourceIndex, class: &EditableClass, seeds: MemberSet) -> Option<Fix> {
    let flags = index.program.declarations().header(class.id).flags;
    // Before Java 16, an inner or local class cannot declare a static member class.
    let can_declare_holder = flags.contains(AccessFlags::STATIC) && !flags.contains(AccessFlags::LOCAL);
    let moved = collect_movable_members(index, class, seeds).filter(|_| can_declare_holder)?;
    let fields: Vec<FieldId> = moved.iter().flat_map(|&member| class.list_declared_fields(member)).collect();
    let uses = fields.iter().map(|&field| index.find_field_uses(field)).collect::<Option<Vec<_>>>()?;
    let uses: Vec<FieldUse> = uses.into_iter().flatten().collect();
    let runs = class.list_runs(&moved);
    let is_moved_use = |field_use: &FieldUse| {
        let offset = field_use.reference.span.start as usize;
        Rc::ptr_eq(&field_use.file, &class.file) && runs.iter().any(|run| run.contains(&offset))
    };
    // Fields that nothing reads exist for their initializers' side effects, and an unused holder would never run those.
    if uses.iter().all(is_moved_use) {
        return None;
    }
    let holder_name = choose_holder_name(class, &fields, &uses)?;
    let (mut inner_edits, mut edits) = (Vec::new(), Vec::new());
    for field_use in &uses {
        match (is_moved_use(field_use), field_use.reference.is_qualified()) {
            (true, false) => {}
            (true, true) => inner_edits.extend(redirect_use(index, class, field_use, &holder_name)),
            (false, _) => edits.extend(redirect_use(index, class, field_use, &holder_name)),
        }
    }
    sort_edits(&mut inner_edits);
    let texts: Vec<String> = runs.iter().map(|run| apply_edits(class.file.text, run.clone(), &inner_edits)).collect();
    let is_private = uses.iter().all(|field_use| is_in_top_level_class(class, field_use));
    let holder = format_holder(class, &holder_name, is_private, &texts, runs[0].start);
    edits.push(class.file.create_edit(runs[0].clone(), &holder));
    edits.extend(runs[1..].iter().map(|run| class.create_removal(run.clone())));
    let names: Vec<Name> = fields.iter().map(|field| field.name).collect();
    let title = format!("Move {} into a lazy holder class", format_field_names(class, &names));
    Fix::new(title, Applicability::ChangesTiming, edits)
}

/// Extends `moved` by the declarations of the fields that its static initializers assign, and by the members whose
/// initialization would trigger the holder. `None` if that includes public API or code that defines no field.
fn collect_movable_members(index: &SourceIndex, class: &EditableClass, mut moved: MemberSet) -> Option<MemberSet> {
    let mut pending = Vec::from_iter(moved.iter().copied());
    while let Some(member) = pending.pop() {
        let mut required = MemberSet::new();
        if class.is_static_initializer(member) {
            let writes = class.list_own_field_references(member).filter(|it| it.access == FieldAccess::Write);
            required.extend(writes.filter_map(|write| class.find_field_declaration(write.name)));
            required.first()?;
        } else if !matches!(class.members[member].kind, MemberSyntaxKind::Field(_)) {
            return None;
        }
        for field in class.list_declared_fields(member) {
            let is_serialization_field = field.name.starts_with("serial");
            if is_serialization_field || index.get_field_visibility(field) == Visibility::Public {
                return None;
            }
            let references = class.file.structure.find_field_references(&field.name);
            let offsets = references.iter().filter(|it| it.field == Some(field)).map(|it| it.span.start);
            let users = offsets.filter_map(|offset| class.members.iter().position(|it| it.span.contains(offset)));
            // An enum constant cannot move. If it triggers the holder, verification decides whether that is harmless.
            let is_enum_constant = |user: usize| matches!(class.members[user].kind, MemberSyntaxKind::EnumConstant);
            required.extend(users.filter(|&user| class.is_static_state(user) && !is_enum_constant(user)));
        }
        pending.extend(required.into_iter().filter(|&member| moved.insert(member)));
    }
    Some(moved)
}

/// Extends `members` by those that mention another class of the cycle, or a member already in the set.
fn list_members_mentioning_cycle(class: &EditableClass, finding: &Finding, mut members: MemberSet) -> MemberSet {
    let class_names = finding.classes.iter().filter_map(|name| simple_name(name).rsplit('$').next());
    let mut pending: Vec<&str> = class_names.filter(|name| !name.starts_with(char::is_numeric)).collect();
    let get_name = |member: usize| match class.members[member].kind {
        MemberSyntaxKind::Named(name) => Some(name.as_str()),
        _ => None,
    };
    pending.extend(members.iter().filter_map(|&member| get_name(member)));
    while let Some(name) = pending.pop() {
        for (member, syntax) in class.members.iter().enumerate().filter(|_| name != class.get_simple_name()) {
            if find_word_offsets(class.get_text(syntax.span), name).next().is_some() && members.insert(member) {
                pending.extend(get_name(member));
            }
        }
    }
    members
}

/// A name that occurs neither in the file of `class` nor in those of the `uses`.
fn choose_holder_name(class: &EditableClass, fields: &[FieldId], uses: &[FieldUse]) -> Option<String> {
    let from_field = format!("{}Holder", fields.first()?.name.to_upper_camel_case());
    let preferred = if fields.len() == 1 { from_field.clone() } else { "LazyFields".to_owned() };
    let names = [preferred, from_field.clone(), format!("Lazy{from_field}")];
    names.into_iter().filter(|name| name.starts_with(char::is_alphabetic)).find(|name| {
        let mut files = uses.iter().map(|field_use| &field_use.file).chain([&class.file]);
        files.all(|file| find_word_offsets(file.text, name).next().is_none())
    })
}

fn is_in_top_level_class(class: &EditableClass, field_use: &FieldUse) -> bool {
    let top_level = std::iter::successors(Some(class.source), |it| it.outer()).last();
    Rc::ptr_eq(&field_use.file, &class.file)
        && top_level.is_some_and(|it| it.extent().body.contains(field_use.reference.span.start))
}

/// Makes a use name the field in the holder. `None` if an import, which is redirected itself, provides the name.
fn redirect_use(
    index: &SourceIndex,
    class: &EditableClass,
    field_use: &FieldUse,
    holder_name: &str,
) -> Option<FileEdit> {
    let FieldUse { file, reference } = field_use;
    let offset = reference.span.start;
    let user = file.class.sibling(file.class.file.outline.find_type_at(offset).unwrap_or(0));
    let is_in_class = Rc::ptr_eq(file, &class.file) && class.source.extent().body.contains(offset);
    let is_imported = || {
        let references = file.structure.find_field_references(&reference.name);
        references.iter().any(|other| other.access == FieldAccess::Import && other.field == reference.field)
    };
    let classes = index.program.classes();
    let qualifier = if reference.access == FieldAccess::Import {
        classes.name(class.id).replace('$', ".") + "."
    } else if is_in_class {
        String::new()
    } else if !reference.is_qualified() && is_imported() {
        return None;
    } else {
        let names = [class.get_simple_name().to_owned(), classes.format_short_name(class.id)];
        let resolvable = names.into_iter().find(|name| user.resolve_class_name(name, offset) == Some(class.id));
        resolvable.unwrap_or_else(|| classes.name(class.id).replace('$', ".")) + "."
    };
    Some(file.create_edit(offset as usize..reference.name_span.start as usize, &format!("{qualifier}{holder_name}.")))
}

/// The holder's declaration, to replace the member at `offset`.
fn format_holder(
    class: &EditableClass,
    name: &str,
    is_private: bool,
    member_texts: &[String],
    offset: usize,
) -> String {
    let keywords = match (class.source.extent().kind.is_interface(), is_private) {
        (true, _) => "interface",
        (false, true) => "private static final class",
        (false, false) => "static final class",
    };
    let Some((indentation, step)) = class.find_member_indentation(offset) else {
        let members: String =
            member_texts.iter().map(|text| text.clone() + &class.format_separator(text, offset)).collect();
        return format!("{keywords} {name} {{ {members}}}");
    };
    let members = indent_continuation_lines(&member_texts.join(&format!("\n\n{indentation}")), step);
    format!("{keywords} {name} {{\n{indentation}{step}{members}\n{indentation}}}")
}
