//! Runs the project's Maven or Gradle with the extractors of the plugins, to get its build model.

mod cache;
mod extractors;
mod gradle;
mod maven;
mod request;
mod tool;

pub use cache::list_resolution_inputs;
pub use request::{ResolutionRequest, create_resolution_requests};

use crate::build_model::{BuildModel, ResolvedModule, UnresolvedInput};
use crate::layout::{BUILD_SCRIPTS, SETTINGS_SCRIPTS};
use std::fs;
use std::path::PathBuf;

/// As [`extract_modules`], but cached until the build configuration changes or a resolved file is deleted.
pub fn resolve_modules(request: &ResolutionRequest, build_files: &[PathBuf]) -> Result<Vec<ResolvedModule>, String> {
    let entry = cache::CacheEntry::new(request, build_files);
    if let Some(modules) = entry.read() {
        return Ok(modules);
    }
    let modules = extract_modules(request)?;
    entry.write(&modules).map_err(|error| request.format_write_error(&error))?;
    Ok(modules)
}

/// The modules that were last cached, and whether they are still valid for `build_files`. Never runs the build.
pub fn read_cached_modules(
    request: &ResolutionRequest,
    build_files: Option<&[PathBuf]>,
) -> Option<(Vec<ResolvedModule>, bool)> {
    let modules = cache::read_modules(request)?;
    Some((modules, build_files.is_none_or(|build_files| cache::CacheEntry::new(request, build_files).read().is_some())))
}

/// Runs the user's build, and caches what it describes.
pub fn refresh_modules(request: &ResolutionRequest, build_files: &[PathBuf]) -> Result<(), String> {
    let entry = cache::CacheEntry::new(request, build_files);
    entry.write(&extract_modules(request)?).map_err(|error| request.format_write_error(&error))
}

/// Runs the user's build. Fails only if it describes no module at all.
pub fn extract_modules(request: &ResolutionRequest) -> Result<Vec<ResolvedModule>, String> {
    let ResolutionRequest { root, cache_directory, .. } = request;
    let run_extractor = if root.join("pom.xml").is_file() {
        maven::run_extractor
    } else if BUILD_SCRIPTS.iter().chain(&SETTINGS_SCRIPTS).any(|name| root.join(name).is_file()) {
        gradle::run_extractor
    } else {
        return Err(format!("{} has no Maven or Gradle build to resolve dependencies with", root.display()));
    };
    let output_directory = fs::create_dir_all(cache_directory)
        .and_then(|()| tempfile::tempdir_in(cache_directory))
        .map_err(|error| request.format_write_error(&error))?;
    let failure = run_extractor(request, output_directory.path()).err();
    let mut modules = Vec::new();
    for entry in output_directory.path().read_dir().into_iter().flatten().flatten() {
        modules.extend(BuildModel::read_modules(&entry.path())?);
    }
    modules.sort_by(|a, b| a.directory.cmp(&b.directory));
    match (modules.first_mut(), failure) {
        (None, failure) => return Err(failure.unwrap_or_else(|| "the build described no module".to_owned())),
        (Some(module), Some(cause)) => {
            module.unresolved.push(UnresolvedInput { name: "part of the build".to_owned(), cause });
        }
        (Some(_), None) => {}
    }
    Ok(modules)
}
