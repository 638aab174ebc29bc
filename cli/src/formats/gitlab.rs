//! GitLab's Code Quality report.

use super::context::{ReportContext, get_annotation_span};
use crate::json_text::to_json;
use clinit_rules::{Severity, compute_fingerprints};
use serde_json::json;

pub fn render(context: &ReportContext<'_>) -> String {
    let issues = context.findings.iter().zip(compute_fingerprints(context.findings)).map(|(finding, fingerprint)| {
        let span = get_annotation_span(&finding.location);
        json!({
            "check_name": finding.rule.name,
            "description": context.append_compiled_location(&finding.message, &finding.location),
            "fingerprint": fingerprint,
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Note => "info",
            },
            "location": {
                "path": context.paths.format_in_repository(&finding.location.path),
                "lines": { "begin": span.start.line, "end": span.end.line },
            },
        })
    });
    to_json(&issues.collect::<Vec<_>>())
}
