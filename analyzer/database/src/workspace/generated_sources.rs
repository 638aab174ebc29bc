//! Adds the sources that an earlier build generated into its git-ignored output directory.

use super::discovery::Discovery;
use crate::files::{self, FileKind};
use clinit_project::{Module, Project};
use std::path::{Path, PathBuf};

/// Where the plugins of Maven and Gradle write sources, relative to a module.
const GENERATED_DIRECTORIES: [&str; 5] = [
    "target/generated-sources",
    "target/generated-test-sources",
    "build/generated",
    "build/generated-sources",
    "build/generated-src",
];

impl Discovery {
    /// Requires `files` to be sorted.
    pub(super) fn add_generated_sources(&mut self, project: &Project) {
        let mut directories: Vec<PathBuf> = project.modules.iter().flat_map(list_generated_directories).collect();
        directories.retain(|directory| directory.is_dir() && !files::is_excluded(&self.excludes, directory, true));
        let mut sources = files::walk_unfiltered(&directories, &self.excludes).files;
        // Delombok writes a copy of every source.
        let is_copy = |path: &Path| path.iter().any(|name| name == "delombok");
        sources.retain(|(path, kind)| *kind == FileKind::Source && !self.contains_file(path) && !is_copy(path));
        if !sources.is_empty() {
            self.generated_sources.extend(sources.iter().map(|(path, _)| path.clone()));
            self.files.extend(sources);
            self.normalize();
        }
    }
}

fn list_generated_directories(module: &Module) -> impl Iterator<Item = PathBuf> {
    let declared = module.source_directories.iter().chain(&module.test_directories);
    let conventional = GENERATED_DIRECTORIES.iter().map(|directory| module.directory.join(directory));
    conventional.chain(declared.filter(|directory| is_build_output(module, directory)).cloned())
}

pub(super) fn is_build_output(module: &Module, directory: &Path) -> bool {
    ["target", "build"].iter().any(|output| directory.starts_with(module.directory.join(output)))
}
