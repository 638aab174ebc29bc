//! The build model: what only Maven or Gradle knows about each module. The extractors in `plugins/` write it.

mod apply;
mod class_paths;
mod edits;
mod images;
pub(crate) mod model;

pub use class_paths::ClassPathIndex;
pub use model::{BuildModel, DeploymentArtifact, ResolvedModule, UnresolvedInput};

pub(crate) use apply::apply_module;
