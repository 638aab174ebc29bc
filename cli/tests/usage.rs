//! Exit statuses, streams and paths.

use crate::support::{CYCLE, CommandOutput, Project};
use std::process::Stdio;

#[test]
fn the_exit_status_follows_fail_on() {
    let project = Project::with_hazards();
    project.run("").assert_status_and_stderr(1, "3 warnings in 3 source files.");
    project.run("--fail-on error").assert_status_and_stderr(0, "3 warnings");
    project.run("--initialize-at-build-time --fail-on error").assert_status_and_stderr(1, "1 error, 2 warnings");
    project.run("--initialize-at-build-time art --fail-on never").assert_status_and_stderr(0, "1 error");
}

#[test]
fn a_failed_run_names_the_cause() {
    let project = Project::with_hazards();
    project.write("empty/notes.txt", "");
    let cases = [
        ("missing", "cannot read missing"),
        ("empty", "Java"),
        ("--select finaliser", "the closest match is `finalizer`"),
        ("--graalvm 22", "17, 21, 25"),
        ("--baseline none.json", "none.json: cannot be read"),
        ("--output missing/out.txt", "cannot write missing/out.txt"),
        ("--graalvm 21 why Shape", "a subcommand must come before its options"),
        ("explain deadlock", "the closest match is `init-deadlock`"),
    ];
    for (arguments, cause) in cases {
        let run = project.run(arguments);
        run.assert_status_and_stderr(2, cause);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_broken_file_is_named_once_and_the_rest_is_linted() {
    let project = Project::new(&[("art/Shape.java", CYCLE), ("Broken.java", "class Broken { static int x = f( ; }")]);
    let run = project.run("--format concise");
    assert!(run.stdout.starts_with("art/Shape.java:1:"), "{run:?}");
    assert_eq!(run.stderr.matches("Broken.java:1: ").count(), 1, "{run:?}");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let project = Project::with_hazards();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = CommandOutput::from_command(project.build_command("").stdout(Stdio::from(writer)));
    assert_eq!((run.status, run.stderr), (Some(1), project.run("").stderr));
}

#[test]
fn ten_notes_are_listed_with_jvm_rules_first_and_all_are_shown_on_request() {
    let format_class = |index| format!(r#"class Home{index} {{ static final String AT = System.getenv("HOME"); }}"#);
    let cycle = "package shop; public class A { public static final A X = new Sub(); } class Sub extends A {}";
    let project =
        Project::new(&[("Home.java", &(0..11).map(format_class).collect::<String>()), ("shop/A.java", cycle)]);
    for format in ["human", "concise"] {
        let run = project.run(&format!("--format {format}"));
        run.assert_status_and_stderr(
            0,
            "12 notes in 2 source files. --show-notes shows the notes in full, and 2 more.",
        );
        assert_eq!(run.stdout.lines().count(), 10);
        assert!(
            run.stdout.starts_with("shop/A.java:1:") && run.stdout.contains("note[init-deadlock]"),
            "{}",
            run.stdout
        );
    }
    assert_eq!(project.run("--quiet").stdout, "");
    assert_eq!(project.run("--format github").stdout, "");
    assert!(project.run("--show-notes").stdout.starts_with("note[build-time-environment]"));
    assert_eq!(project.run("--fail-on note").status, Some(1));
}

#[test]
fn the_summary_lists_assumptions_and_skipped_inputs() {
    let project = Project::with_hazards();
    project.write("lib/notes.txt", "");
    let cases = [
        ("", true, false),
        ("--ignore image", false, false),
        ("--native-image no", false, false),
        ("--native-image yes", false, true),
        ("--native-image yes --classpath lib", false, false),
    ];
    for (arguments, assumes, lacks_dependencies) in cases {
        let stderr = project.run(arguments).stderr;
        assert_eq!(
            (stderr.contains("is assumed"), stderr.contains("not checked")),
            (assumes, lacks_dependencies),
            "{arguments}"
        );
    }
}

#[test]
fn one_run_prints_and_writes_a_report() {
    let project = Project::with_hazards();
    assert_eq!(project.run("--format sarif --output out.sarif").stdout, project.run("").stdout);
    assert_eq!(project.read("out.sarif"), project.run("--format sarif").stdout);
    assert_eq!(project.run("--format json -o out.json --print github").stdout, project.run("--format github").stdout);
}

#[test]
fn colour_follows_the_option_and_the_environment() {
    let project = Project::with_hazards();
    let is_coloured = |arguments, variables: &[&str]| {
        CommandOutput::from_command(project.build_command(arguments).envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\x1b')
    };
    assert!(!is_coloured("", &[]) && !is_coloured("", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(is_coloured("", &["CLICOLOR_FORCE"]) && is_coloured("--color always --output out.txt", &[]));
    assert!(!project.read("out.txt").contains('\x1b'));
}

#[test]
fn paths_are_relative_to_the_working_directory_or_the_repository_by_format() {
    let project = Project::new(&[(".git/HEAD", ""), ("my app/art/Shape.java", CYCLE)]);
    let run = |format| {
        CommandOutput::from_command(
            project.build_command(&format!("--format {format}")).current_dir(project.path("my app")),
        )
        .parse_json()
    };
    assert_eq!(run("json")["findings"][0]["path"], "art/Shape.java");
    assert_eq!(run("gitlab")[0]["location"]["path"], "my app/art/Shape.java");
    let location = &run("sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "my%20app/art/Shape.java");
}

#[test]
fn output_does_not_depend_on_the_thread_count() {
    let project = Project::with_hazards();
    let run =
        |threads| CommandOutput::from_command(project.build_command("--format json").env("RAYON_NUM_THREADS", threads));
    assert_eq!(run("1"), run("8"));
}

#[test]
fn explain_and_completions_need_no_project() {
    let project = Project::new(&[]);
    assert_eq!(project.run("explain").stdout.lines().count(), clinit_rules::RULES.len());
    let page = project.run("explain init-deadlock").stdout;
    assert!(page.starts_with("# init-deadlock\n") && !page.contains(",flagged"), "{page}");
    assert!(project.run("completions bash").stdout.contains("--write-baseline"));
}
