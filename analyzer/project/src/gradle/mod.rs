//! Reads Gradle builds without running them.

mod catalog;
mod evaluation;
mod lexer;
mod script;
mod script_cache;
mod settings;
mod values;

use crate::file_reader::FileReader;
use crate::layout::{BUILD_SCRIPTS, SETTINGS_SCRIPTS, get_file_name, get_parent};
use crate::module_descriptor::ModuleDescriptor;
use rayon::prelude::*;
pub use script::parse as parse_script;
use script_cache::{GradleBuild, ScriptCache};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub fn read_modules(files: &FileReader, paths: &[&Path]) -> Vec<ModuleDescriptor> {
    let scripts = ScriptCache::load(files, paths);
    let directories = |names: [&str; 2]| -> BTreeSet<&Path> {
        paths.iter().filter(|path| names.contains(&get_file_name(path))).map(|path| get_parent(path)).collect()
    };
    let mut gradle_builds: Vec<GradleBuild> =
        directories(SETTINGS_SCRIPTS).into_iter().map(|root| scripts.load_build(root)).collect();
    let mut known_directories: BTreeSet<PathBuf> =
        gradle_builds.iter().flat_map(|gradle_build| gradle_build.settings.projects.values().cloned()).collect();
    for directory in directories(BUILD_SCRIPTS) {
        if known_directories.insert(directory.to_owned()) {
            // Settings may compute their projects, so a build script below their root counts as a project.
            match gradle_builds.iter_mut().rfind(|gradle_build| {
                directory.starts_with(&gradle_build.root) && !directory.iter().any(|name| name == "buildSrc")
            }) {
                Some(gradle_build) => gradle_build.settings.add_unlisted_project(&gradle_build.root, directory),
                None => gradle_builds.push(scripts.load_build(directory)),
            }
        }
    }
    let projects: Vec<_> = gradle_builds
        .iter()
        .flat_map(|gradle_build| gradle_build.settings.projects.keys().map(move |name| (gradle_build, name)))
        .collect();
    projects
        .into_par_iter()
        .map(|(gradle_build, name)| evaluation::evaluate_project(&scripts, gradle_build, name))
        .collect()
}

/// The directories of the projects and builds that the settings script in `directory` includes.
pub fn list_module_directories(files: &FileReader, directory: &Path) -> Vec<PathBuf> {
    ScriptCache::load(files, &[]).load_build(directory).settings.listed_directories
}
