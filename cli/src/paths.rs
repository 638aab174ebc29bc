//! Formats paths: relative to the working directory for users, and to the repository root for code hosts.

use crate::git::find_repository_root;
use clinit_text::{Location, Problem};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

pub struct PathFormatter {
    working_directory: PathBuf,
    repository: PathBuf,
}

impl PathFormatter {
    /// Outside a repository, the working directory is the root if it contains `project`.
    pub fn new(working_directory: PathBuf, project: &Path) -> Self {
        let root = find_repository_root(project);
        let root = root.or_else(|| project.ancestors().find(|&directory| directory == working_directory));
        let repository =
            root.or_else(|| project.ancestors().find(|directory| directory.is_dir())).unwrap_or(project).to_owned();
        Self { working_directory, repository }
    }

    /// Relative to the working directory, unless their only common ancestor is the file system root.
    pub fn format_relative(&self, path: &Path) -> String {
        let shares_ancestor = self
            .working_directory
            .ancestors()
            .any(|directory| directory.parent().is_some() && path.starts_with(directory));
        match pathdiff::diff_paths(path, &self.working_directory).filter(|_| shares_ancestor) {
            Some(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
            relative => normalize_separators(relative.as_deref().unwrap_or(path)),
        }
    }

    /// Absolute for a file outside the repository, such as a dependency.
    pub fn format_in_repository(&self, path: &Path) -> String {
        normalize_separators(path.strip_prefix(&self.repository).unwrap_or(path))
    }

    /// `src/A.java`, or `lib.jar!/a/B.class`.
    pub fn format_file(&self, location: &Location) -> String {
        append_jar_entry(self.format_relative(&location.path), location)
    }

    /// `src/A.java:4:39`, or `lib.jar!/a/B.class (B.java:12)`.
    pub fn format_location(&self, location: &Location) -> String {
        append_position(self.format_file(location), location)
    }

    /// As [`Self::format_location`], but without the jar: `a/B.class (B.java:12)`.
    pub fn format_location_in_jar(&self, location: &Location) -> String {
        let entry = location.class_file.as_ref().and_then(|origin| origin.jar_entry.clone());
        append_position(entry.unwrap_or_else(|| self.format_file(location)), location)
    }

    /// `pom.xml:12`, or `lib.jar!/META-INF/native-image/native-image.properties:1`.
    pub fn format_line(&self, location: &Location) -> String {
        match location.class_file {
            Some(_) => self.format_location(location),
            None => format!("{}:{}", self.format_file(location), location.start.line),
        }
    }

    /// As [`Self::format_location`], relative to the repository root.
    pub fn format_location_in_repository(&self, location: &Location) -> String {
        append_position(append_jar_entry(self.format_in_repository(&location.path), location), location)
    }

    pub fn format_problem(&self, problem: &Problem) -> String {
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", self.format_relative(&problem.path), problem.message)
    }
}

fn normalize_separators(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

fn append_jar_entry(file: String, location: &Location) -> String {
    match location.class_file.as_ref().and_then(|origin| origin.jar_entry.as_ref()) {
        Some(entry) => format!("{file}!/{entry}"),
        None => file,
    }
}

fn append_position(file: String, location: &Location) -> String {
    let line = location.start.line;
    match location.class_file.as_ref().map(|origin| &origin.source_file) {
        None => format!("{file}:{line}:{}", location.start.column),
        Some(_) if line == 0 => file,
        Some(Some(source)) => format!("{file} ({source}:{line})"),
        Some(None) => format!("{file}:{line}"),
    }
}
