//! Synchronizes a workspace with an editor and the disk.
//!
//! Paths are canonical. Each update returns whether the findings may have changed.

use super::discovery::Discovery;
use super::multi_release::find_shadowed_sources;
use super::{Workspace, loading};
use crate::changes::Invalidation;
use crate::files::{self, FileKind};
use clinit_project::Project;
use clinit_text::normalize_line_endings;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

/// If more source files change at once, as in a checkout, a full reload is faster.
const MAX_INCREMENTAL_UPDATE_COUNT: usize = 50;
/// Some file systems round modification times down.
const MTIME_TOLERANCE: Duration = Duration::from_secs(2);

/// The panic payload of an [interrupted](Workspace::set_interrupted) analysis.
pub struct Interrupted;

/// The canonical class path entries. A directory sorts directly before its descendants.
struct ClasspathIndex(BTreeSet<PathBuf>);

impl ClasspathIndex {
    fn new(classpath: &[PathBuf]) -> Self {
        Self(classpath.iter().map(|entry| files::resolve_symlinks(entry)).collect())
    }

    /// Whether `path` is an entry, contains one or is in one.
    fn overlaps(&self, path: &Path) -> bool {
        let next = self.0.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).next();
        next.is_some_and(|entry| entry.starts_with(path)) || path.ancestors().any(|parent| self.0.contains(parent))
    }
}

impl Workspace {
    /// While this is set, analyses on other threads unwind with [`Interrupted`]. Completed results stay cached.
    pub fn set_interrupted(&self, is_interrupted: bool) {
        self.is_interrupted.store(is_interrupted, Ordering::Relaxed);
    }

    pub fn unwind_if_interrupted(&self) {
        if self.is_interrupted.load(Ordering::Relaxed) {
            std::panic::resume_unwind(Box::new(Interrupted));
        }
    }

    /// What the changes since the last call have invalidated, for the owner of derived results.
    pub fn take_invalidation(&mut self) -> Option<Invalidation> {
        self.pending_invalidation.take()
    }

    /// Overrides the content of `path` with `text`; `None` reverts to the content on disk.
    pub fn set_text(&mut self, path: &Path, text: Option<String>) -> Result<bool, String> {
        let previous = self.replace_unsaved_text(path, text);
        let is_known =
            self.sources.contains_key(path) || self.discovery.contains_file(path) || self.is_unsaved_new_file(path);
        match files::classify_file(path) {
            Some(FileKind::Source) if is_known => Ok(self.update_source(path)),
            kind if self.project_dependencies.contains(path) || (kind == Some(FileKind::Build) && is_known) => {
                self.update_project()
            }
            // An editor may open a new file before it reports the creation, or never report it.
            Some(FileKind::Source | FileKind::Build) if previous.is_none() => self.refresh(&[path.to_owned()]),
            _ => Ok(false),
        }
    }

    /// As [`set_text`](Self::set_text) for each of `texts`, in time that does not grow with their number.
    pub fn set_texts(&mut self, texts: Vec<(PathBuf, Option<String>)>) -> Result<(), String> {
        let (sources, mut incremental): (Vec<_>, Vec<_>) = texts
            .into_iter()
            .partition(|(path, _)| self.sources.contains_key(path) && self.discovery.contains_file(path));
        if sources.len() > MAX_INCREMENTAL_UPDATE_COUNT {
            for (path, text) in sources {
                self.replace_unsaved_text(&path, text);
            }
            self.reload()?;
        } else {
            incremental.extend(sources);
        }
        incremental.into_iter().try_for_each(|(path, text)| self.set_text(&path, text).map(drop))
    }

    fn replace_unsaved_text(&mut self, path: &Path, text: Option<String>) -> Option<String> {
        match text {
            Some(text) => self.unsaved_files.insert(path.to_owned(), normalize_line_endings(text)),
            None => self.unsaved_files.remove(path),
        }
    }

    /// Whether `path` exists only in the editor.
    fn is_unsaved_new_file(&self, path: &Path) -> bool {
        self.unsaved_files.contains_key(path) && self.discovery.is_missing_in_scope(path)
    }

    /// Applies the creation, modification or deletion on disk of the `changed` files and directories.
    pub fn refresh(&mut self, changed: &[PathBuf]) -> Result<bool, String> {
        if changed.is_empty() {
            return Ok(false);
        }
        let classpath = ClasspathIndex::new(&self.inputs.classpath);
        let is_relevant = |path: &&Path| classpath.overlaps(path) || self.may_affect_workspace(path);
        let changed: Vec<&Path> = changed.iter().map(PathBuf::as_path).filter(is_relevant).collect();
        if changed.len() <= MAX_INCREMENTAL_UPDATE_COUNT
            && changed
                .iter()
                .all(|path| self.discovery.contains_file(path) && self.sources.contains_key(*path) && path.is_file())
        {
            return Ok(changed.iter().filter(|path| self.update_source(path)).count() > 0);
        }
        self.rediscover(changed.into_iter().collect())
    }

    /// Changes the requested `paths`, and keeps the cached results of the files that stay in the workspace.
    pub fn set_paths(&mut self, paths: Vec<PathBuf>) -> Result<bool, String> {
        if paths == self.inputs.paths {
            return Ok(false);
        }
        self.inputs.paths = paths;
        self.rediscover(FxHashSet::default()).and(Ok(true))
    }

    /// As [`rescan`](Self::rescan), if a notification arrives for every change below `watched_directory`.
    pub fn rescan_outside(&mut self, watched_directory: &Path) -> Result<bool, String> {
        let is_outside = |path: &&PathBuf| !path.starts_with(watched_directory);
        let alias_targets = self.discovery.aliases.iter().map(|alias| &alias.canonical_path);
        if self.discovery.roots.iter().chain(alias_targets).any(|directory| is_outside(&directory)) {
            return self.rescan();
        }
        let cutoff_time = std::mem::replace(&mut self.last_scan_time, SystemTime::now()) - MTIME_TOLERANCE;
        let files = self.inputs.classpath.iter().chain(self.project_dependencies.iter().filter(is_outside));
        let modified: Vec<PathBuf> = files.filter(|path| is_modified_since(path, cutoff_time)).cloned().collect();
        self.refresh(&modified)
    }

    /// Detects changes on disk for which no notification arrived.
    pub fn rescan(&mut self) -> Result<bool, String> {
        let cutoff_time = std::mem::replace(&mut self.last_scan_time, SystemTime::now()) - MTIME_TOLERANCE;
        let known_paths = self.discovery.files.par_iter().map(|(path, _)| path).chain(&self.inputs.classpath);
        let modified: Vec<PathBuf> = known_paths
            .chain(&self.project_dependencies)
            .filter(|path| is_modified_since(path, cutoff_time))
            .cloned()
            .collect();
        self.rediscover(modified.iter().map(PathBuf::as_path).collect())
    }

    /// False for most files that version control and builds write.
    fn may_affect_workspace(&self, path: &Path) -> bool {
        let is_listed = || self.discovery.contains_file(path) || !self.discovery.get_files_below(path).is_empty();
        let is_project_file = || match files::classify_file(path) {
            Some(FileKind::Jar) => is_listed(),
            Some(FileKind::Class) => !self.has_source_for(path),
            Some(_) => true,
            None => path.is_dir() || (!path.exists() && is_listed()),
        };
        let is_ignore_file = path.ends_with(".gitignore") || path.ends_with(".ignore");
        self.project_dependencies.contains(path)
            || is_ignore_file
            || (self.discovery.is_in_scope(path) && is_project_file())
    }

    /// Whether a source file defines the class of `class_file`, judged by the file's path.
    fn has_source_for(&self, class_file: &Path) -> bool {
        let (classes, stem) = (self.program.classes(), class_file.file_stem().unwrap_or_default().to_string_lossy());
        let mut name = stem.split('$').next().unwrap_or_default().to_owned();
        let is_source = |&class: &_| classes.unit(classes.unit_id(class)).source().is_some();
        stem.ends_with("-info")
            || class_file.iter().rev().skip(1).any(|directory| {
                let is_defined = classes.find_all(&name).iter().any(is_source);
                name = format!("{}.{name}", directory.display());
                is_defined
            })
    }

    /// Compiler output changes often, and is loaded only for classes with no source file.
    fn reads_class_files(&self) -> bool {
        let is_class_file = |(_, unit): (_, &crate::unit::Unit)| unit.origin.is_application() && unit.is_compiled();
        self.sources.is_empty() || self.program.classes().units().any(is_class_file)
    }

    fn rediscover(&mut self, changed: FxHashSet<&Path>) -> Result<bool, String> {
        let previous = std::mem::replace(&mut self.discovery, Discovery::new(&self.inputs)?);
        while self.discovery.add_declared_directories(&self.project) {}
        let is_changed = |path: &Path| path.ancestors().any(|path| changed.contains(path));
        let removed_files = previous.files.iter().filter(|(path, _)| !self.discovery.contains_file(path));
        let updated_files =
            self.discovery.files.iter().filter(|(path, _)| !previous.contains_file(path) || is_changed(path));
        let changed_files: Vec<(PathBuf, FileKind)> = removed_files.chain(updated_files).cloned().collect();
        let filter_by_kind = |requested_kind| {
            changed_files.iter().filter(move |(_, kind)| *kind == requested_kind).map(|(path, _)| path)
        };
        let classpath = ClasspathIndex::new(&self.inputs.classpath);
        let has_changed_kind = |kind| filter_by_kind(kind).next().is_some();
        if has_changed_kind(FileKind::Jar)
            || has_changed_kind(FileKind::Services)
            || self.discovery.aliases.len() != previous.aliases.len()
            || self.discovery.aliases.iter().any(|alias| !previous.aliases.contains(alias))
            || self.shadowed_sources != find_shadowed_sources(&self.discovery, self.inputs.overrides.graalvm)
            || filter_by_kind(FileKind::Class).any(|path| !self.has_source_for(path))
            || filter_by_kind(FileKind::Source).count() > MAX_INCREMENTAL_UPDATE_COUNT
            || changed.iter().any(|path| classpath.overlaps(path))
        {
            return self.reload();
        }
        let rereads_project = has_changed_kind(FileKind::Build)
            || previous.roots != self.discovery.roots
            || self.project_dependencies.iter().any(|path| is_changed(path));
        let has_new_sources = filter_by_kind(FileKind::Source).filter(|path| self.update_source(path)).count() > 0;
        // A class file is loaded exactly while no source file defines its class.
        let changed_stems: FxHashSet<_> = filter_by_kind(FileKind::Source).map(|path| path.file_stem()).collect();
        let needs_reload = |class_file: &PathBuf| {
            changed_stems.contains(&class_file.file_stem())
                && (!self.has_source_for(class_file) || self.reads_class_files())
        };
        if self.discovery.list_files(FileKind::Class).any(needs_reload) {
            return self.reload();
        }
        if rereads_project { self.update_project() } else { Ok(has_new_sources) }
    }

    fn reload(&mut self) -> Result<bool, String> {
        *self = loading::load_workspace(self.inputs.clone(), self.keywords.clone(), self.unsaved_files.clone())?;
        self.pending_invalidation = Some(Invalidation::All);
        Ok(true)
    }

    fn update_project(&mut self) -> Result<bool, String> {
        let (project, project_dependencies) =
            loading::read_project(&self.inputs, &mut self.discovery, &self.unsaved_files, &self.resources);
        let previous = std::mem::replace(&mut self.project, project);
        self.project_dependencies = project_dependencies;
        // The project properties that the source scan depends on.
        let get_scan_inputs = |project: &Project| {
            let modules = project.modules.iter().map(|module| {
                let directories = [&module.test_directories, &module.source_directories, &module.submodule_directories];
                (module.directory.clone(), module.encoding, directories.map(Vec::clone))
            });
            (project.uses_native_image, modules.collect::<Vec<_>>())
        };
        if get_scan_inputs(&previous) == get_scan_inputs(&self.project) { Ok(true) } else { self.reload() }
    }

    fn update_source(&mut self, path: &Path) -> bool {
        let had_problems = self.program.problems().remove_for_path(path);
        let exists = self.is_unsaved_new_file(path)
            || (self.discovery.contains_file(path) && (self.unsaved_files.contains_key(path) || path.exists()));
        let unit = exists.then(|| self.scan_source(path, true)).flatten();
        let id = match (&unit, self.sources.remove(path)) {
            (_, Some(id)) => id,
            (Some(_), None) => self.program.add_empty_source(path),
            (None, None) => return false,
        };
        self.sources.extend(unit.is_some().then(|| (path.to_owned(), id)));
        let Some(invalidation) = self.program.replace_source(id, unit, had_problems) else { return false };
        self.pending_invalidation =
            self.pending_invalidation.take().into_iter().chain([invalidation]).reduce(Invalidation::union);
        true
    }
}

fn is_modified_since(path: &Path, cutoff_time: SystemTime) -> bool {
    get_change_time(path).is_ok_and(|change_time| change_time >= cutoff_time)
}

/// When the file last changed. Unlike the modification time, `mv`, `cp -p` and `unzip` cannot set this back.
fn get_change_time(path: &Path) -> std::io::Result<SystemTime> {
    let metadata = path.metadata()?;
    #[cfg(unix)]
    let status_time =
        SystemTime::UNIX_EPOCH + Duration::from_secs(std::os::unix::fs::MetadataExt::ctime(&metadata).unsigned_abs());
    #[cfg(not(unix))]
    let status_time = metadata.created()?;
    Ok(status_time.max(metadata.modified()?))
}
