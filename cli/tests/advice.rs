//! `classes`, `why`, `flags` and `warmup`.

use crate::support::{CYCLE, Project, RANDOM};
use crate::{cases, jdk};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::path::Path;

fn as_array(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn as_text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Returns the case's arguments after the change. An entry is removed by renaming it, which works in every syntax.
fn apply_flags(project: &Project, mut arguments: String) -> String {
    let flags = project.run(&format!("flags {arguments} --format json")).parse_json();
    for removal in as_array(&flags["images"]).iter().flat_map(|image| as_array(&image["remove"])) {
        let name = as_text(&removal["name"]);
        match removal["path"].as_str() {
            Some(path) => {
                let mut lines: Vec<String> = project.read(path).lines().map(str::to_owned).collect();
                let line = &mut lines[removal["line"].as_u64().unwrap() as usize - 1];
                let written = if line.contains(name) { name } else { name.rsplit('.').next().unwrap() };
                *line = line.replacen(written, "Object", 1);
                project.write(path, lines.join("\n"));
            }
            None => arguments = arguments.replacen(name, "gone", 1),
        }
    }
    let added = as_array(&flags["images"]).iter().flat_map(|image| as_array(&image["add"])).map(|it| &it["option"]);
    project.write("clinit-lint.toml", format!("options = {}", json!(Vec::from_iter(added))));
    arguments
}

#[test]
fn flags_leave_no_error_that_options_can_fix() {
    let count_fixed_errors = |case: &Path| {
        let (project, arguments) = (cases::copy_case(case), cases::read_arguments(case));
        let list_errors = |arguments: &str| {
            let mut findings = project.collect_findings(&format!("{arguments} --ignore jvm")).unwrap();
            findings.retain(|finding| finding["severity"] == "error");
            findings
        };
        let before = list_errors(&arguments).len();
        if before > 0 {
            assert_eq!(list_errors(&apply_flags(&project, arguments)), Vec::<Value>::new(), "{}", case.display());
        }
        before
    };
    assert!(cases::list_cases().par_iter().map(|case| count_fixed_errors(case)).sum::<usize>() > 0);
}

#[test]
fn flags_name_the_run_time_entries_that_are_no_longer_needed() {
    let options = "Args = --initialize-at-build-time=early \\\n  \
        --initialize-at-run-time=early.Safe,early.Seeded,early.Base,late.Seeded";
    let seeded = "class Seeded { static final java.util.Random SOURCE = new java.util.Random(); }";
    let project = Project::new(&[
        ("src/main/resources/META-INF/native-image/app/native-image.properties", options),
        ("src/main/java/early/Safe.java", "package early; class Safe { static final int[] SIZES = {1, 2}; }"),
        ("src/main/java/early/Base.java", "package early; class Base { static final int[] SIZES = {1, 2}; }"),
        (
            "src/main/java/early/Derived.java",
            &format!("package early; {}", seeded.replace("Seeded", "Derived extends Base")),
        ),
        ("src/main/java/early/Seeded.java", &format!("package early; {seeded}")),
        ("src/main/java/late/Seeded.java", &format!("package late; {seeded}")),
    ]);
    let flags = project.run("flags --native-image yes --format json").parse_json();
    let unneeded = as_array(&flags["images"][0]["unneeded"]).iter();
    let unneeded: Vec<_> = unneeded.map(|entry| (as_text(&entry["name"]), as_text(&entry["reason"]))).collect();
    let expected = [
        ("early.Safe", "It is proved safe at build time."),
        ("late.Seeded", "The class is initialized at run time without it."),
    ];
    assert_eq!(unneeded, expected);
    let run = project.run("flags --native-image yes");
    run.assert_status_and_stderr(
        0,
        "`--initialize-at-run-time=early.Safe` in src/main/resources/META-INF/native-image/app/",
    );
    assert_eq!(run.stdout, "");
}

#[test]
fn flags_defer_an_application_class_that_graalvm_lists_for_the_jdk() {
    let source =
        "package javax.net.ssl; class SSLContext { static final long SEED = new java.util.Random().nextLong(); }";
    let flags = Project::new(&[("javax/net/ssl/SSLContext.java", source)]).run("flags --format json").parse_json();
    assert_eq!(flags["images"][0]["add"][0]["option"], "--initialize-at-run-time=javax.net.ssl.SSLContext");
}

#[test]
fn the_warmup_class_prevents_deadlocks_and_avoidable_uninitialized_reads() {
    let prepare_case = |case: &Path| {
        let project = cases::copy_case(case);
        let findings = project.collect_findings(&cases::read_arguments(case)).unwrap();
        let filter_by_rule = |rule: &'static str| findings.iter().filter(move |finding| finding["rule"] == rule);
        let classes: Vec<&str> =
            filter_by_rule("init-deadlock").flat_map(|it| as_array(&it["classes"])).map(as_text).collect();
        // The other orders, which the warm-up is compared with, would deadlock.
        (!classes.is_empty() && filter_by_rule("init-thread-deadlock").count() == 0).then(|| {
            project.run("warmup --format java --output Warmup.java").assert_status_and_stderr(0, "");
            (project, classes.join(","))
        })
    };
    let mut cases = cases::list_cases();
    // These compile only with an annotation processor.
    cases.retain(|case| !case.parent().is_some_and(|group| group.ends_with("generated")));
    let prepared: Vec<(Project, String)> = cases.par_iter().filter_map(|case| prepare_case(case)).collect();
    let compiles = jdk::compile_projects(&prepared.iter().map(|(project, _)| project).collect::<Vec<_>>());
    let runnable: Vec<_> = prepared.iter().zip(compiles).filter(|pair| pair.1).map(|pair| pair.0).collect();
    assert!(runnable.len() * 10 > prepared.len() * 8, "only {} of {} compile", runnable.len(), prepared.len());
    let pairs = runnable.iter().flat_map(|(project, classes)| [project.path("").into_os_string(), classes.into()]);
    let run = jdk::run_program("TryWarmup", pairs);
    println!("{} cases", runnable.len());
    assert_eq!(run.stdout, "");
}

fn create_image_project() -> Project {
    Project::new(&[
        ("art/Shape.java", CYCLE),
        ("art/Dice.java", RANDOM),
        ("art/Cup.java", "package art; class Cup { static final Object DICE = new Dice(); }"),
        ("art/Ink.java", "package art; class Ink { static final String[] NAMES = {\"red\".trim()}; }"),
        ("late/Pen.java", "package late; class Pen { static final Object TIP = new Object(); }"),
        ("late/Lid.java", "package late; class Lid { static { System.setProperty(\"lid\", \"on\"); } }"),
        ("late/Nib.java", "package late; class Nib { static final Object TIP = Missing.make(); }"),
        (
            "art/Wait.java",
            "package art; class Wait { static int n = java.util.stream.IntStream.of(1, 2).parallel().map(i -> i).sum(); }",
        ),
    ])
}

#[test]
fn each_subcommand_prints_its_result() {
    let (project, options) = (create_image_project(), "--initialize-at-build-time=art.Dice,art.Cup,art.Ink");
    let cases = [
        ("classes --format csv", "Class Name,Initialization Kind,Reason for Initialization,", "Class Name,,"),
        ("classes --format csv", "\nart.Dice,BUILD_TIME,", "\nart.Dice,RUN_TIME,"),
        ("classes --format csv", "\nlate.Pen,RUN_TIME,", "\nlate.Pen,BUILD_TIME,"),
        ("why Dice", "art.Cup", "art.Ink"),
        ("why Dice", "unsafe", "not proved"),
        ("flags", "--initialize-at-run-time=art.Cup", "art.Ink"),
        ("flags --format maven", "<buildArg>--initialize-at-run-time=art.Dice</buildArg>", "late.Pen"),
        ("flags --build-time", "--initialize-at-build-time=late.Pen", "late.Nib"),
        ("warmup", "art.Dice\nart.Cup\n", "art.Wait"),
        ("warmup --cycles-only", "art.Circle", "art.Dice"),
    ];
    for (command, expected, unexpected) in cases {
        let run = project.run(&format!("{command} {options}"));
        assert!(run.stdout.contains(expected) && !run.stdout.contains(unexpected), "{command}: {run:#?}");
    }
    project.run(&format!("flags {options}")).assert_status_and_stderr(0, "Remove `art.Dice` from the command line");
    project.run("warmup").assert_status_and_stderr(0, "`art.Wait` is omitted");
    project.run("--initialize-at-build-time=art.Dise").assert_status_and_stderr(1, "did you mean `art.Dice`?");
    project.run("why Dise").assert_status_and_stderr(2, "art.Dice");
}

#[test]
fn a_class_is_safe_only_if_that_is_proved() {
    let classes = create_image_project().run("classes --format json").parse_json();
    let safety =
        |name: &str| as_text(&as_array(&classes["classes"]).iter().find(|it| it["name"] == name).unwrap()["safety"]);
    let verdicts = ["art.Dice", "art.Cup", "art.Wait", "art.Ink", "late.Nib", "late.Lid", "art.Shape"].map(safety);
    assert_eq!(verdicts, ["unsafe", "unsafe", "unsafe", "safe", "unknown", "unknown", "unknown"]);
}

fn get_safety(project: &Project, class: &str) -> String {
    let classes = project.run("classes --format json").parse_json();
    as_text(&as_array(&classes["classes"]).iter().find(|it| it["name"] == class).unwrap()["safety"]).to_owned()
}

const SETTING: &str = r#"
    final class Setting {
        final String key, value;
        final java.util.List<String> aliases = new java.util.ArrayList<>();
        Setting(String key, String value) {
            this.key = check(key);
            this.value = value;
            for (String prefix : new String[] {"app.", "sys.", "env."}) aliases.add(check(prefix + key));
        }
        static String check(String key) {
            if (key == null || key.isEmpty()) throw new IllegalArgumentException("empty");
            if (key.length() > 80) throw new IllegalArgumentException("too long");
            for (int i = 0; i < key.length(); i++) {
                char c = key.charAt(i);
                if (!Character.isLetterOrDigit(c) && c != '.' && c != '_' && c != '-') throw new Error(key);
            }
            return key;
        }
    }"#;

#[test]
fn a_secret_behind_an_analysis_limit_is_never_safe() {
    let repeat = |count: usize, format: fn(usize) -> String| (0..count).map(format).collect::<String>();
    let constants = repeat(40, |index| format!("static final Setting S{index} = new Setting(\"k{index}\", \"v\");"));
    let suppliers = repeat(400, |index| format!("() -> \"v{index}\","));
    let bodies = [
        format!(r#"{constants} static final Setting TOKEN = new Setting("token", System.getenv("TOKEN"));"#),
        r#"static final String TOKEN = find(5);
           static String find(int depth) { return depth == 0 ? System.getenv("TOKEN") : find(depth - 1); }"#
            .to_owned(),
        format!(
            r#"interface Source {{ String read(); }}
               static final Source[] SOURCES = {{ () -> System.getenv("TOKEN"), {suppliers} }};
               static final String TOKEN = SOURCES[0].read();"#
        ),
    ];
    for body in bodies {
        let project =
            Project::new(&[("Setting.java", SETTING), ("Settings.java", &format!("class Settings {{ {body} }}"))]);
        assert_ne!(get_safety(&project, "Settings"), "safe", "{body}");
        let options = project.run("flags --build-time").stdout;
        assert!(!options.split_whitespace().any(|option| option == "--initialize-at-build-time=Settings"), "{body}");
    }
    let within_limits = r#"class Settings { static final Setting NAME = new Setting("name", "v"); }"#;
    let project = Project::new(&[("Setting.java", SETTING), ("Settings.java", within_limits)]);
    assert_eq!(get_safety(&project, "Settings"), "safe");
}

#[test]
fn warmup_omits_exactly_the_classes_that_always_throw() {
    let cases = [
        ("fail();", false),
        ("if (true) throw new Error();", false),
        ("check(0);", false),
        ("try { check(1); } catch (Error error) {} new Broken().failIndirectly();", false),
        ("check(1);", true),
        ("try { fail(); } catch (Error error) {}", true),
        ("if (Boolean.getBoolean(\"strict\")) fail();", true),
        ("Runnable task = () -> fail();", true),
    ];
    for (statements, is_listed) in cases {
        let source = format!(
            "class Broken {{
                static final Object STATE = new Object();
                static {{ {statements} }}
                static void fail() {{ throw new Error(); }}
                static void check(int size) {{ if (size == 0) fail(); }}
                private void failIndirectly() {{ fail(); }}
            }}
            class Client {{ static final Object STATE = Broken.STATE; }}"
        );
        let order = Project::new(&[("Broken.java", &source)]).run("warmup").stdout;
        assert_eq!(order, if is_listed { "Broken\nClient\n" } else { "" }, "{statements}");
    }
}

#[test]
fn deadlock_help_names_the_entry_that_does_not_throw() {
    let get_help = |first: &str, second: &str| {
        let source = format!("class Alpha {{ {first} }} class Beta {{ {second} }}");
        let findings = Project::new(&[("Alpha.java", &source)]).collect_findings("--select init-deadlock").unwrap();
        as_text(&findings[0]["help"]).to_owned()
    };
    let format_assigning_class =
        |other| format!("static String NAME = \"a\".trim(); static int SIZE = {other}.NAME.length();");
    let format_reading_class =
        |other| format!("static int SIZE = {other}.NAME.length(); static String NAME = \"b\".trim();");
    assert!(
        get_help(&format_assigning_class("Beta"), &format_reading_class("Alpha")).contains("initialize `Alpha` before")
    );
    assert!(
        get_help(&format_reading_class("Beta"), &format_assigning_class("Alpha")).contains("initialize `Beta` before")
    );
    assert!(
        !get_help(&format_reading_class("Beta"), &format_reading_class("Alpha")).contains("before any other thread")
    );
}
