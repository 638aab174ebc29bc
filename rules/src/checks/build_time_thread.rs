use super::template::MessageTemplate;
use crate::{Consequence, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "build-time-thread",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::MissingSideEffect,
    page: include_str!("build_time_thread.md"),
};

pub static TEMPLATE: MessageTemplate = MessageTemplate {
    rule: &RULE,
    consequence: "the thread does not exist in the image",
    code_fix: "start it from a method that the application calls",
};
