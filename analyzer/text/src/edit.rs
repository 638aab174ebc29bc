//! Replacements in decoded text.

use std::ops::Range;
use std::path::{Path, PathBuf};

/// Replaces part of a file. A file that does not exist counts as empty, and is to be created.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    pub path: PathBuf,
    /// Offsets into the decoded text.
    pub byte_range: Range<usize>,
    pub replacement: String,
}

impl FileEdit {
    /// An edit of `file_text`. The line feeds in `replacement` become the line terminators that `file_text` uses.
    pub fn new(path: &Path, file_text: &str, byte_range: Range<usize>, replacement: &str) -> Self {
        let line_end = file_text[byte_range.start..].find('\n').map(|offset| byte_range.start + offset);
        let is_crlf = line_end.or_else(|| file_text.rfind('\n')).is_some_and(|end| file_text[..end].ends_with('\r'));
        let replacement = replacement.replace("\r\n", "\n").replace('\n', if is_crlf { "\r\n" } else { "\n" });
        Self { path: path.to_owned(), byte_range, replacement }
    }
}

/// Orders `edits` by file and offset, and returns whether they are free of overlaps.
pub fn sort_edits(edits: &mut [FileEdit]) -> bool {
    edits.sort_by(|a, b| {
        (&a.path, a.byte_range.start, a.byte_range.end).cmp(&(&b.path, b.byte_range.start, b.byte_range.end))
    });
    edits
        .array_windows()
        .all(|[first, second]| first.path != second.path || first.byte_range.end <= second.byte_range.start)
}

/// Groups [sorted](sort_edits) `edits` by file.
pub fn group_edits(edits: &[FileEdit]) -> impl Iterator<Item = (&Path, &[FileEdit])> {
    edits.chunk_by(|a, b| a.path == b.path).map(|edits| (edits[0].path.as_path(), edits))
}

/// The part of `text` in `byte_range`, with the [sorted](sort_edits) `edits` that lie within that range.
pub fn apply_edits(text: &str, byte_range: Range<usize>, edits: &[FileEdit]) -> String {
    let (mut edited, mut offset) = (String::with_capacity(byte_range.len()), byte_range.start);
    for edit in edits.iter().filter(|it| byte_range.start <= it.byte_range.start && it.byte_range.end <= byte_range.end)
    {
        edited += &text[offset..edit.byte_range.start];
        edited += &edit.replacement;
        offset = edit.byte_range.end;
    }
    edited + &text[offset..byte_range.end]
}

/// The white space before `offset`, if nothing else precedes it on its line.
pub fn find_indentation(text: &str, offset: usize) -> Option<&str> {
    let line_prefix = &text[text[..offset].rfind('\n').map_or(0, |line_feed| line_feed + 1)..offset];
    line_prefix.trim().is_empty().then_some(line_prefix)
}

/// Extends `byte_range` to whole lines, terminator included, if they contain nothing else.
pub fn extend_to_lines(text: &str, byte_range: Range<usize>) -> Option<Range<usize>> {
    let indentation = find_indentation(text, byte_range.start)?;
    let line_suffix = text[byte_range.end..].split_inclusive('\n').next().unwrap_or_default();
    line_suffix.trim().is_empty().then(|| byte_range.start - indentation.len()..byte_range.end + line_suffix.len())
}
