//! Reports the suppressions that match no finding.

use crate::suppression::Suppressions;
use crate::{Consequence, Finding, Group, Rule, Severity, describe_unknown_name};
use clinit_database::Workspace;
use clinit_source::suppressions::{Suppression, SuppressionTarget};
use clinit_text::LineIndex;

pub static RULE: Rule = Rule {
    name: "unused-suppression",
    group: Group::Meta,
    severity: Severity::Warning,
    consequence: Consequence::IneffectiveConfiguration,
    page: include_str!("unused_suppression.md"),
};

/// Must run after `suppressions` has been matched against the findings of all other `rules`.
pub fn check(
    workspace: &Workspace,
    rules: &[&Rule],
    is_enabled: &dyn Fn(&Rule) -> bool,
    suppressions: &mut Suppressions,
) -> Vec<Finding> {
    let (paths, mut findings) = (workspace.list_sources_with_suppression_keyword(), Vec::new());
    suppressions.load_files(paths.iter().copied());
    for path in paths.iter().filter(|path| suppressions.list_unused(path).next().is_some()) {
        let Some(text) = workspace.read_text(path) else { continue };
        let line_index = LineIndex::new(&text);
        findings.extend(suppressions.list_unused(path).filter_map(|suppression| {
            let (subject, message, help) = describe_unused(suppression, rules, is_enabled)?;
            let location = line_index.locate(path.to_path_buf(), &text, suppression.name_range.clone());
            Some(Finding {
                classes: Vec::from_iter(suppression.class.clone()),
                subject: subject.to_owned(),
                help: help.to_owned(),
                ..Finding::from_location(&RULE, location, message)
            })
        }));
    }
    findings
}

/// The subject, message and help; `None` if the suppression is not reported.
fn describe_unused<'s>(
    suppression: &'s Suppression,
    rules: &[&Rule],
    is_enabled: &dyn Fn(&Rule) -> bool,
) -> Option<(&'s str, String, &'static str)> {
    let name = match &suppression.target {
        SuppressionTarget::ThirdPartyCycle => return None,
        SuppressionTarget::Malformed => {
            let help = "Write `// clinit-lint: ignore[RULE] reason`.";
            return Some(("", "Malformed suppression: the comment names no rule.".to_owned(), help));
        }
        SuppressionTarget::Named(name) => name.as_str(),
    };
    let list_selected = || rules.iter().filter(|rule| rule.list_selector_names().contains(&name));
    if list_selected().next().is_none() {
        let known_names = rules.iter().flat_map(|rule| rule.list_selector_names());
        let message = format!("Invalid suppression: {}.", describe_unknown_name("rule or group", name, known_names));
        return Some((name, message, "Correct the name, or remove it."));
    }
    let mut checks = list_selected().filter(|rule| rule.group != Group::Meta).peekable();
    // A disabled rule might have matched the suppression.
    let is_unused = checks.peek().is_some() && checks.all(|rule| is_enabled(rule));
    is_unused.then(|| (name, format!("Unused suppression of `{name}`: it matches no finding."), "Remove it."))
}
