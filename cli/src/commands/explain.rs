//! `clinit-lint explain [RULE]`

use super::result::CommandResult;
use crate::terminal::{self, BOLD};
use clap::Args;
use clinit_rules::{RULES, Rule, find_choice};
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// Such as init-deadlock
    rule: Option<String>,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let text = match &arguments.rule {
        Some(name) => {
            render_page(find_choice("rule", name, &RULES.iter().map(|&rule| (rule.name, rule)).collect::<Vec<_>>())?)
        }
        None => render_rule_list(),
    };
    terminal::write_output(&text, None).map(|()| ExitCode::SUCCESS)
}

fn render_page(rule: &Rule) -> String {
    let style_line =
        |line: &str| if line.starts_with('#') { format!("{BOLD}{line}{BOLD:#}\n") } else { format!("{line}\n") };
    rule.render_page().lines().map(style_line).collect()
}

fn render_rule_list() -> String {
    let width = RULES.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    let format_row = |rule: &&Rule| {
        let (group, severity) = (rule.group.name(), rule.severity.name());
        format!("{BOLD}{:width$}{BOLD:#}  {group:5}  {severity:7}  {}\n", rule.name, rule.get_summary())
    };
    RULES.iter().map(format_row).collect()
}
