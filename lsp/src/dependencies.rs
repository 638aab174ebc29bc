//! The class path that `--resolve-dependencies` cached, and the command that refreshes it.

use crate::client::{Client, create_error};
use crate::panics::catch_panic;

use clinit_project::{BuildModel, ResolvedModule, create_resolution_requests, read_cached_modules, refresh_modules};
use clinit_text::Problem;
use gen_lsp_types::MessageType;
use lsp_server::{ErrorCode, RequestId};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Runs the user's build, so a client sends it only on the user's request in a trusted workspace.
pub const RESOLVE_COMMAND: &str = "clinit-lint.resolveDependencies";
const BUILD_FILE_NAMES: [&str; 5] =
    ["pom.xml", "build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"];

#[derive(Default)]
pub struct CachedDependencies {
    modules: Vec<ResolvedModule>,
    pub model: Option<BuildModel>,
    /// What is missing or outdated, on the root's build file.
    pub problems: Vec<Problem>,
}

/// The result of [`RESOLVE_COMMAND`].
pub struct Resolution {
    request_id: RequestId,
    result: Result<(), String>,
}

impl CachedDependencies {
    /// Reads the cache of `root`. Without its `build_files`, it does not check whether the cache is current.
    pub fn load(&mut self, root: &Path, build_files: Option<&[PathBuf]>) {
        let request = create_resolution_requests(&[root.to_owned()]).ok().and_then(|mut requests| requests.pop());
        let cached = request.as_ref().and_then(|request| read_cached_modules(request, build_files));
        let (modules, is_current) = cached.unwrap_or((Vec::new(), true));
        let mut messages = Vec::from_iter((!is_current).then(|| {
            "the build or its jars changed after the dependencies were resolved; resolve them again".to_owned()
        }));
        let unresolved = modules.iter().flat_map(|module| &module.unresolved);
        messages.extend(unresolved.map(|input| format!("the build cannot resolve {}: {}", input.name, input.cause)));
        let build_file =
            request.and_then(|it| BUILD_FILE_NAMES.map(|name| it.root.join(name)).into_iter().find(|it| it.is_file()));
        let to_problem = |message| Some(Problem { path: build_file.clone()?, line: None, message });
        self.problems = messages.into_iter().filter_map(to_problem).collect();
        if modules != self.modules {
            self.model = (!modules.is_empty()).then(|| BuildModel::new(modules.iter().map(copy_dependency_fields)));
            self.modules = modules;
        }
    }
}

/// The rest of a model would hide edits of the build files.
fn copy_dependency_fields(module: &ResolvedModule) -> ResolvedModule {
    let mut kept = ResolvedModule::default();
    kept.directory.clone_from(&module.directory);
    kept.class_path.clone_from(&module.class_path);
    kept.module_dependencies.clone_from(&module.module_dependencies);
    kept.quarkus_deployment_artifacts.clone_from(&module.quarkus_deployment_artifacts);
    kept
}

/// Runs the build of each root, given with its build files, on another thread.
pub fn start_resolution(
    request_id: RequestId,
    roots: Vec<(PathBuf, Vec<PathBuf>)>,
    report: impl FnOnce(Resolution) + Send + 'static,
) {
    let resolve_root = |(root, build_files): &(PathBuf, Vec<PathBuf>)| {
        let requests = create_resolution_requests(std::slice::from_ref(root))?;
        requests.iter().try_for_each(|request| refresh_modules(request, build_files))
    };
    std::thread::spawn(move || {
        let result = catch_panic(|| roots.iter().map(resolve_root).fold(Ok(()), Result::and)).flatten();
        report(Resolution { request_id, result });
    });
}

impl Resolution {
    pub fn send_response(self, client: &Client) {
        if self.result.is_ok() {
            client.show_message(MessageType::Info, "resolved the dependencies");
        }
        let result = self.result.map_err(|message| create_error(ErrorCode::RequestFailed, message));
        client.send_response(self.request_id, result.map(|()| Value::Null));
    }
}
