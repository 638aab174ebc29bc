//! A native image and the options that it is built with.

use crate::edit::InsertionPoint;
use crate::file_reader::ReadFile;
use crate::init_entry::InitEntry;
use crate::metadata::ReachabilityMetadata;
use crate::render::{ArgumentSetting, OptionSyntax};
use clinit_text::{FileEdit, Location};
use std::path::PathBuf;

/// The native image of an application, or the options that a library contributes to images.
#[derive(Clone, Debug)]
pub struct Image {
    pub name: String,
    /// The module that builds it.
    pub module: usize,
    /// The indices of the modules whose classes it contains, in ascending order.
    pub modules: Vec<usize>,
    pub policy_completeness: PolicyCompleteness,
    pub framework: Option<Framework>,
    /// The declaration of the image build.
    pub build_location: Option<Location>,
    pub init_entries: Vec<InitEntry>,
    pub features: Vec<(String, Option<Location>)>,
    pub has_strict_image_heap: bool,
    pub installs_exit_handlers: bool,
    /// The builder also folds queries such as `getMethods` on a constant class.
    pub requires_exact_metadata: bool,
    /// An option lets the image define classes at run time.
    pub allows_runtime_class_loading: bool,
    /// The values of `--future-defaults`, with `all` and `run-time-initialize-jdk` expanded.
    pub future_defaults: Vec<String>,
    pub metadata: ReachabilityMetadata,
    /// A framework or annotation processor writes more metadata during the build.
    pub generates_metadata: bool,
    /// Its options are from the builder's own argument file, so a framework adds no others.
    pub has_exact_arguments: bool,
    pub is_shared_library: bool,
    /// The `-D` options of the builder.
    pub system_properties: Vec<(String, String)>,
    /// The class names in the application's configuration files.
    pub configured_classes: Vec<(String, Location)>,
    /// The artifact id of each dependency that a POM of its modules declares.
    pub dependency_declarations: Vec<(String, Location)>,
    pub main_class: Option<String>,
    /// How options are written in [`Self::options_file`].
    pub options_syntax: OptionSyntax,
    /// Where new options belong. The file may not exist yet.
    pub options_file: PathBuf,
    /// The `Args` of the `native-image.properties` in its module.
    pub bundled_arguments: Option<ArgumentSetting>,
    pub(crate) insertion_point: InsertionPoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyCompleteness {
    /// The image build was evaluated, so a class that no entry covers is initialized at run time.
    Complete,
    /// No build was found: the entries apply, and the policy of other classes is unknown.
    OptionsOnly,
    /// A build was found, but one of its options or files could not be evaluated.
    Unevaluated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Quarkus,
    Spring,
    Micronaut,
    Helidon,
}

impl Image {
    /// The edit that adds `arguments` to [`Self::options_file`]. `None` if there are none, or the file is unreadable.
    pub fn create_insertion(&self, arguments: &[String], read: ReadFile<'_>) -> Option<FileEdit> {
        arguments.first()?;
        self.insertion_point.create_insertion(arguments, read)
    }
}
