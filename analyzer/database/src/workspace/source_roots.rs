//! Infers source roots from package declarations, for layouts that no convention or build file describes.

use crate::files::{self, FileKind, Listing};
use crate::reading::{read_file, read_source};
use clinit_bytecode::ClassFile;
use clinit_source::SourceFile;
use ignore::gitignore::Gitignore;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// Lists a project's files, including the packages of its source roots that `.gitignore` happens to match.
pub fn list_project(root: &Path, excludes: &Gitignore) -> Listing {
    let mut listing = files::walk_directory(root, excludes, true, None);
    let is_in_repository = root.ancestors().any(|directory| directory.join(".git").exists());
    if !is_in_repository && listing.directory_links.is_empty() {
        return listing;
    }
    let inferred_roots = infer_source_roots(&listing);
    let clamp_to_project =
        |directory: &PathBuf| if root.starts_with(directory) { root.into() } else { directory.clone() };
    let directories: Vec<PathBuf> = inferred_roots.iter().map(clamp_to_project).collect();
    let mut candidates = files::walk_unfiltered(&directories, excludes).files;
    let listed: FxHashSet<&PathBuf> = listing.files.iter().map(|(path, _)| path).collect();
    candidates.retain(|(path, kind)| *kind == FileKind::Source && !listed.contains(path));
    // A copy in an output directory declares a package that does not match its path below the source root.
    let mut is_package_directory = FxHashMap::default();
    candidates.retain(|(path, kind)| {
        let is_in_package = || find_source_root(path, *kind).is_some_and(|root| inferred_roots.contains(&root));
        *is_package_directory.entry(path.parent().map(Path::to_owned)).or_insert_with(is_in_package)
    });
    listing.files.extend(candidates);
    listing.source_roots.extend(directories);
    listing
}

/// Reads at most one file per directory, and none below a source root that is already known.
fn infer_source_roots(listing: &Listing) -> Vec<PathBuf> {
    let mut known_roots: FxHashSet<PathBuf> = listing.source_roots.iter().cloned().collect();
    let (mut inferred_roots, mut visited_directories) = (Vec::new(), FxHashSet::default());
    for (path, kind) in listing.files.iter().filter(|(_, kind)| *kind == FileKind::Source) {
        if !visited_directories.insert(path.parent().map(Path::as_os_str))
            || path.ancestors().any(|directory| known_roots.contains(directory))
        {
            continue;
        }
        if let Some(root) = find_source_root(path, *kind) {
            known_roots.insert(root.clone());
            inferred_roots.push(root);
        }
    }
    inferred_roots
}

/// The directory above a file's package. `None` for the unnamed package, or if `path` does not match the package.
pub fn find_source_root(path: &Path, kind: FileKind) -> Option<PathBuf> {
    let package = read_package(path, kind).filter(|package| !package.is_empty())?;
    let package_path: PathBuf = package.split('.').collect();
    let directory = path.parent().filter(|directory| directory.ends_with(&package_path))?;
    directory.ancestors().nth(package_path.components().count()).map(Path::to_owned)
}

fn read_package(path: &Path, kind: FileKind) -> Option<String> {
    if kind == FileKind::Source {
        return Some(SourceFile::new(read_source(path, encoding_rs::UTF_8).ok()?).outline.package);
    }
    Some(ClassFile::parse(read_file(path).ok()?).ok()?.name().rsplit_once('.')?.0.to_owned())
}
