//! One line per finding, as compilers write them.

use super::context::ReportContext;
use crate::terminal::{BOLD, sanitize_line};
use clinit_rules::Finding;

pub fn render(context: &ReportContext<'_>) -> String {
    let findings = context.list_visible_findings().chain(context.list_abbreviated_notes());
    findings.map(|finding| render_line(context, finding)).collect()
}

pub fn render_line(context: &ReportContext<'_>, finding: &Finding) -> String {
    let location = context.paths.format_location(&finding.location);
    let (severity, rule) = (finding.severity.name(), finding.rule.name);
    format!("{}: {BOLD}{severity}[{rule}]{BOLD:#} {}\n", sanitize_line(&location), sanitize_line(&finding.message))
}
