//! Records every finding of every case, without message text. `cargo insta review` accepts a change.
//!
//! Each finding is a line of rule, severity, consequence, classes, location and fingerprint, then one of trace locations.

use crate::cases;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;

#[test]
fn findings_match_their_snapshots() {
    // A filtered run has only a part of each snapshot.
    if std::env::var_os("CASE").is_some() {
        return;
    }
    let cases = cases::list_cases();
    let reports: Vec<String> = cases.par_iter().map(|case| format_case(case)).collect();
    let mut groups: BTreeMap<&str, String> = BTreeMap::new();
    for (case, report) in cases.iter().zip(reports) {
        *groups.entry(get_file_name(case.parent().unwrap())).or_default() += &report;
    }
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        groups.into_iter().for_each(|(group, report)| insta::assert_snapshot!(group, report));
    });
}

fn get_file_name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn format_case(case: &Path) -> String {
    let findings = cases::copy_case(case).collect_findings(&cases::read_arguments(case)).unwrap();
    format!("# {}\n{}", get_file_name(case), findings.iter().map(format_finding).collect::<String>())
}

fn format_finding(finding: &Value) -> String {
    let [rule, severity, consequence, fingerprint] =
        ["rule", "severity", "consequence", "fingerprint"].map(|key| finding[key].as_str().unwrap());
    let classes: Vec<&str> = finding["classes"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    let header =
        format!("{rule} {severity} {consequence} [{}] {} {fingerprint}", classes.join(" "), format_location(finding));
    let trace: Vec<String> = finding["trace"].as_array().unwrap().iter().map(format_location).collect();
    if trace.is_empty() { format!("{header}\n") } else { format!("{header}\n    {}\n", trace.join(" > ")) }
}

fn format_location(location: &Value) -> String {
    let file_name = get_file_name(Path::new(location["path"].as_str().unwrap()));
    format!("{file_name}:{}:{}", location["line"], location["column"])
}
