//! Finds the root directory of the project that contains a path.

use crate::file_reader::FileReader;
use crate::layout::{BUILD_SCRIPTS, SETTINGS_SCRIPTS, get_parent};
use crate::{gradle, maven};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// The root of the outermost build that includes `path`, within its repository.
pub fn find_project_root(path: &Path) -> PathBuf {
    ProjectRootFinder::default().find_root(path)
}

/// Finds the project roots of many paths, and reads the modules of each build once.
#[derive(Default)]
pub struct ProjectRootFinder {
    /// The module directories that the build in each directory lists. `None` if it has no build.
    modules_by_directory: FxHashMap<PathBuf, Option<FxHashSet<PathBuf>>>,
    roots_by_directory: FxHashMap<PathBuf, PathBuf>,
}

impl ProjectRootFinder {
    /// See [`find_project_root`].
    pub fn find_root(&mut self, path: &Path) -> PathBuf {
        let start = if path.is_dir() { path } else { get_parent(path) };
        if let Some(root) = self.roots_by_directory.get(start) {
            return root.clone();
        }
        let files = FileReader::new(&|path| std::fs::read(path));
        let mut builds: Vec<&Path> = Vec::new();
        for directory in start.ancestors() {
            let entry = self.modules_by_directory.entry(directory.to_owned());
            if let Some(modules) = entry.or_insert_with(|| read_module_directories(&files, directory))
                && (builds.iter().any(|&build| modules.contains(build))
                    || builds.last().is_none_or(|child| maven::inherits_from(&files, child, directory)))
            {
                builds.push(directory);
            }
            if [".git", ".hg"].iter().any(|marker| directory.join(marker).exists()) {
                break;
            }
        }
        let root = builds.pop().unwrap_or(start).to_owned();
        self.roots_by_directory.insert(start.to_owned(), root.clone());
        root
    }
}

fn read_module_directories(files: &FileReader, directory: &Path) -> Option<FxHashSet<PathBuf>> {
    let mut names = BUILD_SCRIPTS.iter().chain(&SETTINGS_SCRIPTS).chain(&["pom.xml"]);
    names.any(|name| directory.join(name).is_file()).then(|| {
        let maven_modules = maven::list_module_directories(files, directory);
        maven_modules.into_iter().chain(gradle::list_module_directories(files, directory)).collect()
    })
}
