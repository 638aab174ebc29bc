//! Ranges, incomplete code, problems and hovers.

use crate::editor::{CIRCLE, DICE, Editor, POM, SHAPE, find_range};
use serde_json::json;

const BRUSH: &str = "class Brush {\n  int size;\n  /* é😀 */ protected void finalize() { System.gc(); }\n}";

#[test]
fn ranges_count_utf16_units_with_every_line_ending() {
    for text in [BRUSH.to_owned(), BRUSH.replace('\n', "\r\n"), BRUSH.replace('\n', "\r"), format!("\u{feff}{BRUSH}")] {
        let mut editor = Editor::new(&[("Brush.java", &text)]);
        assert_eq!(editor.wait_for_diagnostics()["Brush.java"][0]["range"], find_range(BRUSH, "finalize"), "{text:?}");
        editor.open("Brush.java", &text);
        editor.change("Brush.java", json!({"range": find_range(BRUSH, "protected"), "text": "public"}));
        let expected = find_range(&BRUSH.replace("protected", "public"), "finalize");
        assert_eq!(editor.wait_for_diagnostics()["Brush.java"][0]["range"], expected, "{text:?}");
    }
}

#[test]
fn the_trace_is_related_information() {
    let diagnostics = Editor::new(&[("Shape.java", SHAPE), ("Circle.java", CIRCLE)]).wait_for_diagnostics();
    let steps = diagnostics["Shape.java"][0]["relatedInformation"].as_array().unwrap();
    let position = json!({"uri": "Circle.java", "range": find_range(CIRCLE, "Circle")});
    assert!(steps.iter().any(|step| step["location"] == position), "{steps:#?}");
}

#[test]
fn incomplete_code_keeps_its_diagnostic_ranges() {
    let mut editor = Editor::new(&[("Brush.java", BRUSH)]);
    editor.open("Brush.java", BRUSH);
    let line = "\n void wash(int[] a) { /* \"well\" */ if (a[0] > 1) { rinse(\"}\"); } }";
    for end in 1..=line.len() {
        let text = BRUSH.replace("size;", &format!("size;{}", &line[..end]));
        editor.set_text("Brush.java", &text);
        assert_eq!(editor.wait_for_diagnostics()["Brush.java"][0]["range"], find_range(&text, "finalize"), "{text}");
    }
}

#[test]
fn an_incomplete_build_file_keeps_its_policy() {
    let mut editor = Editor::new(&[("pom.xml", POM), ("Dice.java", DICE)]);
    let before = editor.wait_for_diagnostics();
    assert_eq!(before["Dice.java"][0]["severity"], 1);
    editor.open("pom.xml", POM);
    editor.set_text("pom.xml", &POM.replace("</buildArgs>", "<buildA</buildArgs>"));
    let after = editor.wait_for_diagnostics();
    assert_eq!(after["Dice.java"], before["Dice.java"]);
    assert_eq!(after["pom.xml"][0]["range"]["start"]["line"], 3);
}

#[test]
fn a_file_opened_with_a_syntax_error_is_partially_analyzed() {
    let mut editor = Editor::new(&[]);
    editor.open("Brush.java", "class Brush { int = ; }");
    editor.set_text("Brush.java", &BRUSH.replace("size", "= "));
    assert_eq!(editor.list_rules(), "Brush.java:finalizer");
}

#[test]
fn a_hover_shows_the_policy_its_reason_and_the_triggers() {
    let text = "package art; // Dice\nclass Game { static { new Dice(); } int count; String name = \"Circle\"; }";
    let mut editor = Editor::new(&[("pom.xml", POM), ("Dice.java", DICE), ("Circle.java", CIRCLE)]);
    editor.open("Game.java", text);
    let game_description = "At **build time**: the project lists `art` (`pom.xml:3`).\n\nTriggers `Dice`.";
    let cases = [
        ("Game", Some(game_description)),
        ("static", Some(game_description)),
        ("Dice(", Some("`art.Dice`")),
        ("Dice", None),
        ("count", None),
        ("Circle", None),
    ];
    for (part, expected) in cases {
        let position =
            json!({"textDocument": {"uri": editor.get_uri("Game.java")}, "position": find_range(text, part)["start"]});
        let hover = editor.request("textDocument/hover", position)["result"].clone();
        let content = hover["contents"]["value"].as_str();
        assert!(
            expected.map_or(content.is_none(), |it| content.is_some_and(|content| content.contains(it))),
            "{part}: {hover}"
        );
    }
}

#[test]
fn a_hover_shows_what_triggers_a_class_in_the_builder() {
    let text = "package other; public class Table { public static final Object ROWS = new Object(); }";
    let user = "package art; class Game { static Object rows = other.Table.ROWS; }";
    let mut editor = Editor::new(&[("pom.xml", POM), ("Game.java", user)]);
    editor.open("Table.java", text);
    let position =
        json!({"textDocument": {"uri": editor.get_uri("Table.java")}, "position": find_range(text, "Table")["start"]});
    let hover = editor.request("textDocument/hover", position)["result"]["contents"]["value"].to_string();
    assert!(hover.contains("also runs in the builder") && hover.contains("Triggered by `Game`."), "{hover}");
}

#[test]
fn a_broken_input_is_a_diagnostic_on_its_line_and_no_message() {
    let cases = [
        ("pom.xml", "<project>\n<build></project>"),
        ("clinit-lint.toml", "\nrulez = 1"),
        ("clinit-lint.toml", "\nclasspath = ['missing.jar']"),
        ("clinit-lint.toml", "\nbaseline = 'missing.json'"),
    ];
    for (name, text) in cases {
        let mut editor = Editor::new(&[("Circle.java", CIRCLE), (name, text)]);
        assert_eq!(editor.wait_for_diagnostics()[name][0]["range"]["start"]["line"], 1, "{text}");
        editor.change_on_disk(name, None);
        assert_eq!(editor.list_rules(), "");
        assert!(editor.received.iter().all(|message| message["method"] != "window/showMessage"), "{text}");
    }
}

#[test]
fn a_held_finding_disappears_with_its_line() {
    let mut editor = Editor::new(&[("Brush.java", BRUSH)]);
    editor.open("Brush.java", BRUSH);
    editor.change("Brush.java", json!({"range": find_range(BRUSH, "size"), "text": "=  ="}));
    assert_eq!(editor.list_rules(), "Brush.java:finalizer");
    let method = find_range(BRUSH, "protected void finalize() { System.gc(); }");
    editor.change("Brush.java", json!({"range": method, "text": ""}));
    assert_eq!(editor.list_rules(), "");
}

#[test]
fn typing_in_a_file_that_was_opened_broken_keeps_its_findings() {
    let broken = BRUSH.replace("size;", "size; int = ;");
    let mut editor = Editor::new(&[]);
    editor.open("Brush.java", &broken);
    let line = " void wash() { /* well */ rinse(\"}\"); }";
    for end in 0..=line.len() {
        editor.set_text("Brush.java", &broken.replace("size;", &format!("size;{}", &line[..end])));
        assert_eq!(editor.list_rules(), "Brush.java:finalizer", "{}", &line[..end]);
    }
}

#[test]
fn a_note_is_a_hint_in_an_open_file() {
    let mut editor = Editor::new(&[("Dice.java", DICE), ("clinit-lint.toml", "[rules]\nbuild-time-random = 'note'")]);
    assert_eq!(editor.list_rules(), "");
    editor.open("Dice.java", DICE);
    assert_eq!(editor.wait_for_diagnostics()["Dice.java"][0]["severity"], 4);
}
