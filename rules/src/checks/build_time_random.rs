use super::template::MessageTemplate;
use crate::{Consequence, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "build-time-random",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::FrozenValue,
    page: include_str!("build_time_random.md"),
};

pub static TEMPLATE: MessageTemplate = MessageTemplate {
    rule: &RULE,
    consequence: "every run of the image uses the same value",
    code_fix: "create it at run time, on first use",
};
