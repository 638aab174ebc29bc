//! Statements about the project as a whole: dependencies, source sets and Quarkus settings.

use super::arguments::{
    evaluate_last_argument, find_named_argument, parse_dotted_name, resolve_catalog_accessor, strip_setter,
};
use crate::formats::setting::Setting;
use crate::gradle::lexer::Token;
use crate::gradle::script::Statement;
use crate::gradle::script_cache::GradleBuild;
use crate::gradle::values::{Value, Variables};
use crate::layout::{is_test_source_set, join_normalized};
use crate::module_descriptor::ModuleDescriptor;
use crate::spanned_string::SpannedString;
use encoding_rs::Encoding;

const RUNTIME_CONFIGURATIONS: [&str; 6] =
    ["implementation", "api", "runtimeOnly", "compile", "runtime", "nativeImageClasspath"];

pub struct ProjectPropertyReader<'a> {
    pub gradle_build: &'a GradleBuild,
    pub variables: &'a Variables,
    pub descriptor: &'a mut ModuleDescriptor,
    pub main_class: &'a mut Option<Value>,
}

impl ProjectPropertyReader<'_> {
    pub fn read_statement(&mut self, statement: &Statement, segments: &[&str]) {
        let value = || evaluate_last_argument(self.variables, statement);
        match *strip_setter(segments) {
            ["dependencies", configuration] | ["dependencies", configuration, _]
                if statement.scope_depth < statement.path.len() =>
            {
                let is_processor = matches!(configuration, "annotationProcessor" | "kapt");
                if is_processor || RUNTIME_CONFIGURATIONS.contains(&configuration) {
                    statement
                        .arguments
                        .split(|token| token.is_symbol(','))
                        .for_each(|notation| self.read_dependency(notation, is_processor));
                    let get_named_constant = |name| {
                        Some(find_named_argument(&statement.arguments, name)?.first()?.as_string_constant()?.to_owned())
                    };
                    self.descriptor.libraries.extend(get_named_constant("group").zip(get_named_constant("name")));
                }
            }
            ["application" | "springBoot", "mainClass" | "mainClassName"] | ["mainClassName"] => {
                *self.main_class = value().map(Value::Text);
            }
            [.., "options", "encoding"]
                if !segments
                    .iter()
                    .any(|segment| segment.to_lowercase().contains("doc") || segment.contains("Test")) =>
            {
                self.descriptor.module.encoding = value().and_then(|label| Encoding::for_label(label.as_bytes()));
            }
            ["sourceSets", source_set, "java", "srcDir" | "srcDirs" | "setSrcDirs"] => {
                let module = &mut self.descriptor.module;
                let directories = self.variables.evaluate_arguments(&statement.arguments);
                let directories = directories
                    .iter()
                    .filter_map(|directory| Some(join_normalized(&module.directory, directory.as_resolved()?)));
                let main_directory = module.directory.join("src/main");
                if is_test_source_set(source_set) {
                    module.test_directories.extend(directories.filter(|directory| {
                        !main_directory.starts_with(directory) && !directory.starts_with(&main_directory)
                    }));
                } else {
                    module.source_directories.extend(directories);
                }
            }
            ["sourceSets", "main", "resources", "srcDir" | "srcDirs" | "setSrcDirs"] => {
                let directories = self.variables.evaluate_arguments(&statement.arguments);
                let base = &self.descriptor.module.directory;
                let directories = directories.iter().filter_map(|it| Some(join_normalized(base, it.as_resolved()?)));
                self.descriptor.resources.directories.extend(directories);
            }
            [.., "nativeArgs", "additionalBuildArgs" | "additional-build-args"] => {
                let value = value();
                self.set_quarkus("quarkus.native.additional-build-args".to_owned(), value, statement);
            }
            ["quarkus"] | [.., "quarkusBuildProperties", "put"] | ["System", "setProperty"] => {
                if let [key, value] = &self.variables.evaluate_arguments(&statement.arguments)[..] {
                    let prefix = if segments == ["quarkus", "set"] { "quarkus." } else { "" };
                    self.set_quarkus(format!("{prefix}{}", &**key), Some(value.clone()), statement);
                }
            }
            _ => {}
        }
    }

    fn read_dependency(&mut self, tokens: &[Token], is_processor: bool) {
        let reference = match (&parse_dotted_name(tokens)[..], tokens.get(1).and_then(|call| call.as_group('('))) {
            (["project"], Some(call)) => {
                let path = find_named_argument(call, "path").or(call.split(|token| token.is_symbol(',')).next());
                path.and_then(|path| self.variables.evaluate(path).as_resolved().map(str::to_owned))
            }
            (["projects", path @ ..], _) => Some(path.join(":")),
            _ => None,
        };
        if let Some(reference) = reference {
            self.descriptor
                .dependency_directories
                .extend(self.gradle_build.settings.find_project(&reference).filter(|_| !is_processor).cloned());
        } else if let Some(notation) = resolve_catalog_accessor(&self.gradle_build.catalog, tokens)
            .or_else(|| self.variables.evaluate_arguments(tokens).pop().map(|notation| notation.to_string()))
        {
            let mut parts = notation.split(':').map(str::to_owned);
            self.descriptor.libraries.extend(parts.next().zip(parts.next()));
        }
    }

    fn set_quarkus(&mut self, key: String, value: Option<SpannedString>, statement: &Statement) {
        let Some(value) = value.filter(|_| key.starts_with("quarkus.")) else { return };
        let is_conditional = statement.is_conditional && key.contains("build-args");
        let value = if is_conditional { value.to_unresolved() } else { value };
        self.descriptor.overriding_settings.push(Setting {
            key,
            value,
            span: statement.span.clone(),
            list_insertion_point: None,
        });
    }
}
