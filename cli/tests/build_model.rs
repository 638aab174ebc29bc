//! `--build-model`. `plugins/check` tests the extractors that write it.

use crate::support::{FINALIZER, Project};
use serde_json::{Value, json};
use std::process::Command;

const BUILD_TIME_OPTION: &str = "--initialize-at-build-time=tokens";

fn format_pom(name: &str, content: &str) -> String {
    format!("<project><groupId>shop</groupId><artifactId>{name}</artifactId>{content}</project>")
}

fn format_native_plugin(configuration: &str) -> String {
    format!(
        "<build><plugins><plugin><groupId>org.graalvm.buildtools</groupId><artifactId>native-maven-plugin</artifactId>
         <configuration>{configuration}</configuration></plugin></plugins></build>"
    )
}

fn write_model(project: &Project, modules: Value) {
    project.write("model.json", json!({ "version": 1, "modules": modules }).to_string());
}

/// Two applications on versions 1 and 2 of a library, of which only the second has a hazard. They call `caller`.
fn create_reactor(caller: &str, server_arguments: &[&str]) -> Project {
    let modules = "<packaging>pom</packaging><modules><module>core</module><module>batch</module><module>server</module></modules>";
    let project = Project::new(&[
        ("shop/pom.xml", &format_pom("shop", modules)),
        ("shop/core/pom.xml", &format_pom("core", "")),
        (
            "shop/core/src/main/java/core/Ids.java",
            "package core; public class Ids { public static int next() { return tokens.Tokens.next(); } }",
        ),
    ]);
    let mut modules =
        vec![json!({ "directory": project.path("shop/core"), "class_path": [project.path("library/1")] })];
    for (name, version, arguments) in [("batch", 1, &[BUILD_TIME_OPTION][..]), ("server", 2, server_arguments)] {
        let library = project.path(format!("library/{version}"));
        let source = format!("{}/testdata/plugins/library/{version}/tokens/Tokens.java", env!("CARGO_MANIFEST_DIR"));
        assert!(Command::new("javac").arg("-d").arg(&library).arg(source).status().unwrap().success());
        let main_class = format!("<mainClass>{name}.Main</mainClass>");
        project.write(format!("shop/{name}/pom.xml"), format_pom(name, &format_native_plugin(&main_class)));
        project.write(
            format!("shop/{name}/src/main/java/{name}/Main.java"),
            format!(
                "package {name}; public class Main {{ public static void main(String[] a) {{ {caller}.next(); }} }}"
            ),
        );
        let arguments: String = arguments.iter().map(|argument| format!("<buildArg>{argument}</buildArg>")).collect();
        modules.push(json!({
            "directory": project.path(format!("shop/{name}")),
            "class_path": [library],
            "module_dependencies": [project.path("shop/core")],
            "effective_pom": format_pom(name, &format_native_plugin(&format!("{main_class}<buildArgs>{arguments}</buildArgs>"))),
        }));
    }
    write_model(&project, modules.into());
    project
}

#[test]
fn each_image_has_its_own_class_path_and_effective_options() {
    for caller in ["tokens.Tokens", "core.Ids"] {
        let project = create_reactor(caller, &[BUILD_TIME_OPTION]);
        assert_eq!(project.list_rules("shop --build-model model.json"), "build-time-random:error", "{caller}");
        assert_eq!(project.list_rules("shop/batch --build-model model.json"), "", "{caller}");
        assert_eq!(project.list_rules("shop"), "", "{caller}");
    }
}

#[test]
fn bundled_options_apply_only_to_images_that_have_the_library() {
    let project = create_reactor("tokens.Tokens", &[]);
    for (version, expected_rules) in [(1, ""), (2, "build-time-random:error")] {
        project.write(
            format!("library/{version}/META-INF/native-image/native-image.properties"),
            format!("Args = {BUILD_TIME_OPTION}"),
        );
        assert_eq!(project.list_rules("shop --build-model model.json"), expected_rules, "version {version}");
    }
}

#[test]
fn generated_sources_are_linted_in_the_declared_encoding() {
    let project = Project::new(&[("pom.xml", &format_pom("app", "")), (".git/HEAD", ""), (".gitignore", "target/")]);
    project.write("src/main/java/Main.java", "class Main {}");
    project.write("target/generated/Cafe.java", b"class Caf\xe9 { protected void finalize() { System.gc(); } }");
    let sources = [project.path("target/generated")];
    write_model(
        &project,
        json!([{ "directory": project.path(""), "class_path": [], "source_directories": sources, "encoding": "ISO-8859-1" }]),
    );
    assert_eq!(project.collect_findings("--build-model model.json").unwrap()[0]["classes"][0], "Café");
    assert_eq!(project.list_rules(""), "");
}

#[test]
fn unresolved_inputs_are_named_and_the_rest_is_linted() {
    let project = Project::new(&[("pom.xml", &format_pom("app", "")), ("src/main/java/art/Brush.java", FINALIZER)]);
    let unresolved = json!([{ "name": "g:a:1", "cause": "not found" }]);
    write_model(
        &project,
        json!([{ "directory": project.path(""), "class_path": ["deleted.jar"], "unresolved": unresolved }]),
    );
    let run = project.run("--build-model model.json --format json");
    run.assert_status_and_stderr(1, "cannot resolve g:a:1: not found");
    let report = run.parse_json();
    let skipped: Vec<_> =
        report["skipped"].as_array().unwrap().iter().map(|it| json!([it["cause"], it["artifact"]])).collect();
    assert_eq!(skipped, [json!(["unresolved-dependency", "g:a:1"]), json!(["unresolved-dependency", "deleted.jar"])]);
}

#[test]
fn an_invalid_model_is_an_error() {
    let project = Project::with_hazards();
    for (content, expected_message) in [
        (r#"{"version": 2, "modules": 1}"#, "it has version 2, not 1"),
        (r#"{"version": 1, "modules": [{"directory": "missing"}]}"#, "module directory `missing`"),
        ("{", "cannot read the build model model.json"),
    ] {
        project.write("model.json", content);
        project.run("--build-model model.json").assert_status_and_stderr(2, expected_message);
    }
}
