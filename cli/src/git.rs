//! Queries the user's git repository, and exports its revisions. Neither its index nor its working tree is changed.

use std::path::Path;
use std::process::{Command, Stdio};

const SUBMODULE_MODE: &str = "160000 ";

pub fn find_repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| directory.join(".git").exists())
}

/// Whether `path` is a file in the index or in the history of the repository at `root`.
pub fn is_known_file(root: &Path, path: &Path) -> bool {
    let Ok(relative_path) = path.strip_prefix(root) else { return false };
    let queries: [&[&str]; 2] = [&["ls-files"], &["log", "-1", "--all", "--full-history", "--format=", "--name-only"]];
    queries.iter().any(|query| {
        let output =
            run_git(create_command(root).arg("--literal-pathspecs").args(*query).args(["-z", "--"]).arg(relative_path));
        output.is_ok_and(|output| output.split('\0').any(|name| Path::new(name) == relative_path))
    })
}

pub fn resolve_commit(root: &Path, revision: &str) -> Result<String, String> {
    let arguments = ["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
    let commit = run_git(create_command(root).args(arguments)).map_err(|cause| {
        format!("cannot resolve the revision `{revision}`, which a shallow clone may lack: {cause}")
    })?;
    Ok(commit.trim().to_owned())
}

/// Writes the files of `commit` to `directory`, with those of the submodules that are checked out.
pub fn export_commit(root: &Path, commit: &str, directory: &Path) -> Result<(), String> {
    // The marker makes `.gitignore` apply and ends the search for the project root, as in the working tree.
    let marker = directory.join(".git");
    std::fs::create_dir_all(&marker).map_err(|error| format!("cannot create {}: {error}", marker.display()))?;
    let run_on_index =
        |arguments: &[&str]| run_git(create_command(root).env("GIT_INDEX_FILE", marker.join("index")).args(arguments));
    run_on_index(&["read-tree", commit])?;
    run_on_index(&["checkout-index", "--all", "--force", &format!("--prefix={}/", directory.display())])?;
    let entries = run_on_index(&["ls-files", "--stage", "-z"])?;
    for (object, name) in entries.split('\0').filter_map(|entry| entry.strip_prefix(SUBMODULE_MODE)?.split_once('\t')) {
        let submodule_root = root.join(name);
        if submodule_root.join(".git").exists() {
            export_commit(&submodule_root, object.split(' ').next().unwrap_or_default(), &directory.join(name))?;
        }
    }
    Ok(())
}

/// Runs no hook and downloads no large file. The variables that git sets for a hook must not select the repository.
fn create_command(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(root)
        .stdin(Stdio::null())
        .env("GIT_LFS_SKIP_SMUDGE", "1")
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE");
    for setting in
        ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false"]
    {
        command.args(["-c", setting]);
    }
    command
}

fn run_git(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run `git`: {error}"))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}
