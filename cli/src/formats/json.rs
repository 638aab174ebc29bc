//! The JSON report, with every field of each finding.

use super::context::ReportContext;
use crate::json_text::to_json;
use crate::paths::PathFormatter;
use crate::skipped::SkippedEntry;
use clinit_rules::{Step, compute_fingerprints};
use clinit_text::Location;
use serde::Serialize;

#[derive(Serialize)]
struct Document<'a> {
    findings: Vec<JsonFinding<'a>>,
    problems: Vec<JsonProblem<'a>>,
    skipped: Vec<SkippedEntry>,
    incomplete: Vec<SkippedEntry>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: &'a str,
    consequence: &'a str,
    message: &'a str,
    classes: &'a [String],
    #[serde(flatten)]
    location: JsonLocation<'a>,
    trace: Vec<JsonStep<'a>>,
    related: Vec<JsonStep<'a>>,
    help: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    defer: Option<&'a str>,
    fingerprint: String,
}

#[derive(Serialize)]
struct JsonStep<'a> {
    #[serde(flatten)]
    location: JsonLocation<'a>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<u8>,
}

#[derive(Serialize)]
struct JsonLocation<'a> {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_file: Option<&'a str>,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
struct JsonProblem<'a> {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    message: &'a str,
}

pub fn render(context: &ReportContext<'_>) -> String {
    let paths = context.paths;
    let findings =
        context.findings.iter().zip(compute_fingerprints(context.findings)).map(|(finding, fingerprint)| JsonFinding {
            rule: finding.rule.name,
            severity: finding.severity.name(),
            consequence: finding.consequence.name(),
            message: &finding.message,
            classes: &finding.classes,
            location: convert_location(&finding.location, paths),
            trace: convert_steps(&finding.trace, paths),
            related: convert_steps(&finding.related, paths),
            help: &finding.help,
            defer: finding.defer.as_deref(),
            fingerprint,
        });
    let problems = context.problems.iter().map(|problem| JsonProblem {
        path: paths.format_relative(&problem.path),
        line: problem.line,
        message: &problem.message,
    });
    let (incomplete, skipped) =
        context.skipped.iter().map(|input| SkippedEntry::new(input, paths)).partition(|entry| entry.class.is_some());
    to_json(&Document { findings: findings.collect(), problems: problems.collect(), skipped, incomplete })
}

fn convert_steps<'a>(steps: &'a [Step], paths: &PathFormatter) -> Vec<JsonStep<'a>> {
    let convert_step = |step: &'a Step| JsonStep {
        location: convert_location(&step.location, paths),
        message: &step.message,
        thread: step.thread,
    };
    steps.iter().map(convert_step).collect()
}

fn convert_location<'a>(location: &'a Location, paths: &PathFormatter) -> JsonLocation<'a> {
    JsonLocation {
        path: paths.format_file(location),
        source_file: location.class_file.as_ref().and_then(|origin| origin.source_file.as_deref()),
        line: location.start.line,
        column: location.start.column,
        end_line: location.end.line,
        end_column: location.end.column,
    }
}
