//! Analyzes the base revision of `--changed-since` in a temporary checkout, with the working tree's settings.

use crate::load::LoadedProject;
use crate::{git, terminal};
use clinit_database::Inputs;
use clinit_native_image::AnalysisHost;
use clinit_project::create_resolution_requests;
use clinit_project::{BuildModel, ProjectRootFinder, extract_modules, list_resolution_inputs};
use clinit_rules::{BaseRevision, collect_base_revision};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Maps the paths of the working tree to those of the checkout.
struct Checkout {
    repository: PathBuf,
    directory: PathBuf,
}

/// `may_run_build` allows resolving the dependencies of `revision`.
pub fn analyze_base_revision(
    loaded: &LoadedProject,
    revision: &str,
    may_run_build: bool,
) -> Result<BaseRevision, String> {
    let current = &*loaded.workspace;
    let Some(first_path) = current.inputs().paths.first() else { return Ok(BaseRevision::default()) };
    let repository = git::find_repository_root(first_path)
        .ok_or_else(|| format!("--changed-since needs a git repository, and {} is in none", first_path.display()))?;
    let commit = git::resolve_commit(repository, revision)?;
    let format_error =
        |error: std::io::Error| format!("cannot create a directory for the revision `{revision}`: {error}");
    let temp_directory = tempfile::Builder::new().prefix("clinit-lint-").tempdir().map_err(format_error)?;
    // A module with no build file takes its name from its directory.
    let directory = dunce::canonicalize(temp_directory.path())
        .map_err(format_error)?
        .join(repository.file_name().unwrap_or_default());
    git::export_commit(repository, &commit, &directory)
        .map_err(|cause| format!("cannot check out `{revision}`: {cause}"))?;
    let checkout = Checkout { repository: repository.to_owned(), directory };

    let mut inputs = checkout.relocate_inputs(current.inputs());
    let mut base = AnalysisHost::open_for_editing(inputs.clone(), Default::default())?;
    let has_same_build_files = checkout.read_build_configuration(current) == checkout.read_build_configuration(&base);
    if !has_same_build_files && may_run_build {
        inputs.overrides.build_model = Some(resolve_base_model(&inputs.paths, revision));
    } else {
        if !has_same_build_files && loaded.has_classpath {
            terminal::print_warning(&format!(
                "the build files differ from those of `{revision}`, but both were analyzed with the current class path; \
                 pass --resolve-dependencies to report what a dependency change adds"
            ));
        }
        let model = current.inputs().overrides.build_model.as_ref();
        inputs.overrides.build_model =
            model.map(|model| model.relocate(|path| checkout.relocate(path), has_same_build_files));
    }
    base.set_inputs(inputs)?;
    Ok(collect_base_revision(&base, &loaded.settings.relocate(|path| checkout.relocate(path))))
}

/// What does not resolve in the base revision has no findings there, so its current findings count as new.
fn resolve_base_model(paths: &[PathBuf], revision: &str) -> BuildModel {
    let warn = |cause: &str| {
        terminal::print_warning(&format!(
            "findings in dependencies may not be new, since `{revision}` did not resolve: {cause}"
        ));
    };
    let requests = create_resolution_requests(paths).inspect_err(|cause| warn(cause)).unwrap_or_default();
    let results = requests.iter().map(|request| extract_modules(request).inspect_err(|cause| warn(cause)));
    let model = BuildModel::new(results.flatten().flatten());
    let unresolved: BTreeSet<_> = model.modules.iter().flat_map(|module| &module.unresolved).collect();
    unresolved.iter().for_each(|input| warn(&format!("{}: {}", input.name, input.cause)));
    model
}

impl Checkout {
    fn relocate(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.repository)
            .map_or_else(|_| path.to_owned(), |relative_path| self.directory.join(relative_path).components().collect())
    }

    /// Names whole projects, since a file may have moved into one of the current paths.
    fn relocate_inputs(&self, current: &Inputs) -> Inputs {
        let mut root_finder = ProjectRootFinder::default();
        let mut relocate_path = |path: &PathBuf| {
            let is_compiled = path.is_file() && path.extension().is_none_or(|extension| extension != "java");
            let relocated = self.relocate(&if is_compiled { path.clone() } else { root_finder.find_root(path) });
            Some(relocated).filter(|relocated| relocated.starts_with(&self.directory) && relocated.exists())
        };
        let paths = current.paths.iter().map(|path| relocate_path(path).unwrap_or_else(|| self.directory.clone()));
        let relocate_entry =
            |entry: &PathBuf| Some(self.relocate(entry)).filter(|path| path.exists()).unwrap_or_else(|| entry.clone());
        let mut inputs = current.clone();
        inputs.paths = Vec::from_iter(BTreeSet::from_iter(paths));
        inputs.classpath = current.classpath.iter().map(relocate_entry).collect();
        inputs.excludes_base = self.relocate(&current.excludes_base);
        inputs.overrides.build_model = None;
        inputs
    }

    /// The repository's files that determine the build model of `host`, keyed by their relative paths.
    fn read_build_configuration(&self, host: &AnalysisHost) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut root_finder = ProjectRootFinder::default();
        let roots: BTreeSet<PathBuf> = host.inputs().paths.iter().map(|path| root_finder.find_root(path)).collect();
        let build_files = host.list_build_files();
        let files = roots.iter().flat_map(|root| list_resolution_inputs(root, &build_files));
        let to_relative = |(path, content): (PathBuf, Vec<u8>)| {
            let relative_path =
                [&self.directory, &self.repository].iter().find_map(|root| path.strip_prefix(root).ok())?;
            Some((relative_path.to_owned(), content))
        };
        files.filter_map(to_relative).collect()
    }
}
