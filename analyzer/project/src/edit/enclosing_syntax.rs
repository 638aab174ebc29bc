//! The syntax around an argument that must be deleted with it: quotes, an element, a statement or a separator.

use super::QUOTES;
use crate::spanned_string::Source;
use clinit_text::{extend_to_lines, find_indentation};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

const ARGUMENT_ELEMENTS: [&str; 4] = ["buildArg", "arg", "argument", "nativeImageBuildArg"];

/// A Gradle statement up to its first argument. The first group starts at the statement.
static GRADLE_STATEMENT_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\n{;]\s*((?:\w+\.)*buildArgs\s*(?:\.add(?:All)?|<<|\+=)?(?:[\s(\[]|listOf)*)$").expect("it is valid")
});

/// What to delete from `source` to remove the consecutive arguments at `range`. `None` if that would break the syntax.
pub fn find_deleted_range(source: &Source, range: Range<usize>) -> Option<Range<usize>> {
    let text = source.text.as_str();
    let range = include_quotes(text, range);
    let deleted = match source.path.extension().and_then(|extension| extension.to_str()) {
        Some("xml") => {
            include_element(text, &range).unwrap_or_else(|| include_separator(text, range, skip_white_space))
        }
        Some("gradle" | "kts") => include_statement(text, &range).or_else(|| include_list_separator(text, range))?,
        Some("yaml" | "yml") => {
            include_dash(text, &range).unwrap_or_else(|| include_separator(text, range, skip_white_space))
        }
        _ => include_separator(text, range, skip_continuations),
    };
    Some(extend_to_lines(text, deleted.clone()).unwrap_or(deleted))
}

fn include_quotes(text: &str, range: Range<usize>) -> Range<usize> {
    let (is_opened, is_closed) = (text[..range.start].ends_with(QUOTES), text[range.end..].starts_with(QUOTES));
    // One quote alone belongs to a string that also holds other arguments, unless its partner is inside `range`.
    let is_balanced = (text[range.clone()].matches(QUOTES).count() + usize::from(is_opened) + usize::from(is_closed))
        .is_multiple_of(2);
    if is_balanced { range.start - usize::from(is_opened)..range.end + usize::from(is_closed) } else { range }
}

fn include_element(text: &str, range: &Range<usize>) -> Option<Range<usize>> {
    ARGUMENT_ELEMENTS.iter().find_map(|name| {
        let before = text[..range.start].trim_end().strip_suffix(&format!("<{name}>"))?;
        let after = text[range.end..].trim_start().strip_prefix(&format!("</{name}>"))?;
        Some(before.len()..text.len() - after.len())
    })
}

fn include_statement(text: &str, range: &Range<usize>) -> Option<Range<usize>> {
    let head = GRADLE_STATEMENT_START.captures(&text[..range.start])?.get(1)?;
    let mut rest = &text[range.end..];
    for _ in head.as_str().matches(['(', '[']) {
        rest = rest.trim_start_matches(|next: char| next.is_whitespace() || next == ',').strip_prefix([')', ']'])?;
    }
    let rest = rest.strip_prefix(';').unwrap_or(rest);
    let trailer = rest.trim_start_matches([' ', '\t']);
    let is_complete = trailer.is_empty()
        || trailer.starts_with(['\r', '\n', '}', '/'])
        || text[..text.len() - rest.len()].ends_with(';');
    is_complete.then(|| head.start()..text.len() - trailer.len())
}

/// For string literals that are elements of a list or of a call's arguments.
fn include_list_separator(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (text[..range.start].trim_end(), text[range.end..].trim_start());
    let is_element = text[range.clone()].starts_with(QUOTES)
        && !before.ends_with('+')
        && !after.starts_with(['+', '.'])
        && (after.starts_with(',') || before.ends_with([',', '[']) || before.ends_with("listOf("));
    is_element.then(|| include_separator(text, range, skip_white_space))
}

/// For an item of a YAML block sequence.
fn include_dash(text: &str, range: &Range<usize>) -> Option<Range<usize>> {
    let start = text[..range.start].trim_end_matches(' ').strip_suffix('-')?.len();
    let ends_item = !text[range.end..].starts_with(',');
    find_indentation(text, start).filter(|_| ends_item).map(|_| start..range.end)
}

/// The offsets before and after the padding around an offset.
type Skip = fn(&str, usize) -> Range<usize>;

/// Adds one comma or run of padding that separates `range` from its neighbors.
fn include_separator(text: &str, range: Range<usize>, skip: Skip) -> Range<usize> {
    let (previous_end, next_start) = (skip(text, range.start).start, skip(text, range.end).end);
    if text[next_start..].starts_with(',') {
        // An item that has its own line takes that line along, and leaves its neighbors' comments in place.
        let with_comma = range.start..next_start + 1;
        extend_to_lines(text, with_comma.clone()).map_or(range.start..skip(text, next_start + 1).end, |_| with_comma)
    } else if extend_to_lines(text, range.clone()).is_some() && !text[previous_end..range.start].contains('\\') {
        range
    } else if text[..previous_end].ends_with(',') {
        previous_end - 1..range.end
    } else if next_start > range.end && !text[next_start..].starts_with(['\r', '\n', '<']) && next_start < text.len() {
        range.start..next_start
    } else {
        previous_end..range.end
    }
}

fn skip_white_space(text: &str, offset: usize) -> Range<usize> {
    text[..offset].trim_end().len()..text.len() - text[offset..].trim_start().len()
}

/// Skips blanks, and line terminators that a backslash precedes.
fn skip_continuations(text: &str, offset: usize) -> Range<usize> {
    const PADDING: [&str; 4] = [" ", "\t", "\\\n", "\\\r\n"];
    let (mut before, mut after) = text.split_at(offset);
    while let Some(shorter) = PADDING.iter().find_map(|padding| before.strip_suffix(padding)) {
        before = shorter;
    }
    while let Some(shorter) = PADDING.iter().find_map(|padding| after.strip_prefix(padding)) {
        after = shorter;
    }
    before.len()..text.len() - after.len()
}
