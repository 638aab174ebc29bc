//! The methods of `String` that take a regular expression, for the patterns that mean the same to the `regex` crate.

use regex::{NoExpand, Regex, RegexBuilder};

/// The cost of compiling a pattern.
pub const COMPILATION_STEPS: usize = 500;
const MAX_COMPILED_BYTES: usize = 1 << 16;

/// Syntax that both engines accept, with different meanings.
const DIVERGENT_SYNTAX: [&str; 11] = ["*+", "++", "?+", "}+", "(?", "[[", "--", "~~", r"\<", r"\>", r"\v"];

fn compile(pattern: &str, text: &str) -> Option<Regex> {
    // The engines also differ in what is a line terminator, a letter or a digit.
    let is_portable = text.bytes().all(|byte| matches!(byte, b'\t' | b' '..=b'~'))
        && pattern.is_ascii()
        && !DIVERGENT_SYNTAX.iter().any(|syntax| pattern.contains(syntax));
    is_portable.then(|| RegexBuilder::new(pattern).size_limit(MAX_COMPILED_BYTES).build().ok())?
}

/// The engines continue differently after an empty match.
fn compile_for_search(pattern: &str, text: &str) -> Option<Regex> {
    compile(pattern, text).filter(|regex| !regex.is_match("") && regex.find_iter(text).all(|found| !found.is_empty()))
}

/// The text that `pattern` matches, if it is one literal and needs no compilation.
pub fn as_literal(pattern: &str) -> Option<&str> {
    let escaped = pattern.strip_prefix('\\').filter(|rest| rest.len() == 1 && !rest.starts_with(char::is_alphanumeric));
    escaped.or((!pattern.is_empty() && !pattern.contains(|it| r"\.[]{}()<>*+?^$|".contains(it))).then_some(pattern))
}

pub fn split<'t>(text: &'t str, pattern: &str) -> Option<Vec<&'t str>> {
    let mut parts: Vec<&str> = match as_literal(pattern) {
        Some(separator) => text.split(separator).collect(),
        None => compile_for_search(pattern, text)?.split(text).collect(),
    };
    while !text.is_empty() && parts.pop_if(|last| last.is_empty()).is_some() {}
    Some(parts)
}

pub fn matches(text: &str, pattern: &str) -> Option<bool> {
    compile(pattern, text)?;
    Some(compile(&format!("^({pattern})$"), text)?.is_match(text))
}

/// Replaces the first `max_count` matches, or all for 0. `None` also if `replacement` refers to a group.
pub fn replace(text: &str, pattern: &str, replacement: &str, max_count: usize) -> Option<String> {
    let regex = compile_for_search(pattern, text).filter(|_| !replacement.contains(['$', '\\']))?;
    Some(regex.replacen(text, max_count, NoExpand(replacement)).into_owned())
}
