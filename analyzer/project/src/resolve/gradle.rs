//! Runs the extractor from a Gradle init script, which compiles it.

use super::extractors::{GRADLE_SOURCES, write_sources};
use super::request::ResolutionRequest;
use super::tool::{create_tool_command, run_command};
use std::path::Path;

pub fn run_extractor(request: &ResolutionRequest, output_directory: &Path) -> Result<(), String> {
    let source_directory = write_sources(request, GRADLE_SOURCES)?;
    let mut command = create_tool_command(&request.root, "gradlew", "gradle", ".bat");
    command.args(["--quiet", "--no-daemon", "--continue", "-Dorg.gradle.configuration-cache=false"]);
    command.arg(format!("-Pclinit.modelDirectory={}", output_directory.display()));
    command.arg("--init-script").arg(source_directory.path().join("model.init.gradle"));
    run_command(command.arg("clinitLintResolve")).map(drop)
}
