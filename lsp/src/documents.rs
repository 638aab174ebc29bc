//! The documents that are open in the editor.
//!
//! While a document has a syntax error, the analysis keeps its last valid text, and ranges are mapped between the two.

use crate::positions::LineIndex;
use gen_lsp_types::{Position, TextDocumentContentChangeEvent as Change, Uri};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// By canonical path.
pub type Documents = BTreeMap<PathBuf, Document>;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    /// The text that the analysis uses.
    pub analyzed_text: String,
    /// The replacements that lead from `analyzed_text` to `text`.
    splices: Vec<Splice>,
    /// Whether its file has existed since it was opened.
    was_on_disk: bool,
    /// Its file was deleted or renamed. The editor keeps it open, but it is no longer part of the project.
    is_orphaned: bool,
}

/// Replaces `start..old_end` with what is then `start..new_end`.
#[derive(Clone, Copy)]
struct Splice {
    start: usize,
    old_end: usize,
    new_end: usize,
}

impl Document {
    pub fn new(uri: Uri, version: i32, text: String) -> Self {
        let mut document = Self {
            uri,
            version,
            text,
            analyzed_text: String::new(),
            splices: Vec::new(),
            was_on_disk: false,
            is_orphaned: false,
        };
        document.commit_text();
        document
    }

    pub fn apply_change(&mut self, change: Change) {
        let (range, text) = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => (0..self.text.len(), whole.text),
            Change::TextDocumentContentChangePartial(part) => {
                let line_index = LineIndex::new(&self.text);
                let (start, end) = (line_index.to_offset(part.range.start), line_index.to_offset(part.range.end));
                (start.min(end)..start.max(end), part.text)
            }
        };
        let (old, new) = (&self.text.as_bytes()[range.clone()], text.as_bytes());
        let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (old_end, new_end) = (range.end - suffix, range.start + new.len() - suffix);
        self.splices.push(Splice { start: range.start + prefix, old_end, new_end });
        self.text.replace_range(range, &text);
    }

    /// Makes `text` the analyzed text, unless it has more syntax errors than the analyzed text.
    pub fn commit_if_valid(&mut self, path: &Path) {
        let count_errors = |text| clinit_database::count_syntax_errors(path, text);
        let is_no_worse = |error_count| error_count == 0 || error_count <= count_errors(&self.analyzed_text);
        if !self.has_unanalyzed_edits() || is_no_worse(count_errors(self.get_text_without_bom())) {
            self.commit_text();
        }
    }

    /// Checks whether the file at `path` exists, and returns whether that changes [`Self::get_overlay_text`].
    pub fn update_existence(&mut self, path: &Path) -> bool {
        let exists = path.exists();
        self.was_on_disk |= exists;
        std::mem::replace(&mut self.is_orphaned, self.was_on_disk && !exists) != self.is_orphaned
    }

    /// The text that replaces the file's in the analysis.
    pub fn get_overlay_text(&self) -> Option<String> {
        (!self.is_orphaned).then(|| self.analyzed_text.clone())
    }

    pub fn has_unanalyzed_edits(&self) -> bool {
        self.analyzed_text != self.get_text_without_bom()
    }

    fn get_text_without_bom(&self) -> &str {
        self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text)
    }

    fn commit_text(&mut self) {
        self.analyzed_text = self.get_text_without_bom().to_owned();
        self.splices = vec![Splice { start: 0, old_end: 0, new_end: self.text.len() - self.analyzed_text.len() }];
    }

    /// Maps a range of the analyzed text to the current text.
    pub fn to_current_range(&self, bytes: Range<usize>) -> Range<usize> {
        self.splices.iter().fold(bytes, |bytes, splice| {
            let start = splice.map_offset(bytes.start);
            // An insertion at the end of the range does not extend it.
            start..if bytes.end <= splice.start { bytes.end } else { splice.map_offset(bytes.end) }.max(start)
        })
    }

    /// Whether an unanalyzed edit has deleted all of `bytes`, a range of the analyzed text.
    pub fn is_deleted(&self, bytes: Range<usize>) -> bool {
        let current_text = self.text.get(self.to_current_range(bytes.clone()));
        self.has_unanalyzed_edits() && !bytes.is_empty() && current_text.is_none_or(|text| text.trim().is_empty())
    }

    /// Maps a position in the current text to an offset in the analyzed text.
    pub fn to_analyzed_offset(&self, position: Position) -> usize {
        let inverse_splices =
            self.splices.iter().rev().map(|it| Splice { old_end: it.new_end, new_end: it.old_end, ..*it });
        let offset = inverse_splices
            .fold(LineIndex::new(&self.text).to_offset(position), |offset, splice| splice.map_offset(offset));
        self.analyzed_text.floor_char_boundary(offset)
    }
}

impl Splice {
    fn map_offset(self, offset: usize) -> usize {
        offset.checked_sub(self.old_end).map_or(offset.min(self.new_end), |distance| self.new_end + distance)
    }
}
