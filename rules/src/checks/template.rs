//! The parts of a message that differ between the rules about static state.

use crate::Rule;

pub struct MessageTemplate {
    pub rule: &'static Rule,
    /// A clause: what happens when the builder accepts the value.
    pub consequence: &'static str,
    /// An imperative: the fix in the code, as an alternative to run-time initialization.
    pub code_fix: &'static str,
}
