//! `--statistics`: the number of findings for each rule and severity.

use crate::formats::Format;
use clinit_rules::Finding;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Row {
    rule: &'static str,
    severity: &'static str,
    count: usize,
}

/// The most frequent rule comes first. Fails for a format that has no form for counts.
pub fn render_statistics(findings: &[Finding], format: Format) -> Result<String, String> {
    let mut counts = BTreeMap::new();
    findings.iter().for_each(|finding| *counts.entry((Reverse(finding.severity), finding.rule.name)).or_default() += 1);
    let mut rows: Vec<Row> = counts
        .into_iter()
        .map(|((Reverse(severity), rule), count)| Row { rule, severity: severity.name(), count })
        .collect();
    rows.sort_by_key(|row| Reverse(row.count));
    let width = rows.first().map_or(0, |row| row.count.to_string().len());
    match format {
        Format::Human | Format::Concise => {
            Ok(rows.iter().map(|row| format!("{:>width$}  {:<7}  {}\n", row.count, row.severity, row.rule)).collect())
        }
        Format::Json => Ok(serde_json::to_string_pretty(&rows).map_err(|error| error.to_string())? + "\n"),
        _ => Err("--statistics needs the format human, concise or json".to_owned()),
    }
}
