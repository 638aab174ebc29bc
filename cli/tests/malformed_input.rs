//! Whatever one file contains, the run terminates and the other files keep their findings.

use crate::cases;
use crate::support::{CommandOutput, Project, list_files_recursively};
use fastrand::Rng;
use rayon::prelude::*;
use std::fs;

/// Deep enough that unguarded recursion would overflow the stack.
const NESTING_DEPTH: usize = 10_000;

fn format_nested(open: &str, middle: &str, close: &str) -> String {
    [&open.repeat(NESTING_DEPTH), middle, &close.repeat(NESTING_DEPTH)].concat()
}

fn format_initializer(code: &str) -> String {
    format!("class Odd {{ static int n; static Odd o; static Odd f(Object x) {{ return o; }} static {{ {code} }} }}")
}

fn format_pom(head: &str, properties: &str, argument: &str) -> String {
    let plugin =
        format!("<artifactId>native-maven-plugin</artifactId><configuration><buildArgs>{argument}</buildArgs>");
    let build = format!("<build><plugins><plugin>{plugin}</configuration></plugin></plugins></build>");
    format!("{head}<project><properties>{properties}</properties>{build}</project>")
}

#[track_caller]
fn lint_with_known_hazards(project: &Project, description: &str) -> CommandOutput {
    let run = project.run(". --format concise");
    let has_all = ["init-deadlock", "finalizer"].iter().all(|rule| run.stdout.contains(rule));
    assert!(run.status == Some(1) && has_all, "{description}: {:?} {}", run.status, run.stderr);
    run
}

#[test]
fn a_malformed_file_is_analyzed_or_reported_with_the_cause() {
    let entities: String = (1..30).map(|i| format!("<!ENTITY e{i} \"&e{0};&e{0};\">", i - 1)).collect();
    let doubling: String = (1..60).map(|i| format!("<p{i}>${{p{0}}}${{p{0}}}</p{i}>", i - 1)).collect();
    let constants: String = (1..60).map(|i| format!("static final String S{i} = S{0} + S{0};", i - 1)).collect();
    let (java, syntax) = ("odd/Odd.java", Some("syntax error"));
    let files = [
        (java, "class Odd extends Odd { static Odd o = new Odd(); }".to_owned(), None),
        (java, "class Odd extends B.C { static Object o = new B().f(); } class B extends Odd { }".to_owned(), None),
        (java, "interface I extends J { I X = J.Y; } interface J extends I { J Y = () -> X; }".to_owned(), None),
        (java, "class Odd<A extends B, B extends A> { A a; static int n = new Odd<>().a.b(); }".to_owned(), None),
        (java, "class Odd { static final int A = Odd.B, B = Odd.A; static Object o = A + f(); }".to_owned(), None),
        (
            java,
            format!("class Odd {{ static final String S0 = \"x\"; {constants} static int n = S59.length(); }}"),
            None,
        ),
        (java, format_initializer(&format!("String s = \"x\"; {}", "s = s + s;".repeat(60))), None),
        (java, format_initializer(&format!("n = {};", format_nested("(", "n", ")"))), None),
        (java, format_initializer(&format!("n = {};", format_nested("~", "n", ""))), None),
        (java, format_initializer(&format!("n = {};", format_nested("n > 0 ? 1 : ", "n", ""))), Some("than the limit")),
        (java, format_initializer(&format!("o = {};", format_nested("f(", "o", ")"))), None),
        (java, format_initializer(&format!("o = {};", format_nested("", "o", ".o"))), None),
        (java, format_initializer(&format!("Object x = {};", format_nested("() -> ", "o", ""))), None),
        (java, format_initializer(&format!("Object[] x = {};", format_nested("{", "o", "}"))), None),
        (java, format_initializer(&format!("{} x = null;", format_nested("List<", "Odd", ">"))), None),
        (java, format_initializer(&format_nested("{", "n++;", "}")), None),
        (java, format_initializer(&format_nested("if (n > 0) n--; else ", "n++;", "")), None),
        (java, format_initializer(&format_nested("while (n > 0) {", "n--;", "}")), Some("nested more than")),
        (java, format_initializer(&format_nested("try {", "n--;", "} finally { n++; }")), None),
        (java, format_nested("class Odd {", "", "}"), Some("nested more than")),
        (java, format_initializer(&"{".repeat(NESTING_DEPTH)), syntax),
        (java, format_initializer(&"(".repeat(NESTING_DEPTH)), syntax),
        (java, "}".repeat(NESTING_DEPTH), syntax),
        (java, format_initializer("String s = \"open;"), syntax),
        (java, format_initializer("String s = \"\"\"\n open;"), syntax),
        (java, format_initializer("/* open"), syntax),
        (java, "class Odd { static\u{a0}int n; }".to_owned(), Some("no-break space")),
        (java, "\0\u{1}\u{2}".repeat(NESTING_DEPTH), Some("binary data")),
        (java, " ".repeat(33 << 20), Some("larger than the limit")),
        ("odd/Odd.class", "not a class".to_owned(), Some("is skipped")),
        ("odd/pom.xml", format_pom(&format!("<!DOCTYPE project [<!ENTITY e0 \"x\">{entities}]>"), "", "&e29;"), None),
        ("odd/pom.xml", format_pom("<!DOCTYPE project [<!ENTITY e SYSTEM \"Odd.java\">]>", "", "&e;"), None),
        ("odd/pom.xml", format_pom("", "<a>${b}</a><b>${a}</b>", "${a}"), None),
        ("odd/pom.xml", format_pom("", &format!("<p0>x</p0>{doubling}"), "${p59}"), None),
        ("odd/pom.xml", format_nested("<project>", "", "</project>"), None),
        ("odd/build.gradle", format_nested("graalvmNative {", "", "}"), None),
        ("odd/src/main/resources/application.yml", format_nested("[", "", "]"), None),
        ("META-INF/native-image/reflect-config.json", format_nested("[", "", "]"), Some("")),
    ];
    files.par_iter().for_each(|(name, text, cause)| {
        let project = Project::with_hazards();
        project.write(name, text);
        let description: String = text.chars().take(130).collect();
        let run = lint_with_known_hazards(&project, &description);
        let is_named = |cause| run.stderr.lines().any(|line| line.contains(name) && line.contains(cause));
        assert!(cause.is_none_or(is_named), "{description}: {}", run.stderr);
    });
}

#[test]
fn a_class_that_exceeds_the_supertype_limit_is_reported() {
    // `Object` is one more supertype.
    for (interface_count, is_reported) in [(255, false), (256, true)] {
        let names: Vec<String> = (0..interface_count).map(|index| format!("I{index}")).collect();
        let interfaces: String = names.iter().map(|name| format!("interface {name} {{}}")).collect();
        let class = format!("class Wide implements {} {{ static int size = new Wide().hashCode(); }}", names.join(","));
        let project = Project::with_hazards();
        project.write("Wide.java", class + &interfaces);
        let stderr = lint_with_known_hazards(&project, "supertypes").stderr;
        assert_eq!(stderr.contains("Wide has more supertypes than the limit of 256"), is_reported, "{stderr}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn links_pipes_and_non_utf8_names_do_not_stop_the_run() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let project = Project::with_hazards();
    symlink("..", project.path("art/up")).unwrap();
    symlink("Loop.java", project.path("art/Loop.java")).unwrap();
    symlink("nowhere", project.path("art/Gone.java")).unwrap();
    for pipe in ["art/Pipe.java", "pom.xml"] {
        assert!(std::process::Command::new("mkfifo").arg(project.path(pipe)).status().unwrap().success());
    }
    project.write(std::ffi::OsStr::from_bytes(b"caf\xe9/Cup.java"), crate::support::RANDOM.replace("Dice", "Cup"));
    let run = lint_with_known_hazards(&project, "special files");
    ["Loop.java", "Gone.java", "Pipe.java", "pom.xml"]
        .into_iter()
        .for_each(|name| run.assert_status_and_stderr(1, name));
    assert!(run.stdout.contains("Cup.java"));
    for format in ["human", "json", "sarif", "github", "gitlab", "checkstyle"] {
        assert_eq!(project.run(&format!(". --format {format}")).status, Some(1));
    }
}

#[test]
fn mutated_sources_do_not_stop_the_run() {
    let files = cases::list_cases().into_iter().flat_map(|case| list_files_recursively(&case));
    let sources: Vec<String> = files
        .filter(|file| file.extension().is_some_and(|it| it == "java"))
        .filter_map(|file| fs::read_to_string(file).ok())
        .collect();
    let tokens: Vec<Vec<&str>> =
        sources.iter().map(|text| text.split_inclusive(|c: char| !c.is_alphanumeric()).collect()).collect();
    (0..8).into_par_iter().for_each(|seed| {
        let (project, mut random) = (Project::with_hazards(), Rng::with_seed(seed));
        for (index, original) in tokens.iter().enumerate().filter(|(_, tokens)| !tokens.is_empty()) {
            let mut mutated = original.clone();
            for _ in 0..random.usize(1..4) {
                mutated[random.usize(..original.len())] =
                    random.choice(original).filter(|_| random.bool()).unwrap_or(&"");
            }
            project.write(format!("m{index}/Mutated.java"), mutated.concat());
        }
        let run = lint_with_known_hazards(&project, &format!("seed {seed}"));
        assert!(run.stdout.contains("art/Shape.java") && run.stdout.contains("art/Brush.java"));
    });
}
