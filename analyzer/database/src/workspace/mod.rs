//! A project as it is on disk and in the editor.

mod discovery;
mod editing;
mod external;
mod generated_sources;
mod inputs;
mod loading;
mod multi_release;
mod scanning;
mod search;
mod skipped;
mod source_roots;

use crate::changes::Invalidation;
use crate::program::Program;
use crate::reading::read_file;
use crate::unit::UnitId;
use clinit_ir::{ClassId, Name};
use clinit_project::{ClasspathResource, Project};
use clinit_text::{Problem, decode_text};
use discovery::Discovery;
pub use editing::Interrupted;
use encoding_rs::Encoding;
pub use inputs::Inputs;
use rustc_hash::{FxHashMap, FxHashSet};
use scanning::KeywordMatcher;
pub use scanning::{LOCK_KEYWORDS, LOG_RECORD_KEYWORDS, TrackedKeywords};
pub use search::find_search_root;
pub use skipped::SkippedInput;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::SystemTime;

pub struct Workspace {
    inputs: Inputs,
    discovery: Discovery,
    /// Text that an editor has not saved.
    unsaved_files: FxHashMap<PathBuf, String>,
    project: Project,
    /// The paths that `project` was read from, including those that do not exist.
    project_dependencies: FxHashSet<PathBuf>,
    /// The Native Image resources of the dependencies, then those of the linted jars.
    resources: [Vec<ClasspathResource>; 2],
    keywords: TrackedKeywords,
    keyword_matcher: KeywordMatcher,
    program: Program,
    sources: FxHashMap<PathBuf, UnitId>,
    /// Each multi-release variant that the target JDK does not load, with the one that it loads.
    shadowed_sources: BTreeMap<PathBuf, PathBuf>,
    /// What the edits since the last call of `take_invalidation` have invalidated.
    pending_invalidation: Option<Invalidation>,
    last_scan_time: SystemTime,
    is_interrupted: AtomicBool,
}

impl Workspace {
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub fn unsaved_files(&self) -> &FxHashMap<PathBuf, String> {
        &self.unsaved_files
    }

    /// Whether findings in `path` are reported. The rest of its project is read only as context.
    pub fn is_reported(&self, path: &Path) -> bool {
        self.discovery.is_requested(path) && !self.discovery.generated_sources.contains(path)
    }

    pub fn is_reported_class(&self, class: ClassId) -> bool {
        self.program.classes().origin(class).is_application() && self.is_reported(self.program.classes().path(class))
    }

    pub fn find_source_unit(&self, path: &Path) -> Option<UnitId> {
        self.sources.get(path).copied()
    }

    pub fn count_sources(&self) -> usize {
        self.sources.keys().filter(|path| self.is_reported(path)).count()
    }

    /// The discovered build files and those that they reference, which may not exist.
    pub fn list_build_files(&self) -> Vec<PathBuf> {
        self.discovery.list_files(crate::files::FileKind::Build).chain(&self.project_dependencies).cloned().collect()
    }

    /// The reported source files that contain the suppression keyword.
    pub fn list_sources_with_suppression_keyword(&self) -> Vec<&Path> {
        let keyword: Name = scanning::SUPPRESSION_KEYWORD.into();
        let units = self
            .program
            .classes()
            .units()
            .map(|(_, unit)| unit)
            .filter(|unit| unit.source().is_some_and(|source| source.has_keyword(keyword)));
        units.map(|unit| unit.path.as_path()).filter(|path| self.is_reported(path)).collect()
    }

    /// The text that a location's offsets refer to.
    pub fn read_text(&self, path: &Path) -> Option<Cow<'_, str>> {
        match self.find_source_unit(path) {
            Some(unit) => self.program.loader().source_file(unit).map(|file| Cow::from(&file.text)),
            None => Some(decode_text(&self.read_bytes(path).ok()?, clinit_project::get_file_encoding(path)).into()),
        }
    }

    /// The encoding of `path`, unless the file has a byte-order mark.
    pub fn get_encoding(&self, path: &Path) -> &'static Encoding {
        if crate::files::classify_file(path) != Some(crate::files::FileKind::Source) {
            return clinit_project::get_file_encoding(path);
        }
        let declared = || self.project.modules[self.project.find_module(path)?].encoding;
        self.inputs.encoding.or_else(declared).unwrap_or(encoding_rs::UTF_8)
    }

    /// Whether the project may have code that refers to its classes and is not analyzed.
    pub fn has_unanalyzed_sources(&self) -> bool {
        !self.inputs.excludes.is_empty() || !self.discovery.unsupported_sources.is_empty()
    }

    /// A build file's bytes, unsaved changes included.
    pub fn read_bytes(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        read_bytes(&self.unsaved_files, path)
    }

    /// The problems in the inputs. Files are read on demand, so call this after the rules have run.
    pub fn collect_problems(&self) -> Vec<Problem> {
        let mut problems = self.program.collect_problems();
        problems.extend(self.discovery.problems.iter().chain(&self.project.problems).cloned());
        problems.sort_unstable();
        problems.dedup();
        problems
    }
}

/// The content of `path` in the encoding of the file on disk, from `unsaved_files` if an editor has changed it.
fn read_bytes(unsaved_files: &FxHashMap<PathBuf, String>, path: &Path) -> std::io::Result<Vec<u8>> {
    unsaved_files
        .get(path)
        .map_or_else(|| read_file(path), |text| Ok(clinit_project::get_file_encoding(path).encode(text).0.into_owned()))
}
