use super::template::MessageTemplate;
use crate::{Consequence, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "build-time-handle",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::FrozenValue,
    page: include_str!("build_time_handle.md"),
};

pub static TEMPLATE: MessageTemplate = MessageTemplate {
    rule: &RULE,
    consequence: "the image contains a handle that is invalid in its process",
    code_fix: "open it at run time, on first use",
};
