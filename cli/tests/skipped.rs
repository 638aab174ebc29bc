//! Whatever a run leaves out is in its summary and in JSON's `skipped`.

use crate::support::Project;
use serde_json::json;

#[test]
fn each_skipped_input_is_reported_with_its_cause() {
    let cases = [
        ("art/Cup.kt", "class Cup", "unsupported-language", "Skipped 1 Kotlin source file."),
        ("art/Cup.scala", "class Cup", "unsupported-language", "Skipped 1 Scala source file."),
        ("art/Cup.groovy", "class Cup {}", "unsupported-language", "Skipped 1 Groovy source file."),
        ("art/Cup.java", "\0\0", "unreadable-file", "Skipped 1 unreadable file"),
        ("art/Cup.java", "class Cup { static int x = f( ; }", "partially-analyzed-file", "Skipped part of 1 file"),
        ("pom.xml", "<project>", "build-configuration", "Skipped settings in 1 build file"),
        ("clinit-lint.toml", "native-image = true", "missing-classpath", "Dependencies were not checked."),
    ];
    for (name, content, cause, summary) in cases {
        let project = Project::with_hazards();
        project.write(name, content);
        let run = project.run("--format json --fail-on never");
        run.assert_status_and_stderr(0, summary);
        let skipped = run.parse_json()["skipped"].take();
        assert_eq!((skipped.as_array().unwrap().len(), &skipped[0]["cause"]), (1, &json!(cause)), "{skipped:#}");
    }
}

#[test]
fn build_scripts_and_files_outside_the_named_paths_are_not_reported() {
    let project = Project::with_hazards();
    project.write("build.gradle.kts", "");
    assert_eq!(project.run("--format json").parse_json()["skipped"], json!([]));
    project.write("tools/Tool.kt", "class Tool");
    assert_eq!(project.run("art --format json").parse_json()["skipped"], json!([]));
    project.run("tools").assert_status_and_stderr(2, "Kotlin source is not analyzed");
}

#[test]
fn missing_class_path_entry_is_a_usage_error() {
    let project = Project::with_hazards();
    project.run("--classpath lib/absent.jar").assert_status_and_stderr(2, "absent.jar");
    project.write("clinit-lint.toml", r#"classpath = ["lib/absent.jar"]"#);
    project.run("").assert_status_and_stderr(2, "absent.jar");
}
