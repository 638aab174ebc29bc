//! The build to resolve.

use crate::layout::BUILD_SCRIPTS;
use crate::project_root::ProjectRootFinder;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub struct ResolutionRequest {
    pub root: PathBuf,
    /// The modules that are linted, relative to `root`. If it is empty, all are.
    pub selected_modules: BTreeSet<PathBuf>,
    pub cache_directory: PathBuf,
}

impl ResolutionRequest {
    /// Selects the modules that contain `paths`, unless one of those has submodules.
    pub fn new<'a>(root: PathBuf, paths: impl Iterator<Item = &'a PathBuf>, cache_directory: PathBuf) -> Self {
        let select_module = |path: &PathBuf| {
            let directory = path.ancestors().find(|directory| has_build_file(directory))?;
            let mut children = directory.read_dir().ok()?.flatten();
            let is_leaf = directory.join("src").is_dir() && !children.any(|child| has_build_file(&child.path()));
            (is_leaf && directory != root).then_some(directory.strip_prefix(&root).ok()?.to_owned())
        };
        let selected_modules = paths.map(select_module).collect::<Option<_>>().unwrap_or_default();
        Self { root, selected_modules, cache_directory }
    }

    pub(super) fn format_write_error(&self, error: &std::io::Error) -> String {
        format!("cannot write to {}: {error}", self.cache_directory.display())
    }
}

/// One request for each build that contains some of `paths`.
pub fn create_resolution_requests(paths: &[PathBuf]) -> Result<Vec<ResolutionRequest>, String> {
    let cache_directory = dirs::cache_dir().ok_or("no cache directory exists for the build model")?.join("clinit-lint");
    let mut paths_by_root: BTreeMap<PathBuf, Vec<&PathBuf>> = BTreeMap::new();
    let mut root_finder = ProjectRootFinder::default();
    paths.iter().for_each(|path| paths_by_root.entry(root_finder.find_root(path)).or_default().push(path));
    let create_request =
        |(root, paths): (_, Vec<_>)| ResolutionRequest::new(root, paths.into_iter(), cache_directory.clone());
    Ok(paths_by_root.into_iter().map(create_request).collect())
}

fn has_build_file(directory: &Path) -> bool {
    BUILD_SCRIPTS.iter().chain(&["pom.xml"]).any(|name| directory.join(name).is_file())
}
