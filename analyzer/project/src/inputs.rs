//! The inputs of a project besides its build files.

use crate::argument_file::ArgumentFile;
use crate::build_model::model::BuildModel;
use std::path::PathBuf;

/// A file below `META-INF/native-image/` in a dependency or a linted jar.
#[derive(Clone, Debug)]
pub struct ClasspathResource {
    /// The jar or class directory.
    pub path: PathBuf,
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Command-line options and settings that override the build files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// Options of `native-image`, which apply to every image.
    pub arguments: Vec<String>,
    pub graalvm: GraalVmVersion,
    pub native_image: Option<bool>,
    pub build_model: Option<BuildModel>,
    /// The builder's own argument file, which replaces the build files.
    pub argument_file: Option<ArgumentFile>,
}

/// A GraalVM release, identified by its JDK version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GraalVmVersion {
    V17,
    V21,
    #[default]
    V25,
    /// 25.1 to 25.5.
    V25_1,
    V25_6,
}

impl GraalVmVersion {
    pub fn get_java_version(self) -> u32 {
        match self {
            Self::V17 => 17,
            Self::V21 => 21,
            Self::V25 | Self::V25_1 | Self::V25_6 => 25,
        }
    }
}
