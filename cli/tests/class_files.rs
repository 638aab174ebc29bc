//! Each case that compiles alone gives the same rules and classes from javac's class files as from source.

use crate::cases::{self, copy_case, read_arguments};
use crate::jdk;
use crate::support::Project;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[test]
fn class_files_give_the_findings_of_their_sources() {
    let mut cases = cases::list_cases();
    // Suppressions are in comments and in annotations that javac drops.
    cases.retain(|case| !case.parent().is_some_and(|group| group.ends_with("suppression")));
    // Findings on class files also name the class that javac generates for a switch table.
    cases.retain(|case| !case.ends_with("evaluation/switch-map-is-shared"));
    let compiled: Vec<Project> = cases.iter().map(|case| copy_case(case)).collect();
    let compiles = jdk::compile_projects(&compiled.iter().collect::<Vec<_>>());
    let pairs: Vec<_> = cases.iter().zip(&compiled).zip(compiles).filter(|pair| pair.1).map(|pair| pair.0).collect();
    assert!(pairs.len() * 2 > cases.len(), "only {} of {} cases compile", pairs.len(), cases.len());
    let compare_findings = |&(case, compiled): &(&PathBuf, &Project)| {
        let [source, compiled] =
            [&copy_case(case), compiled].map(|project| summarize_findings(project, &read_arguments(case)));
        (source != compiled).then(|| format!("{}:\n  source {source:?}\n  class  {compiled:?}", case.display()))
    };
    let failures: Vec<String> = pairs.par_iter().filter_map(compare_findings).collect();
    println!("{} of {} cases compile alone", pairs.len(), cases.len());
    assert!(failures.is_empty(), "{} of {} cases differ:\n{}", failures.len(), pairs.len(), failures.join("\n"));
}

fn summarize_findings(project: &Project, arguments: &str) -> BTreeSet<String> {
    let format_finding = |finding: &serde_json::Value| {
        let classes: BTreeSet<&str> =
            finding["classes"].as_array().unwrap().iter().flat_map(|name| name.as_str()).collect();
        format!("{} {classes:?}", finding["rule"]).replace('"', "")
    };
    project
        .collect_findings(arguments)
        .map_or_else(|failure| [failure].into(), |findings| findings.iter().map(format_finding).collect())
}
