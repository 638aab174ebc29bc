//! SARIF 2.1.0, within the limits of GitHub code scanning.

use super::context::{ReportContext, get_annotation_span};
use crate::json_text::to_json;
use crate::skipped::SkippedEntry;
use crate::terminal;
use clinit_rules::fix::Fix;
use clinit_rules::{Finding, RULES, Rule, Step, compute_fingerprints};
use clinit_text::{FileEdit, LineIndex, Location, Position, group_edits};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const MAX_RESULT_COUNT: usize = 25_000;
const MAX_FLOW_STEP_COUNT: usize = 1_000;
const MAX_RELATED_COUNT: usize = 99;
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'$');

pub fn render(context: &ReportContext<'_>) -> String {
    let mut findings: Vec<_> = context.findings.iter().zip(compute_fingerprints(context.findings)).collect();
    if findings.len() > MAX_RESULT_COUNT {
        terminal::print_warning(&format!(
            "SARIF holds only the {MAX_RESULT_COUNT} most severe findings, which is GitHub's limit"
        ));
        findings.sort_by_key(|(finding, _)| Reverse(finding.severity));
        findings.truncate(MAX_RESULT_COUNT);
    }
    let notifications = context
        .problems
        .iter()
        .map(|problem| json!({ "level": "warning", "message": build_message(&context.paths.format_problem(problem)) }));
    let skipped = context.skipped.iter().filter(|input| input.get_problem().is_none()).map(|input| {
        let entry = SkippedEntry::new(input, context.paths);
        entry.path.map(|path| format!("{path}: ")).unwrap_or_default() + &entry.message
    });
    let notes = skipped.chain(context.fix_notices.iter().cloned());
    let notifications =
        notifications.chain(notes.map(|text| json!({ "level": "note", "message": build_message(&text) })));
    let mut run = json!({
        "tool": { "driver": {
            "name": "clinit-lint",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": RULES.iter().map(|rule| build_rule_descriptor(rule)).collect::<Value>(),
        } },
        "columnKind": "unicodeCodePoints",
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications.collect::<Value>() }],
    });
    // Assigned rather than written inside `json!`, which would copy them.
    run["results"] =
        findings.iter().map(|(finding, fingerprint)| build_result(finding, fingerprint, context)).collect();
    let mut log = json!({ "$schema": SCHEMA, "version": "2.1.0" });
    log["runs"] = Value::Array(vec![run]);
    to_json(&log)
}

fn build_rule_descriptor(rule: &Rule) -> Value {
    let page = rule.render_page();
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.get_summary() },
        "fullDescription": { "text": rule.get_summary() },
        "help": { "text": page, "markdown": page },
        "defaultConfiguration": { "level": rule.severity.name() },
        "properties": { "precision": "high", "tags": [rule.group.name()] },
    })
}

fn build_result(finding: &Finding, fingerprint: &str, context: &ReportContext<'_>) -> Value {
    let text = format!("{}\n\n{}", context.append_compiled_location(&finding.message, &finding.location), finding.help);
    let mut result = json!({
        "ruleId": finding.rule.name,
        "ruleIndex": RULES.iter().position(|rule| rule.name == finding.rule.name),
        "level": finding.severity.name(),
        "message": build_message(&text),
        "locations": [{
            "physicalLocation": build_physical_location(&finding.location, context),
            "logicalLocations": finding.classes.first().map(|name| json!({ "fullyQualifiedName": name, "kind": "type" })).as_slice(),
        }],
        // GitHub's uploader fills in `primaryLocationLineHash` itself.
        "partialFingerprints": { "clinitLint/v1": fingerprint },
        "properties": { "consequence": finding.consequence.name() },
    });
    if !finding.trace.is_empty() {
        result["codeFlows"] = json!([{ "threadFlows": build_thread_flows(&finding.trace, context) }]);
    }
    if !finding.related.is_empty() {
        let numbered = finding.related.iter().take(MAX_RELATED_COUNT).zip(1..).map(|(step, id)| {
            let mut location = build_location(step, context);
            location["id"] = json!(id);
            location
        });
        result["relatedLocations"] = numbered.collect();
    }
    if !finding.fixes.is_empty() {
        result["fixes"] = finding.fixes.iter().map(|fix| build_fix(fix, context)).collect();
    }
    result
}

fn build_fix(fix: &Fix, context: &ReportContext<'_>) -> Value {
    let build_change = |(path, edits): (&Path, &[FileEdit])| {
        let text = (context.text)(path).unwrap_or_default();
        let line_index = LineIndex::new(&text);
        let replacements = edits.iter().map(|edit| {
            let Location { start, end, .. } = line_index.locate(path.to_owned(), &text, edit.byte_range.clone());
            json!({ "deletedRegion": build_region(start..end), "insertedContent": { "text": edit.replacement } })
        });
        json!({ "artifactLocation": build_artifact_location(path, context), "replacements": replacements.collect::<Value>() })
    };
    json!({
        "description": build_message(&fix.format_description()),
        "artifactChanges": group_edits(&fix.edits).map(build_change).collect::<Value>(),
        "properties": { "applicability": if fix.is_safe() { "safe" } else { "unsafe" } },
    })
}

fn build_thread_flows(trace: &[Step], context: &ReportContext<'_>) -> Value {
    let mut flows: BTreeMap<u8, Vec<Value>> = BTreeMap::new();
    let mut thread = 1;
    for (step, order) in trace.iter().take(MAX_FLOW_STEP_COUNT).zip(1..) {
        thread = step.thread.unwrap_or(thread);
        flows
            .entry(thread)
            .or_default()
            .push(json!({ "executionOrder": order, "location": build_location(step, context) }));
    }
    flows.into_iter().map(|(thread, steps)| json!({ "id": format!("thread {thread}"), "locations": steps })).collect()
}

fn build_location(step: &Step, context: &ReportContext<'_>) -> Value {
    let text = context.append_compiled_location(&step.message, &step.location);
    json!({ "physicalLocation": build_physical_location(&step.location, context), "message": build_message(&text) })
}

fn build_physical_location(location: &Location, context: &ReportContext<'_>) -> Value {
    json!({
        "artifactLocation": build_artifact_location(&location.path, context),
        "region": build_region(get_annotation_span(location)),
    })
}

fn build_artifact_location(path: &Path, context: &ReportContext<'_>) -> Value {
    json!({ "uri": encode_uri(&context.paths.format_in_repository(path)) })
}

fn build_region(Range { start, end }: Range<Position>) -> Value {
    json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
}

fn encode_uri(path: &str) -> String {
    let encoded = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_PATHS);
    if Path::new(path).is_absolute() { format!("file:///{encoded}") } else { encoded.to_string() }
}

/// In a message, brackets would make a link and braces a placeholder.
fn build_message(text: &str) -> Value {
    let unlinked = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": unlinked.replace('{', "{{").replace('}', "}}") })
}
