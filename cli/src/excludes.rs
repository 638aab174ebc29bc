//! Adds the patterns of `--exclude` to those of the settings file, which are relative to another directory.

use clinit_database::Inputs;
use std::path::{Path, PathBuf};

/// A pattern that contains a slash is relative to `working_directory`. Any other matches a name below each PATH as well.
pub fn add_excludes(inputs: &mut Inputs, patterns: &[String], working_directory: &Path) {
    if patterns.is_empty() {
        return;
    }
    let mut rooted: Vec<(PathBuf, &String)> =
        inputs.excludes.iter().map(|it| (inputs.excludes_base.clone(), it)).collect();
    for pattern in patterns {
        let outside_paths =
            inputs.paths.iter().filter(|path| !is_anchored(pattern) && !path.starts_with(working_directory));
        rooted
            .extend(outside_paths.cloned().chain([working_directory.to_owned()]).map(|directory| (directory, pattern)));
    }
    let is_common_ancestor = |ancestor: &&Path| rooted.iter().all(|(directory, _)| directory.starts_with(ancestor));
    let base = working_directory.ancestors().find(is_common_ancestor).unwrap_or(working_directory);
    let rebased = rooted
        .iter()
        .filter_map(|(directory, pattern)| Some(rebase_pattern(pattern, directory.strip_prefix(base).ok()?)));
    (inputs.excludes, inputs.excludes_base) = (rebased.collect(), base.to_owned());
}

fn is_anchored(pattern: &str) -> bool {
    pattern.trim_end_matches('/').contains('/')
}

/// The equivalent of a `.gitignore` line in the subdirectory `relative_directory`.
fn rebase_pattern(pattern: &str, relative_directory: &Path) -> String {
    let (negation, pattern) = pattern.strip_prefix('!').map_or(("", pattern), |rest| ("!", rest));
    let escape_character = |c: char| if "\\*?[]{}".contains(c) { format!("\\{c}") } else { c.to_string() };
    let escape_name = |name: &std::ffi::OsStr| {
        format!("/{}", name.to_string_lossy().chars().map(escape_character).collect::<String>())
    };
    let prefix: String = relative_directory.iter().map(escape_name).collect();
    let wildcard = if is_anchored(pattern) { "" } else { "/**" };
    format!("{negation}{prefix}{wildcard}/{}", pattern.trim_start_matches("./").trim_start_matches('/'))
}
