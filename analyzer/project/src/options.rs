//! Interprets the arguments of `native-image`.

use crate::edit::InsertionPoint;
use crate::file_reader::FileReader;
use crate::formats::words;
use crate::init_entry::{EntryOrigin, InitEntry, RequestedInitKind};
use crate::init_entry::{INITIALIZATION_OPTIONS, WrittenArgument, WrittenEntry, is_initialization_option};
use crate::layout;
use crate::metadata::MetadataKind;
use crate::render::ArgumentEncoding;
use crate::spanned_string::{SpannedString, UNRESOLVED};
use clinit_text::{Location, Problem};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const UNKNOWN_POLICY_MESSAGE: &str = "the initialization policy is unknown";
const EMPTY_OPTION_MESSAGE: &str = "GraalVM rejects an initialization option with an empty class list in this file, \
    unless it is given -H:+AllowDeprecatedInitializeAllClassesAtBuildTime";

const OTHER_POLICY_OPTIONS: [&str; 4] = ["--features", "-H:Features", "--exclude-config", "@"];
const OPTIONS_WITH_VALUE: [&str; 13] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "-m",
    "--module",
    "-jar",
    "-o",
    "--add-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
];

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub init_entries: Vec<InitEntry>,
    pub features: Vec<(String, Option<Location>)>,
    pub has_strict_image_heap: bool,
    pub installs_exit_handlers: Option<bool>,
    pub is_shared_library: bool,
    pub requires_exact_metadata: bool,
    pub allows_runtime_class_loading: bool,
    pub future_defaults: Vec<String>,
    pub main_class: Option<String>,
    pub system_properties: Vec<(String, String)>,
    /// The builder ignores the `Args` on the class path.
    pub is_compatibility_mode: bool,
    /// The selectors of `-H:Preserve`.
    pub preserved: Vec<String>,
    /// Patterns for a jar and for a resource in it.
    pub exclusions: Vec<(Regex, Regex)>,
    pub metadata: Vec<MetadataReference>,
    /// An option that may affect the policy could not be evaluated.
    pub is_incomplete: bool,
    /// Where to add arguments to an `@file` that these options reference.
    pub argument_file_point: Option<InsertionPoint>,
}

/// Metadata that an option references. `name` may be unresolved.
#[derive(Clone, Debug)]
pub struct MetadataReference {
    /// `None` for all kinds.
    pub kind: Option<MetadataKind>,
    /// `name` is a directory of files with the standard names.
    pub is_directory: bool,
    pub is_resource: bool,
    pub name: SpannedString,
}

/// The origin of a list of arguments.
pub struct OptionContext<'a> {
    pub files: &'a FileReader<'a>,
    pub origin: EntryOrigin,
    /// The base directory of `@file` arguments; `None` if they are not expanded.
    pub directory: Option<&'a Path>,
    /// In `native-image.properties`, where anything but an option fails the build.
    pub allows_only_options: bool,
}

/// Whether an argument is, or once evaluated might be, one that changes the initialization policy.
pub fn may_set_policy(argument: &str) -> bool {
    let resolved_prefix = argument.split(UNRESOLVED).next().unwrap_or_default();
    let mut names = INITIALIZATION_OPTIONS.iter().map(|(name, _)| name).chain(&OTHER_POLICY_OPTIONS);
    names.any(|name| {
        resolved_prefix.starts_with(name)
            || (resolved_prefix.len() < argument.len() && name.starts_with(resolved_prefix))
    })
}

impl Options {
    pub fn parse(arguments: &[SpannedString], context: &OptionContext) -> Self {
        let mut options = Self::default();
        options.read_arguments(arguments, context);
        options
    }

    /// Adds options that come later on the command line.
    pub fn append(&mut self, later: &Self) {
        self.init_entries.extend_from_slice(&later.init_entries);
        self.features.extend_from_slice(&later.features);
        self.future_defaults.extend_from_slice(&later.future_defaults);
        self.exclusions.extend_from_slice(&later.exclusions);
        self.system_properties.extend_from_slice(&later.system_properties);
        self.preserved.extend_from_slice(&later.preserved);
        self.is_compatibility_mode |= later.is_compatibility_mode;
        self.metadata.extend_from_slice(&later.metadata);
        self.has_strict_image_heap |= later.has_strict_image_heap;
        self.is_shared_library |= later.is_shared_library;
        self.requires_exact_metadata |= later.requires_exact_metadata;
        self.allows_runtime_class_loading |= later.allows_runtime_class_loading;
        self.is_incomplete |= later.is_incomplete;
        self.installs_exit_handlers = later.installs_exit_handlers.or(self.installs_exit_handlers);
        self.main_class = later.main_class.clone().or(self.main_class.take());
    }

    fn read_arguments(&mut self, arguments: &[SpannedString], context: &OptionContext) {
        let names_jar = arguments.iter().any(|argument| &**argument == "-jar");
        let mut arguments = arguments.iter().filter(|argument| !argument.is_empty());
        while let Some(argument) = arguments.next() {
            if OPTIONS_WITH_VALUE.contains(&&**argument) {
                let value = arguments
                    .next()
                    .and_then(SpannedString::as_resolved)
                    .filter(|_| matches!(&**argument, "-m" | "--module"));
                self.main_class =
                    value.and_then(|value| Some(value.split_once('/')?.1.to_owned())).or(self.main_class.take());
            } else if !names_jar && !context.allows_only_options && self.main_class.is_none() && is_class_name(argument)
            {
                self.main_class = Some(argument.to_string());
            } else if &**argument == "--exclude-config" {
                let mut pattern = || Regex::new(&convert_java_regex(arguments.next()?.as_resolved()?)).ok();
                match (pattern(), pattern()) {
                    (Some(jar), Some(resource)) => self.exclusions.push((jar, resource)),
                    _ => {
                        self.report_unevaluated(argument, "cannot evaluate the patterns of `--exclude-config`", context)
                    }
                }
            } else if argument.starts_with('@') && !argument.starts_with("@@") && !argument.is_unresolved() {
                self.read_argument_file(argument, context);
            } else {
                self.read_option(argument, context);
            }
        }
    }

    fn read_argument_file(&mut self, argument: &SpannedString, context: &OptionContext) {
        match context.directory.map(|directory| context.files.open(&layout::join_normalized(directory, &argument[1..])))
        {
            Some(Ok(Some(source))) => {
                let nested_context = OptionContext { directory: None, origin: context.origin.clone(), ..*context };
                let words = words::tokenize_argument_file(&source);
                self.read_arguments(&words, &nested_context);
                let is_build_output = argument.split(['@', '/']).any(|name| matches!(name, "target" | "build"));
                let has_entries = words.iter().any(|word| is_initialization_option(word));
                if !is_build_output && (has_entries || self.argument_file_point.is_none()) {
                    self.argument_file_point = InsertionPoint::among_words(&words, ArgumentEncoding::ArgumentFile);
                }
            }
            _ => self.report_unevaluated(
                argument,
                &format!("cannot read the argument file `{}`", &argument[1..]),
                context,
            ),
        }
    }

    fn read_option(&mut self, argument: &SpannedString, context: &OptionContext) {
        if let Some(position) = argument.find(UNRESOLVED).filter(|_| may_set_policy(argument)) {
            let placeholder = argument.slice(position..position + UNRESOLVED.len_utf8());
            let span = placeholder.find_last_span();
            let source_text = span.as_ref().and_then(|span| span.text().lines().next()).unwrap_or_default();
            let source_text = &source_text[..source_text.floor_char_boundary(80)];
            self.report_unevaluated(
                &placeholder,
                &format!("cannot evaluate `{source_text}` without running the build"),
                context,
            );
        }
        let name = argument.split('=').next().unwrap_or_default();
        let value = argument.slice_from((name.len() + 1).min(argument.len()));
        let items = || value.split_nonempty(|c| c == ',').into_iter().map(|item| item.to_trimmed());
        // An option may carry its origin, as in `-H:Features@user`.
        match name.split('@').next().unwrap_or_default() {
            "--features" | "-H:Features" => {
                self.features
                    .extend(items().filter_map(|item| Some((item.as_resolved()?.to_owned(), item.to_location()))));
            }
            "--strict-image-heap" | "-H:+StrictImageHeap" => self.has_strict_image_heap = true,
            "--install-exit-handlers" | "-H:+InstallExitHandlers" => self.installs_exit_handlers = Some(true),
            "-H:-InstallExitHandlers" => self.installs_exit_handlers = Some(false),
            "--exact-reachability-metadata" => self.requires_exact_metadata = true,
            "-H:+RuntimeClassLoading" | "-H:PredefinedClassesConfigurationFiles" => {
                self.allows_runtime_class_loading = true
            }
            "--shared" => self.is_shared_library = true,
            "--future-defaults" => {
                self.future_defaults.extend(items().filter_map(|item| item.as_resolved().map(str::to_owned)))
            }
            "-H:Class" => self.main_class = value.as_resolved().map(str::to_owned),
            "-H:+CompatibilityMode" => self.is_compatibility_mode = true,
            "-H:Preserve" => self.preserved.extend(items().map(|item| item.to_string())),
            "-H:ReachabilityMetadataResources" => {
                let to_reference =
                    |name| MetadataReference { kind: None, is_directory: false, is_resource: true, name };
                self.metadata.extend(items().map(to_reference));
            }
            _ if let Some(key) = name.trim_start_matches("-J").strip_prefix("-D") => {
                self.system_properties.extend((!argument.is_unresolved()).then(|| (key.to_owned(), value.to_string())));
            }
            name => {
                if let Some(&(_, requested_kind)) = INITIALIZATION_OPTIONS.iter().find(|(option, _)| *option == name) {
                    self.read_entries(argument, &value, requested_kind, context);
                } else if let Some((kind, is_resource)) = parse_metadata_option(name) {
                    self.metadata.extend(items().map(|name| MetadataReference {
                        kind,
                        is_directory: kind.is_none(),
                        is_resource,
                        name,
                    }));
                } else if context.allows_only_options && !argument.starts_with(['-', UNRESOLVED]) {
                    let message = format!("`{}` is not an option, so native-image refuses this file", &**argument);
                    self.report_unevaluated(argument, &message, context);
                }
            }
        }
    }

    fn read_entries(
        &mut self,
        argument: &SpannedString,
        list: &SpannedString,
        requested_kind: RequestedInitKind,
        context: &OptionContext,
    ) {
        let mut ranges = list.split_ranges(|c| c == ',');
        while ranges.len() > 1 && ranges.last().is_some_and(|range| range.is_empty()) {
            ranges.pop();
        }
        let is_editable = context.origin == EntryOrigin::ProjectFile
            && argument.find_last_span().is_some_and(|span| span.source.entry.is_none())
            && !is_in_repository(argument);
        let written_argument = is_editable.then(|| {
            let list_start = argument.len() - list.len();
            let item_ranges = ranges.iter().map(|range| list_start + range.start..list_start + range.end).collect();
            Arc::new(WrittenArgument { text: argument.clone(), item_ranges })
        });
        for (item_index, range) in ranges.iter().enumerate() {
            let item = list.slice(range.clone()).to_trimmed();
            if item.is_unresolved() {
                continue;
            }
            let (name, requested_kind, keyword) = if argument.starts_with("-H:") {
                let (name, kind) = item.rsplit_once(':').unwrap_or((&item, ""));
                let requested_kind = match kind {
                    "build_time" => RequestedInitKind::BuildTime,
                    "run_time" => RequestedInitKind::RunTime,
                    "rerun" => RequestedInitKind::Rerun,
                    _ => {
                        self.report_unevaluated(
                            argument,
                            "each item must end in `:build_time`, `:run_time` or `:rerun`",
                            context,
                        );
                        continue;
                    }
                };
                (item.slice(0..name.len()), requested_kind, item.slice_from(name.len() + 1))
            } else {
                (item, requested_kind, argument.slice(0..argument.len() - list.len()))
            };
            let location = name.to_location().or_else(|| keyword.to_location());
            let mut entry = InitEntry::new(&*name, requested_kind, context.origin.clone(), location);
            if let Some(span) = argument.find_last_span().filter(|_| name.is_empty() && context.allows_only_options) {
                context.files.report_problem(span.create_problem(EMPTY_OPTION_MESSAGE));
            }
            entry.written = written_argument.clone().map(|argument| {
                let applies_to_one_entry = ranges.len() == 1 || argument.text.starts_with("-H:");
                let offset = keyword.find("build").filter(|_| applies_to_one_entry);
                let build_keyword = offset.and_then(|it| keyword.slice(it..it + "build".len()).find_contiguous_span());
                WrittenEntry { argument, item_index, build_keyword }
            });
            self.init_entries.push(entry);
        }
    }

    fn report_unevaluated(&mut self, argument: &SpannedString, reason: &str, context: &OptionContext) {
        self.is_incomplete = true;
        let message = format!("{reason}; {UNKNOWN_POLICY_MESSAGE}");
        context.files.report_problem(match argument.find_last_span() {
            Some(span) => span.create_problem(&message),
            None => Problem { path: context.directory.map(PathBuf::from).unwrap_or_default(), line: None, message },
        });
    }
}

/// A `.pom` file is a parent in the Maven repository, which no fix may edit.
fn is_in_repository(argument: &SpannedString) -> bool {
    argument
        .find_last_span()
        .is_some_and(|span| span.source.path.extension().is_some_and(|extension| extension == "pom"))
}

/// The first argument that is no option is the main class, and the second the name of the image.
fn is_class_name(argument: &str) -> bool {
    argument.rsplit('.').next().is_some_and(|simple_name| simple_name.starts_with(char::is_uppercase))
        && argument.chars().all(|next| next.is_alphanumeric() || "._$".contains(next))
}

/// The kind that an option names, and whether it names resources rather than files.
fn parse_metadata_option(name: &str) -> Option<(Option<MetadataKind>, bool)> {
    let (kind, location_kind) = name.strip_prefix("-H:")?.split_once("Configuration")?;
    let kind = match kind {
        "" => None,
        "Reflection" => Some(MetadataKind::Reflection),
        "DynamicProxy" => Some(MetadataKind::Proxy),
        "Serialization" => Some(MetadataKind::Serialization),
        "JNI" => Some(MetadataKind::Jni),
        _ => return None,
    };
    Some((kind, location_kind.starts_with("Resource")))
}

/// Expands the `\Q…\E` quoting of a Java regular expression.
fn convert_java_regex(pattern: &str) -> String {
    let mut parts = pattern.split("\\Q");
    let head = parts.next().unwrap_or_default().to_owned();
    parts.fold(head, |converted, part| {
        let (quoted, rest) = part.split_once("\\E").unwrap_or((part, ""));
        converted + &regex::escape(quoted) + rest
    })
}
