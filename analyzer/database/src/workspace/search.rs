//! Searches the requested paths for the files of their projects.

use super::discovery::Discovery;
use super::inputs::Inputs;
use super::source_roots;
use crate::files::{self, FileKind};
use clinit_project::ProjectRootFinder;
use ignore::gitignore::GitignoreBuilder;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

impl Discovery {
    pub fn new(inputs: &Inputs) -> Result<Self, String> {
        let base_directory = dunce::canonicalize(&inputs.excludes_base).unwrap_or_default();
        let mut excludes = GitignoreBuilder::new(base_directory);
        for pattern in &inputs.excludes {
            excludes.add_line(None, pattern).map_err(|error| error.to_string())?;
        }
        let excludes = excludes.build().map_err(|error| error.to_string())?;
        let mut discovery = Self::with_excludes(excludes);
        let (mut root_finder, mut searched_roots) = (SearchRootFinder::default(), FxHashSet::default());
        let (mut requested_files, mut requested_directories) = (Vec::new(), Vec::new());
        for requested_path in &inputs.paths {
            let format_read_error =
                |error: std::io::Error| format!("cannot read {}: {error}", requested_path.display());
            let path = dunce::canonicalize(requested_path).map_err(format_read_error)?;
            let kind = if path.is_dir() {
                path.read_dir().map(|_| None).map_err(format_read_error)?
            } else {
                files::classify_file(&path)
            };
            let is_descriptor = path.ends_with("module-info.java") || path.ends_with("package-info.java");
            if kind == Some(FileKind::Jar) {
                discovery.roots.push(path.clone());
            } else if matches!(kind, Some(FileKind::Source | FileKind::Class)) || is_descriptor || path.is_dir() {
                let root = root_finder.find_root(&path, kind);
                if searched_roots.insert(root.directory.clone()) {
                    discovery.add_project(root);
                }
            } else {
                let path = requested_path.display();
                return Err(format!("{path} is not a directory, a Java source file, a class file or a jar"));
            }
            discovery.add_requested_path(&path);
            match kind {
                Some(kind) => requested_files.push((path, kind)),
                None if is_descriptor => {}
                None => requested_directories.push(path),
            }
        }
        discovery.add_ignored_directories(requested_directories);
        discovery.files.extend(requested_files);
        discovery.normalize();
        Ok(discovery)
    }

    fn add_project(&mut self, root: SearchRoot) {
        let listing = match root.is_recursive {
            true => source_roots::list_project(&root.directory, &self.excludes),
            false => files::walk_directory(&root.directory, &self.excludes, true, Some(1)),
        };
        self.roots.push(root.directory);
        self.add_listing(listing);
    }

    /// Git usually ignores build output, but these `directories` were requested explicitly.
    fn add_ignored_directories(&mut self, mut directories: Vec<PathBuf>) {
        self.sort_files();
        directories.retain(|directory| {
            let is_java = |(_, kind): &(PathBuf, FileKind)| matches!(kind, FileKind::Source | FileKind::Class);
            !self.aliases.iter().any(|alias| alias.logical_path.starts_with(directory))
                && !self.get_files_below(directory).iter().any(is_java)
        });
        for directory in directories {
            self.add_listing(files::walk_directory(&directory, &self.excludes, false, None));
        }
    }
}

/// The directory whose files are loaded for a requested path.
struct SearchRoot {
    directory: PathBuf,
    is_recursive: bool,
}

#[derive(Default)]
struct SearchRootFinder {
    projects: ProjectRootFinder,
    has_build_file: FxHashMap<PathBuf, bool>,
}

impl SearchRootFinder {
    fn find_root(&mut self, path: &Path, kind: Option<FileKind>) -> SearchRoot {
        let directory = self.projects.find_root(path);
        let mut has_build_file = || {
            *self.has_build_file.entry(directory.clone()).or_insert_with(|| {
                let mut entries = directory.read_dir().into_iter().flatten().flatten();
                entries.any(|entry| clinit_project::is_build_file(&entry.path()))
            })
        };
        let Some(kind) = kind.filter(|_| Some(&*directory) == path.parent() && !has_build_file()) else {
            return SearchRoot { directory, is_recursive: true };
        };
        // With no build file, the package declaration determines the project root.
        let source_root = source_roots::find_source_root(path, kind);
        SearchRoot { is_recursive: source_root.is_some(), directory: source_root.unwrap_or(directory) }
    }
}

/// The directory that is searched for the project of the source file at the canonical `path`.
pub fn find_search_root(path: &Path) -> PathBuf {
    SearchRootFinder::default().find_root(path, files::classify_file(path)).directory
}
