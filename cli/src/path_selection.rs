//! Turns the PATH arguments into the paths to lint. They may be the output of `git diff --name-only`, which also lists
//! deleted files and files that are not Java.

use crate::git;
use clinit_database::{Inputs, resolve_symlinks};
use clinit_native_image::AnalysisHost;
use clinit_project::{find_project_root, is_build_file};
use clinit_rules::Settings;
use std::path::{Path, PathBuf};

const STANDARD_INPUT: &str = "-";
const JAVA_EXTENSIONS: [&str; 5] = ["java", "class", "jar", "war", "ear"];

#[derive(Default)]
pub struct PathSelection {
    /// Canonical.
    pub paths: Vec<PathBuf>,
    pub ignored_count: usize,
    /// The arguments are a list of changed files, so it is no error if they contain no Java.
    is_change_list: bool,
}

impl PathSelection {
    pub fn new(arguments: &[PathBuf], working_directory: &Path) -> Result<Self, String> {
        let mut selection = Self::default();
        for argument in arguments {
            if argument.as_os_str() != STANDARD_INPUT {
                selection.add_path(argument, working_directory, false)?;
                continue;
            }
            let list = std::io::read_to_string(std::io::stdin())
                .map_err(|error| format!("cannot read standard input: {error}"))?;
            let separators: &[char] = if list.contains('\0') { &['\0'] } else { &['\r', '\n'] };
            selection.is_change_list = true;
            for name in list.trim_start_matches('\u{feff}').split(separators).filter(|name| !name.is_empty()) {
                selection.add_path(Path::new(name), working_directory, true)?;
            }
        }
        Ok(selection)
    }

    pub fn open_host(&self, inputs: &Inputs) -> Result<AnalysisHost, String> {
        if self.is_change_list && inputs.classpath.iter().all(|entry| entry.exists()) {
            AnalysisHost::open_for_editing(inputs.clone(), Default::default())
        } else {
            AnalysisHost::open(inputs.clone())
        }
    }

    /// A missing path is an error, unless it is piped or git knows it as a file.
    fn add_path(&mut self, argument: &Path, working_directory: &Path, is_piped: bool) -> Result<(), String> {
        let error = match dunce::canonicalize(argument) {
            Ok(path) if is_lintable(&path) => {
                self.paths.push(path);
                return Ok(());
            }
            result => result.err(),
        };
        // git prints paths from the repository root.
        let name = unquote_git_path(argument);
        let candidates = [Some(working_directory), git::find_repository_root(working_directory)];
        let candidates: Vec<_> =
            candidates.iter().flatten().map(|directory| resolve_symlinks(&directory.join(&name))).collect();
        let is_listed = |path: &&PathBuf| {
            (path.exists() && is_configuration(path) && error.is_none())
                || is_piped
                || git::find_repository_root(path).is_some_and(|root| git::is_known_file(root, path))
        };
        let Some(path) = candidates.iter().filter(is_listed).min_by_key(|path| !path.exists()) else {
            let cause = error.map_or(
                "it is not a directory, a Java source file, a class file, a jar or a build file".to_owned(),
                |error| error.to_string(),
            );
            return Err(format!("cannot read {}: {cause}", argument.display()));
        };
        self.is_change_list = true;
        if is_lintable(path) && path.exists() {
            self.paths.push(path.clone());
        } else if let Some(directory) = path.ancestors().find(|path| path.is_dir()).filter(|_| is_configuration(path)) {
            // An option or a dependency affects every class of the project.
            self.paths.push(find_project_root(directory));
        } else {
            self.ignored_count += 1;
        }
        Ok(())
    }
}

fn is_lintable(path: &Path) -> bool {
    path.is_dir() || path.extension().is_some_and(|extension| JAVA_EXTENSIONS.iter().any(|known| extension == *known))
}

fn is_configuration(path: &Path) -> bool {
    is_build_file(path) || path.ends_with(Settings::FILE_NAME)
}

/// Decodes the C escapes with which git prints unusual characters. `xargs` removes the quotes around them.
fn unquote_git_path(path: &Path) -> PathBuf {
    let Some(text) = path.to_str().filter(|text| text.contains('\\') && !path.exists()) else { return path.to_owned() };
    let (mut rest, mut bytes) = (text.trim_matches('"').as_bytes(), Vec::new());
    while let [first, tail @ ..] = rest {
        let (byte, length) = match (first, tail) {
            (b'\\', [high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..]) => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            (b'\\', [b't', ..]) => (b'\t', 2),
            (b'\\', [escaped @ (b'\\' | b'"'), ..]) => (*escaped, 2),
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8(bytes).map_or_else(|_| path.to_owned(), PathBuf::from)
}
