//! The files that were discovered in the projects of the requested paths.

use crate::files::{self, FileKind, Language};
use clinit_project::DirectoryAlias;
use clinit_text::Problem;
use ignore::gitignore::Gitignore;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct Discovery {
    requested_paths: FxHashSet<Box<[u8]>>,
    /// The project root directories and the requested jars.
    pub roots: Vec<PathBuf>,
    /// Sorted by path.
    pub files: Vec<(PathBuf, FileKind)>,
    pub problems: Vec<Problem>,
    pub unsupported_sources: Vec<(PathBuf, Language)>,
    /// The directories that are known to hold packages.
    pub source_roots: BTreeSet<PathBuf>,
    pub aliases: Vec<DirectoryAlias>,
    /// The symbolic links and declared directories that were not searched.
    pub unvisited_directories: BTreeSet<PathBuf>,
    /// The `files` that a build generated and git ignores. They are analyzed, and no finding is reported in them.
    pub generated_sources: FxHashSet<PathBuf>,
    /// Pairs of a path and a directory that it includes. Requesting the first also requests the second.
    pub(super) inclusions: BTreeSet<(PathBuf, PathBuf)>,
    pub(super) excludes: Gitignore,
}

impl Discovery {
    pub(super) fn with_excludes(excludes: Gitignore) -> Self {
        Self {
            requested_paths: FxHashSet::default(),
            roots: Vec::new(),
            files: Vec::new(),
            problems: Vec::new(),
            unsupported_sources: Vec::new(),
            source_roots: BTreeSet::new(),
            aliases: Vec::new(),
            unvisited_directories: BTreeSet::new(),
            generated_sources: FxHashSet::default(),
            inclusions: BTreeSet::new(),
            excludes,
        }
    }

    /// Restores the invariants after files were added.
    pub(super) fn normalize(&mut self) {
        self.sort_files();
        self.unsupported_sources.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        self.unsupported_sources.dedup();
        while let Some((_, included)) =
            self.inclusions.iter().find(|(path, included)| self.is_requested(path) && !self.is_requested(included))
        {
            self.add_requested_path(&included.clone());
        }
        self.remove_sources_if_only_classes_requested();
    }

    pub(super) fn sort_files(&mut self) {
        self.files.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        self.files.dedup();
    }

    /// Requested class files are linted themselves, not the sources that they were compiled from.
    fn remove_sources_if_only_classes_requested(&mut self) {
        let is_kind_requested =
            |kind| self.list_files(kind).any(|path| self.is_requested(path) && !self.generated_sources.contains(path));
        if is_kind_requested(FileKind::Class) && !is_kind_requested(FileKind::Source) {
            self.files.retain(|(_, kind)| *kind != FileKind::Source);
        }
    }

    pub(super) fn add_requested_path(&mut self, path: &Path) {
        let bytes = path.as_os_str().as_encoded_bytes();
        // Only a file system root ends with a separator.
        let length = bytes.len() - usize::from(bytes.last().is_some_and(is_separator));
        self.requested_paths.insert(bytes[..length].into());
    }

    pub fn is_requested(&self, path: &Path) -> bool {
        // All paths are canonical, so a byte comparison is exact, and much faster than comparing components.
        let path = path.as_os_str().as_encoded_bytes();
        let mut prefix_lengths = (0..=path.len()).filter(|&length| path.get(length).is_none_or(is_separator));
        prefix_lengths.any(|length| self.requested_paths.contains(&path[..length]))
    }

    pub fn contains_file(&self, path: &Path) -> bool {
        self.files.binary_search_by(|(file, _)| file.as_os_str().cmp(path.as_os_str())).is_ok()
    }

    pub fn get_files_below(&self, directory: &Path) -> &[(PathBuf, FileKind)] {
        let prefix = directory.join("");
        let files = &self.files[self.files.partition_point(|(path, _)| path.as_os_str() < prefix.as_os_str())..];
        &files[..files.partition_point(|(path, _)| path.starts_with(directory))]
    }

    /// Whether a path lies in a project, and is neither hidden nor excluded.
    pub fn is_in_scope(&self, path: &Path) -> bool {
        let is_visible =
            |relative_path: &Path| relative_path.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
        let mut roots = self.roots.iter().chain(self.aliases.iter().map(|alias| &alias.canonical_path));
        roots.any(|root| path.strip_prefix(root).is_ok_and(is_visible))
            && !files::is_excluded(&self.excludes, path, false)
    }

    /// Whether `path` does not exist, and would be discovered if it did.
    pub fn is_missing_in_scope(&self, path: &Path) -> bool {
        self.is_in_scope(path) && !path.exists()
    }

    pub fn list_files_with_unsaved<'a>(
        &'a self,
        requested_kind: FileKind,
        unsaved_files: &'a FxHashMap<PathBuf, String>,
    ) -> impl Iterator<Item = &'a PathBuf> {
        let is_new = move |path: &&PathBuf| {
            files::classify_file(path) == Some(requested_kind)
                && !self.contains_file(path)
                && self.is_missing_in_scope(path)
        };
        self.list_files(requested_kind).chain(unsaved_files.keys().filter(is_new))
    }

    pub fn list_files(&self, requested_kind: FileKind) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(move |(_, kind)| *kind == requested_kind).map(|(path, _)| path)
    }
}

fn is_separator(byte: &u8) -> bool {
    std::path::is_separator(*byte as char)
}
