//! Starts build tools.

use std::path::Path;
use std::process::{Command, Stdio};

const MAX_ERROR_LINE_COUNT: usize = 12;

/// Runs the project's wrapper script if it has one, and otherwise the installed program.
pub fn create_tool_command(root: &Path, wrapper_name: &str, program_name: &str, windows_extension: &str) -> Command {
    let [wrapper, installed] = [wrapper_name, program_name]
        .map(|name| format!("{name}{}", if cfg!(windows) { windows_extension } else { "" }));
    let wrapper = root.join(wrapper);
    let mut command = Command::new(if wrapper.is_file() { wrapper } else { installed.into() });
    command.current_dir(root).stdin(Stdio::null());
    command
}

/// The standard output of `command`, or the first lines of its output if it fails.
pub fn run_command(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("cannot run `{program}`: {error}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    if output.status.success() {
        return Ok(stdout);
    }
    let lines = stderr.lines().chain(stdout.lines()).filter(|line| !line.trim().is_empty());
    let error_lines: Vec<&str> = lines.take(MAX_ERROR_LINE_COUNT).collect();
    Err(format!("`{program}` failed ({}):\n{}", output.status, error_lines.join("\n")))
}
