//! The sources of the plugins' extractors. The user's JDK compiles them, so building this crate needs none.

use super::request::ResolutionRequest;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// Each file name with its content.
pub type Sources = &'static [(&'static str, &'static str)];

macro_rules! embed_sources {
    ($($directory:literal: [$($name:literal),+]),+) => {
        &[$($(($name, include_str!(concat!("../../../../plugins/", $directory, "/", $name)))),+),+]
    };
}

const COMMON_SOURCES: Sources = embed_sources!(
    "common/src/main/java/dev/clinitlint/common": ["BuildModel.java", "Json.java", "QuarkusExtensions.java"]
);

pub const MAVEN_SOURCES: Sources = embed_sources!(
    "maven/src/main/java/dev/clinitlint/maven/model":
        ["EffectivePom.java", "ModelExtension.java", "ModelExtractor.java", "NativeProfile.java", "RuntimeClassPath.java"],
    "maven/src/extension": ["META-INF/plexus/components.xml"]
);

pub const GRADLE_SOURCES: Sources = embed_sources!(
    "gradle/src/main/java/dev/clinitlint/gradle/model":
        ["ImageOptions.java", "ModelExtractor.java", "ModelTask.java", "RuntimeClassPath.java"],
    "gradle/src/init": ["model.init.gradle"]
);

pub fn list_sources(sources: Sources) -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    COMMON_SOURCES.iter().chain(sources)
}

/// Writes `sources` and the common ones to a temporary directory in the cache.
pub fn write_sources(request: &ResolutionRequest, sources: Sources) -> Result<TempDir, String> {
    let write_file =
        |path: &Path, content| fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, content));
    tempfile::tempdir_in(&request.cache_directory)
        .and_then(|directory| {
            list_sources(sources).try_for_each(|(name, content)| write_file(&directory.path().join(name), content))?;
            Ok(directory)
        })
        .map_err(|error| request.format_write_error(&error))
}
