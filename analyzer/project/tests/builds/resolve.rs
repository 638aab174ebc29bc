//! `--resolve-dependencies`, against a wrapper that counts its runs.

use clinit_project::{ResolutionRequest, resolve_modules};
use std::fs;
use std::os::unix::fs::PermissionsExt;

const WRAPPER: &str = r#"#!/bin/sh
echo >> runs
touch 'a b.jar'
for argument; do case $argument in -Pclinit.modelDirectory=*) output=${argument#*=};; esac; done
echo '{"version": 1, "modules": [{"directory": "'$PWD'", "class_path": ["'$PWD'/a b.jar"]}]}' > "$output/model.json"
"#;

#[test]
fn cache_is_invalidated_only_by_a_changed_build_file_or_deleted_jar() {
    let (project, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let root = project.path().canonicalize().unwrap();
    let (script, wrapper, jar) = (root.join("build.gradle"), root.join("gradlew"), root.join("a b.jar"));
    fs::write(&script, "").unwrap();
    fs::write(&wrapper, WRAPPER).unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let request = ResolutionRequest::new(root.clone(), [&root].into_iter(), cache.path().to_owned());
    let resolve = || resolve_modules(&request, std::slice::from_ref(&script));
    let resolve_and_count_runs = || {
        assert_eq!(resolve().unwrap()[0].class_path, Some(vec![jar.clone()]));
        fs::read(root.join("runs")).unwrap().len()
    };
    assert_eq!([resolve_and_count_runs(), resolve_and_count_runs()], [1, 1]);
    fs::write(&script, "// changed").unwrap();
    assert_eq!(resolve_and_count_runs(), 2);
    fs::remove_file(&jar).unwrap();
    assert_eq!(resolve_and_count_runs(), 3);

    fs::remove_file(&jar).unwrap();
    fs::write(&wrapper, "#!/bin/sh\necho 'no such plugin' >&2\nexit 1\n").unwrap();
    assert!(resolve().unwrap_err().ends_with("no such plugin"));
}
