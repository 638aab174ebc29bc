use super::template::MessageTemplate;
use crate::{Consequence, Group, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unsafe-offset",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::FrozenValue,
    page: include_str!("unsafe_offset.md"),
};

pub static TEMPLATE: MessageTemplate = MessageTemplate {
    rule: &RULE,
    consequence: "the image silently uses the object layout of the builder's JVM",
    code_fix: "use a `VarHandle`, or store the offset unchanged in a `static final` field",
};
