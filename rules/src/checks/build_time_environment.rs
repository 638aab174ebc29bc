use super::template::MessageTemplate;
use crate::{Consequence, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "build-time-environment",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::FrozenValue,
    page: include_str!("build_time_environment.md"),
};

pub static TEMPLATE: MessageTemplate = MessageTemplate {
    rule: &RULE,
    consequence: "the build machine's value is silently frozen into the image",
    code_fix: "read the value where it is used",
};
