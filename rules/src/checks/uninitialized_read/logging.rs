//! The reads that a log handler of the program makes while an initializer logs.

use super::text::{describe_default, describe_effect};
use crate::finding_builder::{build_steps, find_reported_location};
use crate::names::{format_class_name, format_field_name};
use crate::trace::{TraceLabel, label_steps};
use crate::{Finding, Rule, Severity, SharedCause};
use clinit_analysis::LogReentry;
use clinit_ir::CodeLocation;
use clinit_native_image::Analysis;

pub fn build_finding(rule: &'static Rule, analysis: &Analysis, reentry: LogReentry) -> Option<Finding> {
    let (program, class) = (analysis.program, reentry.field.class);
    let declaration = program.declarations().field(reentry.field)?;
    let (field, default) = (format_field_name(program, reentry.field), describe_default(&declaration.ty));
    let [owner, handler] = [class, reentry.handler].map(|class| format_class_name(program, class));
    let (call_text, condition, action) = match reentry.is_creation {
        true => (
            format!("requests a logger, which creates {handler}"),
            format!("{owner} is the first to request a logger, and {handler} is configured"),
            "requests a logger",
        ),
        false => (
            format!("logs a record, which {handler} receives"),
            format!("{handler} receives what the initializer of {owner} logs"),
            "logs",
        ),
    };
    let severity = if reentry.is_hazard() { rule.severity } else { Severity::Note };
    let mut labels = label_steps(program, reentry.initializer_trace);
    labels.push(TraceLabel { location: reentry.log_call, text: call_text });
    labels.extend(label_steps(program, reentry.handler_trace));
    labels.push(TraceLabel { location: reentry.read, text: format!("reads {field} as {default}") });
    let location = find_reported_location(analysis, labels.iter().rev().map(|label| label.location))?;
    labels.push(TraceLabel { location: reentry.write, text: "assigned here, after the read".into() });
    let effect = describe_effect(reentry.effect);
    let message = format!("Uninitialized read of {field}, which yields {default}. It occurs if {condition}.{effect}");
    Some(Finding {
        severity,
        subject: reentry.field.name.to_string(),
        declaration: Some(program.loader().locate(CodeLocation { class, span: declaration.span })),
        trace: build_steps(analysis, labels, None),
        help: format!("Assign {field} before the initializer of {owner} {action}, or do not use {owner} in {handler}."),
        cause: Some(SharedCause::AssignmentOrder(class)),
        ..Finding::new(rule, analysis, &[class, reentry.handler], location, message)
    })
}
