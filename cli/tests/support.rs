//! A project in a temporary directory, isolated from the settings of any enclosing project.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const CYCLE: &str = "package art; class Shape { static Shape unit = new Circle(); } class Circle extends Shape {}";
pub const FINALIZER: &str = "package art; class Brush { protected void finalize() { System.gc(); } }";
pub const RANDOM: &str = "package art; class Dice { static final java.util.Random SOURCE = new java.util.Random(); }";

pub struct Project(TempDir);

#[derive(Debug, PartialEq)]
pub struct CommandOutput {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// A cycle, a finalizer and a generator, each in its own file.
    pub fn with_hazards() -> Self {
        Self::new(&[("art/Shape.java", CYCLE), ("art/Brush.java", FINALIZER), ("art/Dice.java", RANDOM)])
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are split as a shell would.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clinit-lint"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> CommandOutput {
        CommandOutput::from_command(&mut self.build_command(arguments))
    }

    pub fn collect_findings(&self, arguments: &str) -> Result<Vec<Value>, String> {
        match self.run(&format!("{arguments} --format json")) {
            run @ CommandOutput { status: Some(0 | 1), .. } => {
                Ok(run.parse_json()["findings"].as_array().unwrap().clone())
            }
            run => Err(format!("exit {:?}: {}", run.status, run.stderr.trim())),
        }
    }

    /// Each finding as `rule:severity`, sorted and joined by spaces.
    pub fn list_rules(&self, arguments: &str) -> String {
        let format_rule = |finding: &Value| format!("{}:{}", finding["rule"], finding["severity"]).replace('"', "");
        let mut names: Vec<String> = self.collect_findings(arguments).unwrap().iter().map(format_rule).collect();
        names.sort();
        names.join(" ")
    }
}

impl CommandOutput {
    pub fn from_command(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_status_and_stderr(&self, status: i32, expected_text: &str) {
        assert!(
            self.status == Some(status) && self.stderr.contains(expected_text),
            "expected {status} and `{expected_text}`: {self:#?}"
        );
    }
}

pub fn list_files_recursively(directory: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
        .into_iter()
        .flat_map(|entry| if entry.is_dir() { list_files_recursively(&entry) } else { vec![entry] })
        .collect()
}
