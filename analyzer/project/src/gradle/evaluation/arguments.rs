//! Reads the target and the arguments of a statement.

use crate::gradle::catalog::Catalog;
use crate::gradle::lexer::Token;
use crate::gradle::script::Statement;
use crate::gradle::values::Variables;
use crate::spanned_string::{MAX_DEPTH, SpannedString};

/// The value of `name: value` or `name = value` among a call's arguments.
pub fn find_named_argument<'t>(arguments: &'t [Token], name: &str) -> Option<&'t [Token]> {
    arguments.split(|token| token.is_symbol(',')).find_map(|argument| match argument {
        [key, separator, value @ ..]
            if key.as_word() == Some(name) && (separator.is_symbol(':') || separator.is_symbol('=')) =>
        {
            Some(value)
        }
        _ => None,
    })
}

/// The leading identifiers of `a.b.c`.
pub fn parse_dotted_name(tokens: &[Token]) -> Vec<&str> {
    tokens.split(|token| token.is_symbol('.')).map_while(|segment| segment.first()?.as_word()).take(MAX_DEPTH).collect()
}

/// The path of the property that `a = x`, `a.set(x)`, `a(x)` or `a x` assigns.
pub fn strip_setter<'s>(segments: &'s [&'s str]) -> &'s [&'s str] {
    segments.strip_suffix(&["set"]).or(segments.strip_suffix(&["convention"])).unwrap_or(segments)
}

pub fn evaluate_last_argument(variables: &Variables, statement: &Statement) -> Option<SpannedString> {
    variables.evaluate_arguments(&statement.arguments).pop()
}

/// The plugin id or coordinates of an accessor such as `libs.plugins.graalvm`.
pub fn resolve_catalog_accessor(catalog: &Catalog, tokens: &[Token]) -> Option<String> {
    let segments = parse_dotted_name(tokens);
    (2..=segments.len()).rev().find_map(|end| catalog.get(&segments[1..end].join("."))).cloned()
}
