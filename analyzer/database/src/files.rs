//! Finds the files of a project.

use clinit_text::Problem;
use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Source,
    Class,
    Jar,
    Build,
    /// A list of providers under `META-INF/services`.
    Services,
}

pub fn classify_file(path: &Path) -> Option<FileKind> {
    match path.extension().and_then(|extension| extension.to_str()) {
        _ if path.parent().is_some_and(|directory| directory.ends_with("META-INF/services")) => {
            Some(FileKind::Services)
        }
        Some("java" | "class")
            if path.file_stem().is_some_and(|stem| stem == "module-info" || stem == "package-info") =>
        {
            None
        }
        Some("java") => Some(FileKind::Source),
        Some("class") => Some(FileKind::Class),
        Some("jar" | "war" | "ear") => Some(FileKind::Jar),
        _ => clinit_project::is_build_file(path).then_some(FileKind::Build),
    }
}

/// A JVM language whose source files are not analyzed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Kotlin,
    Scala,
    Groovy,
}

impl Language {
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "kt" => Some(Self::Kotlin),
            "scala" => Some(Self::Scala),
            "groovy" => Some(Self::Groovy),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Listing {
    /// Sorted by path.
    pub files: Vec<(PathBuf, FileKind)>,
    pub unsupported_sources: Vec<(PathBuf, Language)>,
    /// The symbolic links to directories, which the walk does not follow.
    pub directory_links: Vec<PathBuf>,
    /// The source directories that were listed regardless of `.gitignore`.
    pub source_roots: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

/// Lists the analyzable files below `root`, except jars.
///
/// `.gitignore` never applies inside a conventional source directory: a pattern such as `out/` also matches a package.
pub fn walk_directory(root: &Path, excludes: &Gitignore, obeys_gitignore: bool, max_depth: Option<usize>) -> Listing {
    let listing = walk_into(Listing::default(), &[root.to_owned()], excludes, obeys_gitignore, max_depth);
    let source_roots = listing.source_roots.clone();
    walk_into(listing, &source_roots, excludes, false, None)
}

/// Lists the files below all of `roots`, regardless of `.gitignore`.
pub fn walk_unfiltered(roots: &[PathBuf], excludes: &Gitignore) -> Listing {
    walk_into(Listing::default(), roots, excludes, false, None)
}

fn walk_into(
    listing: Listing,
    roots: &[PathBuf],
    excludes: &Gitignore,
    obeys_gitignore: bool,
    max_depth: Option<usize>,
) -> Listing {
    let [first_root, other_roots @ ..] = roots else { return listing };
    let listing = Mutex::new(listing);
    let lock_listing = || listing.lock().expect("no thread panics");
    let visit_entry = |entry: DirEntry| {
        let is_directory_link = entry.depth() > 0 && entry.path_is_symlink() && entry.path().is_dir();
        let is_directory = is_directory_link || entry.file_type().is_some_and(|kind| kind.is_dir());
        if entry.depth() > 0 && is_excluded(excludes, entry.path(), is_directory) {
            return WalkState::Skip;
        }
        if is_directory_link {
            lock_listing().directory_links.push(entry.into_path());
        } else if is_directory {
            if obeys_gitignore && max_depth.is_none() && is_conventional_source_root(entry.path()) {
                lock_listing().source_roots.push(entry.into_path());
                return WalkState::Skip;
            }
        } else if let Some(kind) = classify_file(entry.path()).filter(|&kind| kind != FileKind::Jar) {
            lock_listing().files.push((entry.into_path(), kind));
        } else if let Some(language) = Language::from_path(entry.path()) {
            lock_listing().unsupported_sources.push((entry.into_path(), language));
        }
        WalkState::Continue
    };
    let mut builder = WalkBuilder::new(first_root);
    other_roots.iter().for_each(|root| _ = builder.add(root));
    builder.standard_filters(obeys_gitignore).hidden(true).git_global(false).max_depth(max_depth);
    builder.threads(rayon::current_num_threads()).build_parallel().run(|| {
        Box::new(|entry| {
            entry.map(visit_entry).unwrap_or_else(|error| {
                lock_listing().problems.push(convert_walk_error(first_root, error));
                WalkState::Continue
            })
        })
    });
    let mut listing = listing.into_inner().expect("no thread panics");
    listing.files.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    listing.directory_links.sort_unstable();
    listing
}

/// Matches `src/SET/java`, `src/SET/java21`, those of other languages, and `src/main/resources`.
fn is_conventional_source_root(directory: &Path) -> bool {
    let mut names = directory.iter().rev().map(|name| name.to_str().unwrap_or_default());
    let (Some(name), Some(source_set), Some("src")) = (names.next(), names.next(), names.next()) else { return false };
    let language = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    matches!((source_set, language), (_, "java" | "kotlin" | "scala" | "groovy") | ("main", "resources"))
}

pub fn is_excluded(excludes: &Gitignore, path: &Path, is_directory: bool) -> bool {
    !excludes.is_empty()
        && path.starts_with(excludes.path())
        && excludes.matched_path_or_any_parents(path, is_directory).is_ignore()
}

fn convert_walk_error(path: &Path, error: ignore::Error) -> Problem {
    match error {
        ignore::Error::WithPath { path, err } => convert_walk_error(&path, *err),
        ignore::Error::WithDepth { err, .. } => convert_walk_error(path, *err),
        other => Problem { path: path.to_owned(), line: None, message: format!("cannot be read: {other}") },
    }
}

/// Resolves the symbolic links among the existing directories of the absolute `path`.
pub fn resolve_symlinks(path: &Path) -> PathBuf {
    let mut ancestors = path.ancestors().skip(usize::from(!path.is_dir()));
    let resolved = ancestors.find_map(|directory| {
        Some(dunce::canonicalize(directory).ok()?.iter().chain(path.strip_prefix(directory).ok()?).collect())
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

/// 0 if `text` is valid in the language that `path` implies. A higher count means more broken text.
pub fn count_syntax_errors(path: &Path, text: &str) -> usize {
    let text = clinit_text::normalize_line_endings(text.to_owned());
    match classify_file(path) {
        Some(FileKind::Source) => clinit_source::count_syntax_errors(&text),
        _ => clinit_project::find_syntax_error(path, text).is_some().into(),
    }
}
