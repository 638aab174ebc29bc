//! Runs the extractor as a Maven core extension.

use super::cache::compute_digest;
use super::extractors::{MAVEN_SOURCES, list_sources, write_sources};
use super::request::ResolutionRequest;
use super::tool::{create_tool_command, run_command};
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn run_extractor(request: &ResolutionRequest, output_directory: &Path) -> Result<(), String> {
    let extension_directory = compile_extension(request)?;
    let run_maven = |arguments: &[&str]| {
        let mut command = create_maven_command(request);
        command.arg(format!("-Dmaven.ext.class.path={}", extension_directory.display()));
        command.arg(format!("-Dclinit.modelDirectory={}", output_directory.display()));
        run_command(command.args(["--quiet", "--fail-never"]).args(arguments))
    };
    let has_model = || output_directory.join("model.json").exists();
    let selection = request.selected_modules.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(",");
    let result = match &*selection {
        "" => run_maven(&["generate-sources"]),
        _ => run_maven(&["generate-sources", "--also-make", "--projects", &selection]),
    };
    if !has_model() {
        // A POM is invalid. This run fails too, but first writes the model, which names the cause.
        run_maven(&["validate", "-Dclinit.lenient"]).ok();
    }
    if has_model() {
        Ok(())
    } else {
        Err(result.map_or_else(|error| error, |output| format!("Maven failed:\n{output}")))
    }
}

fn create_maven_command(request: &ResolutionRequest) -> Command {
    let mut command = create_tool_command(&request.root, "mvnw", "mvn", ".cmd");
    command.arg("--batch-mode");
    command
}

/// Compiles the extension against the project's own Maven, once for each installation.
fn compile_extension(request: &ResolutionRequest) -> Result<PathBuf, String> {
    let (maven_home, java_home) = find_installation(request)?;
    let digest = compute_digest((&maven_home, Vec::from_iter(list_sources(MAVEN_SOURCES))));
    let extension_directory = request.cache_directory.join(format!("maven-extension-{digest}"));
    if extension_directory.is_dir() {
        return Ok(extension_directory);
    }
    let build_directory = write_sources(request, MAVEN_SOURCES)?;
    let mut javac = Command::new(java_home.join("bin/javac"));
    javac.current_dir(build_directory.path()).args(["--release", "17", "-proc:none", "-nowarn", "-d", "."]);
    javac.arg("-classpath").arg(maven_home.join("lib/*"));
    javac.args(list_sources(MAVEN_SOURCES).map(|(name, _)| name).filter(|name| name.ends_with(".java")));
    run_command(&mut javac)
        .map_err(|error| format!("Maven must run on JDK 17 or later to resolve dependencies; {error}"))?;
    match std::fs::rename(build_directory.path(), &extension_directory) {
        // Otherwise a concurrent run has compiled the same extension.
        Err(error) if !extension_directory.is_dir() => Err(request.format_write_error(&error)),
        _ => Ok(extension_directory),
    }
}

/// The home directories of Maven and of its JDK.
fn find_installation(request: &ResolutionRequest) -> Result<(PathBuf, PathBuf), String> {
    // `--quiet` in the project's `maven.config` reduces the output to the version number.
    for directory in [&request.root, &request.cache_directory] {
        let output = run_command(
            create_maven_command(request).arg("--version").current_dir(directory).env_remove("MAVEN_ARGS"),
        )?;
        let find_path = |label| output.lines().find_map(|line| Some(PathBuf::from(line.split_once(label)?.1)));
        if let Some(homes) = find_path("Maven home: ").zip(find_path(", runtime: ")) {
            return Ok(homes);
        }
    }
    Err("the output of `mvn --version` does not name the Maven home and the Java runtime".to_owned())
}
