//! `--changed-since`, lists of changed paths, and the options that shorten a gate's output.

use crate::support::{CYCLE, CommandOutput, FINALIZER, Project, RANDOM};
use std::fs;
use std::process::Command;

const TRIANGLE: &str =
    "package art; class Base { static Base a = new A(), b = new B(); } class A extends Base {} class B extends Base {}";

fn run_git(project: &Project, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.current_dir(project.path("")).args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    let output = CommandOutput::from_command(command.args(arguments.split(' ')));
    assert_eq!(output.status, Some(0), "{output:#?}");
    output.stdout
}

fn commit_files(project: &Project) {
    for arguments in ["init", "add --all", "commit --message test"] {
        run_git(project, arguments);
    }
}

#[test]
fn changed_since_reports_only_what_the_working_tree_adds() {
    let (reformatted, moved) = (CYCLE.replace("; ", ";\r\n\n  "), CYCLE.replace("package art", "package geometry"));
    let (moved_random, shrunk) =
        (RANDOM.replace("package art", "package games"), TRIANGLE.replace(", b = new B()", ""));
    let grown = TRIANGLE.replace("b = new B(); }", "b = new B(), c = new C(); } class C extends Base {}");
    let (second_generator, copy) =
        (RANDOM.replace("(); }", "(), OTHER = new java.util.Random(); }"), RANDOM.replace("art", "copy"));
    let cases = [
        (None, ("art/Shape.java", &*reformatted), ""),
        (Some("art/Shape.java"), ("module/src/main/java/art/Shape.java", CYCLE), ""),
        (Some("art/Shape.java"), ("geometry/Shape.java", &moved), ""),
        (Some("art/Dice.java"), ("games/Dice.java", &moved_random), ""),
        (None, ("art/Base.java", &shrunk), ""),
        (None, ("art/Base.java", &grown), "init-deadlock:warning"),
        (None, ("art/Dice.java", &second_generator), "build-time-random:warning"),
        (None, ("copy/Dice.java", &copy), "build-time-random:warning"),
        (
            None,
            ("META-INF/native-image/native-image.properties", "Args = --initialize-at-build-time=art.Dice"),
            "build-time-random:error",
        ),
    ];
    for (deleted_name, (name, content), expected_rules) in cases {
        let project =
            Project::new(&[("art/Shape.java", CYCLE), ("art/Dice.java", RANDOM), ("art/Base.java", TRIANGLE)]);
        commit_files(&project);
        deleted_name.inspect(|name| fs::remove_file(project.path(name)).unwrap());
        project.write(name, content);
        let status = run_git(&project, "status --porcelain");
        assert_eq!(project.list_rules("--changed-since HEAD"), expected_rules, "{name}: {content}");
        assert_eq!(run_git(&project, "status --porcelain"), status);
    }
}

#[test]
fn the_base_revision_has_the_current_settings() {
    let project = Project::with_hazards();
    commit_files(&project);
    project.write("clinit-lint.toml", "[[overrides]]\npaths = ['/art/']\nrules = { all = 'error' }");
    project.run("art --changed-since HEAD").assert_status_and_stderr(0, "3 in the base revision");
}

#[test]
fn changed_since_needs_a_revision_but_no_java_in_it() {
    let project = Project::new(&[("README.md", "")]);
    commit_files(&project);
    project.write("app/art/Brush.java", FINALIZER);
    assert_eq!(project.list_rules("app --changed-since HEAD"), "finalizer:warning");
    project.run("--changed-since missing").assert_status_and_stderr(2, "cannot resolve the revision `missing`");
    Project::with_hazards().run("--changed-since HEAD").assert_status_and_stderr(2, "needs a git repository");
}

#[test]
fn changed_paths_may_be_deleted_or_not_java() {
    let project =
        Project::new(&[("pom.xml", "<project/>"), ("README.md", ""), ("old/Old.java", ""), ("art/Dice.java", RANDOM)]);
    project.write("art/Café.java", FINALIZER);
    commit_files(&project);
    fs::remove_dir_all(project.path("old")).unwrap();
    project.write("README.md", "changed");
    project.write("art/Café.java", format!("{FINALIZER}\n"));
    for list in [run_git(&project, "diff --name-only"), run_git(&project, "diff --name-only -z")] {
        project.write("list", &list);
        let run = CommandOutput::from_command(
            project.build_command("-").stdin(fs::File::open(project.path("list")).unwrap()),
        );
        run.assert_status_and_stderr(1, "1 warning in 1 source file");
        run.assert_status_and_stderr(1, "Ignored 2 paths");
    }
    for (arguments, expected_rules) in [
        (r"README.md old/Old.java 'art/Caf\303\251.java'", "finalizer:warning"),
        ("README.md old/Old.java", ""),
        ("pom.xml", "build-time-random:warning finalizer:warning"),
    ] {
        assert_eq!(project.list_rules(arguments), expected_rules, "{arguments}");
    }
    for mistyped_path in ["art/Dize.java", "old", "list"] {
        project.run(mistyped_path).assert_status_and_stderr(2, &format!("cannot read {mistyped_path}"));
    }
}

#[test]
fn exclude_adds_to_the_settings() {
    let project = Project::new(&[
        ("a [1]/art/Shape.java", CYCLE),
        ("a [1]/art/Brush.java", FINALIZER),
        ("a [1]/art/Dice.java", RANDOM),
    ]);
    project.write("a [1]/clinit-lint.toml", "exclude = ['/art/Shape.java']");
    for (patterns, expected_rules) in [
        ("B*.java", "build-time-random:warning"),
        ("'a*/art/Dice.java'", "finalizer:warning"),
        ("art/Dice.java", "build-time-random:warning finalizer:warning"),
    ] {
        assert_eq!(project.list_rules(&format!("'a [1]' --exclude {patterns}")), expected_rules, "{patterns}");
    }
}

#[test]
fn statistics_count_findings_and_quiet_prints_nothing_else() {
    let project = Project::with_hazards();
    project.write("Pen.java", FINALIZER.replace("Brush", "Pen"));
    let run = project.run("--statistics --quiet");
    let expected_output = "2  warning  finalizer\n1  warning  build-time-random\n1  warning  init-deadlock\n";
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(1), expected_output, ""));
    assert_eq!(project.run("--statistics --format json").parse_json()[0]["count"], 2);
    project.run("--statistics --format sarif").assert_status_and_stderr(2, "--statistics needs");
    project.write("Broken.java", "class Broken {");
    project.run("--quiet").assert_status_and_stderr(1, "Broken.java");
}

#[test]
fn update_baseline_writes_the_file_that_the_settings_name() {
    let project = Project::with_hazards();
    project.run("--update-baseline").assert_status_and_stderr(0, "3 findings to clinit-baseline.json");
    project.write("clinit-lint.toml", "baseline = 'accepted.json'");
    project.run("--update-baseline").assert_status_and_stderr(0, "accepted.json");
    assert_eq!(project.list_rules(""), "");
}
