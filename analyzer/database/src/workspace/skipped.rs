//! The inputs that an analysis leaves out, each with its cause.

use super::Workspace;
use crate::files::{self, Language};
use clinit_project::UnresolvedInput;
use clinit_text::Problem;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkippedInput {
    /// An initializer that exceeded a limit of the interpreter, and was over-approximated from there on.
    IncompleteInitializer { class: String, path: PathBuf, limit: &'static str },
    /// No class of the file or directory was loaded.
    UnreadableFile(Problem),
    /// The file was loaded, but a syntax error, a damaged entry or a limit leaves part of it out.
    PartiallyAnalyzedFile(Problem),
    /// A build file or one of its values could not be read or evaluated.
    BuildConfiguration(Problem),
    /// The source files of one module in a language other than Java.
    UnsupportedSources { directory: PathBuf, language: Language, file_count: usize },
    /// A symbolic link or declared directory whose target is outside the project and was not searched.
    ExternalDirectory(PathBuf),
    /// A multi-release variant that other classes do not resolve to, because the target JDK loads `selected_path`.
    ShadowedSource { path: PathBuf, selected_path: PathBuf },
    /// The deployment `artifact` of the Quarkus extension at `path` is not available.
    QuarkusDeployment { path: PathBuf, artifact: String },
    /// What the build tool could not resolve for the module in `directory`.
    Unresolved { directory: PathBuf, input: UnresolvedInput },
    /// An image is built, but no class path was given.
    Dependencies,
}

impl SkippedInput {
    pub fn get_problem(&self) -> Option<&Problem> {
        match self {
            Self::UnreadableFile(problem)
            | Self::PartiallyAnalyzedFile(problem)
            | Self::BuildConfiguration(problem) => Some(problem),
            _ => None,
        }
    }
}

impl Workspace {
    /// What discovery and loading left out. Files are read on demand, so call this after the analysis.
    pub fn list_skipped_inputs(&self) -> Vec<SkippedInput> {
        let discovery = &self.discovery;
        let mut skipped = self.classify_problems();
        let mut file_counts: BTreeMap<(&Path, Language), usize> = BTreeMap::new();
        for (path, language) in discovery.unsupported_sources.iter().filter(|(path, _)| self.is_reported(path)) {
            let directory =
                self.project.find_module(path).map_or(path, |module| &self.project.modules[module].directory);
            *file_counts.entry((directory, *language)).or_default() += 1;
        }
        skipped.extend(file_counts.into_iter().map(|((directory, language), file_count)| {
            SkippedInput::UnsupportedSources { directory: directory.to_owned(), language, file_count }
        }));
        for module in self.inputs.overrides.build_model.iter().flat_map(|model| &model.modules) {
            let inputs = module.unresolved.iter().cloned();
            skipped.extend(inputs.map(|input| SkippedInput::Unresolved { directory: module.directory.clone(), input }));
        }
        let is_external = |path: &&PathBuf| {
            (self.is_reported(path) || !discovery.is_in_scope(path))
                && !discovery.is_in_scope(&files::resolve_symlinks(path))
        };
        let external_directories = discovery.unvisited_directories.iter().filter(is_external);
        skipped.extend(external_directories.cloned().map(SkippedInput::ExternalDirectory));
        let shadowed_sources = self.shadowed_sources.iter().filter(|(path, _)| self.is_reported(path));
        skipped.extend(shadowed_sources.map(|(path, selected_path)| SkippedInput::ShadowedSource {
            path: path.clone(),
            selected_path: selected_path.clone(),
        }));
        skipped
    }

    fn classify_problems(&self) -> Vec<SkippedInput> {
        let problems = self.collect_problems();
        if problems.is_empty() {
            return Vec::new();
        }
        let loaded_paths: FxHashSet<_> =
            self.program.classes().units().map(|(_, unit)| unit.path.as_os_str()).collect();
        let classify_problem = |problem: Problem| {
            if self.project.problems.binary_search(&problem).is_ok() {
                SkippedInput::BuildConfiguration(problem)
            } else if loaded_paths.contains(problem.path.as_os_str()) {
                SkippedInput::PartiallyAnalyzedFile(problem)
            } else {
                SkippedInput::UnreadableFile(problem)
            }
        };
        problems.into_iter().map(classify_problem).collect()
    }
}
