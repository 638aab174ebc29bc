//! Reads the projects of a build and their directories from `settings.gradle`.

use super::script::Statement;
use super::values::Variables;
use crate::layout::join_normalized;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Settings {
    pub root_name: Option<String>,
    /// Maps a project path such as `a:b` to its directory. The path of the root project is empty.
    pub projects: BTreeMap<String, PathBuf>,
    /// The directories of the projects and builds that the script names explicitly.
    pub listed_directories: Vec<PathBuf>,
}

impl Settings {
    pub fn read(root: &Path, statements: &[Statement]) -> Self {
        let mut settings = Self::default();
        settings.projects.insert(String::new(), root.to_owned());
        let variables = Variables::with_directories(root, root);
        for statement in statements {
            let values = variables.evaluate_arguments(&statement.arguments);
            let mut values = values.iter().filter_map(|value| value.as_resolved());
            match statement.get_segments()[..] {
                ["include"] => {
                    for name in values.map(|name| name.trim_start_matches(':')) {
                        settings.projects.insert(name.to_owned(), join_normalized(root, &name.replace(':', "/")));
                    }
                }
                ["includeFlat"] => {
                    settings
                        .projects
                        .extend(values.map(|name| (name.to_owned(), join_normalized(root, &format!("../{name}")))));
                }
                [.., "includeBuild"] => {
                    settings.listed_directories.extend(values.map(|directory| join_normalized(root, directory)))
                }
                ["rootProject", "name"] => settings.root_name = values.next().map(str::to_owned),
                ["project", name, "projectDir"] => {
                    let get_constructor_argument =
                        || statement.arguments.last()?.as_group('(')?.last()?.as_string_constant();
                    let directory = values
                        .next()
                        .or_else(get_constructor_argument)
                        .map(|directory| join_normalized(root, directory));
                    settings
                        .projects
                        .extend(directory.map(|directory| (name.trim_start_matches(':').to_owned(), directory)));
                }
                _ => {}
            }
        }
        settings.listed_directories.extend(settings.projects.values().cloned());
        settings
    }

    pub fn add_unlisted_project(&mut self, root: &Path, directory: &Path) {
        let names: Vec<_> =
            directory.strip_prefix(root).unwrap_or(directory).iter().map(|name| name.to_string_lossy()).collect();
        self.projects.entry(names.join(":")).or_insert_with(|| directory.to_owned());
    }

    /// Resolves `:a:b-c` or its type-safe accessor `a.bC`, or else a project with the same last segment.
    pub fn find_project(&self, reference: &str) -> Option<&PathBuf> {
        let normalize_path =
            |name: &str| name.trim_start_matches(':').replace(['-', '_'], "").replace('.', ":").to_lowercase();
        let normalize_last_segment = |name: &str| normalize_path(name.rsplit(':').next().unwrap_or_default());
        let exact = self.projects.get(reference.trim_start_matches(':'));
        let find_by_key = |key: &dyn Fn(&str) -> String| {
            let expected_key = key(reference);
            self.projects.iter().find(|(name, _)| key(name) == expected_key).map(|(_, directory)| directory)
        };
        exact.or_else(|| find_by_key(&normalize_path)).or_else(|| find_by_key(&normalize_last_segment))
    }
}
