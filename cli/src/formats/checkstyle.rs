//! Checkstyle's XML, which Jenkins and reviewdog read.

use super::context::{ReportContext, get_annotation_span};
use crate::terminal::sanitize_line;
use clinit_rules::{Finding, Severity};
use quick_xml::escape::escape;

pub fn render(context: &ReportContext<'_>) -> String {
    let render_file = |findings: &[Finding]| {
        let name = escape_attribute(&context.paths.format_relative(&findings[0].location.path));
        let errors: String = findings.iter().map(|finding| render_error(finding, context)).collect();
        format!("  <file name=\"{name}\">\n{errors}  </file>\n")
    };
    let files: String = context.findings.chunk_by(|a, b| a.location.path == b.location.path).map(render_file).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<checkstyle version=\"4.3\">\n{files}</checkstyle>\n")
}

fn render_error(finding: &Finding, context: &ReportContext<'_>) -> String {
    let start = get_annotation_span(&finding.location).start;
    let severity = if finding.severity == Severity::Note { "info" } else { finding.severity.name() };
    let message = escape_attribute(&context.append_compiled_location(&finding.message, &finding.location));
    // Jenkins takes the last two parts as category and type.
    let source = format!("clinit-lint.{}.{}", finding.rule.group.name(), finding.rule.name);
    format!(
        "    <error line=\"{}\" column=\"{}\" severity=\"{severity}\" message=\"{message}\" source=\"{source}\"/>\n",
        start.line, start.column
    )
}

/// XML cannot represent most control characters.
fn escape_attribute(text: &str) -> String {
    escape(sanitize_line(text)).into_owned()
}
