//! Describes the inputs that a run left out, for the summary and for reports.

use crate::paths::PathFormatter;
use crate::terminal::{format_count, sanitize_line};
use clinit_database::{Language, SkippedInput};
use serde::Serialize;
use std::collections::BTreeMap;

const MAX_EXAMPLE_COUNT: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Cause {
    UnreadableFile,
    PartiallyAnalyzedFile,
    BuildConfiguration,
    UnsupportedLanguage,
    ExternalDirectory,
    ShadowedSource,
    QuarkusExtension,
    UnresolvedDependency,
    MissingClasspath,
    IncompleteInitializer,
}

/// One element of `skipped` in JSON.
#[derive(Serialize)]
pub struct SkippedEntry {
    cause: Cause,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    artifact: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    pub message: String,
}

impl SkippedEntry {
    pub fn new(input: &SkippedInput, paths: &PathFormatter) -> Self {
        let (cause, path, message) = match input {
            SkippedInput::UnreadableFile(it) => (Cause::UnreadableFile, Some(&it.path), it.message.clone()),
            SkippedInput::PartiallyAnalyzedFile(it) => {
                (Cause::PartiallyAnalyzedFile, Some(&it.path), it.message.clone())
            }
            SkippedInput::BuildConfiguration(it) => (Cause::BuildConfiguration, Some(&it.path), it.message.clone()),
            SkippedInput::UnsupportedSources { directory, language, file_count } => {
                (Cause::UnsupportedLanguage, Some(directory), describe_unsupported_sources(*language, *file_count))
            }
            SkippedInput::ExternalDirectory(path) => {
                let message =
                    "This directory is outside the project and was not searched. Pass it as a PATH to lint it.";
                (Cause::ExternalDirectory, Some(path), message.to_owned())
            }
            SkippedInput::ShadowedSource { path, selected_path } => {
                let message = format!(
                    "Other classes resolve to {} on the JDK that --graalvm selects.",
                    paths.format_relative(selected_path)
                );
                (Cause::ShadowedSource, Some(path), message)
            }
            SkippedInput::QuarkusDeployment { path, .. } => {
                let message = "The deployment artifact of this Quarkus extension is not available, so the classes that it defers are unknown.";
                (Cause::QuarkusExtension, Some(path), message.to_owned())
            }
            SkippedInput::Unresolved { directory, input } => {
                (Cause::UnresolvedDependency, Some(directory), input.cause.clone())
            }
            SkippedInput::IncompleteInitializer { class, path, limit } => {
                let message = format!(
                    "The initializer of {class} exceeds the {limit} limit, so part of it was over-approximated."
                );
                (Cause::IncompleteInitializer, Some(path), message)
            }
            SkippedInput::Dependencies => {
                let message = "Dependencies were not checked. Pass --classpath, or --resolve-dependencies to ask Maven or Gradle for them.";
                (Cause::MissingClasspath, None, message.to_owned())
            }
        };
        Self {
            cause,
            path: path.map(|path| paths.format_relative(path)),
            line: input.get_problem().and_then(|problem| problem.line),
            file_count: if let SkippedInput::UnsupportedSources { file_count, .. } = input {
                Some(*file_count)
            } else {
                None
            },
            class: if let SkippedInput::IncompleteInitializer { class, .. } = input {
                Some(class.clone())
            } else {
                None
            },
            artifact: match input {
                SkippedInput::QuarkusDeployment { artifact, .. } => Some(artifact.clone()),
                SkippedInput::Unresolved { input, .. } => Some(input.name.clone()),
                _ => None,
            },
            message,
        }
    }
}

/// One line for each cause, and for each unsupported language.
pub fn summarize_skipped(inputs: &[SkippedInput], paths: &PathFormatter) -> Vec<String> {
    let mut groups: BTreeMap<(Cause, Option<Language>), Vec<SkippedEntry>> = BTreeMap::new();
    for input in inputs {
        let entry = SkippedEntry::new(input, paths);
        let language =
            if let SkippedInput::UnsupportedSources { language, .. } = input { Some(*language) } else { None };
        groups.entry((entry.cause, language)).or_default().push(entry);
    }
    let summarize_group = |((cause, language), mut entries): ((Cause, Option<Language>), Vec<SkippedEntry>)| {
        entries.dedup_by(|a, b| (&a.path, &a.artifact, &a.class) == (&b.path, &b.artifact, &b.class));
        let (count_of, examples) = (|noun| format_count(entries.len(), noun), list_examples(&entries));
        let line = match (cause, language) {
            (_, Some(language)) => {
                describe_unsupported_sources(language, entries.iter().filter_map(|entry| entry.file_count).sum())
            }
            (Cause::UnreadableFile, _) => format!("Skipped {}; see the warnings.", count_of("unreadable file")),
            (Cause::PartiallyAnalyzedFile, _) => format!("Skipped part of {}; see the warnings.", count_of("file")),
            (Cause::BuildConfiguration, _) => {
                format!("Skipped settings in {}; see the warnings.", count_of("build file"))
            }
            (Cause::ExternalDirectory, _) => {
                format!("Skipped {} outside the project: {examples}.", count_of("directory reference"))
            }
            (Cause::ShadowedSource, _) => {
                format!(
                    "Skipped references to {}, shadowed on the JDK that --graalvm selects: {examples}.",
                    count_of("multi-release source file")
                )
            }
            (Cause::IncompleteInitializer, _) => {
                format!("The analysis of {} is incomplete, because of a limit: {examples}.", count_of("initializer"))
            }
            (Cause::QuarkusExtension, _) => {
                format!(
                    "Could not read {} of Quarkus extensions: {examples}. --resolve-dependencies downloads them.",
                    count_of("deployment artifact")
                )
            }
            (Cause::UnresolvedDependency, _) => {
                format!("Skipped {} that the build did not resolve: {examples}.", count_of("input"))
            }
            (Cause::MissingClasspath | Cause::UnsupportedLanguage, _) => entries[0].message.clone(),
        };
        sanitize_line(&line).into_owned()
    };
    groups.into_iter().map(summarize_group).collect()
}

fn describe_unsupported_sources(language: Language, file_count: usize) -> String {
    let files = format_count(file_count, &format!("{language:?} source file"));
    format!("Skipped {files}. Only Java is read from source; lint the jar or class directory to check them.")
}

fn list_examples(entries: &[SkippedEntry]) -> String {
    let names = entries
        .iter()
        .filter_map(|entry| entry.artifact.as_deref().or(entry.class.as_deref()).or(entry.path.as_deref()));
    let examples = names.take(MAX_EXAMPLE_COUNT).collect::<Vec<_>>().join(", ");
    match entries.len().saturating_sub(MAX_EXAMPLE_COUNT) {
        0 => examples,
        remaining_count => format!("{examples} and {remaining_count} more, which --format json lists"),
    }
}
