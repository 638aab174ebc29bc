//! The resource directories of a module, and Maven's filtering of their files.

use crate::spanned_string::SpannedString;
use regex::Regex;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\$\{([\w.-]+)\}|@([\w.-]+)@").expect("the pattern is valid"));

#[derive(Debug, Default)]
pub struct Resources {
    /// Those that the build declares.
    pub directories: Vec<PathBuf>,
    pub filtered_directories: Vec<PathBuf>,
    /// The values of the placeholders in filtered files.
    pub properties: FxHashMap<String, SpannedString>,
}

impl Resources {
    /// `value` from the file at `path`, as the build copies it. Unknown placeholders stay.
    pub fn apply_filter(&self, path: &Path, value: &SpannedString) -> SpannedString {
        if !self.filtered_directories.iter().any(|directory| path.starts_with(directory)) {
            return value.clone();
        }
        let (mut filtered, mut copied_end) = (SpannedString::default(), 0);
        for captures in PLACEHOLDER.captures_iter(value) {
            let (placeholder, [name]) = (captures.get_match(), captures.extract().1);
            if let Some(replacement) = self.properties.get(name) {
                filtered.push(&value.slice(copied_end..placeholder.start()));
                filtered.push(replacement);
                copied_end = placeholder.end();
            }
        }
        filtered.push(&value.slice_from(copied_end));
        filtered
    }
}
