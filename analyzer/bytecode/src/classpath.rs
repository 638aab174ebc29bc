//! Class paths in the syntax of the `java` launcher.

use clinit_text::decode_text;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// The jars and directories in `spec`, a list with the platform's separator, in order and without duplicates.
///
/// `dir/*` expands to the jars in a directory, and `@file` to the lists on the lines of a file. Relative paths are
/// resolved against `base`. Other entries are returned whether or not they exist.
pub fn expand_classpath(spec: &str, base: &Path) -> Result<Vec<PathBuf>, String> {
    let mut paths = Vec::new();
    for entry in split_entries(spec) {
        let Some(file) = entry.to_str().and_then(|entry| entry.strip_prefix('@')) else {
            paths.extend(expand_wildcard(base.join(entry))?);
            continue;
        };
        let file = base.join(file);
        let bytes = std::fs::read(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        for entry in decode_text(&bytes, encoding_rs::UTF_8).lines().flat_map(split_entries) {
            paths.extend(expand_wildcard(base.join(entry))?);
        }
    }
    let mut seen = FxHashSet::default();
    paths.retain(|path| seen.insert(path.clone()));
    Ok(paths)
}

fn split_entries(list: &str) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(list.trim().trim_matches('"')).filter(|entry| !entry.as_os_str().is_empty())
}

fn expand_wildcard(path: PathBuf) -> Result<Vec<PathBuf>, String> {
    match path.parent() {
        Some(directory) if path.ends_with("*") => list_jars(directory),
        _ => Ok(vec![path]),
    }
}

/// The jars directly in `directory`, sorted by name.
pub(super) fn list_jars(directory: &Path) -> Result<Vec<PathBuf>, String> {
    let listing = std::fs::read_dir(directory).and_then(|files| files.map(|file| Ok(file?.path())).collect());
    let mut jars: Vec<PathBuf> = listing.map_err(|error| format!("cannot list {}: {error}", directory.display()))?;
    jars.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")));
    jars.sort();
    Ok(jars)
}
