//! Quick fixes and the fix-all action.

use crate::editor::{DICE, Editor, OPTIONS, POM};
use gen_lsp_types::Uri;
use serde_json::{Value, json};
use std::fs;

const COINS: &str = "package art;
class Coin { private static java.util.Random R = new java.util.Random(); int toss() { return R.nextInt(2); } }
class Sums { static int TOTAL = sum(); static int[] PARTS = {1}; static int sum() { return PARTS[0]; } }
class Late { static int TOTAL = sum(); static int[] PARTS = of(); static int sum() { return PARTS[0]; }
  static int[] of() { return new int[1]; } }";

fn list_actions(editor: &mut Editor, only: Value) -> Vec<Value> {
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}});
    let context = json!({"diagnostics": [], "only": only});
    let params = json!({"textDocument": {"uri": editor.get_uri("Dice.java")}, "range": range, "context": context});
    editor.request("textDocument/codeAction", params)["result"].as_array().unwrap().clone()
}

fn find_action(editor: &mut Editor, title: &str) -> Value {
    let actions = list_actions(editor, Value::Null);
    let found = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
    found.unwrap_or_else(|| panic!("no {title} in {actions:?}")).clone()
}

/// Applies the edits of `action` to the open document `name`.
fn apply_action(editor: &mut Editor, action: &Value, name: &str) {
    let change = &action["edit"]["documentChanges"][0];
    assert_eq!(change["textDocument"]["uri"], editor.get_uri(name));
    for edit in change["edits"].as_array().unwrap().iter().rev() {
        editor.change(name, json!({"range": edit["range"], "text": edit["newText"]}));
    }
}

#[test]
fn a_quick_fix_resolves_its_finding() {
    let annotated = DICE.replace("static", "@SuppressWarnings(\"unused\") static");
    let gradle = "plugins { id(\"org.graalvm.buildtools.native\") }\n\
        graalvmNative { binaries { named(\"main\") { buildArgs.add(\"--initialize-at-build-time=art\") } } }";
    let cases = [
        ("Initialize art.Dice", "pom.xml", POM),
        ("Initialize art.Dice", "build.gradle.kts", gradle),
        ("Initialize art.Dice", OPTIONS, "Args = --initialize-at-build-time=art.Dice\r\n"),
        ("Suppress", "Dice.java", DICE),
        ("Suppress", "Dice.java", &annotated),
    ];
    for (title, file, text) in cases {
        let mut editor = Editor::new(&[("Dice.java", DICE), (file, text)]);
        editor.open("Dice.java", &fs::read_to_string(editor.get_path("Dice.java")).unwrap());
        let action = find_action(&mut editor, title);
        editor.open(file, text);
        apply_action(&mut editor, &action, file);
        assert_eq!(editor.list_rules(), "", "{action}");
    }
}

#[test]
fn a_deferral_includes_the_build_time_holder() {
    let source = format!("{DICE} class Main {{ static final Dice DICE = new Dice(); }}");
    let mut editor = Editor::new(&[("pom.xml", POM)]);
    editor.open("Dice.java", &source);
    editor.open("pom.xml", POM);
    let action = find_action(&mut editor, "Initialize art.Dice and art.Main at run time");
    apply_action(&mut editor, &action, "pom.xml");
    assert_eq!(editor.list_rules(), "");
}

#[test]
fn a_second_deferral_edits_the_unsaved_text_of_the_first() {
    let options = "--initialize-at-build-time=art.Cup --initialize-at-build-time=art.Dice";
    let pom = POM.replace("--initialize-at-build-time=art", "@native.args");
    let dockerfile = format!("FROM graalvm\nRUN native-image {options} -jar art.jar\n");
    let plain_pom = "<project><artifactId>art</artifactId></project>";
    for (pom, file, text) in [(pom.as_str(), "native.args", options), (plain_pom, "Dockerfile", &dockerfile)] {
        let source = format!("{DICE} class Cup {{ static final Object SOURCE = new java.util.Random(); }}");
        let mut editor = Editor::new(&[("pom.xml", pom), ("Dice.java", &source), (file, text)]);
        editor.open("Dice.java", &source);
        editor.open(file, &text.replacen("build", "run", 1));
        let change = find_action(&mut editor, "Initialize art.Dice")["edit"]["documentChanges"][0].clone();
        assert_eq!(change["textDocument"], json!({"uri": editor.get_uri(file), "version": 0}));
        let expected = text.replace("build", "run");
        assert_eq!(change["edits"][0]["newText"].as_str().unwrap().lines().last(), expected.lines().last());
    }
}

#[test]
fn fix_all_applies_the_safe_fixes_and_verification_leaves_no_trace() {
    let mut editor = Editor::new(&[]);
    editor.open("Dice.java", COINS);
    let before = editor.wait_for_diagnostics();
    assert_eq!(find_action(&mut editor, "Move Sums.PARTS")["isPreferred"], true);
    assert_eq!(find_action(&mut editor, "Move Late.PARTS above TOTAL (unsafe")["isPreferred"], false);
    let actions = list_actions(&mut editor, json!(["source.fixAll"]));
    editor.open("Other.java", "class Other {}");
    assert_eq!(editor.wait_for_diagnostics(), before);
    apply_action(&mut editor, &actions[0], "Dice.java");
    assert_eq!(editor.list_rules(), "Dice.java:uninitialized-read");
    assert_eq!(list_actions(&mut editor, json!(["source.fixAll"])), [Value::Null; 0]);
}

#[test]
fn a_client_without_literal_support_gets_commands() {
    let mut editor = Editor::connect(&[]).start_with_capabilities(&[""], &json!({"workspace": {"applyEdit": true}}));
    editor.open("Dice.java", COINS);
    let command = find_action(&mut editor, "Replace Coin.R");
    assert_eq!(command["command"], "clinit-lint.applyEdit");
    editor.request("workspace/executeCommand", command);
    let request = editor.received.iter().find(|message| message["method"] == "workspace/applyEdit").unwrap();
    assert!(request["params"]["edit"]["changes"].to_string().contains("ThreadLocalRandom"));
}

#[test]
fn explaining_shows_the_rules_page() {
    let mut editor = Editor::new(&[]);
    editor.open("Dice.java", DICE);
    let command = find_action(&mut editor, "Explain")["command"].clone();
    editor.request("workspace/executeCommand", command);
    let shown = editor.received.iter().find(|message| message["method"] == "window/showDocument").unwrap();
    let page = shown["params"]["uri"].as_str().unwrap().parse::<Uri>().unwrap().to_file_path().unwrap();
    assert!(fs::read_to_string(page).unwrap().starts_with("# build-time-random"));
}
