use super::template::MessageTemplate;
use crate::{Consequence, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "build-time-native",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::FrozenValue,
    page: include_str!("build_time_native.md"),
};

pub static TEMPLATE: MessageTemplate = MessageTemplate {
    rule: &RULE,
    consequence: "the image contains a dangling pointer into the builder's memory",
    code_fix: "load or allocate it at run time, on first use",
};
