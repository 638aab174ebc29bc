//! One workspace folder of the editor, linted as `clinit-lint DIRECTORY` would.

use crate::dependencies::CachedDependencies;
use crate::documents::Documents;
use crate::panics::catch_panic;
use clinit_database::resolve_symlinks;
use clinit_native_image::AnalysisHost;
use clinit_rules::fix::{FileChange, Fixer, VerificationLimit};
use clinit_rules::{Baseline, Finding, Settings, Severity};
use clinit_text::Problem;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// A large cycle has hundreds of candidate fixes, and the menu must open before all are verified.
const QUICK_FIX_LIMIT: VerificationLimit = VerificationLimit::PercentOfLint(600);

pub struct WorkspaceRoot {
    /// Canonical, like every path in the analysis.
    pub path: PathBuf,
    /// The path that the client uses, which may contain symbolic links.
    pub client_path: PathBuf,
    /// Without a workspace folder, `path` is an open file, and these are the other open files of its project.
    pub sibling_files: Vec<PathBuf>,
    pub settings: Settings,
    /// The path and text of the settings file, valid or not.
    pub settings_file: Option<(PathBuf, String)>,
    baseline: Option<Baseline>,
    pub dependencies: CachedDependencies,
    /// An error in the settings or the baseline. The last valid ones still apply.
    pub configuration_error: Option<Problem>,
    /// `None` before the first scan and after a failure. The next change retries.
    pub workspace: Option<AnalysisHost>,
    pub findings: Vec<Finding>,
    /// The indices of the findings whose fixes have been verified.
    verified_findings: FxHashSet<usize>,
    /// The inputs that the last lint could not fully read.
    pub problems: Vec<Problem>,
    pub needs_lint: bool,
}

/// The changes since the last update.
#[derive(Default)]
pub struct PendingChanges {
    /// The documents that were opened, edited or closed.
    pub edited_paths: Vec<PathBuf>,
    pub modified_paths: Vec<PathBuf>,
    /// Set by a save, because not every editor watches files, and none watches those outside its workspace folders.
    pub needs_rescan: bool,
    /// The client reports the changes inside its workspace folders, so a rescan skips those.
    pub has_file_watcher: bool,
}

impl WorkspaceRoot {
    pub fn new(client_path: PathBuf) -> Self {
        let (settings, settings_file, baseline, configuration_error, workspace, findings, needs_lint) =
            Default::default();
        Self {
            path: resolve_symlinks(&client_path),
            client_path,
            sibling_files: Vec::new(),
            settings,
            settings_file,
            verified_findings: FxHashSet::default(),
            problems: Vec::new(),
            baseline,
            dependencies: CachedDependencies::default(),
            configuration_error,
            workspace,
            findings,
            needs_lint,
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        path.starts_with(&self.path) || self.sibling_files.iter().any(|file| file == path)
    }

    /// Stops reporting on the closed file at `path`. Returns whether this root still has files to report on.
    pub fn remove_file(&mut self, path: &Path) -> bool {
        self.sibling_files.retain(|file| file != path);
        if self.path == path {
            let Some(sibling) = self.sibling_files.pop() else { return false };
            (self.path, self.client_path) = (sibling.clone(), sibling);
        }
        true
    }

    pub fn apply_changes(&mut self, changes: &PendingChanges, documents: &Documents) -> Result<(), String> {
        // A requested path that does not exist would fail the whole project.
        self.sibling_files.retain(|file| file.exists());
        if !self.sibling_files.is_empty() && !self.path.exists() {
            self.remove_file(&self.path.clone());
        }
        let has_edited_settings = changes.edited_paths.iter().any(|path| path.ends_with(Settings::FILE_NAME));
        if self.workspace.is_none() || has_edited_settings || changes.needs_rescan || !changes.modified_paths.is_empty()
        {
            self.configuration_error = self.load_configuration(documents).err();
        }
        let has_modified_build_file = changes.modified_paths.iter().any(|path| clinit_project::is_build_file(path));
        if self.workspace.is_none() || changes.needs_rescan || has_modified_build_file {
            self.dependencies.load(&self.path, self.list_build_files().as_deref());
        }
        let mut inputs =
            self.settings.build_inputs([&self.path].into_iter().chain(&self.sibling_files).cloned().collect());
        inputs.overrides.build_model.clone_from(&self.dependencies.model);
        let get_text = |path: &Path| documents.get(path)?.get_overlay_text();
        let Some(mut workspace) = self.workspace.take() else {
            let unsaved = documents.keys().filter_map(|path| Some((path.clone(), get_text(path)?)));
            self.findings.clear();
            self.workspace = Some(catch_panic(|| AnalysisHost::open_for_editing(inputs, unsaved.collect()))??);
            self.dependencies.load(&self.path, self.list_build_files().as_deref());
            self.needs_lint = true;
            return Ok(());
        };
        let result = catch_panic(|| -> Result<bool, String> {
            let has_new_paths = workspace.edit(|workspace| workspace.set_paths(inputs.paths.clone()))?;
            let has_new_inputs = has_new_paths | workspace.set_inputs(inputs)?;
            workspace.edit(|workspace| {
                let mut is_changed = has_new_inputs;
                for path in &changes.edited_paths {
                    is_changed |= workspace.set_text(path, get_text(path))?;
                }
                is_changed |= workspace.refresh(&changes.modified_paths)?;
                Ok(is_changed
                    | match (changes.needs_rescan, changes.has_file_watcher) {
                        (false, _) => false,
                        (true, true) => workspace.rescan_outside(&self.path)?,
                        (true, false) => workspace.rescan()?,
                    })
            })
        });
        match result {
            Ok(Ok(is_changed)) => {
                self.needs_lint |= is_changed;
                self.workspace = Some(workspace);
                Ok(())
            }
            // The workspace may be partially updated, so it is reloaded.
            _ => self.apply_changes(changes, documents),
        }
    }

    fn load_configuration(&mut self, documents: &Documents) -> Result<(), Problem> {
        let mut files = self.path.ancestors().map(|directory| directory.join(Settings::FILE_NAME));
        let file = files.find(|file| documents.contains_key(file) || file.is_file());
        let text = file.as_ref().map(|file| match documents.get(file) {
            Some(document) => Ok(document.text.trim_start_matches('\u{feff}').to_owned()),
            None => clinit_rules::read_text(file),
        });
        let settings_file = file.zip(text.transpose()?);
        self.needs_lint |= std::mem::replace(&mut self.settings_file, settings_file) != self.settings_file;
        let parse_settings = |(file, text): &(PathBuf, String)| Settings::parse(text, file);
        self.settings = self.settings_file.as_ref().map(parse_settings).transpose()?.unwrap_or_default();
        let baseline = self.settings.baseline.as_deref().map(Baseline::read).transpose()?;
        self.needs_lint |= std::mem::replace(&mut self.baseline, baseline) != self.baseline;
        Ok(())
    }

    /// The findings, and the inputs that could not be fully read.
    pub fn lint(&self) -> (Vec<Finding>, Vec<Problem>) {
        let lint_workspace = |workspace| clinit_rules::lint(workspace, &self.settings, self.baseline.as_ref()).findings;
        self.workspace
            .as_ref()
            .map(|workspace| (lint_workspace(workspace), workspace.collect_problems()))
            .unwrap_or_default()
    }

    pub fn list_build_files(&self) -> Option<Vec<PathBuf>> {
        Some(self.workspace.as_ref()?.list_build_files())
    }

    pub fn set_lint_result(&mut self, findings: Vec<Finding>, problems: Vec<Problem>) {
        (self.findings, self.problems, self.needs_lint) = (findings, problems, false);
        self.verified_findings.clear();
    }

    /// Attaches their fixes to the findings at `indices`, once per lint.
    pub fn verify_fixes(
        &mut self,
        indices: impl Iterator<Item = usize>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(), String> {
        let indices: FxHashSet<usize> = indices.filter(|index| !self.verified_findings.contains(index)).collect();
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        let findings = self.findings.iter_mut().enumerate().filter(|(index, _)| indices.contains(index));
        let fixer = Fixer { settings: &self.settings, baseline: self.baseline.as_ref(), is_cancelled };
        fixer.attach_fixes(workspace, findings.map(|(_, finding)| finding).collect(), QUICK_FIX_LIMIT)?;
        if !is_cancelled() {
            self.verified_findings.extend(indices);
        }
        Ok(())
    }

    /// The changes that the safe fixes of the errors and warnings in `path` make.
    pub fn fix_file(&mut self, path: &Path, is_cancelled: &dyn Fn() -> bool) -> Result<Vec<FileChange>, String> {
        let has_findings = self.findings.iter().any(|finding| finding.location.path == path);
        let Some(workspace) = self.workspace.as_mut().filter(|_| has_findings) else { return Ok(Vec::new()) };
        let fixer = Fixer { settings: &self.settings, baseline: self.baseline.as_ref(), is_cancelled };
        Ok(fixer.fix_all(workspace, Severity::Warning, false, Some(path))?.changes)
    }

    pub fn set_interrupted(&self, is_interrupted: bool) {
        self.workspace.iter().for_each(|workspace| workspace.set_interrupted(is_interrupted));
    }
}
