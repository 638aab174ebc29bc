//! Turns a private constant that reads the environment into a method that reads it on each call.

use super::class::{EditableClass, find_word_offsets, indent_continuation_lines};
use super::index::SourceIndex;
use super::purity;
use crate::Finding;
use crate::fix::{Applicability, Fix};
use clinit_ir::{FieldId, Name};
use clinit_source::structure::MemberSyntaxKind;
use heck::{ToLowerCamelCase, ToUpperCamelCase};

pub fn propose_fix(index: &SourceIndex, class: &EditableClass, finding: &Finding) -> Option<Fix> {
    let name = Name::from(&finding.subject);
    let field = FieldId { class: class.id, name };
    let member_index = class.find_field_declaration(name).filter(|&it| class.has_modifier(it, "private"))?;
    let member = &class.members[member_index];
    let MemberSyntaxKind::Field(declaration) = &member.kind else { return None };
    let ([variable], []) = (&declaration.variables[..], &member.annotations[..]) else { return None };
    let initializer = variable.initializer?;
    if !purity::is_final_value(index, field) || !purity::is_repeatable(index, class, initializer, finding) {
        return None;
    }
    let (type_text, expression) = (class.get_text(declaration.type_span), class.get_text(initializer));
    let method_name = choose_method_name(index, class, name, type_text)?;
    let signature = format!("private static {type_text} {method_name}()");
    // Keeps comments between the name and the semicolon.
    let assignment = &class.file.text[declaration.type_span.end as usize..initializer.start as usize];
    let comment = assignment.split_once('=')?.1.trim_start();
    let suffix = &class.file.text[initializer.end as usize..member.commented_span.end as usize];
    let (method, replaced_end) = match class.find_member_indentation(member.span.start as usize) {
        Some((indentation, step)) => {
            let statement = indent_continuation_lines(&format!("return {comment}{expression}{suffix}"), step);
            (format!("{signature} {{\n{indentation}{step}{statement}\n{indentation}}}"), member.commented_span.end)
        }
        None => (format!("{signature} {{ return {comment}{expression}; }}"), member.span.end),
    };
    let call = format!("{method_name}()");
    let uses = index.find_field_uses(field)?;
    let calls = uses.iter().map(|it| class.file.create_edit(it.reference.name_span.range(), &call));
    let declaration_edit = class.file.create_edit(member.span.start as usize..replaced_end as usize, &method);
    let title = format!("Replace `{}.{name}` with a method that reads the value on each call", class.get_simple_name());
    Fix::new(title, Applicability::ChangesTiming, calls.chain([declaration_edit]).collect())
}

/// A name that the file does not contain, and that none of its classes inherits.
fn choose_method_name(index: &SourceIndex, class: &EditableClass, field_name: Name, type_text: &str) -> Option<String> {
    let noun = field_name.to_upper_camel_case();
    let getter = match type_text {
        "boolean" if find_word_offsets(&field_name.to_lowercase().replace('_', " "), "is").next() == Some(0) => {
            field_name.to_lower_camel_case()
        }
        "boolean" => format!("is{noun}"),
        _ => format!("get{noun}"),
    };
    [getter, format!("read{noun}")].into_iter().find(|name| {
        let inherits_name = |&other| index.program.members().find_methods(other, name.as_str().into()).next().is_some();
        find_word_offsets(class.file.text, name).next().is_none() && !class.source.class_ids.iter().any(inherits_name)
    })
}
