//! One file per subcommand.

mod classes;
mod completions;
mod explain;
mod flags;
mod graph;
mod lint;
mod lsp;
mod result;
mod warmup;
mod why;

use clap::{CommandFactory, Parser, Subcommand};
use result::CommandResult;

const EXAMPLES: &str = "\
Examples:
  clinit-lint                                    Lint the project in this directory
  clinit-lint --ignore image                     Report only hazards on a JVM
  clinit-lint app.jar --initialize-at-build-time=com.acme
  clinit-lint --write-baseline baseline.json     Record the current findings
  clinit-lint --baseline baseline.json           Report only new ones
  clinit-lint --format sarif --output out.sarif  Write a report, and print the findings too
  clinit-lint graph --format html --output graph.html
  clinit-lint why Tariff                         Explain when a class is initialized, and by what
  clinit-lint flags --format maven               Print the options that resolve the findings
  clinit-lint explain init-deadlock

Exit status: 0 if nothing is at or above --fail-on, 1 if something is, 2 on an error.";

/// Finds class-initializer deadlocks and GraalVM Native Image hazards in Java, with no compile step
#[derive(Parser)]
#[command(name = "clinit-lint", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 120)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    lint: lint::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Print which class initializers trigger which
    Graph(graph::Arguments),
    /// List each class, when a native image initializes it and why, and whether build time is safe
    Classes(classes::Arguments),
    /// Explain what sets a class's policy, what triggers it, and what it triggers and retains
    Why(why::Arguments),
    /// Print the native-image options that resolve the findings
    Flags(flags::Arguments),
    /// Print a safe order in which to initialize classes at start-up
    Warmup(warmup::Arguments),
    /// Print a rule's page, or list the rules
    Explain(explain::Arguments),
    /// Serve an editor, with the Language Server Protocol on standard input and output
    Lsp(lsp::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

impl Cli {
    pub fn run(self) -> CommandResult {
        match self.command {
            None => lint::run(&self.lint).map_err(|message| self.add_subcommand_hint(message)),
            Some(Command::Graph(arguments)) => graph::run(&arguments),
            Some(Command::Classes(arguments)) => classes::run(&arguments),
            Some(Command::Why(arguments)) => why::run(&arguments),
            Some(Command::Flags(arguments)) => flags::run(&arguments),
            Some(Command::Warmup(arguments)) => warmup::run(&arguments),
            Some(Command::Explain(arguments)) => explain::run(&arguments),
            Some(Command::Lsp(_)) => lsp::run(),
            Some(Command::Completions(arguments)) => completions::run(&arguments, Self::command()),
        }
    }

    /// After an option, clap parses the name of a subcommand as a PATH.
    fn add_subcommand_hint(&self, message: String) -> String {
        let missing_path = self.lint.project.paths.iter().find(|path| !path.exists());
        let is_subcommand = missing_path.is_some_and(|path| Self::command().find_subcommand(path).is_some());
        if is_subcommand { message + "; a subcommand must come before its options" } else { message }
    }
}
