//! Serializes JSON that is safe to print.

use crate::terminal::is_unprintable;
use serde::Serialize;

pub fn to_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("keys are strings");
    escape_in_json(&json, |c| c != '\n' && is_unprintable(c)) + "\n"
}

/// Escapes the characters that `is_escaped` accepts. They must occur only inside JSON strings.
pub fn escape_in_json(json: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if is_escaped(c) { escaped += &format!("\\u{:04x}", u32::from(c)) } else { escaped.push(c) }
    }
    escaped
}
