//! `--write-baseline` and `--baseline`.

use crate::support::{CYCLE, CommandOutput, FINALIZER, Project, RANDOM};

fn create_baselined_project(project: Project) -> Project {
    project.run("--write-baseline baseline.json").assert_status_and_stderr(0, "Wrote");
    project
}

/// A class whose constants are of these subclasses.
fn format_hierarchy(subclasses: &[&str]) -> String {
    let constants: String = subclasses.iter().map(|name| format!("static Shape the{name} = new {name}();")).collect();
    let classes: String = subclasses.iter().map(|name| format!("class {name} extends Shape {{}}")).collect();
    format!("public class Shape {{ {constants} }} {classes}")
}

#[test]
fn a_baseline_matches_after_reformatting_moved_files_and_another_working_directory() {
    let project = create_baselined_project(Project::with_hazards());
    let compute_fingerprints = |project: &Project| {
        let findings = project.collect_findings("").unwrap();
        findings.iter().map(|finding| finding["fingerprint"].to_string()).collect::<std::collections::BTreeSet<_>>()
    };
    let moved = Project::new(&[("baseline.json", &project.read("baseline.json").replace('\n', "\r\n"))]);
    for (name, text) in [("Shape", CYCLE), ("Brush", FINALIZER), ("Dice", RANDOM)] {
        moved.write(format!("src/art/{name}.java"), format!("// Moved.\n\n{}", text.replace(' ', "\r\n\t")));
    }
    let run =
        CommandOutput::from_command(moved.build_command("--baseline ../baseline.json").current_dir(moved.path("src")));
    run.assert_status_and_stderr(0, "No findings in 3 source files; 3 in the baseline");
    assert_eq!(compute_fingerprints(&project), compute_fingerprints(&moved));
}

#[test]
fn a_baseline_matches_after_anonymous_classes_are_renumbered() {
    let format_source = |before| {
        format!("class A {{ {before} Object b = new Object() {{ protected void finalize() {{ System.gc(); }} }}; }}")
    };
    let project = create_baselined_project(Project::new(&[("A.java", &format_source(""))]));
    project.write("A.java", format_source("Object a = new Object() {};"));
    project.run("--baseline baseline.json").assert_status_and_stderr(0, "1 in the baseline");
    project.write("A.java", format_source("Object a = new Object() { protected void finalize() { System.gc(); } };"));
    assert_eq!(project.list_rules("--baseline baseline.json"), "finalizer:warning");
}

#[test]
fn only_a_new_hazard_is_reported() {
    let project = create_baselined_project(Project::with_hazards());
    project.write("clinit-lint.toml", "baseline = 'baseline.json'");
    project
        .write("art/Dice.java", RANDOM.replace('}', "static final java.util.Random SPARE = new java.util.Random(); }"));
    let findings = project.collect_findings("").unwrap();
    assert!(findings.len() == 1 && findings[0]["message"].as_str().unwrap().contains("SPARE"), "{findings:?}");
}

#[test]
fn a_cycle_may_shrink_but_not_grow() {
    let project = create_baselined_project(Project::new(&[("Shape.java", &format_hierarchy(&["Circle", "Square"]))]));
    project.write("Shape.java", format_hierarchy(&["Square"]));
    let shrunk = project.run("--baseline baseline.json");
    assert!(shrunk.status == Some(0) && !shrunk.stderr.contains("stale"), "{shrunk:?}");
    project.write("Shape.java", format_hierarchy(&["Circle", "Square", "Star"]));
    let grown = project.run("--baseline baseline.json --format concise");
    assert!(grown.status == Some(1) && grown.stdout.contains("this cycle without `Star`"), "{grown:?}");
}

#[test]
fn entries_are_stale_only_if_the_run_checked_them() {
    let project = create_baselined_project(Project::with_hazards());
    project.write("art/Brush.java", "package art; class Brush {}");
    project.run("--baseline baseline.json --ignore image").assert_status_and_stderr(0, "has 1 stale finding,");
    project.run("--baseline baseline.json art/Brush.java").assert_status_and_stderr(0, "has 1 stale finding,");
}

#[test]
fn an_unsupported_version_or_a_malformed_file_is_rejected() {
    let project = Project::with_hazards();
    for (text, cause) in [(r#"{"version": 2, "findings": {}}"#, "of version 2"), ("{\n<<<<<<<", "line 2")] {
        project.write("baseline.json", text);
        project.run("--baseline baseline.json").assert_status_and_stderr(2, cause);
    }
}

fn list_entries(project: &Project) -> String {
    let baseline: serde_json::Value = serde_json::from_str(&project.read("baseline.json")).unwrap();
    let entries = baseline["findings"].as_array().unwrap().iter();
    entries.map(|entry| entry["classes"][0].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn rewriting_drops_only_the_entries_that_the_run_checked() {
    let pom = "<project><artifactId>app</artifactId></project>";
    let cases = [
        ("one/a", "a.Second b.First b.Second"),
        ("one/b", "a.First a.Second b.First b.Second"),
        ("one/a/Second.java", "a.First a.Second b.First b.Second"),
        (". --select jvm", "a.First a.Second b.First b.Second"),
        (".", "a.Second b.First b.Second"),
    ];
    for build_file in ["pom.xml", "one/a/pom.xml", "notes.txt"] {
        for (arguments, expected) in cases {
            let project = Project::new(&[(build_file, pom)]);
            for (package, class) in [("a", "First"), ("a", "Second"), ("b", "First"), ("b", "Second")] {
                let source = RANDOM.replace("art", package).replace("Dice", class);
                project.write(format!("one/{package}/{class}.java"), source);
            }
            let project = create_baselined_project(project);
            std::fs::remove_file(project.path("one/a/First.java")).unwrap();
            project
                .run(&format!("{arguments} --write-baseline baseline.json"))
                .assert_status_and_stderr(0, "baseline.json");
            assert_eq!(list_entries(&project), expected, "{arguments} with {build_file}");
        }
    }
}

#[test]
fn an_entry_is_written_for_each_field_of_a_shared_cause() {
    let source = "class Gauge { static int SUM = add(); static Integer LOW = 1, HIGH = 9;
        static int add() { return LOW + HIGH; } }";
    let project = create_baselined_project(Project::new(&[("Gauge.java", source)]));
    assert_eq!(project.list_rules(""), "uninitialized-read:error");
    assert_eq!(list_entries(&project), "Gauge Gauge");
    assert_eq!(project.list_rules("--baseline baseline.json"), "");
}
