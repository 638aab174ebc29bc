//! The settings, and the level that they give each rule.

use super::levels::{Level, Levels, Selector};
use crate::base_revision::BaseRevision;
use crate::{Rule, Severity};
use clinit_database::{Inputs, Workspace};
use clinit_project::GraalVmVersion;
use ignore::gitignore::Gitignore;
use std::path::{Path, PathBuf};

pub const GRAALVM_VERSIONS: [(&str, GraalVmVersion); 9] = [
    ("17", GraalVmVersion::V17),
    ("21", GraalVmVersion::V21),
    ("25", GraalVmVersion::V25),
    ("25.1", GraalVmVersion::V25_1),
    ("25.2", GraalVmVersion::V25_1),
    ("25.3", GraalVmVersion::V25_1),
    ("25.4", GraalVmVersion::V25_1),
    ("25.5", GraalVmVersion::V25_1),
    ("25.6", GraalVmVersion::V25_6),
];

/// The values of `fail-on`.
pub const FAILING_SEVERITIES: [(&str, Option<Severity>); 4] = [
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("note", Some(Severity::Note)),
    ("never", None),
];

#[derive(Clone)]
pub struct Settings {
    /// The file that the settings were read from.
    pub path: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// The revision of `--changed-since`, whose findings are hidden.
    pub base_revision: Option<BaseRevision>,
    /// The minimum severity that fails a run; `None` if none does.
    pub fail_on: Option<Severity>,
    pub(super) inputs: Inputs,
    pub(super) levels: Levels,
    pub(super) overrides: Vec<Override>,
    /// The command line's selection, which takes precedence.
    pub(super) selection: Levels,
}

/// Levels for the files that match `paths`.
#[derive(Clone)]
pub(super) struct Override {
    pub directory: PathBuf,
    /// Relative to `directory`.
    pub paths: Gitignore,
    pub levels: Levels,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            path: None,
            baseline: None,
            base_revision: None,
            fail_on: Some(Severity::Warning),
            inputs: Inputs::default(),
            levels: Levels::default(),
            overrides: Vec::new(),
            selection: Levels::default(),
        }
    }
}

impl Settings {
    pub const FILE_NAME: &str = "clinit-lint.toml";

    /// The nearest settings file at or above an absolute path.
    pub fn find_file(path: &Path) -> Option<PathBuf> {
        path.ancestors().map(|directory| directory.join(Self::FILE_NAME)).find(|file| file.is_file())
    }

    pub fn runs_rule(&self, rule: &Rule, workspace: &Workspace) -> bool {
        self.is_enabled(rule) && rule.applies_to(workspace)
    }

    pub fn build_inputs(&self, paths: Vec<PathBuf>) -> Inputs {
        Inputs { paths, ..self.inputs.clone() }
    }

    /// The same levels for another checkout of the project.
    pub fn relocate(&self, relocate_path: impl Fn(&Path) -> PathBuf) -> Self {
        let mut settings = self.clone();
        settings.overrides.iter_mut().for_each(|it| it.directory = relocate_path(&it.directory));
        settings
    }

    /// These settings without the command line's `--select`, `--ignore` and `--changed-since`.
    pub(crate) fn without_selection(&self) -> Self {
        Self { selection: Default::default(), base_revision: None, ..self.clone() }
    }

    /// Enables only the `selected` rules, if there are any, and disables the `ignored` ones. A rule overrides its
    /// group.
    pub fn select_rules(&mut self, selected: &[Selector], ignored: &[Selector]) {
        let others = (!selected.is_empty()).then_some((Selector::All, Level::Off));
        let selected = selected.iter().map(|&selector| (selector, Level::On));
        let ignored = ignored.iter().map(|&selector| (selector, Level::Off));
        self.selection = Levels(others.into_iter().chain(selected).chain(ignored).collect());
    }

    /// Whether `rule` is enabled for any path.
    pub fn is_enabled(&self, rule: &Rule) -> bool {
        let is_enabled = |level| level != Level::Off;
        self.selection.find_level(rule).map(is_enabled).unwrap_or_else(|| {
            self.levels.find_level(rule).is_none_or(is_enabled)
                || self
                    .overrides
                    .iter()
                    .any(|path_override| path_override.levels.find_level(rule).is_some_and(is_enabled))
        })
    }

    /// The configured severity of a finding at `path`; `None` if `rule` is disabled there.
    pub fn resolve_severity(&self, rule: &Rule, path: &Path, default_severity: Severity) -> Option<Severity> {
        let path_level = self
            .overrides
            .iter()
            .rev()
            .find_map(|path_override| path_override.levels.find_level(rule).filter(|_| path_override.covers(path)));
        let level = match (self.selection.find_level(rule), path_level, self.levels.find_level(rule)) {
            (Some(Level::Off), ..) => Level::Off,
            (_, Some(level), _) => level,
            (Some(_), None, Some(Level::Off)) => Level::On,
            (_, None, level) => level.unwrap_or(Level::On),
        };
        match level {
            Level::Off => None,
            Level::On => Some(default_severity),
            Level::Fixed(severity) => Some(severity),
        }
    }
}

impl Override {
    fn covers(&self, path: &Path) -> bool {
        path.strip_prefix(&self.directory)
            .is_ok_and(|relative_path| self.paths.matched_path_or_any_parents(relative_path, false).is_ignore())
    }
}
