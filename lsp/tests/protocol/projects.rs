//! Which files are analyzed as they are created, changed and deleted.

use crate::editor::{CIRCLE, DICE, Editor, OPTIONS, SHAPE};
use clinit_native_image::AnalysisHost;
use clinit_rules::{Baseline, Settings};
use serde_json::json;
use std::fs;

const RANDOM: &str = "Dice.java:build-time-random";

#[test]
fn unsaved_text_clears_a_finding_in_another_file_until_it_is_closed() {
    let mut editor = Editor::new(&[("Shape.java", SHAPE), ("Circle.java", CIRCLE)]);
    assert_eq!(editor.list_rules(), "Shape.java:init-deadlock");
    editor.open("Circle.java", "package art; public class Circle {}");
    assert_eq!(editor.list_rules(), "");
    editor.notify_document("didClose", "Circle.java");
    assert_eq!(editor.list_rules(), "Shape.java:init-deadlock");
}

#[test]
fn diagnostics_follow_a_renamed_directory() {
    let mut editor = Editor::new(&[("old/Dice.java", DICE), ("Circle.java", CIRCLE)]);
    assert_eq!(editor.list_rules(), format!("old/{RANDOM}"));
    fs::rename(editor.get_path("old"), editor.get_path("new")).unwrap();
    editor.notify_file_changes(&["old", "new"]);
    assert_eq!(editor.list_rules(), format!("new/{RANDOM}"));
    editor.change_on_disk(".ignore", Some("new"));
    assert_eq!(editor.list_rules(), "");
}

#[test]
fn a_save_finds_changes_that_were_not_reported() {
    let mut editor = Editor::new(&[("Shape.java", SHAPE), ("Circle.java", CIRCLE)]);
    assert_eq!(editor.list_rules(), "Shape.java:init-deadlock");
    editor.write("Circle.java", "package art; public class Circle {}");
    editor.write("Dice.java", DICE);
    editor.notify_document("didSave", "Shape.java");
    assert_eq!(editor.list_rules(), RANDOM);
}

#[test]
fn a_changed_class_path_is_read_again() {
    let settings = ("clinit-lint.toml", "classpath = ['lib']\nexclude = ['lib']");
    let mut editor = Editor::new(&[settings, ("Dice.java", DICE), ("lib/empty", "")]);
    assert_eq!(editor.list_rules(), RANDOM);
    editor.change_on_disk(&format!("lib/{OPTIONS}"), Some("Args = --initialize-at-run-time=art"));
    editor.change_on_disk(OPTIONS, Some("Args = --no-fallback"));
    assert_eq!(editor.list_rules(), "");
    editor.change_on_disk(&format!("lib/{OPTIONS}"), None);
    assert_eq!(editor.list_rules(), RANDOM);
}

#[test]
fn each_root_has_its_own_settings() {
    let off = ("b/clinit-lint.toml", "[rules]\nbuild-time-random = 'off'");
    let mut editor =
        Editor::connect(&[("a/Dice.java", DICE), ("b/Dice.java", DICE), ("c/Dice.java", DICE), off]).start(&["a", "b"]);
    assert_eq!(editor.list_rules(), format!("a/{RANDOM}"));
    let event = json!({"added": [editor.build_workspace_folder("c")], "removed": [editor.build_workspace_folder("a")]});
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_eq!(editor.list_rules(), format!("c/{RANDOM}"));
    editor.open("b/clinit-lint.toml", "\nrulez = 1");
    assert_eq!(editor.wait_for_diagnostics()["b/clinit-lint.toml"][0]["range"]["start"]["line"], 1);
    editor.set_text("b/clinit-lint.toml", "");
    assert_eq!(editor.list_rules(), format!("b/{RANDOM} c/{RANDOM}"));
}

#[test]
fn the_baseline_hides_its_findings() {
    let mut editor = Editor::new(&[("Dice.java", DICE)]);
    assert_eq!(editor.list_rules(), RANDOM);
    let workspace = AnalysisHost::open(Settings::default().build_inputs(vec![editor.get_path("")])).unwrap();
    let findings = clinit_rules::lint(&workspace, &Settings::default(), None).findings;
    Baseline::from_findings(&findings).write(&editor.get_path("baseline.json")).unwrap();
    editor.change_on_disk("clinit-lint.toml", Some("baseline = 'baseline.json'"));
    assert_eq!(editor.list_rules(), "");
    editor.change_on_disk("baseline.json", Some(r#"{"version": 1, "findings": []}"#));
    assert_eq!(editor.list_rules(), RANDOM);
}

#[test]
fn without_a_workspace_folder_an_open_file_is_analyzed_in_its_project() {
    let mut editor = Editor::connect(&[("art/Shape.java", SHAPE), ("art/Circle.java", CIRCLE)]).start(&[]);
    editor.open("art/Shape.java", SHAPE);
    assert_eq!(editor.list_rules(), "art/Shape.java:init-deadlock");
    editor.notify_document("didClose", "art/Shape.java");
    assert_eq!(editor.list_rules(), "");
}

#[test]
fn without_a_workspace_folder_only_the_open_files_of_a_project_have_diagnostics() {
    const CUP: &str = "class Cup { protected void finalize() { System.gc(); } }";
    let mut editor = Editor::connect(&[("Cup.java", CUP), ("Dice.java", DICE)]).start(&[]);
    editor.open("Dice.java", DICE);
    assert_eq!(editor.list_rules(), RANDOM);
    editor.open("Cup.java", CUP);
    assert_eq!(editor.list_rules(), format!("Cup.java:finalizer {RANDOM}"));
    editor.notify_document("didClose", "Dice.java");
    assert_eq!(editor.list_rules(), "Cup.java:finalizer");
    editor.set_text("Cup.java", "class Cup {}");
    assert_eq!(editor.list_rules(), "");
}

#[cfg(unix)]
#[test]
fn a_symlinked_root_keeps_the_client_path() {
    let editor = Editor::connect(&[("real/Dice.java", DICE)]);
    std::os::unix::fs::symlink(editor.get_path("real"), editor.get_path("link")).unwrap();
    let mut editor = editor.start(&["link"]);
    assert_eq!(editor.list_rules(), format!("link/{RANDOM}"));
    editor.open("link/Dice.java", "class Dice {}");
    assert_eq!(editor.list_rules(), "");
}

#[test]
fn a_new_class_is_found_by_code_that_computes_its_name() {
    let service = "public class Service { static Object instance; public static void start() {} static {
        try { instance = Class.forName(Service.class.getName() + \"Impl\").newInstance(); } catch (Exception e) {} } }";
    let mut editor = Editor::new(&[("Service.java", service)]);
    assert_eq!(editor.list_rules(), "");
    editor.change_on_disk("ServiceImpl.java", Some("public class ServiceImpl extends Service {}"));
    assert_eq!(editor.list_rules(), "Service.java:init-deadlock");
}

#[test]
fn an_open_file_that_is_renamed_on_disk_counts_once() {
    let mut editor = Editor::new(&[("Dice.java", DICE)]);
    editor.open("Dice.java", DICE);
    assert_eq!(editor.list_rules(), RANDOM);
    fs::rename(editor.get_path("Dice.java"), editor.get_path("Cup.java")).unwrap();
    editor.notify_file_changes(&["Dice.java", "Cup.java"]);
    assert_eq!(editor.list_rules(), "Cup.java:build-time-random");
}

#[test]
fn a_save_finds_a_file_restored_with_an_old_modification_time() {
    let mut editor = Editor::new(&[("Shape.java", SHAPE), ("Circle.java", "package art; public class Circle {}")]);
    assert_eq!(editor.list_rules(), "");
    editor.write("Circle.java", CIRCLE);
    fs::File::options()
        .append(true)
        .open(editor.get_path("Circle.java"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    editor.notify_document("didSave", "Shape.java");
    assert_eq!(editor.list_rules(), "Shape.java:init-deadlock");
}

#[test]
fn a_class_file_counts_while_no_source_defines_its_class() {
    let mut editor = Editor::new(&[("Shape.java", SHAPE)]);
    assert_eq!(editor.list_rules(), "");
    editor.write("Circle.java", CIRCLE);
    let mut javac = std::process::Command::new("javac");
    assert!(
        javac
            .args(["-d", "out", "Shape.java", "Circle.java"])
            .current_dir(editor.get_path(""))
            .status()
            .unwrap()
            .success()
    );
    fs::remove_file(editor.get_path("Circle.java")).unwrap();
    editor.notify_file_changes(&["out/art/Circle.class"]);
    assert_eq!(editor.list_rules(), "Shape.java:init-deadlock");
    editor.change_on_disk("Circle.java", Some("package art; public class Circle {}"));
    assert_eq!(editor.list_rules(), "");
    editor.change_on_disk("Circle.java", None);
    assert_eq!(editor.list_rules(), "Shape.java:init-deadlock");
}
