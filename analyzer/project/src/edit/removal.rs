//! Removes entries from the initialization options that list them.

use super::enclosing_syntax::find_deleted_range;
use super::{QUOTES, create_edit};
use crate::init_entry::InitEntry;
use crate::init_entry::WrittenArgument;
use crate::spanned_string::Span;
use clinit_text::{FileEdit, sort_edits};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

impl InitEntry {
    /// The edit that turns this build-time entry into a run-time entry, if that affects no other entry.
    pub fn create_deferral_edit(&self) -> Option<FileEdit> {
        Some(create_edit(self.written.as_ref()?.build_keyword.as_ref()?, "run"))
    }
}

/// The sorted edits that remove `entries`. An entry stays if it is not in a project file, or is computed from text
/// that other values may share.
pub fn create_removal_edits<'e>(entries: impl IntoIterator<Item = &'e InitEntry>) -> Vec<FileEdit> {
    // Images that share a file each have their own copy of its arguments.
    let mut arguments: FxHashMap<_, (&WrittenArgument, BTreeSet<usize>)> = FxHashMap::default();
    for written in entries.into_iter().filter_map(|entry| entry.written.as_ref()) {
        let location = written.argument.text.slice(0..1).to_location();
        arguments.entry(location).or_insert((&written.argument, BTreeSet::new())).1.insert(written.item_index);
    }
    let (mut deleted_spans, mut whole_arguments) = (Vec::new(), Vec::new());
    for (argument, item_indices) in arguments.into_values() {
        // An option with an empty list would apply to every class.
        if item_indices.len() == argument.item_ranges.len() {
            whole_arguments.extend(find_argument_span(argument));
        } else {
            let indices = Vec::from_iter(item_indices);
            deleted_spans.extend(indices.chunk_by(|a, b| a + 1 == *b).filter_map(|run| find_items_span(argument, run)));
        }
    }
    let widen = |span: Span| Some(span.source.span(find_deleted_range(&span.source, span.bytes.clone())?));
    deleted_spans.extend(merge_adjacent_arguments(whole_arguments).into_iter().filter_map(widen));
    let mut edits: Vec<FileEdit> = deleted_spans.iter().map(|span| create_edit(span, "")).collect();
    sort_edits(&mut edits);
    edits.dedup();
    edits
}

/// The consecutive items at `indices`, with one of the commas around them.
fn find_items_span(argument: &WrittenArgument, indices: &[usize]) -> Option<Span> {
    let (first, last, ranges) = (*indices.first()?, *indices.last()?, &argument.item_ranges);
    let with_following_comma = ranges.get(last + 1).map(|next| ranges[first].start..next.start);
    let with_preceding_comma = first.checked_sub(1).map(|previous| ranges[previous].end..ranges[last].end);
    let mut candidates = with_following_comma.into_iter().chain(with_preceding_comma);
    candidates.find_map(|range| argument.text.slice(range).find_contiguous_span())
}

/// The text of a whole argument, with quotes and property references inside it.
fn find_argument_span(argument: &WrittenArgument) -> Option<Span> {
    if let Some(span) = argument.text.find_contiguous_span() {
        return Some(span);
    }
    let spans = argument.text.merge_spans();
    let (source, start) = (&spans.first()?.source, spans[0].bytes.start);
    let mut end = spans[0].bytes.end;
    // A value that is substituted from elsewhere stays there, and only the reference to it goes.
    loop {
        let rest = &source.text[end..];
        let after_quotes = rest.trim_start_matches(QUOTES);
        let next_start = source.text.len() - after_quotes.len();
        if let Some(next) =
            spans.iter().find(|span| Arc::ptr_eq(&span.source, source) && span.bytes.start == next_start)
        {
            end = next.bytes.end;
        } else if let Some(length) = rest.strip_prefix("${").and_then(|reference| reference.find('}')) {
            end += length + 3;
        } else {
            break;
        }
    }
    let has_open_quote = source.text[start..end].matches(QUOTES).count() % 2 == 1;
    end += usize::from(has_open_quote && source.text[end..].starts_with(QUOTES));
    let is_delimiter = |next: char| next.is_whitespace() || "\"'<,".contains(next);
    (end > spans[0].bytes.end && source.text[end..].chars().next().is_none_or(is_delimiter))
        .then(|| source.span(start..end))
}

/// Joins the arguments that only a list's punctuation separates, so that their deletions do not overlap.
fn merge_adjacent_arguments(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by(|a, b| (&a.source.path, a.bytes.start).cmp(&(&b.source.path, b.bytes.start)));
    spans.dedup_by(|next, previous| {
        let gap = previous.source.text.get(previous.bytes.end..next.bytes.start);
        let is_punctuation = |character: char| character.is_whitespace() || ",\\\"'".contains(character);
        let is_adjacent =
            previous.source.path == next.source.path && gap.is_some_and(|gap| gap.chars().all(is_punctuation));
        if is_adjacent {
            previous.bytes.end = next.bytes.end;
        }
        is_adjacent
    });
    spans
}
