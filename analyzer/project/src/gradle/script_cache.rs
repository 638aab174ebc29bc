//! The scripts, properties and catalogs that Gradle projects share, each parsed once.

use super::catalog::Catalog;
use super::script::Statement;
use super::settings::Settings;
use super::{catalog, script};
use crate::file_reader::{FileReader, ReadError};
use crate::formats::properties;
use crate::formats::setting::Setting;
use crate::layout::{BUILD_SCRIPTS, SETTINGS_SCRIPTS, get_file_name, get_parent};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// `None` if there is no such file.
pub type ParsedScript = Result<Option<Arc<Vec<Statement>>>, ReadError>;

pub struct ScriptCache<'a> {
    pub files: &'a FileReader<'a>,
    scripts: FxHashMap<&'a Path, ParsedScript>,
    properties: FxHashMap<&'a Path, Result<Option<Vec<Setting>>, ReadError>>,
    catalogs: Vec<&'a Path>,
    /// Precompiled script plugins, with their ids.
    convention_plugins: Vec<(&'a str, &'a Path)>,
}

/// One build: a settings file and its projects.
pub struct GradleBuild {
    pub root: PathBuf,
    pub settings: Settings,
    pub catalog: Catalog,
    pub is_incomplete: bool,
}

impl<'a> ScriptCache<'a> {
    pub fn load(files: &'a FileReader<'a>, paths: &[&'a Path]) -> Self {
        let filter_by_suffix =
            |suffix: &'static str| paths.iter().copied().filter(move |path| get_file_name(path).ends_with(suffix));
        let scripts: Vec<&Path> = filter_by_suffix(".gradle").chain(filter_by_suffix(".gradle.kts")).collect();
        let convention_scripts =
            scripts.iter().filter(|path| path.ancestors().any(|directory| directory.ends_with("src/main")));
        let id = |path: &'a Path| get_file_name(path).trim_end_matches(".kts").trim_end_matches(".gradle");
        let is_build = |path: &&&Path| {
            BUILD_SCRIPTS.contains(&get_file_name(path))
                || path.ancestors().any(|ancestor| ancestor.ends_with("src/main"))
        };
        Self {
            files,
            convention_plugins: convention_scripts.map(|&path| (id(path), path)).collect(),
            scripts: scripts.par_iter().filter(is_build).map(|&path| (path, parse_script_file(files, path))).collect(),
            properties: filter_by_suffix(".properties")
                .map(|path| (get_parent(path), files.parse(path, properties::parse)))
                .collect(),
            catalogs: filter_by_suffix(".toml").collect(),
        }
    }

    pub fn load_build(&self, root: &Path) -> GradleBuild {
        let script = SETTINGS_SCRIPTS.iter().find_map(|name| self.get_script(&root.join(name)).transpose()).transpose();
        let mut is_incomplete = script.is_err();
        let settings = Settings::read(root, &script.ok().flatten().unwrap_or_default());
        let mut catalog = Catalog::default();
        for path in
            self.catalogs.iter().filter(|path| get_parent(path) == root.join("gradle") || get_parent(path) == root)
        {
            match self.files.parse(path, catalog::parse) {
                Ok(entries) => catalog.extend(entries.unwrap_or_default()),
                Err(ReadError) => is_incomplete = true,
            }
        }
        GradleBuild { root: root.to_owned(), settings, catalog, is_incomplete }
    }

    pub fn get_script(&self, path: &Path) -> ParsedScript {
        self.scripts.get(path).cloned().unwrap_or_else(|| parse_script_file(self.files, path))
    }

    /// The build script in `directory`, which settings may name after the directory.
    pub fn find_build_script(&self, directory: &Path) -> Option<PathBuf> {
        let default_script =
            BUILD_SCRIPTS.iter().map(|name| directory.join(name)).find(|path| self.scripts.contains_key(&**path));
        let mut renamed_scripts =
            BUILD_SCRIPTS.iter().map(|name| directory.join(name.replacen("build", get_file_name(directory), 1)));
        default_script.or_else(|| renamed_scripts.find(|path| !matches!(self.files.open(path), Ok(None))))
    }

    pub fn get_properties(&self, directory: &Path) -> Result<&[Setting], ReadError> {
        match self.properties.get(directory) {
            Some(Err(error)) => Err(*error),
            Some(Ok(Some(settings))) => Ok(settings),
            _ => Ok(&[]),
        }
    }

    /// The convention plugin `id` nearest to `from`. The id of a Kotlin plugin starts with its package.
    pub fn find_convention_plugin(&self, id: &str, from: &Path) -> Option<&'a Path> {
        let has_id = |(name, path): &&(&str, &Path)| match id.strip_suffix(name) {
            Some(package) => {
                package.is_empty() || (package.ends_with('.') && get_parent(path).ends_with(package.replace('.', "/")))
            }
            None => false,
        };
        let count_shared_components = |path: &&Path| path.iter().zip(from).take_while(|(a, b)| a == b).count();
        self.convention_plugins.iter().filter(has_id).map(|&(_, path)| path).max_by_key(count_shared_components)
    }
}

fn parse_script_file(files: &FileReader, path: &Path) -> ParsedScript {
    Ok(files.parse(path, script::parse)?.map(Arc::new))
}
