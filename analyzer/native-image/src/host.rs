//! Owns a workspace and the analysis results that outlive its edits.

use crate::analysis::{Analysis, Coverage};
use crate::usage::AnalysisCache;
use clinit_analysis::SummaryProvider;
use clinit_database::{Inputs, Invalidation, TrackedKeywords, Workspace};
use clinit_interpreter::{ApiTable, METADATA_CATEGORIES, SummaryCache, TargetEnvironment};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Dereferences to its workspace for reading. All changes go through [`edit`](Self::edit), which invalidates the caches.
pub struct AnalysisHost {
    /// Shared only with `hazard_analysis`.
    state: Arc<HostState>,
    hazard_analysis: OnceLock<OwnedAnalysis>,
}

struct HostState {
    workspace: Workspace,
    summary_cache: SummaryCache,
    analysis_cache: AnalysisCache,
}

self_cell::self_cell!(
    struct OwnedAnalysis {
        owner: Arc<HostState>,
        #[not_covariant]
        dependent: Analysis,
    }
);

impl AnalysisHost {
    /// See [`Workspace::open`].
    pub fn open(inputs: Inputs) -> Result<Self, String> {
        Self::load(inputs, Workspace::open)
    }

    /// See [`Workspace::open_for_editing`].
    pub fn open_for_editing(inputs: Inputs, unsaved: FxHashMap<PathBuf, String>) -> Result<Self, String> {
        Self::load(inputs, |inputs, keywords| Workspace::open_for_editing(inputs, keywords, unsaved))
    }

    /// Reloads the workspace if `inputs` differ from the current ones, and returns whether they do.
    pub fn set_inputs(&mut self, inputs: Inputs) -> Result<bool, String> {
        let is_changed = inputs != *self.inputs();
        if is_changed {
            *self = Self::open_for_editing(inputs, self.unsaved_files().clone())?;
        }
        Ok(is_changed)
    }

    /// Calls `change`, and then drops the cached results that depend on what it changed.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Workspace) -> T) -> T {
        self.hazard_analysis.take();
        let state = Arc::get_mut(&mut self.state).expect("the only other owner was dropped");
        let result = change(&mut state.workspace);
        let mut drops_all = state.summary_cache.set_environment(describe_environment(&state.workspace));
        if let Some(invalidation) = state.workspace.take_invalidation() {
            state.summary_cache.invalidate(&invalidation);
            drops_all |= matches!(invalidation, Invalidation::All);
        }
        if drops_all {
            state.analysis_cache = AnalysisCache::default();
        }
        result
    }

    pub fn analyze(&self, coverage: Coverage) -> Analysis<'_> {
        self.state.analyze(coverage)
    }

    /// Calls `query` with the analysis for [`Coverage::Hazards`], which is computed once between edits.
    pub fn with_hazard_analysis<T>(&self, query: impl FnOnce(&Analysis) -> T) -> T {
        let analyze = || OwnedAnalysis::new(Arc::clone(&self.state), |state| state.analyze(Coverage::Hazards));
        self.hazard_analysis.get_or_init(analyze).with_dependent(|_, analysis| query(analysis))
    }

    #[tracing::instrument(name = "load_workspace", skip_all)]
    fn load(
        inputs: Inputs,
        open: impl FnOnce(Inputs, TrackedKeywords) -> Result<Workspace, String>,
    ) -> Result<Self, String> {
        let table =
            ApiTable::parse(&inputs.apis).map_err(|(line, message)| format!("line {line} of `apis`: {message}"))?;
        let workspace = open(inputs, collect_keywords(&table))?;
        let mut summary_cache = SummaryCache::new(table);
        summary_cache.set_environment(describe_environment(&workspace));
        let state = Arc::new(HostState { workspace, summary_cache, analysis_cache: AnalysisCache::default() });
        Ok(Self { state, hazard_analysis: OnceLock::new() })
    }
}

impl HostState {
    fn analyze(&self, coverage: Coverage) -> Analysis<'_> {
        Analysis::new(SummaryProvider::new(&self.workspace, &self.summary_cache), &self.analysis_cache, coverage)
    }
}

impl Deref for AnalysisHost {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.state.workspace
    }
}

fn describe_environment(workspace: &Workspace) -> TargetEnvironment {
    let java_version = workspace.inputs().overrides.graalvm.get_java_version();
    let mut builder_properties: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (key, value) in workspace.project().images.iter().flat_map(|image| &image.system_properties) {
        builder_properties.entry(key.clone()).or_default().push(value.clone());
    }
    // The sources of a build have dependencies, which only a class path supplies.
    let lacks_dependencies =
        workspace.inputs().classpath.is_empty() && workspace.list_build_files().iter().any(|path| path.is_file());
    TargetEnvironment { java_version, is_class_path_complete: !lacks_dependencies, builder_properties }
}

fn collect_keywords(table: &ApiTable) -> TrackedKeywords {
    let mut keywords = TrackedKeywords::default();
    for (category, keyword) in table.list_tracked_keywords() {
        let is_metadata = METADATA_CATEGORIES.contains(&category);
        if is_metadata { &mut keywords.native_image_only } else { &mut keywords.unconditional }.push(keyword.into());
    }
    keywords
}
