//! The text of a file before and after fixes.

use clinit_text::FileEdit;
use similar::{DiffTag, TextDiff};
use std::path::PathBuf;

#[derive(Debug)]
pub struct FileChange {
    pub path: PathBuf,
    /// `None` for a file that is to be created.
    pub original: Option<String>,
    pub fixed: String,
}

impl FileChange {
    /// The replacements of whole lines that turn `original` into `fixed`.
    pub fn compute_edits(&self) -> Vec<FileEdit> {
        let original = self.original.as_deref().unwrap_or_default();
        let [old_offsets, new_offsets] = [original, &self.fixed].map(list_line_offsets);
        let diff = TextDiff::from_lines(original, &self.fixed);
        let changes = diff.ops().iter().map(|operation| operation.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
        let edits = changes.map(|(_, old_lines, new_lines)| FileEdit {
            path: self.path.clone(),
            byte_range: old_offsets[old_lines.start]..old_offsets[old_lines.end],
            replacement: self.fixed[new_offsets[new_lines.start]..new_offsets[new_lines.end]].to_owned(),
        });
        edits.collect()
    }
}

/// The start of each line, followed by the end of `text`.
fn list_line_offsets(text: &str) -> Vec<usize> {
    let ends = text.split_inclusive('\n').scan(0, |offset, line| {
        *offset += line.len();
        Some(*offset)
    });
    std::iter::once(0).chain(ends).collect()
}
