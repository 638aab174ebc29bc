//! Caches a build model until the build configuration changes.

use super::request::ResolutionRequest;
use crate::atomic_write::write_atomically;
use crate::build_model::ResolvedModule;
use crate::layout::{BuildFileKind, classify_build_file, is_copy_or_fixture};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Gradle's configuration and build logic, relative to the project root.
const GRADLE_CONFIGURATION: [&str; 3] = ["gradle", "buildSrc/src", "build-logic/src"];
const GRADLE_USER_CONFIGURATION: [&str; 4] = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];
const ENVIRONMENT_PREFIXES: [&str; 5] = ["MAVEN_ARGS", "MAVEN_OPTS", "GRADLE_OPTS", "ORG_GRADLE_PROJECT_", "JAVA_HOME"];

pub struct CacheEntry {
    path: PathBuf,
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Content {
    fingerprint: String,
    /// The jars and source directories that existed when it was written. A clean build deletes generated ones.
    required_paths: BTreeSet<PathBuf>,
    modules: Vec<ResolvedModule>,
}

impl CacheEntry {
    pub fn new(request: &ResolutionRequest, build_files: &[PathBuf]) -> Self {
        let variables: BTreeSet<_> = std::env::vars_os()
            .filter(|(name, _)| ENVIRONMENT_PREFIXES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)))
            .collect();
        let inputs = list_resolution_inputs(&request.root, build_files);
        let fingerprint = compute_digest((env!("CARGO_PKG_VERSION"), inputs, variables));
        Self { path: get_entry_path(request), fingerprint }
    }

    pub fn read(&self) -> Option<Vec<ResolvedModule>> {
        let content = read_content(&self.path)?;
        // A failure to resolve may be transient.
        let is_valid = content.modules.iter().all(|module| module.unresolved.is_empty())
            && content.fingerprint == self.fingerprint
            && content.required_paths.iter().all(|path| path.exists());
        is_valid.then_some(content.modules)
    }

    pub fn write(&self, modules: &[ResolvedModule]) -> io::Result<()> {
        let paths = modules.iter().flat_map(|module| {
            let deployment_jars = module.quarkus_deployment_artifacts.iter().map(|artifact| &artifact.deployment);
            module.class_path.iter().flatten().chain(&module.source_directories).chain(deployment_jars)
        });
        let required_paths = paths.filter(|path| path.exists()).cloned().collect();
        let content = Content { fingerprint: self.fingerprint.clone(), required_paths, modules: modules.to_vec() };
        let mut directory_builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut directory_builder, 0o700);
        directory_builder.recursive(true).create(self.path.with_file_name(""))?;
        write_atomically(&self.path, &serde_json::to_vec(&content)?)
    }
}

/// The cached modules of `request`, however old they are.
pub fn read_modules(request: &ResolutionRequest) -> Option<Vec<ResolvedModule>> {
    Some(read_content(&get_entry_path(request))?.modules)
}

fn read_content(path: &Path) -> Option<Content> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// The model has options from plugin configurations, so each entry has a private directory.
fn get_entry_path(request: &ResolutionRequest) -> PathBuf {
    let digest = compute_digest((&request.root, &request.selected_modules));
    request.cache_directory.join(format!("model-{digest}/model.json"))
}

/// The content of each file that the build model of `root` depends on.
pub fn list_resolution_inputs(root: &Path, build_files: &[PathBuf]) -> BTreeMap<PathBuf, Vec<u8>> {
    // An unclassified file was referenced by another, as a parent POM with a custom name is.
    let affects_resolution = |path: &&PathBuf| {
        classify_build_file(path).is_none_or(|role| {
            matches!(role, BuildFileKind::Pom | BuildFileKind::Gradle)
                && !path.strip_prefix(root).is_ok_and(|relative_path| is_copy_or_fixture(relative_path, role))
        })
    };
    let build_files = build_files.iter().filter(affects_resolution);
    let lock_files = build_files.clone().filter(|path| classify_build_file(path) == Some(BuildFileKind::Gradle));
    let lock_files = lock_files.map(|path| path.with_file_name("gradle.lockfile"));
    let paths: BTreeSet<PathBuf> =
        build_files.cloned().chain(lock_files).chain(list_tool_configuration(root)).collect();
    paths
        .into_iter()
        .filter(|path| path.is_file())
        .filter_map(|path| Some((path.clone(), fs::read(path).ok()?)))
        .collect()
}

/// The files besides build scripts and POMs that Maven and Gradle read when they resolve dependencies.
fn list_tool_configuration(root: &Path) -> impl Iterator<Item = PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let gradle_home = std::env::var_os("GRADLE_USER_HOME").map_or_else(|| home.join(".gradle"), PathBuf::from);
    let paths = (root.ancestors().map(|directory| directory.join(".mvn")))
        .chain([home.join(".m2/settings.xml")])
        .chain(GRADLE_CONFIGURATION.map(|name| root.join(name)))
        .chain(GRADLE_USER_CONFIGURATION.map(|name| gradle_home.join(name)));
    let entries = paths
        .flat_map(|path| ignore::WalkBuilder::new(path).standard_filters(false).filter_entry(is_not_output).build());
    entries.flatten().map(ignore::DirEntry::into_path)
}

/// An included build below `gradle/` writes to these on every run, and the Maven wrapper downloads its jar.
fn is_not_output(entry: &ignore::DirEntry) -> bool {
    !["build", ".gradle", ".kotlin", "maven-wrapper.jar", ".develocity"].iter().any(|name| entry.file_name() == *name)
}

pub fn compute_digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
