//! Gets the build model for `--resolve-dependencies`, and reports what it lacks.

use crate::paths::PathFormatter;
use crate::terminal;
use clinit_database::Inputs;
use clinit_native_image::AnalysisHost;
use clinit_project::{BuildModel, create_resolution_requests, resolve_modules};
use std::collections::BTreeSet;

pub fn resolve_build_model(workspace: &AnalysisHost) -> Result<BuildModel, String> {
    let build_files = workspace.list_build_files();
    let mut modules = Vec::new();
    for request in create_resolution_requests(&workspace.inputs().paths)? {
        modules.extend(resolve_modules(&request, &build_files)?);
    }
    Ok(BuildModel::new(modules))
}

/// Names each unresolved input once, with the first module that has it.
pub fn warn_unresolved(inputs: &Inputs, paths: &PathFormatter) {
    let mut named_inputs = BTreeSet::new();
    for module in inputs.overrides.build_model.iter().flat_map(|model| &model.modules) {
        for input in module.unresolved.iter().filter(|&input| named_inputs.insert(input)) {
            let (directory, cause) = (paths.format_relative(&module.directory), input.cause.replace('\n', " "));
            terminal::print_warning(&format!("{directory}: the build cannot resolve {}: {cause}", input.name));
        }
    }
}
