//! Lints the examples of each rule's page: its rule must report a `java,flagged` block, and not a `java,clean` one.
//! A first line `// args: ...` gives options. A `properties,` block is the `native-image.properties` of a project.

use crate::support::Project;
use clinit_rules::{RULES, Rule};
use rayon::prelude::*;

#[test]
fn every_example_matches_its_annotation() {
    let examples: Vec<(&Rule, &str, &str)> = RULES.iter().flat_map(|rule| extract_examples(rule)).collect();
    assert!(!examples.is_empty(), "no examples");
    let failures: Vec<String> =
        examples.par_iter().filter_map(|&(rule, annotation, code)| check_example(rule, annotation, code)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn extract_examples(rule: &Rule) -> impl Iterator<Item = (&Rule, &str, &str)> {
    let blocks = rule.page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix("java,").or(block.strip_prefix("properties,"))?.split_once('\n'))
        .map(move |(annotation, code)| (rule, annotation.trim(), code))
}

fn check_example(rule: &Rule, annotation: &str, code: &str) -> Option<String> {
    let options = code.lines().next().and_then(|line| line.strip_prefix("// args:")).unwrap_or_default();
    let files = match code.starts_with("Args") {
        true => vec![("Example.java", "class Example {}"), ("META-INF/native-image/native-image.properties", code)],
        false => vec![("Example.java", code)],
    };
    let outcome = match Project::new(&files).collect_findings(options) {
        Ok(findings) if findings.iter().any(|finding| finding["rule"] == rule.name) => "flagged".to_owned(),
        Ok(_) => "clean".to_owned(),
        Err(failure) => failure,
    };
    (outcome != annotation).then(|| format!("{}: marked {annotation}, but {outcome}:\n{code}", rule.name))
}
