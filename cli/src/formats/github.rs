//! Workflow commands, which GitHub Actions shows as annotations.

use super::context::{ReportContext, get_annotation_span};
use crate::terminal::{sanitize_line, sanitize_lines};
use clinit_rules::{Finding, Severity};

pub fn render(context: &ReportContext<'_>) -> String {
    context.list_visible_findings().map(|finding| render_annotation(finding, context)).collect()
}

fn render_annotation(finding: &Finding, context: &ReportContext<'_>) -> String {
    let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let file = escape_property(&context.paths.format_in_repository(&finding.location.path));
    let std::ops::Range { start, end } = get_annotation_span(&finding.location);
    let mut span = format!("line={},endLine={}", start.line, end.line);
    if start.line == end.line {
        span += &format!(",col={},endColumn={}", start.column, end.column);
    }
    // The job log shows only the message, so that repeats the location.
    let format_line = |location, text: &str| {
        sanitize_line(&format!("{}: {text}", context.paths.format_location_in_repository(location))).into_owned()
    };
    let mut lines = vec![format_line(&finding.location, &finding.message)];
    lines.extend(
        finding
            .trace
            .iter()
            .chain(&finding.related)
            .map(|step| format!("  {}", format_line(&step.location, &step.format_with_thread()))),
    );
    lines.push(format!("help: {}", sanitize_lines(&finding.help)));
    format!(
        "::{level} file={file},{span},title=clinit-lint ({})::{}\n",
        finding.rule.name,
        escape_data(&lines.join("\n"))
    )
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    sanitize_line(&escape_data(text)).replace(':', "%3A").replace(',', "%2C")
}
