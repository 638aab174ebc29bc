//! A module of a project.

use crate::build_model::model::ResolvedModule;
use crate::layout::is_test_source;
use crate::render::ArgumentSetting;
use encoding_rs::Encoding;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A Maven module, a Gradle project, or a directory or jar with no build file.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub directory: PathBuf,
    pub name: String,
    /// The indices of its transitive local run-time dependencies, in ascending order.
    pub dependencies: Vec<usize>,
    pub encoding: Option<&'static Encoding>,
    /// The test source directories that the build declares.
    pub test_directories: Vec<PathBuf>,
    /// The other Java source directories that the build declares.
    pub source_directories: Vec<PathBuf>,
    /// The directories of the modules and included builds that it lists.
    pub submodule_directories: Vec<PathBuf>,
    /// The Quarkus setting that new `native-image` arguments belong in. `None` if it cannot be reproduced as text.
    pub quarkus_arguments: Option<ArgumentSetting>,
    /// Its entry in the build model, if there is one.
    pub resolved: Option<Arc<ResolvedModule>>,
    /// Its build shows that it is in no native image: Android, a `war` or `ear`, or Quarkus with the native build off.
    pub rules_out_native_image: bool,
}

impl Module {
    /// The `native-image.properties` to create if the module has no other file for options.
    pub(crate) fn get_default_options_file(&self) -> PathBuf {
        let name = self.name.replace(|character: char| !character.is_alphanumeric() && character != '-', "_");
        let resources = self.directory.join("src/main/resources").join(crate::layout::NATIVE_IMAGE_DIRECTORY);
        resources.join(name).join("native-image.properties")
    }

    pub(crate) fn is_test(&self, path: &Path) -> bool {
        path.strip_prefix(&self.directory).is_ok_and(is_test_source)
            || self.test_directories.iter().any(|directory| path.starts_with(directory))
    }
}
