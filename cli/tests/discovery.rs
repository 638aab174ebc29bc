//! Every source file that the build compiles is analyzed, as part of the module that compiles it.

use crate::support::{CommandOutput, Project};
use serde_json::Value;

const HAZARD: &str = "package shop.out; class Dice { static final Object SOURCE = new java.util.Random(); }";
const BUILD_TIME_OPTION: (&str, &str) =
    ("app/src/main/resources/META-INF/native-image/native-image.properties", "Args = --initialize-at-build-time=shop");
const MAIN: (&str, &str) = ("app/src/main/java/shop/Main.java", "package shop; class Main {}");

fn create_project(files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[MAIN, BUILD_TIME_OPTION, (".git/HEAD", ""), (".gitignore", "out/\ntarget/\n")]);
    files.iter().for_each(|(name, content)| project.write(name, content));
    project
}

/// Lints `path` from the directory `app`, and gives each finding as `severity path`.
fn list_findings(project: &Project, path: &str) -> Vec<String> {
    let run = CommandOutput::from_command(
        project.build_command(&format!("{path} --format json")).current_dir(project.path("app")),
    );
    let format_finding = |finding: &Value| format!("{} {}", finding["severity"], finding["path"]).replace('"', "");
    run.parse_json()["findings"].as_array().unwrap().iter().map(format_finding).collect()
}

#[test]
fn declared_and_git_ignored_sources_are_analyzed() {
    let helper = "<project><build><plugins><plugin><artifactId>build-helper-maven-plugin</artifactId><executions>
        <execution><configuration><sources><source>../shared</source></sources></configuration></execution>
        </executions></plugin></plugins></build></project>";
    let format_source_directory_pom =
        |path| format!("<project><build><sourceDirectory>{path}</sourceDirectory></build></project>");
    let format_modules_pom = |path| format!("<project><modules><module>{path}</module></modules></project>");
    // The build file, its content, the source root of the hazard, and the severity; an error shows the module's policy.
    let cases = [
        ("pom.xml", "<project/>", "src/main/java", Some("error")),
        ("pom.xml", "<project/>", "target/generated-sources", None),
        ("pom.xml", "<project/>", "../shared", None),
        ("pom.xml", &format_source_directory_pom("../shared"), "../shared", Some("error")),
        ("pom.xml", &format_source_directory_pom("${basedir}/sources"), "sources", Some("error")),
        ("pom.xml", &format_source_directory_pom("target/generated-sources"), "target/generated-sources", None),
        ("pom.xml", helper, "../shared", Some("error")),
        ("pom.xml", &format_modules_pom("../core"), "../core/src/main/java", Some("warning")),
        ("pom.xml", &format_modules_pom("adapters/out/core"), "adapters/out/core/src/main/java", Some("warning")),
        ("build.gradle", "sourceSets.main.java.srcDir '../shared'", "../shared", Some("error")),
        ("build.gradle.kts", r#"sourceSets { main { java { srcDirs("../shared") } } }"#, "../shared", Some("error")),
        ("settings.gradle", "includeFlat 'core'", "../core/src/main/java", Some("warning")),
        (
            "settings.gradle",
            "include 'core'\nproject(':core').projectDir = file('../core')",
            "../core/src/main/java",
            Some("warning"),
        ),
    ];
    for (build_file, content, source_root, severity) in cases {
        let path = format!("{source_root}/shop/out/Dice.java");
        let project = create_project(&[(&format!("app/{build_file}"), content), (&format!("app/{path}"), HAZARD)]);
        if let Some(module) = source_root.strip_suffix("/src/main/java").filter(|_| build_file == "pom.xml") {
            project.write(format!("app/{module}/pom.xml"), "<project/>");
        }
        let expected = Vec::from_iter(severity.map(|severity| format!("{severity} {path}")));
        assert_eq!(list_findings(&project, "."), expected, "{content}");
        assert_eq!(list_findings(&project, "src/main/java/shop/Main.java"), [""; 0], "{content}");
    }
}

#[test]
fn git_ignored_package_is_analyzed_without_a_build_file_but_its_copy_is_not() {
    let files = [
        ("app/shop/Cart.java", "package shop; class Cart {}"),
        ("app/shop/out/Dice.java", HAZARD),
        ("app/out/shop/out/Dice.java", HAZARD),
    ];
    assert_eq!(list_findings(&create_project(&files), "."), ["error shop/out/Dice.java"]);
}

#[test]
fn excluded_sources_stay_excluded() {
    let files = [("app/src/main/java/shop/out/Dice.java", HAZARD), ("app/clinit-lint.toml", r#"exclude = ["out/"]"#)];
    assert_eq!(list_findings(&create_project(&files), "."), [""; 0]);
}

#[cfg(unix)]
#[test]
fn symbolic_links_in_source_trees_are_followed_and_others_are_reported() {
    use std::os::unix::fs::symlink;
    let project = create_project(&[("app/pom.xml", "<project/>"), ("shared/out/Dice.java", HAZARD)]);
    symlink("../shared", project.path("app/vendor")).unwrap();
    assert_eq!(project.run("app --format json").parse_json()["skipped"][0]["cause"], "external-directory");
    assert_eq!(list_findings(&project, "."), [""; 0]);

    symlink(project.path("shared/out"), project.path("app/src/main/java/shop/out")).unwrap();
    symlink(project.path("app/src/main/java"), project.path("shared/out/cycle")).unwrap();
    assert_eq!(list_findings(&project, "."), ["error ../shared/out/Dice.java"]);
    assert_eq!(list_findings(&project, ".."), ["error ../shared/out/Dice.java"]);
}

#[test]
fn target_jdk_selects_the_multi_release_variant() {
    let project = crate::cases::copy_case(
        &crate::cases::get_testdata_directory().join("cases/builds/multi-release-source-variant"),
    );
    for (version, rules, shadowed_root) in [(25, "init-deadlock:warning", "java"), (17, "", "java21")] {
        let arguments = format!("--graalvm {version} --select init-deadlock");
        assert_eq!(project.list_rules(&arguments), rules);
        let skipped = &project.run(&format!("{arguments} --format json")).parse_json()["skipped"][0];
        assert_eq!(skipped["cause"], "shadowed-source");
        assert_eq!(skipped["path"], format!("src/main/{shadowed_root}/shop/Platform.java"));
    }
}

#[cfg(unix)]
#[test]
fn cached_class_path_is_invalidated_by_maven_configuration() {
    use std::os::unix::fs::PermissionsExt;
    // The extension's compiler is `true`, and each run of the extractor is recorded.
    let wrapper = r#"#!/bin/sh
for argument; do case $argument in
  --version) mkdir -p ../jdk/bin; ln -sf "$(which true)" ../jdk/bin/javac; echo "Maven home: $PWD"; echo ", runtime: $PWD/../jdk";;
  -Dclinit.modelDirectory=*) echo >> ../runs; echo '{"version": 1, "modules": [{"directory": "'$PWD'"}]}' > "${argument#*=}/model.json";;
esac; done
"#;
    let pom =
        "<project><parent><artifactId>parent</artifactId><relativePath>../parent</relativePath></parent></project>";
    let project = create_project(&[("app/pom.xml", pom), ("app/mvnw", wrapper), ("parent/pom.xml", "<project/>")]);
    std::fs::set_permissions(project.path("app/mvnw"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let edits = [
        ("app/notes.txt", "first", 1),
        ("app/notes.txt", "second", 1),
        ("app/.mvn/maven.config", "-Dlibrary.version=2", 2),
        ("parent/pom.xml", "<project><artifactId>parent</artifactId></project>", 3),
        ("home/.m2/settings.xml", "<settings/>", 4),
    ];
    for (name, content, expected_run_count) in edits {
        project.write(name, content);
        let mut command = project.build_command("app --resolve-dependencies");
        let run = CommandOutput::from_command(command.env("HOME", project.path("home")).env_remove("XDG_CACHE_HOME"));
        assert_eq!((run.status, project.read("runs").len()), (Some(0), expected_run_count), "{name}: {run:#?}");
    }
}

#[test]
fn git_ignored_generated_source_is_followed_but_not_reported() {
    const CALLER: (&str, &str) =
        ("app/src/main/java/shop/Game.java", "package shop; class Game { static final Object DICE = Dice.create(); }");
    const GENERATED: &str = "package shop; class Dice { static final Object OWN = new java.util.Random();
        static Object create() { return new java.util.Random(); } }";
    let cases = [
        ("pom.xml", "target/generated-sources/annotations", true),
        ("pom.xml", "target/generated-sources/delombok", false),
        ("pom.xml", "target/generated-test-sources/annotations", false),
        ("pom.xml", "target/site", false),
        ("build.gradle", "build/generated/sources/annotationProcessor/java/main", true),
        ("build.gradle", "build/generated/sources/annotationProcessor/java/test", false),
        ("build.gradle", "build/generated/source/proto/main/java", true),
    ];
    for (build_file, directory, is_visible) in cases {
        let project = create_project(&[CALLER, (&format!("app/{directory}/shop/Dice.java"), GENERATED)]);
        project.write(".gitignore", "target/\nbuild/\n");
        project.write(format!("app/{build_file}"), if build_file == "pom.xml" { "<project/>" } else { "" });
        let expected = Vec::from_iter(is_visible.then_some("error src/main/java/shop/Game.java"));
        assert_eq!(list_findings(&project, "."), expected, "{directory}");
        if is_visible {
            assert_eq!(list_findings(&project, directory), [format!("error {directory}/shop/Dice.java")]);
        }
    }
}

#[test]
fn generated_source_replaces_the_model_of_its_class() {
    const ANNOTATED: &str = "package shop; @org.immutables.value.Value.Immutable public abstract class Game {
        static final Object SETUP = ImmutableGame.builder(); }";
    const GENERATED: &str =
        "package shop; public final class ImmutableGame { static Object builder() { return new java.util.Random(); } }";
    let project = create_project(&[("app/pom.xml", "<project/>"), ("app/src/main/java/shop/Game.java", ANNOTATED)]);
    assert_eq!(project.list_rules("app"), "init-deadlock:warning");
    project.write("app/target/generated-sources/annotations/shop/ImmutableGame.java", GENERATED);
    assert_eq!(project.list_rules("app"), "build-time-random:error");
}
