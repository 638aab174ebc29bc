//! `--fix`, `--diff` and SARIF's fixes.
//!
//! A case in `testdata/fixes` is a list of `//- file NAME` sections. `//- arguments` gives the command line, and
//! `//- check` a Java expression that must be true after the fix. Its diff is a snapshot.

use crate::jdk;
use crate::support::{Project, list_files_recursively};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const EARLY_READ: &str = "class Sums {\n  static int TOTAL = sum();\n  // Caf\u{e9}\n  static int[] PARTS = {1};\n  \
    static int sum() { return PARTS[0]; }\n}\n";
const FIXED_READ: &str = "class Sums {\n  // Caf\u{e9}\n  static int[] PARTS = {1};\n\n  static int TOTAL = sum();\n  \
    static int sum() { return PARTS[0]; }\n}\n";

struct FixCase {
    name: String,
    project: Project,
    arguments: String,
    check: String,
}

fn load_case(path: &Path) -> FixCase {
    let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut case = FixCase { name, project: Project::new(&[]), arguments: String::new(), check: "true".into() };
    for section in fs::read_to_string(path).unwrap().split("//- ").skip(1) {
        let (header, content) = section.split_once('\n').unwrap();
        match header.split_once(' ').unwrap() {
            ("file", name) => case.project.write(name, content),
            ("arguments", arguments) => case.arguments = arguments.to_owned(),
            ("check", expression) => case.check = expression.to_owned(),
            other => panic!("unknown section {other:?}"),
        }
    }
    case
}

fn list_fingerprints(project: &Project) -> BTreeSet<String> {
    project.collect_findings("").unwrap().iter().map(|finding| finding["fingerprint"].to_string()).collect()
}

#[test]
fn each_case_is_fixed_once_and_then_runs_on_a_jvm() {
    let paths = list_files_recursively(&Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/fixes"));
    let cases: Vec<FixCase> = paths.iter().map(|path| load_case(path)).collect();
    let mut report = String::new();
    for FixCase { name, project, arguments, check } in &cases {
        let before = list_fingerprints(project);
        let diff = project.run(&format!("{arguments} --diff"));
        assert_eq!(list_fingerprints(project), before, "{name}: --diff changed a file");
        project.run(arguments);
        let after = list_fingerprints(project);
        assert!(after.is_subset(&before), "{name}: a finding appeared");
        assert_eq!((after.len() < before.len()), diff.status == Some(1), "{name}: {diff:?}");
        assert_eq!(project.run(&format!("{arguments} --diff")).stdout, "", "{name}: a second run changes files");
        let directory_name = project.path("").file_name().unwrap().to_str().unwrap().replace('.', "_");
        let diff = diff.stdout.replace(&directory_name, "PROJECT");
        report += &format!("== {name}\n{diff}remaining: {}\n\n", project.list_rules(""));
        project
            .write("Check.java", format!("public class Check {{ public static boolean run() {{ return {check}; }} }}"));
    }
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("fixes", report);
    });
    let projects: Vec<&Project> = cases.iter().map(|case| &case.project).collect();
    for (case, compiles) in cases.iter().zip(jdk::compile_projects(&projects)) {
        assert!(compiles, "{} does not compile after the fix", case.name);
    }
    assert_eq!(jdk::run_program("RunChecks", projects.iter().map(|project| project.path(""))).stdout, "");
}

#[test]
fn a_file_keeps_its_encoding_and_line_terminators() {
    fn encode_latin1(text: &str) -> Vec<u8> {
        text.chars().map(|character| character as u8).collect()
    }
    type Encoder = fn(&str) -> Vec<u8>;
    let encoders: [(&str, Encoder); 6] = [
        ("", |text| text.replace('\n', "\r\n").into()),
        ("", |text| text.replace('\n', "\r").into()),
        ("", |text| format!("\u{feff}{text}").into()),
        ("", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("encoding = 'ISO-8859-1'", encode_latin1),
        ("", encode_latin1),
    ];
    for (index, (settings, encode)) in encoders.into_iter().enumerate() {
        let project = Project::new(&[("clinit-lint.toml", settings)]);
        project.write("my sources/Sums.java", encode(EARLY_READ));
        project.run("--fix").assert_status_and_stderr(0, "Fixed 1 finding in 1 file");
        assert_eq!(fs::read(project.path("my sources/Sums.java")).unwrap(), encode(FIXED_READ), "encoder {index}");
    }
}

#[test]
fn a_read_only_file_is_reported_and_the_others_are_fixed() {
    let project = Project::new(&[("Sums.java", EARLY_READ), ("Totals.java", &EARLY_READ.replace("Sums", "Totals"))]);
    let mut permissions = project.path("Sums.java").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("Sums.java"), permissions).unwrap();
    project.run("--fix").assert_status_and_stderr(1, "Sums.java: not fixed: the file is read-only");
    assert_eq!(project.read("Sums.java"), EARLY_READ);
    assert_eq!(project.read("Totals.java"), FIXED_READ.replace("Sums", "Totals"));
}

#[test]
fn hidden_findings_and_other_paths_are_not_fixed() {
    for arguments in ["--ignore uninitialized-read", "--baseline baseline.json", "Other.java"] {
        let project = Project::new(&[("Sums.java", EARLY_READ), ("Other.java", "class Other {}")]);
        project.run("--write-baseline baseline.json");
        project.run(&format!("--fix {arguments}")).assert_status_and_stderr(0, "No fix applies");
        assert_eq!(project.read("Sums.java"), EARLY_READ);
    }
}

#[test]
fn sarif_has_the_edits_of_a_fix() {
    let project = Project::new(&[("Sums.java", EARLY_READ)]);
    let fix = project.run("--format sarif").parse_json()["runs"][0]["results"][0]["fixes"][0].clone();
    assert_eq!(fix["properties"]["applicability"], "safe");
    let mut text: Vec<char> = EARLY_READ.chars().collect();
    for replacement in fix["artifactChanges"][0]["replacements"].as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|side| {
            let [line, column] = ["Line", "Column"].map(|unit| &replacement["deletedRegion"][format!("{side}{unit}")]);
            let previous_lines = EARLY_READ.split_inclusive('\n').take(line.as_u64().unwrap() as usize - 1);
            previous_lines.map(|line| line.chars().count()).sum::<usize>() + column.as_u64().unwrap() as usize - 1
        });
        text.splice(start..end, replacement["insertedContent"]["text"].as_str().unwrap().chars());
    }
    assert_eq!(String::from_iter(text), FIXED_READ);
    assert_eq!(project.read("Sums.java"), EARLY_READ);
}

#[test]
fn sarif_names_the_fixes_that_it_does_not_verify() {
    // Every candidate fix of the cycle invalidates long loops, whose cost exhausts the limit.
    let project = Project::new(&[]);
    const CLASS_COUNT: usize = 16;
    for index in 0..CLASS_COUNT {
        let next = (index + 1) % CLASS_COUNT;
        let members = format!(
            "private static final long VALUE = C{next}.create() + count();
             static long count() {{ long sum = 0; for (int i = 0; i < 500; i++) for (int j = 0; j < 20; j++) sum += j; return sum; }}
             public static long create() {{ return 1; }} long get() {{ return VALUE; }}"
        );
        project.write(format!("C{index}.java"), format!("public class C{index} {{ {members} }}"));
    }
    let [limited, complete] = ["", "--verify-all-fixes"].map(|it| project.run(&format!("--format sarif {it}")));
    limited.assert_status_and_stderr(1, "The report omits unverified source fixes of 1 finding");
    let [limited, complete] = [limited, complete].map(|output| output.parse_json()["runs"][0].clone());
    let has_notice = |run: &serde_json::Value| run["invocations"].to_string().contains("--verify-all-fixes");
    assert!(has_notice(&limited) && !has_notice(&complete));
    let count_fixes = |run: &serde_json::Value| run["results"][0]["fixes"].as_array().unwrap().len();
    assert!((1..count_fixes(&complete)).contains(&count_fixes(&limited)));
}

#[test]
fn more_files_than_an_incremental_update_takes_are_fixed_together() {
    let project = Project::new(&[]);
    let names = Vec::from_iter((0..60).map(|index| format!("Sums{index}")));
    names.iter().for_each(|name| project.write(format!("{name}.java"), EARLY_READ.replace("Sums", name)));
    project.run("--fix").assert_status_and_stderr(0, "Fixed 60 findings in 60 files");
    assert!(names.iter().all(|name| project.read(&format!("{name}.java")) == FIXED_READ.replace("Sums", name)));
}
