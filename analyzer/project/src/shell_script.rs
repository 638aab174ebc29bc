//! Extracts image builds from Dockerfiles, Makefiles and shell scripts.

use crate::edit::InsertionPoint;
use crate::file_reader::FileReader;
use crate::formats::setting::Setting;
use crate::formats::words;
use crate::layout::get_file_name;
use crate::module_descriptor::ImageBuild;
use crate::render::ArgumentEncoding;
use crate::spanned_string::{Span, SpannedString};
use std::path::Path;

/// Words that may precede the program name in a command.
const COMMAND_PREFIXES: [&str; 9] = ["RUN", "exec", "time", "sudo", "env", "then", "else", "do", "call"];

const SCRIPT_DIRECTORIES: [&str; 9] = ["script", "scripts", "bin", "build", "ci", "docker", "tools", "main", "src"];

#[derive(Default)]
pub struct ShellScript {
    /// The start of the file, if it is a `Dockerfile.native*`.
    native_dockerfile: Option<Span>,
    pub builds: Vec<ImageBuild>,
    /// Each `-Dquarkus.…=…`.
    pub settings: Vec<Setting>,
}

/// The nearest ancestor of `script_path` that is not one of [`SCRIPT_DIRECTORIES`].
pub fn find_target_directory(script_path: &Path) -> &Path {
    script_path
        .ancestors()
        .skip(1)
        .find(|directory| !SCRIPT_DIRECTORIES.contains(&get_file_name(directory)))
        .unwrap_or(script_path)
}

pub fn read_script(files: &FileReader, path: &Path) -> ShellScript {
    let mut script = ShellScript::default();
    let Ok(Some(source)) = files.open(path) else { return script };
    script.native_dockerfile = get_file_name(path).starts_with("Dockerfile.native").then(|| source.span(0..0));
    if source.text.contains("native-image") || source.text.contains("-Dquarkus.") {
        for words in words::tokenize_shell_script(&source) {
            script.builds.extend(parse_build_command(&words));
            script.settings.extend(words.iter().filter_map(parse_quarkus_setting));
        }
    }
    script
}

pub fn find_native_dockerfile(scripts: &[&ShellScript]) -> Option<Span> {
    scripts.iter().find_map(|script| script.native_dockerfile.clone())
}

fn parse_build_command(words: &[SpannedString]) -> Option<ImageBuild> {
    let start = words.iter().position(|word| !COMMAND_PREFIXES.contains(&&**word) && !word.contains('='))?;
    let (program, arguments) = words[start..].split_first()?;
    let is_query =
        |word: &SpannedString| ["--version", "--help", "--expert-options"].iter().any(|query| word.starts_with(query));
    let is_build = program.trim_start_matches('@').rsplit('/').next() == Some("native-image")
        && !arguments.is_empty()
        && !arguments.iter().any(is_query);
    is_build.then(|| ImageBuild {
        declaration: program.find_last_span(),
        arguments: arguments.to_vec(),
        insertion_point: InsertionPoint::among_words(arguments, ArgumentEncoding::Shell),
        ..ImageBuild::default()
    })
}

fn parse_quarkus_setting(word: &SpannedString) -> Option<Setting> {
    let (key, value) = word.strip_prefix("-D")?.split_once('=').filter(|(key, _)| key.starts_with("quarkus."))?;
    Some(Setting {
        key: key.to_owned(),
        value: word.slice_from(word.len() - value.len()),
        span: word.find_last_span()?,
        list_insertion_point: None,
    })
}
