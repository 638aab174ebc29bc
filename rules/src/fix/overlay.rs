//! Temporary edits of a workspace, made through its incremental interface.

use super::FileChange;
use clinit_native_image::AnalysisHost;
use clinit_text::{FileEdit, apply_edits, group_edits};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

pub struct Overlay<'w> {
    pub host: &'w mut AnalysisHost,
    originals: BTreeMap<PathBuf, OriginalFile>,
}

struct OriginalFile {
    text: Option<String>,
    /// Whether `text` came from an editor or an enclosing overlay, and not from disk.
    is_unsaved: bool,
}

impl Overlay<'_> {
    /// Calls `operation`, then restores the files that it edited.
    pub fn scope<T>(
        host: &mut AnalysisHost,
        operation: impl FnOnce(&mut Overlay) -> Result<T, String>,
    ) -> Result<T, String> {
        let mut overlay = Overlay { host, originals: BTreeMap::new() };
        let result = operation(&mut overlay);
        let originals = overlay.originals.into_iter().map(|(path, it)| (path, it.text.filter(|_| it.is_unsaved)));
        overlay.host.edit(|workspace| workspace.set_texts(originals.collect()))?;
        result
    }

    /// `edits` are sorted, and refer to the current text.
    pub fn apply_edits(&mut self, edits: &[FileEdit]) -> Result<(), String> {
        let mut texts = Vec::new();
        for (path, file_edits) in group_edits(edits) {
            let original = self.host.read_text(path).map(Cow::into_owned);
            let text = original.as_deref().unwrap_or_default();
            let is_in_bounds = |edit: &FileEdit| text.get(edit.byte_range.clone()).is_some();
            if !file_edits.iter().all(is_in_bounds) {
                return Err(format!("{} changed during the analysis", path.display()));
            }
            let edited = apply_edits(text, 0..text.len(), file_edits);
            let is_unsaved = self.host.unsaved_files().contains_key(path);
            self.originals.entry(path.to_owned()).or_insert(OriginalFile { text: original, is_unsaved });
            texts.push((path.to_owned(), Some(edited)));
        }
        self.host.edit(|workspace| workspace.set_texts(texts))
    }

    pub fn list_changes(&self) -> Vec<FileChange> {
        let changes = self.originals.iter().filter_map(|(path, original)| {
            let fixed = self.host.read_text(path)?.into_owned();
            Some(FileChange { path: path.clone(), original: original.text.clone(), fixed })
        });
        changes.filter(|change| change.original.as_ref() != Some(&change.fixed)).collect()
    }
}
