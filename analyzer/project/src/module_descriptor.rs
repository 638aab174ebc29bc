//! The build tool's description of one module, from which images are assembled.

use crate::edit::InsertionPoint;
use crate::formats::setting::Setting;
use crate::image::Framework;
use crate::layout::get_file_name;
use crate::module::Module;
use crate::resources::Resources;
use crate::spanned_string::{Span, SpannedString};
use clinit_text::Problem;
use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub struct ModuleDescriptor {
    pub module: Module,
    /// The directories of the local modules that are its direct run-time dependencies.
    pub dependency_directories: Vec<PathBuf>,
    /// The group and artifact of its dependencies, parents and plugins.
    pub libraries: Vec<(String, String)>,
    pub builds: Vec<ImageBuild>,
    /// The artifact id of each declared dependency.
    pub dependency_declarations: Vec<SpannedString>,
    pub resources: Resources,
    /// Why a parent POM that may configure the image build was not read.
    pub missing_parent: Option<Problem>,
    /// The Maven profile `native`, which makes the Quarkus plugin build an image.
    pub native_profile: Option<Span>,
    pub quarkus_plugin: Option<PluginApplication>,
    /// Quarkus settings with lower and higher precedence than the configuration files.
    pub default_settings: Vec<Setting>,
    pub overriding_settings: Vec<Setting>,
    /// The version of the Helidon application parent.
    pub helidon_version: Option<String>,
    pub is_aggregator: bool,
    /// A file that configures the module could not be read.
    pub is_incomplete: bool,
    pub mentions_native_image: bool,
}

impl ModuleDescriptor {
    pub fn new(directory: &Path) -> Self {
        let module =
            Module { directory: directory.to_owned(), name: get_file_name(directory).to_owned(), ..Module::default() };
        Self { module, ..Self::default() }
    }

    pub fn detect_framework(&self) -> Option<Framework> {
        // Other `io.quarkus.*` groups hold plain libraries, such as Qute.
        let is_quarkus =
            |group: &str| matches!(group, "io.quarkus" | "io.quarkus.platform") || group.starts_with("io.quarkiverse");
        if self.libraries.iter().any(|(group, _)| is_quarkus(group)) {
            return Some(Framework::Quarkus);
        }
        let groups = [
            ("io.micronaut", Framework::Micronaut),
            ("io.helidon", Framework::Helidon),
            ("org.springframework.boot", Framework::Spring),
        ];
        let uses_group = |prefix: &str| self.libraries.iter().any(|(group, _)| group.starts_with(prefix));
        groups.into_iter().find(|(prefix, _)| uses_group(prefix)).map(|(_, framework)| framework)
    }

    /// The conventional directory, then those that the build declares.
    pub fn list_resource_directories(&self) -> Vec<PathBuf> {
        let conventional = self.module.directory.join("src/main/resources");
        let resolved = self.module.resolved.iter().flat_map(|module| &module.resource_directories);
        let declared = self
            .resources
            .directories
            .iter()
            .chain(resolved.filter(|it| !self.resources.directories.contains(it)))
            .filter(|&directory| *directory != conventional)
            .cloned();
        std::iter::once(conventional.clone()).chain(declared).collect()
    }
}

/// How a plugin is applied to a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PluginApplication {
    #[default]
    Direct,
    /// Through shared configuration. The module is an application only if no other module depends on it.
    Shared,
    /// By a framework plugin, whether or not an image is built.
    Implicit,
}

/// One invocation of `native-image`.
#[derive(Debug, Default)]
pub struct ImageBuild {
    pub name: Option<String>,
    pub plugin_application: PluginApplication,
    pub declaration: Option<Span>,
    pub arguments: Vec<SpannedString>,
    pub main_class: Option<String>,
    pub is_quarkus: bool,
    /// A GraalVM build plugin applies the shared metadata repository.
    pub uses_metadata_repository: bool,
    /// `arguments` are the builder's complete input.
    pub is_argument_file: bool,
    /// The base of relative paths in `arguments`, if it is not the module's directory.
    pub working_directory: Option<PathBuf>,
    /// Why `arguments` may differ from those of the actual build.
    pub ambiguity: Option<Problem>,
    pub insertion_point: Option<InsertionPoint>,
}
