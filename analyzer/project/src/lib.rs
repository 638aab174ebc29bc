//! Reads build files into plain data: the modules of a project, and the native images that it builds.
//!
//! This crate does not depend on Java classes. `docs/build-files.md` lists what is read, and the limits.

mod argument_file;
mod assemble;
mod atomic_write;
mod build_model;
mod bundled_configuration;
mod configured_classes;
mod edit;
mod file_reader;
mod formats;
mod gradle;
mod image;
mod init_entry;
mod inputs;
mod layout;
mod local_repository;
mod maven;
mod metadata;
mod module;
mod module_descriptor;
mod options;
mod project;
mod project_root;
mod quarkus;
mod render;
mod resolve;
mod resources;
mod shell_script;
mod spanned_string;
mod syntax_check;

pub use argument_file::ArgumentFile;
pub use atomic_write::write_atomically;
pub use build_model::{BuildModel, ClassPathIndex, DeploymentArtifact, ResolvedModule, UnresolvedInput};
pub use edit::create_removal_edits;
pub use file_reader::{ReadFile, get_file_encoding};
pub use image::{Framework, Image, PolicyCompleteness};
pub use init_entry::{EntryOrigin, InitEntry, RequestedInitKind};
pub use inputs::{ClasspathResource, GraalVmVersion, Overrides};
pub use layout::{is_build_file, is_test_source};
pub use metadata::{MetadataKind, MetadataProvider, ReachabilityMetadata, TypeRegistration};
pub use module::Module;
pub use project::{DirectoryAlias, Project};
pub use project_root::{ProjectRootFinder, find_project_root};
pub use render::{ArgumentSetting, OptionSyntax, QUARKUS_ARGUMENTS_KEY, escape_argument, render_options};
pub use resolve::{
    ResolutionRequest, create_resolution_requests, extract_modules, list_resolution_inputs, read_cached_modules,
    refresh_modules, resolve_modules,
};
pub use syntax_check::find_syntax_error;
