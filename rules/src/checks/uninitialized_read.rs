mod logging;
mod text;

use super::init_deadlock::describe_potential_entry;
use crate::finding_builder::{build_steps, find_reported_location, get_entry_frame_location};
use crate::names::{format_class_name, format_field_name};
use crate::trace::{TraceLabel, label_call_stack, label_entry, label_path};
use crate::{Consequence, Finding, Group, Rule, Severity, SharedCause};
use clinit_analysis::{
    ClassifiedRead, EntryKind, LateAssignmentCause, classify_assignment_order, find_log_reentries,
    find_uninitialized_reads,
};
use clinit_interpreter::SummaryKey;
use clinit_ir::CodeLocation;
use clinit_native_image::Analysis;
use text::{describe_default, describe_effect};

pub static RULE: Rule = Rule {
    name: "uninitialized-read",
    group: Group::Jvm,
    severity: Severity::Warning,
    consequence: Consequence::UninitializedValue,
    page: include_str!("uninitialized_read.md"),
};

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let reads = find_uninitialized_reads(&analysis.graph, &analysis.cycles);
    let reentries = find_log_reentries(analysis.summaries).into_iter();
    let reentries = reentries.filter(|it| !reads.iter().any(|known| known.read.field == it.field && known.is_hazard()));
    let findings = reads.iter().filter_map(|read| build_finding(analysis, read));
    findings.chain(reentries.filter_map(|reentry| logging::build_finding(&RULE, analysis, reentry))).collect()
}

fn build_finding(analysis: &Analysis, classified: &ClassifiedRead) -> Option<Finding> {
    let read = &classified.read;
    let declaration = analysis.program.declarations().field(read.field)?;
    let (field, (node, point)) = (format_field_name(analysis.program, read.field), read.read);
    let default = describe_default(&declaration.ty);
    let mut labels = label_path(analysis, &read.path);
    labels.extend(label_call_stack(
        analysis.program,
        &analysis.graph.node(node).summary,
        point,
        format!("reads {field} as {default}"),
    ));
    let is_enum_values = read.field.name == "$VALUES";
    let location = find_reported_location(
        analysis,
        labels.iter().rev().skip(usize::from(is_enum_values)).map(|label| label.location),
    )?;
    let assignment =
        get_entry_frame_location(&analysis.summaries.get(SummaryKey::ClassInitializer(read.field.class)), read.write);
    labels.push(TraceLabel { location: assignment, text: "assigned here, after the read".into() });
    let entry = format_class_name(analysis.program, read.entry);
    let condition = match classified.is_in_every_order {
        true if read.path_flags.is_empty() => "It occurs in every initialization order".to_owned(),
        true => "It can occur in every initialization order, depending on a branch condition".to_owned(),
        false => {
            labels.splice(..0, label_entry(analysis.program, Some(classified.entry_kind)));
            format!("It occurs if {entry} is initialized first")
        }
    };
    let effect = match classified.effect {
        _ if classified.is_sentinel => " Only the object that becomes the field's value stores it, as a sentinel does.",
        _ if read.is_tested => " The code tests for that value, but retains the outcome of the test.",
        effect => describe_effect(effect),
    };
    let mut message = format!("Uninitialized read of {field}, which yields {default}. {condition}.{effect}");
    if classified.entry_kind == EntryKind::Potential {
        message += &describe_potential_entry(&entry);
    }
    let mut classes = vec![read.field.class, read.reader];
    classes.extend(Some(point.location.class).filter(|class| !classes.contains(class)));
    let is_certain = classified.is_in_every_order && read.path_flags.is_empty();
    // Such a read remains when the cycle is broken, and so has a cause of its own.
    let is_local = is_certain || (classified.is_in_every_order && read.reader == read.field.class);
    let declaration = match is_enum_values {
        true => analysis.program.declarations().class_location(read.field.class),
        false => CodeLocation { class: read.field.class, span: declaration.span },
    };
    Some(Finding {
        severity: match classified.is_hazard() {
            true if is_certain => Severity::Error,
            true => RULE.severity,
            false => Severity::Note,
        },
        subject: read.field.name.to_string(),
        declaration: Some(analysis.program.loader().locate(declaration)),
        trace: build_steps(analysis, labels, None),
        help: build_help(analysis, classified),
        cause: Some(match is_local {
            true => SharedCause::AssignmentOrder(read.field.class),
            false => SharedCause::InitializationCycle(classified.cycle),
        }),
        ..Finding::new(&RULE, analysis, &classes, location, message)
    })
}

fn build_help(analysis: &Analysis, classified: &ClassifiedRead) -> String {
    let (program, read) = (analysis.program, &classified.read);
    let (field, reader) = (format_field_name(program, read.field), format_class_name(program, read.reader));
    if read.field.name == "$VALUES" {
        return "Access the constants only after all are constructed: in a static block of the enum, or on first use."
            .into();
    }
    match (classify_assignment_order(&analysis.graph, read), read.reader == read.field.class) {
        _ if classified.is_sentinel => format!("Store `null` or `this` explicitly in the object that {field} holds."),
        (LateAssignmentCause::AfterSupertype(supertype), _) => format!(
            "Move {field} into a class that is no subtype of {0}, or defer the read: {0} is initialized before its subtypes.",
            format_class_name(program, supertype)
        ),
        (LateAssignmentCause::AfterEnumConstants, _) => format!(
            "Move {field} into a nested holder class: the constants of an enum precede its other static fields."
        ),
        (LateAssignmentCause::ComputedByReader | LateAssignmentCause::DependsOnReader, true) => format!(
            "The value of {field} depends on the code that reads it. Pass that code what it needs as an argument, or defer the read to first use."
        ),
        (LateAssignmentCause::ComputedByReader | LateAssignmentCause::DependsOnReader, false) => format!(
            "The value of {field} depends on the initialization of {reader}. Defer the read to first use, as with a nested holder class in {reader}."
        ),
        (LateAssignmentCause::Independent, true) => {
            format!("Move the assignment of {field} before the code that reads it.")
        }
        (LateAssignmentCause::Independent, false) => {
            format!(
                "Assign {field} before anything that initializes {reader}, or move it into a class outside the cycle."
            )
        }
    }
}
