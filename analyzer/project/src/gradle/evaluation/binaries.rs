//! The `binaries` of `graalvmNative`.

use super::arguments::{evaluate_last_argument, strip_setter};
use crate::edit::InsertionPoint;
use crate::gradle::lexer::Token;
use crate::gradle::script::{Operation, Statement};
use crate::gradle::values::{Value, Variables};
use crate::module_descriptor::ImageBuild;
use crate::render::ArgumentEncoding;
use crate::spanned_string::{Span, SpannedString};
use std::collections::BTreeSet;
use std::path::Path;

const ALL_BINARIES: &str = "all";
const MAIN_BINARY: &str = "main";

/// Each change, with the name of the binary that it applies to.
#[derive(Default)]
pub struct Binaries {
    changes: Vec<(String, BinaryChange)>,
    /// The binaries from `registerTestBinary`.
    test_binaries: Vec<String>,
    disables_metadata_repository: bool,
}

enum BinaryChange {
    /// With the span of the statement, if a new statement can be inserted after it.
    AddArguments(Vec<SpannedString>, Option<Span>),
    ReplaceArguments(Vec<SpannedString>),
    MainClass(SpannedString),
    ImageName(SpannedString),
    SharedLibrary(bool),
}

impl Binaries {
    pub fn read_statement(
        &mut self,
        statement: &Statement,
        segments: &[&str],
        is_conditional: bool,
        variables: &Variables,
    ) {
        let is_native = |segment: &&str| {
            matches!(
                *segment,
                "graalvmNative" | "GraalVMExtension" | "nativeBuild" | "nativeCompile" | "BuildNativeImageTask"
            )
        };
        // A helper function may take a binary as its parameter.
        let is_in_helper = is_conditional
            && segments.contains(&"buildArgs")
            && !segments.iter().any(|segment| segment.to_lowercase().contains("docker"));
        if !(segments.iter().any(is_native) || is_in_helper) || statement.operation == Operation::Declare {
            return;
        }
        let binary =
            match segments.iter().position(|&segment| segment == "binaries").map(|index| &segments[index + 1..]) {
                Some(["configureEach" | "all" | "each" | "forEach" | "matching", ..]) => ALL_BINARIES,
                Some([name, _, ..]) if *name != "buildArgs" => name,
                _ => MAIN_BINARY,
            };
        if let Some(index) = segments.iter().position(|&segment| segment == "registerTestBinary") {
            let name =
                statement.arguments.first().and_then(Token::as_string_constant).or(segments.get(index + 1).copied());
            self.test_binaries.extend(name.map(str::to_owned));
            return;
        }
        if let [.., "metadataRepository", "enabled"] = strip_setter(segments) {
            self.disables_metadata_repository =
                evaluate_last_argument(variables, statement).is_some_and(|value| &*value == "false");
        }
        if binary == "test" || self.test_binaries.iter().any(|name| name == binary) {
            return;
        }
        let arguments = || {
            let list = Value::List(variables.evaluate_arguments(&statement.arguments));
            if is_conditional { list.into_conditional() } else { list }.into_items()
        };
        let is_replacing = statement.operation == Operation::Assign || segments.ends_with(&["set"]);
        let change = match strip_setter(segments) {
            [.., "buildArgs"] if is_replacing && !is_conditional => Some(BinaryChange::ReplaceArguments(arguments())),
            [.., "buildArgs", "empty" | "clear"] if !is_conditional => Some(BinaryChange::ReplaceArguments(Vec::new())),
            [.., "buildArgs"] | [.., "buildArgs", "add" | "addAll"] => {
                let is_standalone = !is_conditional && statement.tokens[0].as_word() == Some("buildArgs");
                Some(BinaryChange::AddArguments(arguments(), is_standalone.then(|| statement.span.clone())))
            }
            [.., "configurationFileDirectories", "from" | "setFrom"] => {
                let option = |directory: SpannedString| {
                    let mut option = SpannedString::synthetic("-H:ConfigurationFileDirectories=");
                    option.push(&directory);
                    option
                };
                Some(BinaryChange::AddArguments(
                    variables.evaluate_arguments(&statement.arguments).into_iter().map(option).collect(),
                    None,
                ))
            }
            [.., "excludeConfig" | "excludeConfigArgs", "put" | "putAll" | "add" | "addAll"] => {
                Some(BinaryChange::AddArguments(convert_exclusions(statement, segments, variables), None))
            }
            [.., "mainClass"] => evaluate_last_argument(variables, statement).map(BinaryChange::MainClass),
            [.., "imageName"] => evaluate_last_argument(variables, statement).map(BinaryChange::ImageName),
            [.., "sharedLibrary"] => {
                evaluate_last_argument(variables, statement).map(|value| BinaryChange::SharedLibrary(&*value == "true"))
            }
            _ => None,
        };
        self.changes.extend(change.map(|change| (binary.to_owned(), change)));
    }

    pub fn is_configured(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Whether a setting is present that a test image would not need.
    pub fn configures_main_image(&self) -> bool {
        self.changes.iter().any(|(binary, change)| {
            binary != ALL_BINARIES
                || !matches!(change, BinaryChange::AddArguments(..) | BinaryChange::ReplaceArguments(_))
        })
    }

    /// `is_library` is the default of `sharedLibrary`.
    pub fn create_builds(&self, own_script: Option<&Path>, is_library: bool) -> Vec<ImageBuild> {
        let names: BTreeSet<&str> =
            self.changes.iter().map(|(name, _)| name.as_str()).filter(|&name| name != ALL_BINARIES).collect();
        let names = if names.is_empty() { BTreeSet::from([MAIN_BINARY]) } else { names };
        names.into_iter().map(|name| self.create_build(name, own_script, is_library && name == MAIN_BINARY)).collect()
    }

    fn create_build(&self, name: &str, own_script: Option<&Path>, mut is_shared_library: bool) -> ImageBuild {
        let mut build = ImageBuild {
            name: (name != MAIN_BINARY).then(|| name.to_owned()),
            uses_metadata_repository: !self.disables_metadata_repository,
            ..ImageBuild::default()
        };
        for (_, change) in self.changes.iter().filter(|(binary, _)| binary == name || binary == ALL_BINARIES) {
            match change {
                BinaryChange::AddArguments(arguments, statement) => {
                    build.arguments.extend_from_slice(arguments);
                    let own_statement = statement.as_ref().filter(|span| Some(&*span.source.path) == own_script);
                    build.insertion_point = own_statement.map(create_insertion_point).or(build.insertion_point);
                }
                BinaryChange::ReplaceArguments(arguments) => {
                    (build.arguments, build.insertion_point) = (arguments.clone(), None)
                }
                BinaryChange::MainClass(class) => build.main_class = class.as_resolved().map(str::to_owned),
                BinaryChange::ImageName(name) => build.name = name.as_resolved().map(str::to_owned),
                BinaryChange::SharedLibrary(value) => is_shared_library = *value,
            }
        }
        build.arguments.extend(is_shared_library.then(|| SpannedString::synthetic("--shared")));
        build
    }
}

/// `excludeConfig.put("group:artifact:version", patterns)` as options.
fn convert_exclusions(statement: &Statement, segments: &[&str], variables: &Variables) -> Vec<SpannedString> {
    let values = variables.evaluate_arguments(&statement.arguments);
    if segments.contains(&"excludeConfigArgs") {
        return values;
    }
    let artifact = values.first().and_then(|dependency| dependency.as_resolved()?.split(':').nth(1));
    let Some(artifact) = artifact else { return vec![statement.span.to_unresolved()] };
    let jar = statement.span.with_decoded_text(&format!(r"[/\\]\Q{artifact}\E-\d"));
    values[1..]
        .iter()
        .flat_map(|pattern| [statement.span.with_decoded_text("--exclude-config"), jar.clone(), pattern.clone()])
        .collect()
}

fn create_insertion_point(statement: &Span) -> InsertionPoint {
    let is_kotlin = statement.source.path.extension().is_some_and(|extension| extension == "kts");
    let encoding = if is_kotlin { ArgumentEncoding::Kotlin } else { ArgumentEncoding::Groovy };
    InsertionPoint::on_next_line(statement, statement.get_indentation(), encoding)
}
