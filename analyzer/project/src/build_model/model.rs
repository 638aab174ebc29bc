//! The data of a build model, and its JSON form.

use super::class_paths::ClassPathIndex;
use crate::layout::{NATIVE_IMAGE_DIRECTORY, is_build_file};
use clinit_text::decode_text;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildModel {
    pub modules: Vec<Arc<ResolvedModule>>,
    pub class_paths: Arc<ClassPathIndex>,
}

#[derive(Deserialize)]
struct Document<Modules> {
    version: u32,
    modules: Modules,
}

/// The paths are canonical, except those of directories that do not exist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResolvedModule {
    pub directory: PathBuf,
    /// The transitive run-time dependencies, without local modules. `None` if the build could not tell.
    pub class_path: Option<Vec<PathBuf>>,
    pub module_dependencies: Vec<PathBuf>,
    pub source_directories: Vec<PathBuf>,
    pub test_source_directories: Vec<PathBuf>,
    pub resource_directories: Vec<PathBuf>,
    pub(crate) encoding: Option<String>,
    /// The plugins and properties that configure images, with parents and profiles applied.
    pub(crate) effective_pom: Option<String>,
    pub(crate) native_images: Option<Vec<GradleBinary>>,
    /// These take precedence over `application.properties`.
    pub(crate) quarkus_properties: BTreeMap<String, String>,
    pub quarkus_deployment_artifacts: Vec<DeploymentArtifact>,
    pub unresolved: Vec<UnresolvedInput>,
    /// What the build files declared when the model was first applied.
    #[serde(skip)]
    pub(super) declared_options: OnceLock<DeclaredOptions>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GradleBinary {
    pub name: String,
    pub main_class: Option<String>,
    pub arguments: Vec<String>,
}

/// The run-time jar of a Quarkus extension, and the jar that contains its build steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeploymentArtifact {
    pub extension: PathBuf,
    pub deployment: PathBuf,
}

/// An artifact or a setting that the build could not resolve.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnresolvedInput {
    pub name: String,
    pub cause: String,
}

impl BuildModel {
    pub fn new(modules: impl IntoIterator<Item = ResolvedModule>) -> Self {
        let modules: Vec<_> = modules.into_iter().map(Arc::new).collect();
        Self {
            class_paths: Arc::new(ClassPathIndex::new(modules.iter().filter_map(|module| module.list_members()))),
            modules,
        }
    }

    /// The modules of the model file at `path`.
    pub fn read_modules(path: &Path) -> Result<Vec<ResolvedModule>, String> {
        let format_error = |cause: String| format!("cannot read the build model {}: {cause}", path.display());
        let bytes = std::fs::read(path).map_err(|error| format_error(error.to_string()))?;
        let text = decode_text(&bytes, encoding_rs::UTF_8);
        let Document { version, modules } = serde_json::from_str::<Document<serde_json::Value>>(&text)
            .map_err(|error| format_error(error.to_string()))?;
        if version != FORMAT_VERSION {
            return Err(format_error(format!(
                "it has version {version}, not {FORMAT_VERSION}; use a plugin and an executable of the same release"
            )));
        }
        let modules = Vec::<ResolvedModule>::deserialize(modules).map_err(|error| format_error(error.to_string()))?;
        modules.into_iter().map(|module| module.canonicalize().map_err(format_error)).collect()
    }

    /// The entries of all class paths, in order. An entry occurs once for each module that has it.
    pub fn list_class_path_entries(&self) -> impl Iterator<Item = &PathBuf> {
        self.modules.iter().flat_map(|module| module.class_path.iter().flatten())
    }

    pub fn list_resource_directories(&self) -> impl Iterator<Item = &PathBuf> {
        self.modules.iter().flat_map(|module| &module.resource_directories)
    }

    /// The Native Image files in the resource directories, which may be generated and thus ignored by git.
    pub(crate) fn list_bundled_files(&self) -> impl Iterator<Item = PathBuf> {
        let directories = self.list_resource_directories().map(|directory| directory.join(NATIVE_IMAGE_DIRECTORY));
        let entries =
            directories.flat_map(|directory| ignore::WalkBuilder::new(directory).standard_filters(false).build());
        entries.flatten().map(ignore::DirEntry::into_path).filter(|path| is_build_file(path))
    }

    /// The model for another checkout of the project. The image options are kept only if `has_same_build_files`.
    pub fn relocate(&self, relocate_path: impl Fn(&Path) -> PathBuf, has_same_build_files: bool) -> Self {
        let relocate_module = |original: &Arc<ResolvedModule>| {
            let mut module = ResolvedModule::clone(original);
            module.declared_options.take();
            module.directory = relocate_path(&original.directory);
            let directories = (module.module_dependencies.iter_mut())
                .chain(&mut module.source_directories)
                .chain(&mut module.test_source_directories)
                .chain(&mut module.resource_directories);
            // No checkout has generated sources, so both share them.
            directories.filter(|path| !original.is_build_output(path)).for_each(|path| *path = relocate_path(path));
            if !has_same_build_files {
                (module.effective_pom, module.native_images) = (None, None);
            }
            module
        };
        Self::new(self.modules.iter().map(relocate_module).filter(|module| module.directory.is_dir()))
    }
}

impl ResolvedModule {
    /// The directory of the module, and the other modules and entries on its class path.
    fn list_members(&self) -> Option<(&Path, impl Iterator<Item = &PathBuf>)> {
        Some((&self.directory, self.class_path.as_ref()?.iter().chain(&self.module_dependencies)))
    }

    fn is_build_output(&self, path: &Path) -> bool {
        ["target", "build"].iter().any(|name| path.starts_with(self.directory.join(name)))
    }

    /// Moves the class path entries that do not exist to [`Self::unresolved`].
    fn canonicalize(mut self) -> Result<Self, String> {
        let directory = dunce::canonicalize(&self.directory)
            .map_err(|error| format!("module directory `{}`: {error}", self.directory.display()))?;
        let original_directory = std::mem::replace(&mut self.directory, directory);
        let roots = (self.source_directories.iter_mut())
            .chain(&mut self.test_source_directories)
            .chain(&mut self.resource_directories);
        // File discovery follows the links below the module itself, to keep their targets in the module.
        for root in roots {
            if let Ok(relative_path) = root.strip_prefix(&original_directory) {
                *root = self.directory.join(relative_path);
            }
        }
        let artifacts =
            self.quarkus_deployment_artifacts.iter_mut().flat_map(|it| [&mut it.extension, &mut it.deployment]);
        for path in artifacts.chain(&mut self.module_dependencies) {
            *path = dunce::canonicalize(&*path).unwrap_or_else(|_| path.clone());
        }
        let mut canonicalize_entry = |entry: &mut PathBuf| {
            let name = entry.display().to_string();
            dunce::canonicalize(&*entry)
                .map(|canonical_path| *entry = canonical_path)
                .map_err(|error| self.unresolved.push(UnresolvedInput { name, cause: error.to_string() }))
                .is_ok()
        };
        self.class_path.iter_mut().for_each(|entries| entries.retain_mut(&mut canonicalize_entry));
        Ok(self)
    }
}

/// Each argument, and each setting as `key=value`, that the build files declare.
pub type DeclaredOptions = BTreeSet<String>;
