//! The paths and options that a workspace is opened with.

use clinit_bytecode::{Jar, expand_classpath};
use clinit_project::{ArgumentFile, Overrides};
use encoding_rs::Encoding;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    pub classpath: Vec<PathBuf>,
    /// Patterns as in `.gitignore`, relative to `excludes_base`.
    pub excludes: Vec<String>,
    pub excludes_base: PathBuf,
    /// The encoding of source files. The default is the one that the build declares, or UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The user's entries for the API table.
    pub apis: String,
    pub overrides: Overrides,
}

impl Inputs {
    /// Takes the class path, main class and options from the builder's argument file at the absolute `path`.
    pub fn add_argument_file(&mut self, path: &Path, working_directory: &Path) -> Result<(), String> {
        let file = ArgumentFile::read(path)?;
        // Quarkus runs the builder in the directory of the file, and Maven in that of the module.
        let expand_list = |list: &String| {
            let beside_file = expand_classpath(list, path.parent().unwrap_or(path));
            beside_file
                .ok()
                .filter(|entries| entries.iter().any(|it| it.exists()))
                .map_or_else(|| expand_classpath(list, working_directory), Ok)
        };
        for jar in file.main_jar.iter().map(expand_list).collect::<Result<Vec<_>, _>>()?.concat() {
            let opened = Jar::open(&jar, self.overrides.graalvm.get_java_version());
            let main_class = opened.map_err(|cause| format!("{}: {cause}", jar.display()))?.main_class;
            self.overrides.arguments.extend(main_class.map(|name| format!("-H:Class={name}")));
            self.classpath.push(jar);
        }
        for list in &file.path_lists {
            self.classpath.extend(expand_list(list)?);
        }
        self.overrides.argument_file = Some(file);
        Ok(())
    }
}
