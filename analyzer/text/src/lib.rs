//! Text decoding, source locations and input problems.

mod edit;

pub use edit::{FileEdit, apply_edits, extend_to_lines, find_indentation, group_edits, sort_edits};

use encoding_rs::Encoding;
use std::ops::Range;
use std::path::PathBuf;

/// Decodes `bytes` with `encoding`, which a byte-order mark overrides.
pub fn decode_text(bytes: &[u8], encoding: &'static Encoding) -> String {
    normalize_line_endings(encoding.decode(bytes).0.into_owned())
}

/// Replaces each lone carriage return, which is a line terminator in Java, with a line feed. Preserves offsets.
pub fn normalize_line_endings(mut text: String) -> String {
    let is_lone = |&offset: &usize| text.as_bytes().get(offset + 1) != Some(&b'\n');
    let carriage_returns: Vec<usize> = memchr::memchr_iter(b'\r', text.as_bytes()).filter(is_lone).collect();
    for offset in carriage_returns {
        text.replace_range(offset..=offset, "\n");
    }
    text
}

/// A 1-based line and column. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A range in a text file, or a source line of a compiled class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// Absolute. For a class in a jar, the outermost jar.
    pub path: PathBuf,
    pub start: Position,
    /// Exclusive.
    pub end: Position,
    /// Offsets into the decoded text; `None` for a compiled class.
    pub byte_range: Option<Range<usize>>,
    pub class_file: Option<ClassFileOrigin>,
}

/// The origin of a compiled class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ClassFileOrigin {
    /// The entry in the jar, with `!/` between nested jars; `None` for a loose class file.
    pub jar_entry: Option<String>,
    /// The `SourceFile` attribute, which the location's line refers to.
    pub source_file: Option<String>,
}

impl Location {
    /// For many locations in one `text`, [`LineIndex`] is faster.
    pub fn from_text(path: impl Into<PathBuf>, text: &str, byte_range: Range<usize>) -> Self {
        LineIndex::new(text).locate(path.into(), text, byte_range)
    }
}

/// The start offset of each line of a text.
#[derive(Debug)]
pub struct LineIndex(Vec<u32>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let line_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1);
        Self(std::iter::once(0).chain(line_starts).collect())
    }

    pub fn locate(&self, path: PathBuf, text: &str, byte_range: Range<usize>) -> Location {
        let byte_range =
            text.floor_char_boundary(byte_range.start)..text.floor_char_boundary(byte_range.end.max(byte_range.start));
        let (start, end) = (self.find_position(text, byte_range.start), self.find_position(text, byte_range.end));
        Location { path, start, end, byte_range: Some(byte_range), class_file: None }
    }

    fn find_position(&self, text: &str, offset: usize) -> Position {
        let line = self.0.partition_point(|&start| start as usize <= offset);
        let line_prefix = &text[self.0[line - 1] as usize..offset];
        Position { line: line as u32, column: line_prefix.chars().count() as u32 + 1 }
    }
}

/// An error in an input file. It is reported, and the analysis continues.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: PathBuf,
    pub line: Option<u32>,
    pub message: String,
}
