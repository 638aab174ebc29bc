//! Adds the directories that a build compiles but that a walk of the project root does not reach.

use super::discovery::Discovery;
use super::generated_sources::is_build_output;
use super::source_roots;
use crate::files::{self, FileKind, Listing};
use clinit_project::{DirectoryAlias, Module, Project};
use std::path::{Path, PathBuf};

impl Discovery {
    /// Adds the modules and source directories that `project` declares. Returns whether that found more build files.
    pub fn add_declared_directories(&mut self, project: &Project) -> bool {
        let build_file_count = self.list_files(FileKind::Build).count();
        let mut unlisted_modules = Vec::new();
        for module in &project.modules {
            for directory in module.submodule_directories.iter().filter(|&directory| *directory != module.directory) {
                if !directory.starts_with(&module.directory) && !module.directory.starts_with(directory) {
                    self.inclusions.insert((module.directory.clone(), directory.clone()));
                }
                if self.get_files_below(directory).is_empty() {
                    unlisted_modules.push((module, directory));
                }
            }
        }
        unlisted_modules.into_iter().for_each(|(parent, directory)| self.add_module(parent, directory));
        for module in &project.modules {
            module
                .source_directories
                .iter()
                .for_each(|directory| self.add_source_directory(module, directory, "src/main/java"));
            module
                .test_directories
                .iter()
                .for_each(|directory| self.add_source_directory(module, directory, "src/test/java"));
        }
        self.normalize();
        self.add_generated_sources(project);
        self.list_files(FileKind::Build).count() > build_file_count
    }

    fn add_module(&mut self, parent: &Module, directory: &Path) {
        let Some(canonical_path) = self.resolve_directory(directory, &parent.directory) else { return };
        if self.roots.iter().any(|root| root == directory) {
            return;
        }
        let mut listing = source_roots::list_project(directory, &self.excludes);
        if listing.files.is_empty() {
            // A pattern such as `out/**` matches every file of the module.
            listing = files::walk_directory(directory, &self.excludes, false, None);
        }
        self.roots.push(directory.to_owned());
        self.add_aliased_listing(listing, DirectoryAlias { canonical_path, logical_path: directory.to_owned() });
    }

    /// `conventional_path` is the directory of `module` that an external `directory` is equivalent to.
    fn add_source_directory(&mut self, module: &Module, directory: &Path, conventional_path: &str) {
        // Only a build model tells which output directories hold the current sources.
        let is_compiled = module.resolved.iter().flat_map(|it| &it.source_directories).any(|it| it == directory);
        if is_build_output(module, directory) && !is_compiled {
            return;
        }
        let Some(canonical_path) = self.resolve_directory(directory, &module.directory) else { return };
        if !canonical_path.starts_with(&module.directory) {
            let is_internal = directory.starts_with(&module.directory);
            let logical_path =
                if is_internal { directory.to_owned() } else { module.directory.join(conventional_path) };
            self.add_alias(DirectoryAlias { canonical_path: canonical_path.clone(), logical_path });
        }
        if self.source_roots.insert(canonical_path.clone()) {
            self.add_listing(files::walk_unfiltered(&[canonical_path], &self.excludes));
        }
    }

    pub(super) fn add_listing(&mut self, listing: Listing) {
        self.files.extend(listing.files);
        self.problems.extend(listing.problems);
        self.unsupported_sources.extend(listing.unsupported_sources);
        self.source_roots.extend(listing.source_roots);
        listing.directory_links.into_iter().for_each(|link| self.add_directory_link(link));
    }

    /// Follows `link` if it is part of a source tree. Other links, such as Bazel's, may lead anywhere.
    fn add_directory_link(&mut self, link: PathBuf) {
        let is_in_source_tree = link.ancestors().any(|directory| self.source_roots.contains(directory))
            || (self.roots.iter().filter_map(|root| link.strip_prefix(root).ok()))
                .any(|relative_path| relative_path.iter().any(|name| name == "src"));
        if !is_in_source_tree {
            self.unvisited_directories.insert(link);
            return;
        }
        let Some(canonical_path) = self.resolve_directory(&link, link.parent().unwrap_or(&link)) else { return };
        let mut listing = files::walk_unfiltered(std::slice::from_ref(&link), &self.excludes);
        if self.aliases.iter().any(|alias| alias.canonical_path == canonical_path) {
            // The links in a target are followed once, which also ends every cycle.
            listing.directory_links.clear();
        }
        self.add_aliased_listing(listing, DirectoryAlias { canonical_path, logical_path: link });
    }

    /// The canonical path of `directory`, unless it is missing, excluded, or contains the `referrer` that leads to it.
    fn resolve_directory(&mut self, directory: &Path, referrer: &Path) -> Option<PathBuf> {
        let canonical_path = dunce::canonicalize(directory).ok().filter(|path| path.is_dir())?;
        if [directory, &canonical_path].iter().any(|path| files::is_excluded(&self.excludes, path, true)) {
            return None;
        }
        if files::resolve_symlinks(referrer).starts_with(&canonical_path) {
            self.unvisited_directories.insert(directory.to_owned());
            return None;
        }
        Some(canonical_path)
    }

    /// Java files get canonical paths, which editors use. Build files keep logical paths, which determine their module.
    fn add_aliased_listing(&mut self, mut listing: Listing, alias: DirectoryAlias) {
        if alias.canonical_path != alias.logical_path {
            let java_files =
                listing.files.iter_mut().filter(|(_, kind)| matches!(kind, FileKind::Source | FileKind::Class));
            let paths =
                java_files.map(|(path, _)| path).chain(listing.unsupported_sources.iter_mut().map(|(path, _)| path));
            for path in paths.chain(&mut listing.source_roots) {
                *path = alias.canonical_path.join(path.strip_prefix(&alias.logical_path).unwrap_or(path));
            }
            listing.files.retain(|(path, _)| !files::is_excluded(&self.excludes, path, false));
            self.add_alias(alias);
        }
        self.add_listing(listing);
    }

    fn add_alias(&mut self, mut alias: DirectoryAlias) {
        self.inclusions.insert((alias.logical_path.clone(), alias.canonical_path.clone()));
        if !self.roots.iter().any(|root| alias.logical_path.starts_with(root)) {
            // The link is itself in an external source directory.
            let logical_path = self.aliases.iter().find_map(|outer| outer.to_logical_path(&alias.logical_path));
            alias.logical_path = logical_path.unwrap_or(alias.logical_path);
        }
        if !self.aliases.contains(&alias) {
            self.aliases.push(alias);
        }
    }
}
