//! Refuses an output path that would replace one of the user's inputs.

use clinit_database::{Language, resolve_symlinks};
use clinit_project::is_build_file;
use clinit_rules::Settings;
use std::fs;
use std::path::Path;

/// The start of the Java file that `warmup` generates.
const GENERATED_JAVA_HEADER: &[u8] = b"// Written by `clinit-lint warmup`";

/// Fails if `path` is a source, build or settings file, by its name or its link target's. `content` would replace it.
pub fn check_file_name(path: &Path, content: &[u8]) -> Result<(), String> {
    let Some(canonical_path) = resolve_nonempty_file(path) else { return Ok(()) };
    let absolute_path = resolve_symlinks(&std::path::absolute(path).unwrap_or_default());
    let Some(description) = describe_input(&absolute_path).or_else(|| describe_input(&canonical_path)) else {
        return Ok(());
    };
    let previous_content = fs::read(path).unwrap_or_default();
    let is_regenerated = [content, &previous_content].iter().all(|bytes| bytes.starts_with(GENERATED_JAVA_HEADER));
    if is_regenerated || content == previous_content { Ok(()) } else { Err(format_refusal(path, description)) }
}

/// Fails if `path` is the same file as one of `inputs`.
pub fn check_distinct(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), String> {
    let Some(canonical_path) = resolve_nonempty_file(path) else { return Ok(()) };
    let is_input =
        inputs.into_iter().any(|input| dunce::canonicalize(input).is_ok_and(|input| input == canonical_path));
    if is_input { Err(format_refusal(path, "an input of this run")) } else { Ok(()) }
}

fn resolve_nonempty_file(path: &Path) -> Option<std::path::PathBuf> {
    dunce::canonicalize(path).ok().filter(|path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0))
}

fn describe_input(path: &Path) -> Option<&'static str> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("java") => Some("a source file"),
        _ if Language::from_path(path).is_some() => Some("a source file"),
        Some("class" | "jar" | "war" | "ear") => Some("compiled code"),
        _ if path.ends_with(Settings::FILE_NAME) => Some("a settings file"),
        _ => is_build_file(path).then_some("a build file"),
    }
}

fn format_refusal(path: &Path, description: &str) -> String {
    format!("refusing to overwrite {}, which is {description}; choose another output path", path.display())
}
