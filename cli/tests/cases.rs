//! Lints every directory below `testdata/` that has an `expect` file. `CASE=text` selects those whose path contains it.
//!
//! ```text
//! + RULE[:SEVERITY] [Class ...]   one finding of that rule lists all these classes
//! - RULE [Class ...]              no finding of that rule lists all these classes
//! args --flag ...                 more options for the run
//! # comment
//! ```

use crate::support::{Project, list_files_recursively};
use rayon::prelude::*;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

pub fn get_testdata_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata")
}

pub fn list_cases() -> Vec<PathBuf> {
    let filter = std::env::var("CASE").unwrap_or_default();
    let mut files = list_files_recursively(&get_testdata_directory());
    // The analyzer's own harness reads these, in another notation.
    files.retain(|file| !file.starts_with(get_testdata_directory().join("builds")));
    let cases = files.iter().filter(|file| file.ends_with("expect")).filter_map(|file| file.parent());
    let cases: Vec<PathBuf> =
        cases.filter(|case| case.to_string_lossy().contains(&filter)).map(Path::to_owned).collect();
    assert!(!cases.is_empty(), "no cases");
    cases
}

pub fn copy_case(case: &Path) -> Project {
    let project = Project::new(&[]);
    for file in list_files_recursively(case).iter().filter(|file| !file.ends_with("expect")) {
        project.write(file.strip_prefix(case).unwrap(), fs::read(file).unwrap());
    }
    project
}

pub fn read_arguments(case: &Path) -> String {
    let expect = fs::read_to_string(case.join("expect")).unwrap();
    let options = expect.lines().filter_map(|line| line.strip_prefix("args "));
    options.fold(".".to_owned(), |line, option| format!("{line} {option}"))
}

#[test]
fn every_case_matches_its_expectations() {
    let cases = list_cases();
    let list_named_differences = |case: &PathBuf| {
        let name = case.strip_prefix(get_testdata_directory()).unwrap().display().to_string();
        list_differences(case).into_iter().map(move |describe_difference| format!("{name}: {describe_difference}"))
    };
    let failures: Vec<String> = cases.par_iter().flat_map_iter(list_named_differences).collect();
    assert!(failures.is_empty(), "{} differences in {} cases:\n{}", failures.len(), cases.len(), failures.join("\n"));
}

fn list_differences(case: &Path) -> Vec<String> {
    let expect = fs::read_to_string(case.join("expect")).unwrap();
    let lines: Vec<Vec<&str>> = expect.lines().map(|line| line.split_whitespace().collect()).collect();
    let checks: Vec<&Vec<&str>> = lines.iter().filter(|tokens| matches!(tokens[..], ["+" | "-", _, ..])).collect();
    if checks.is_empty() {
        return vec!["expect asserts nothing".to_owned()];
    }
    let findings = match copy_case(case).collect_findings(&read_arguments(case)) {
        Ok(findings) => findings,
        Err(failure) => return vec![failure],
    };
    let describe_difference = |tokens: &Vec<&str>| match (
        tokens[0],
        findings.iter().any(|found| matches_expectation(found, tokens[1], &tokens[2..])),
    ) {
        ("+", false) => Some(format!("false negative: {}", tokens[1..].join(" "))),
        ("-", true) => Some(format!("false positive: {}", tokens[1..].join(" "))),
        _ => None,
    };
    checks.into_iter().filter_map(describe_difference).collect()
}

fn matches_expectation(finding: &Value, rule: &str, classes: &[&str]) -> bool {
    let (rule, severity) = rule.split_once(':').unwrap_or((rule, ""));
    let listed = finding["classes"].as_array().unwrap();
    finding["rule"] == rule
        && (severity.is_empty() || finding["severity"] == severity)
        && classes.iter().all(|class| listed.iter().any(|name| name == class))
}
