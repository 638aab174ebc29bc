//! Strings that track the source span of each segment through unescaping, substitution and splitting.

use clinit_text::{ClassFileOrigin, LineIndex, Location, Problem};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// The placeholder for text whose value is known only when the build runs.
pub const UNRESOLVED: char = '\u{fffc}';

/// The maximum nesting depth of elements, brackets, parent POMs and substitutions.
pub const MAX_DEPTH: usize = 64;

/// The maximum size of one value after substitution.
pub const MAX_EXPANSION_BYTES: usize = 1 << 18;

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    /// The name inside the jar at `path`.
    pub entry: Option<String>,
    pub text: String,
    lines: OnceLock<LineIndex>,
}

impl Source {
    pub fn new(path: PathBuf, entry: Option<String>, text: String) -> Arc<Self> {
        Arc::new(Self { path, entry, text, lines: OnceLock::new() })
    }

    pub fn span(self: &Arc<Self>, bytes: Range<usize>) -> Span {
        Span { source: self.clone(), bytes }
    }

    pub fn to_spanned_string(self: &Arc<Self>) -> SpannedString {
        self.span(0..self.text.len()).to_spanned_string()
    }

    pub fn create_problem(&self, line: u32, message: &str) -> Problem {
        let message = self.entry.as_ref().map_or_else(|| message.to_owned(), |entry| format!("{entry}: {message}"));
        Problem { path: self.path.clone(), line: Some(line), message }
    }
}

#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.bytes.clone()]
    }

    pub fn to_spanned_string(&self) -> SpannedString {
        self.with_decoded_text(self.text())
    }

    /// `text` as the decoded value of this span.
    pub fn with_decoded_text(&self, text: &str) -> SpannedString {
        let segments =
            if text.is_empty() { Vec::new() } else { vec![Segment { range: 0..text.len(), span: self.clone() }] };
        SpannedString { text: text.to_owned(), segments }
    }

    pub fn to_unresolved(&self) -> SpannedString {
        self.with_decoded_text(&UNRESOLVED.to_string())
    }

    pub fn to_location(&self) -> Location {
        let Source { path, entry, text, lines } = &*self.source;
        let compiled = entry.clone().map(|entry| ClassFileOrigin { jar_entry: Some(entry), source_file: None });
        let location = lines.get_or_init(|| LineIndex::new(text)).locate(path.clone(), text, self.bytes.clone());
        Location { byte_range: location.byte_range.filter(|_| compiled.is_none()), class_file: compiled, ..location }
    }

    pub fn create_problem(&self, message: &str) -> Problem {
        self.source.create_problem(self.to_location().start.line, message)
    }

    /// The white space that begins the line on which this span starts.
    pub fn get_indentation(&self) -> &str {
        let line = self.source.text[..self.bytes.start].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }
}

#[derive(Clone, Debug, Default)]
pub struct SpannedString {
    text: String,
    segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
struct Segment {
    range: Range<usize>,
    span: Span,
}

impl std::ops::Deref for SpannedString {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl SpannedString {
    /// Text that has no source span.
    pub fn synthetic(text: &str) -> Self {
        Self { text: text.to_owned(), segments: Vec::new() }
    }

    pub fn is_unresolved(&self) -> bool {
        self.contains(UNRESOLVED)
    }

    pub fn as_resolved(&self) -> Option<&str> {
        (!self.is_empty() && !self.is_unresolved()).then_some(&self.text)
    }

    pub fn push(&mut self, other: &Self) {
        let base_offset = self.len();
        self.text.push_str(other);
        let shift_segment = |segment: &Segment| Segment {
            range: segment.range.start + base_offset..segment.range.end + base_offset,
            span: segment.span.clone(),
        };
        self.segments.extend(other.segments.iter().map(shift_segment));
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let first = self.segments.partition_point(|segment| segment.range.end <= range.start);
        let overlapping =
            self.segments[first..].iter().take_while(|segment| segment.range.start < range.end && !range.is_empty());
        let segments = overlapping.map(|segment| {
            let overlap = segment.range.start.max(range.start)..segment.range.end.min(range.end);
            let mut span = segment.span.clone();
            if segment.range.len() == span.bytes.len() {
                let start = span.bytes.start + overlap.start - segment.range.start;
                let text = &span.source.text;
                span.bytes = text.floor_char_boundary(start)..text.floor_char_boundary(start + overlap.len());
            }
            Segment { range: overlap.start - range.start..overlap.end - range.start, span }
        });
        Self { segments: segments.collect(), text: self.text[range].to_owned() }
    }

    pub fn slice_from(&self, start: usize) -> Self {
        self.slice(start..self.len())
    }

    /// `text` as the decoded value of `range`.
    pub fn decode_range(&self, range: Range<usize>, text: &str) -> Self {
        self.slice(range).find_last_span().map_or_else(|| Self::synthetic(text), |span| span.with_decoded_text(text))
    }

    /// An unresolved placeholder with the span of this string.
    pub fn to_unresolved(&self) -> Self {
        self.decode_range(0..self.len(), &UNRESOLVED.to_string())
    }

    pub fn to_trimmed(&self) -> Self {
        let start = self.len() - self.trim_start().len();
        self.slice(start..start + self.trim().len())
    }

    /// The ranges between separators, empty ones included.
    pub fn split_ranges(&self, is_separator: impl Fn(char) -> bool) -> Vec<Range<usize>> {
        let mut start = 0;
        let ends = self.match_indices(is_separator).chain([(self.len(), "")]);
        ends.map(|(offset, separator)| std::mem::replace(&mut start, offset + separator.len())..offset).collect()
    }

    /// The parts between separators that are not empty.
    pub fn split_nonempty(&self, is_separator: impl Fn(char) -> bool) -> Vec<Self> {
        self.split_ranges(is_separator)
            .into_iter()
            .filter(|range| !range.is_empty())
            .map(|range| self.slice(range))
            .collect()
    }

    /// The span of this string, if it is contiguous in one file.
    pub fn find_contiguous_span(&self) -> Option<Span> {
        let is_fully_spanned = self.segments.iter().map(|segment| segment.range.len()).sum::<usize>() == self.len();
        let mut spans = self.merge_spans();
        spans.pop().filter(|_| is_fully_spanned && spans.is_empty())
    }

    /// The last span of this string, since the end of a qualified name identifies it best.
    pub fn find_last_span(&self) -> Option<Span> {
        self.merge_spans().pop()
    }

    pub fn to_location(&self) -> Option<Location> {
        self.find_last_span().map(|span| span.to_location())
    }

    /// The spans of this string, with adjacent ones and continued lines merged.
    pub fn merge_spans(&self) -> Vec<Span> {
        let is_line_continuation = |gap: &[u8]| gap.iter().all(|byte| byte.is_ascii_whitespace() || *byte == b'\\');
        let mut spans: Vec<Span> = Vec::new();
        for Segment { span, .. } in &self.segments {
            let gap = |last: &Span| span.source.text.as_bytes().get(last.bytes.end..span.bytes.start);
            match spans.last_mut() {
                Some(last)
                    if Arc::ptr_eq(&last.source, &span.source) && gap(last).is_some_and(is_line_continuation) =>
                {
                    last.bytes.end = span.bytes.end;
                }
                _ => spans.push(span.clone()),
            }
        }
        spans
    }

    /// Replaces each `${name}`. An unknown name, a cycle or an exceeded limit leaves the value unresolved.
    pub fn expand(&self, lookup: &dyn Fn(&Self) -> Option<Self>) -> Self {
        let (mut expanded, mut remaining_bytes) = (Self::default(), MAX_EXPANSION_BYTES + self.len());
        self.expand_into(&mut expanded, lookup, 0, &mut remaining_bytes)
            .map_or_else(|| self.to_unresolved(), |()| expanded)
    }

    fn expand_into(
        &self,
        output: &mut Self,
        lookup: &dyn Fn(&Self) -> Option<Self>,
        depth: usize,
        remaining_bytes: &mut usize,
    ) -> Option<()> {
        *remaining_bytes = remaining_bytes.checked_sub(self.len()).filter(|_| depth < MAX_DEPTH)?;
        let mut consumed_end = 0;
        while let Some(open) = self[consumed_end..].find("${").map(|offset| consumed_end + offset) {
            let Some(close) = self[open..].find('}').map(|offset| open + offset) else { break };
            output.push(&self.slice(consumed_end..open));
            match lookup(&self.slice(open + 2..close)) {
                Some(value) => value.expand_into(output, lookup, depth + 1, remaining_bytes)?,
                None => output.push(&self.slice(open..close + 1).to_unresolved()),
            }
            consumed_end = close + 1;
        }
        output.push(&self.slice_from(consumed_end));
        Some(())
    }
}
