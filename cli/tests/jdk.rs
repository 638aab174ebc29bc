//! Compiles and packages fixtures with the installed JDK.

use crate::support::{CommandOutput, Project, list_files_recursively};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// From JDK 25 if there is one, else from the `PATH`.
fn find_tool(name: &str) -> Command {
    let installed = std::fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten().map(|entry| entry.path());
    let is_25 = |home: &PathBuf| {
        std::fs::read_to_string(home.join("release")).is_ok_and(|text| text.contains("JAVA_VERSION=\"25"))
    };
    let home = std::env::var_os("JAVA_HOME").map(PathBuf::from).into_iter().chain(installed).find(is_25);
    Command::new(home.map_or(name.into(), |home| home.join("bin").join(name)))
}

/// Runs a program from `cli/tests/java`.
pub fn run_program(name: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> CommandOutput {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("cli/tests/java/{name}.java"));
    let options = ["-XX:TieredStopAtLevel=1", "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"];
    let run = CommandOutput::from_command(find_tool("java").args(options).arg(program).args(arguments));
    run.assert_status_and_stderr(0, "");
    run
}

/// Replaces the sources of each project with their class files, and returns whether each compiled.
pub fn compile_projects(projects: &[&Project]) -> Vec<bool> {
    let directories: Vec<PathBuf> = projects.iter().map(|project| project.path("")).collect();
    let run = run_program("CompileEach", &directories);
    let files = directories.iter().flat_map(|directory| list_files_recursively(directory));
    files.filter(|file| file.extension() == Some("java".as_ref())).for_each(|file| std::fs::remove_file(file).unwrap());
    directories.iter().map(|directory| run.stdout.lines().any(|line| Path::new(line) == directory)).collect()
}

pub fn create_jar(directory: &Path, jar: &Path) {
    CommandOutput::from_command(
        find_tool("jar").arg("--create").arg("--file").arg(jar).arg("-C").arg(directory).arg("."),
    )
    .assert_status_and_stderr(0, "");
}
