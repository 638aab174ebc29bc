//! `Exec` tasks that run `native-image`.

use crate::gradle::script::{Operation, Statement};
use crate::gradle::values::Variables;
use crate::module_descriptor::ImageBuild;
use crate::spanned_string::{Span, SpannedString};
use std::collections::BTreeMap;

/// By the names of the blocks that enclose a task's statements.
#[derive(Default)]
pub struct ExecTasks(BTreeMap<Vec<String>, Command>);

#[derive(Default)]
struct Command {
    /// Set if the executable is `native-image`.
    declaration: Option<Span>,
    arguments: Vec<SpannedString>,
}

impl ExecTasks {
    pub fn read_statement(&mut self, statement: &Statement, segments: &[&str], variables: &Variables) {
        let [scope @ .., property @ ("commandLine" | "executable" | "args")] = segments else { return };
        let command = self.0.entry(scope.iter().map(|&segment| segment.to_owned()).collect()).or_default();
        if *property == "args" {
            return command.arguments.extend(variables.evaluate_arguments(&statement.arguments));
        }
        let mut parts = statement.arguments.splitn(2, |token| token.is_symbol(','));
        let executable = parts.next().unwrap_or_default();
        let mut words = variables.evaluate_arguments(executable);
        // The path of the executable is often computed, so the name of its variable counts too.
        let source_text = executable.iter().map(|token| token.span.text().to_lowercase()).collect::<String>();
        let names_builder = words.first().is_some_and(|word| word.trim_end_matches(".cmd").ends_with("native-image"))
            || (words.first().is_some_and(SpannedString::is_unresolved) && source_text.contains("nativeimage"));
        command.declaration =
            (names_builder && statement.operation != Operation::Declare).then(|| statement.span.clone());
        if *property == "commandLine" {
            // A list has the arguments after the executable, and a conditional has only its alternatives.
            words.retain(|word| !word.is_unresolved() || word.starts_with('-'));
            words.retain(|word| !word.trim_end_matches(".cmd").ends_with("native-image"));
            words.extend(variables.evaluate_arguments(parts.next().unwrap_or_default()));
            command.arguments = words;
        }
    }

    pub fn into_builds(self) -> Vec<ImageBuild> {
        let commands = self.0.into_values().filter(|command| command.declaration.is_some());
        let builds = commands.map(|Command { declaration, arguments }| ImageBuild {
            declaration,
            arguments,
            ..ImageBuild::default()
        });
        builds
            .filter(|build| build.arguments.iter().any(|argument| !argument.starts_with("--version")))
            .map(drop_output_path)
            .collect()
    }
}

/// The computed argument after `-jar FILE` is the name of the image, and cannot be an option.
fn drop_output_path(mut build: ImageBuild) -> ImageBuild {
    let index = build.arguments.iter().position(|argument| &**argument == "-jar").map(|index| index + 2);
    if let Some(index) =
        index.filter(|&index| build.arguments.get(index).is_some_and(|it| it.is_unresolved() && !it.starts_with('-')))
    {
        build.arguments.remove(index);
    }
    build
}
