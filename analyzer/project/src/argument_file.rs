//! The argument file of `native-image`, as `native:write-args-file` and Quarkus's `sources-only` build write it.

use crate::file_reader::FileReader;
use crate::formats::words::tokenize_argument_file;
use crate::layout::{get_file_name, get_parent};
use crate::module_descriptor::{ImageBuild, ModuleDescriptor};
use std::path::{Path, PathBuf};

/// Parts of jar names, each with the Maven group that identifies its framework.
const FRAMEWORK_JARS: [(&str, &str); 3] = [
    ("spring-boot-", "org.springframework.boot"),
    ("micronaut-inject-", "io.micronaut"),
    ("helidon-common-", "io.helidon"),
];

const QUARKUS_FEATURE: &str = "io.quarkus.runner.Feature";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ArgumentFile {
    pub path: PathBuf,
    /// The class path and module path lists, in the syntax of `java`.
    pub path_lists: Vec<String>,
    /// The value of `-jar`.
    pub main_jar: Option<String>,
}

impl ArgumentFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let files = FileReader::new(&|path| std::fs::read(path));
        let Ok(Some(source)) = files.open(path) else {
            let cause =
                files.into_problems().pop().map_or_else(|| "does not exist".to_owned(), |problem| problem.message);
            return Err(format!("the argument file {} {cause}", path.display()));
        };
        let mut file = Self { path: path.to_owned(), ..Self::default() };
        let arguments = tokenize_argument_file(&source);
        let mut arguments = arguments.iter().map(|argument| &**argument);
        while let Some(argument) = arguments.next() {
            match argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value))) {
                ("-cp" | "-classpath" | "--class-path" | "-p" | "--module-path", value) => {
                    file.path_lists.extend(value.or_else(|| arguments.next()).map(str::to_owned));
                }
                ("-jar", _) => file.main_jar = arguments.next().map(str::to_owned),
                _ => {}
            }
        }
        if file.path_lists.is_empty() && file.main_jar.is_none() {
            return Err(format!("the argument file {} has no `-cp`, `--module-path` or `-jar`", path.display()));
        }
        Ok(file)
    }

    /// Records the framework on the class path in `descriptor`.
    pub(crate) fn create_build(&self, files: &FileReader, descriptor: &mut ModuleDescriptor) -> ImageBuild {
        let source = files.open(&self.path).ok().flatten();
        descriptor.is_incomplete |= source.is_none();
        let arguments = source.iter().flat_map(tokenize_argument_file).collect::<Vec<_>>();
        let frameworks = FRAMEWORK_JARS.iter().filter(|(jar, _)| self.path_lists.iter().any(|list| list.contains(jar)));
        descriptor.libraries.extend(frameworks.map(|(_, group)| (group.to_string(), String::new())));
        ImageBuild {
            name: Some(get_file_name(&self.path).trim_end_matches(".args").to_owned()),
            declaration: source.map(|source| source.span(0..0)),
            is_quarkus: arguments.iter().any(|argument| argument.contains(QUARKUS_FEATURE)),
            arguments,
            working_directory: Some(get_parent(&self.path).to_owned()),
            is_argument_file: true,
            ..ImageBuild::default()
        }
    }
}
