//! Errors in the settings, the build files and the class path, as diagnostics on the line that causes them.

use crate::documents::Documents;
use crate::workspace_root::WorkspaceRoot;
use clinit_text::{Problem, normalize_line_endings};
use gen_lsp_types::DiagnosticSeverity;

/// Java syntax errors are not included: the editor reports those itself.
pub fn list_problems(root: &WorkspaceRoot, documents: &Documents) -> Vec<(Problem, DiagnosticSeverity)> {
    // The analysis keeps the last valid text of these documents, so it does not see their errors.
    let invalid_documents =
        documents.iter().filter(|(path, it)| path.starts_with(&root.path) && it.has_unanalyzed_edits());
    let syntax_errors = invalid_documents.filter_map(|(path, document)| {
        let text = document.text.trim_start_matches('\u{feff}').to_owned();
        clinit_project::find_syntax_error(path, normalize_line_endings(text))
    });
    let errors = root.configuration_error.iter().map(|error| locate_problem(root, error)).chain(syntax_errors);
    let warnings = root
        .problems
        .iter()
        .chain(&root.dependencies.problems)
        .filter(|problem| !is_java_problem(problem))
        .map(|it| locate_problem(root, it));
    let errors = errors.map(|problem| (problem, DiagnosticSeverity::Error));
    errors.chain(warnings.map(|problem| (problem, DiagnosticSeverity::Warning))).collect()
}

pub fn is_java_problem(problem: &Problem) -> bool {
    problem.path.extension().is_some_and(|extension| extension == "java")
}

/// Moves a problem of a missing or binary file to the line of the settings that names the file.
fn locate_problem(root: &WorkspaceRoot, problem: &Problem) -> Problem {
    let Some((settings_path, text)) = root.settings_file.as_ref().filter(|_| problem.line.is_none()) else {
        return problem.clone();
    };
    let file_name = problem.path.file_name().unwrap_or_default().to_string_lossy();
    let find_line =
        |word: &str| text.lines().position(|line| !line.trim_start().starts_with('#') && line.contains(word));
    let is_on_classpath = root.workspace.iter().any(|it| it.inputs().classpath.contains(&problem.path));
    let is_text_file = clinit_project::is_build_file(&problem.path) && problem.path.is_file();
    let line_index = find_line(&file_name).or_else(|| find_line("classpath").filter(|_| is_on_classpath));
    match line_index.filter(|_| problem.path != *settings_path && !is_text_file) {
        Some(index) => Problem {
            path: settings_path.clone(),
            line: Some(index as u32 + 1),
            message: format!("{}: {}", problem.path.display(), problem.message),
        },
        None => problem.clone(),
    }
}
