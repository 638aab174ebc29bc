//! Tests the formats on synthetic findings.

use super::{Format, ReportContext};
use crate::paths::PathFormatter;
use crate::terminal::is_unprintable;
use clap::ValueEnum;
use clinit_rules::{Finding, RULES, Severity, Step};
use clinit_text::{ClassFileOrigin, Location, Position};
use serde_json::Value;
use std::path::{Path, PathBuf};

const SOURCE: &str = "class A {\r\n  int first; // \x1b[2J\u{9b}\u{202e}\r\n  int second;\r\n}\r\n";
const MARKUP: &str = "<b>\"x\" & [y](1) {0} 5%\x1b[31m\u{9b}\n::error::";

fn get_project_directory() -> PathBuf {
    std::env::temp_dir().join("project")
}

fn locate_word(file: &str, word: &str) -> Location {
    let start = SOURCE.find(word).unwrap();
    Location::from_text(get_project_directory().join(file), SOURCE, start..start + word.len())
}

fn create_jar_location() -> Location {
    let line = Position { line: 12, column: 1 };
    let compiled = ClassFileOrigin { jar_entry: Some("a/B.class".to_owned()), source_file: Some("B.java".to_owned()) };
    Location {
        path: get_project_directory().join("lib.jar"),
        start: line,
        end: line,
        byte_range: None,
        class_file: Some(compiled),
    }
}

fn create_finding(location: Location, message: &str, trace: &[(Location, Option<u8>)]) -> Finding {
    let create_step = |(location, thread): &(Location, _)| Step {
        location: location.clone(),
        message: message.to_owned(),
        thread: *thread,
    };
    Finding {
        severity: Severity::Warning,
        classes: vec!["A".to_owned()],
        trace: trace.iter().map(create_step).collect(),
        help: "fix".to_owned(),
        ..Finding::from_location(RULES[0], location, message.to_owned())
    }
}

fn render_colored(format: Format, findings: &[Finding]) -> String {
    let paths = &PathFormatter::new(get_project_directory(), &get_project_directory());
    format.render(&ReportContext {
        fix_notices: &[],
        findings,
        problems: &[],
        skipped: &[],
        paths,
        text: &|_: &Path| Some(SOURCE.into()),
        note_display: super::NoteDisplay::Hidden,
        width: 80,
    })
}

fn render_plain(format: Format, findings: &[Finding]) -> String {
    anstream::adapter::strip_str(&render_colored(format, findings)).to_string()
}

fn render_json(format: Format, findings: &[Finding]) -> Value {
    serde_json::from_str(&render_plain(format, findings)).unwrap()
}

fn create_markup_findings() -> [Finding; 1] {
    [create_finding(locate_word("a, <b>%\x1b[2J.java", "first"), MARKUP, &[(locate_word("A.java", "second"), None)])]
}

#[test]
fn a_trace_is_rendered_in_step_order_rather_than_line_order() {
    let trace = [
        (locate_word("A.java", "second"), Some(1)),
        (locate_word("A.java", "class A"), Some(2)),
        (create_jar_location(), Some(2)),
    ];
    let expected = "\
warning[init-deadlock]: waits
  ┌─ A.java:3:7
  │
3 │   int second;
  │       ^^^^^^ 1. thread 1: waits
  │
  ┌─ A.java:1:1
  │
1 │ class A {
  │ ------- 2. thread 2: waits
  │
  = 3. thread 2: waits
    at lib.jar!/a/B.class (B.java:12)
  = help: fix

";
    assert_eq!(
        render_plain(Format::Human, &[create_finding(locate_word("A.java", "second"), "waits", &trace)]),
        expected
    );
}

#[test]
fn no_format_emits_control_characters() {
    for &format in Format::value_variants() {
        let colored = render_colored(format, &create_markup_findings());
        assert!(!colored.contains("\x1b[2J") && !colored.contains("5%\x1b"), "{format:?}");
        assert!(!colored.contains(|c| is_unprintable(c) && c != '\n' && c != '\x1b'), "{format:?}");
        assert!(!colored.contains("\n::error::"), "{format:?}");
    }
}

#[test]
fn markup_is_escaped() {
    let findings = create_markup_findings();
    assert_eq!(render_json(Format::Json, &findings)["findings"][0]["message"], MARKUP);
    assert_eq!(render_json(Format::Gitlab, &findings)[0]["description"], MARKUP);

    let result = &render_json(Format::Sarif, &findings)["runs"][0]["results"][0];
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[y\](1) {{0}}"));
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2C%20%3Cb%3E%25%1B%5B2J.java");

    let github = render_plain(Format::Github, &findings);
    assert!(github.starts_with("::warning file=a%2C <b>%25?[2J.java,line=2,endLine=2,col=7,endColumn=12,"), "{github}");
    assert_eq!(github.lines().count(), 1);

    let checkstyle = render_plain(Format::Checkstyle, &findings);
    assert!(checkstyle.contains("message=\"&lt;b&gt;&quot;x&quot; &amp; [y](1)"), "{checkstyle}");
}

#[test]
fn a_class_in_a_jar_is_named_with_its_source_line() {
    let findings = [create_finding(create_jar_location(), "waits", &[])];
    let found = &render_json(Format::Json, &findings)["findings"][0];
    assert_eq!(
        (&found["path"], &found["source_file"], &found["line"]),
        (&"lib.jar!/a/B.class".into(), &"B.java".into(), &12.into())
    );
    for format in [Format::Human, Format::Concise, Format::Sarif, Format::Github, Format::Gitlab, Format::Checkstyle] {
        assert!(render_plain(format, &findings).contains("lib.jar!/a/B.class (B.java:12)"), "{format:?}");
    }
}

#[test]
fn equal_findings_get_distinct_fingerprints() {
    let duplicate = create_finding(locate_word("A.java", "first"), "waits", &[]);
    let issues = render_json(Format::Gitlab, &[duplicate.clone(), duplicate]);
    assert_ne!(issues[0]["fingerprint"], issues[1]["fingerprint"]);
}

#[test]
fn long_words_wrap_inside_the_margin() {
    let text = format!("{}--initialize-at-run-time=a.B", "word ".repeat(12));
    let expected = "\
warning[init-deadlock]: word word word word word word word word word word word
  word --initialize-at-run-time=a.B
  ┌─ A.java:3:7
  │
3 │   int second;
  │       ^^^^^^ word word word word word word word word word word word word
  │              --initialize-at-run-time=a.B
";
    let text = render_plain(
        Format::Human,
        &[create_finding(locate_word("A.java", "second"), &text, &[(locate_word("A.java", "second"), None)])],
    );
    assert!(text.starts_with(expected), "{text}");
}
