//! Which hazards of a jar on the class path are reported, and where.

use crate::jdk;
use crate::support::Project;
use serde_json::Value;
use std::sync::LazyLock;

const LIBRARY: &[(&str, &str)] = &[
    (
        "Dice",
        "class Dice { static final Random SOURCE = new Random(); public static int roll() { return SOURCE.nextInt(); } }",
    ),
    ("Game", "class Game { public static int play() { return Dice.roll(); } public static void rest() {} }"),
    ("Pool", "class Pool { public static final Random SHARED = new Random(); public static void touch() {} }"),
    ("Player", "interface Player { int move(); static int turn(Player player) { return player.move(); } }"),
    ("Gambler", "class Gambler implements Player { public int move() { return Dice.roll(); } }"),
    ("Monk", "class Monk implements Player { public int move() { return 0; } }"),
    ("Job", "class Job implements Runnable { public void run() { Dice.roll(); } }"),
    ("Clock", "class Clock { static { new Timer(); } public static void tick() {} }"),
    ("Knob", "class Knob { public static final String SIZE = System.getProperty(\"knob\"); }"),
    ("Symbols", "class Symbols { final int seed = (int) System.nanoTime(); public int hash() { return seed; } }"),
    ("Stamp", "class Stamp { final long time = System.nanoTime(); public long get() { return time; } }"),
    ("Early", "class Early { public static final int FIRST = Late.next(); }"),
    ("Late", "class Late { static { Clock.tick(); } static int next() { return 1; } }"),
    ("Deck", "class Deck { public static final Object LOG = new Monk(); }"),
    ("Hand", "class Hand { public static final Object LOG = new Monk(); }"),
    ("Shape", "class Shape { static Shape unit = new Circle(); }"),
    ("Circle", "class Circle extends Shape {}"),
    ("Host", "class Host { static { try { Class.forName(\"app.App\"); } catch (Exception e) {} } }"),
    ("Lazy", "class Lazy { public static Supplier<Integer> later() { return Dice::roll; } }"),
    (
        "Table",
        "class Table { private final Random source = new Random(); public void clear() {} public int roll() { return source.nextInt(); } }",
    ),
    (
        "Wheel",
        "class Wheel { private final Random spare = new Random(), source = spare; public int roll() { return source.nextInt(); } }",
    ),
    (
        "Shaker",
        "class Shaker { private volatile Object source = new Random(); public void clear() { AtomicReferenceFieldUpdater.newUpdater(Shaker.class, Object.class, \"source\").get(this); } }",
    ),
    ("Lease", "class Lease { long renewed = System.nanoTime(); public long get() { return renewed; } }"),
    (
        "Dial",
        "class Dial { public static String read() { return read(\"dial\"); } public static String read(String key) { return System.getProperty(key); } }",
    ),
    (
        "Croupier",
        "class Croupier { public static final Player PLAYER = load(\"Gam\"); static Player load(String prefix) { try { return (Player) Class.forName(\"games.\" + prefix + \"bler\").getConstructor().newInstance(); } catch (Exception e) { throw new Error(e); } } }",
    ),
    (
        "Monitor",
        "class Monitor { public static void connect() { java.lang.management.ManagementFactory.getPlatformMBeanServer(); } }",
    ),
    (
        "Parser",
        "class Parser { public static Object parse(java.io.InputStream input, Object state) { for (int i = 0; i < 3000; i++) { state = new Object[] {state}; } return state; } }",
    ),
    (
        "Journal",
        "class Journal { public static final Object OUT = open(); static Object open() { try { return new java.io.File(\"debug\").exists() ? new java.io.FileOutputStream(\"log\") : null; } catch (Exception e) { throw new Error(e); } } }",
    ),
];
const POM: (&str, &str) =
    ("META-INF/maven/org.games/dice/pom.properties", "groupId=org.games\nartifactId=dice\nversion=1.2");
const QUARKUS: (&str, &str) = ("src/main/resources/application.properties", "quarkus.native.enabled=true");
const BUILD_TIME_OPTION: &str = "--initialize-at-build-time=games";
const ALL_BUILD_TIME_OPTION: &str = "--initialize-at-build-time=app,games";

/// The class body of `app.App`, options, and each finding's rule, severity and classes.
const CASES: &[(&str, &str, &str)] = &[
    ("void f() { Game.play(); }", BUILD_TIME_OPTION, "build-time-random:error games.Dice"),
    ("void f() { Game.play(); } void g() { Dice.roll(); }", BUILD_TIME_OPTION, "build-time-random:error games.Dice"),
    ("void f() { Game.rest(); }", BUILD_TIME_OPTION, ""),
    ("void f() { Game.play(); }", "", ""),
    ("void f() { Game.play(); }", "--initialize-at-build-time=games --initialize-at-run-time=games.Dice", ""),
    ("void f() { Player.turn(new Gambler()); }", BUILD_TIME_OPTION, "build-time-random:error games.Dice"),
    ("void f() { Player.turn(new Monk()); }", BUILD_TIME_OPTION, ""),
    ("void f() { new Thread(new Job()); }", BUILD_TIME_OPTION, "build-time-random:error games.Dice"),
    ("Object f() { return Lazy.later(); }", BUILD_TIME_OPTION, "build-time-random:error games.Dice"),
    ("void f() { Pool.touch(); }", BUILD_TIME_OPTION, ""),
    ("", "--initialize-at-build-time=games.Dice", "build-time-random:error games.Dice"),
    ("static final Object R = Pool.SHARED;", ALL_BUILD_TIME_OPTION, "build-time-random:error app.App"),
    ("static { Clock.tick(); }", ALL_BUILD_TIME_OPTION, "build-time-thread:error games.Clock"),
    ("String f() { return Knob.SIZE; }", BUILD_TIME_OPTION, "build-time-environment:note games.Knob"),
    (
        "int f() { return Early.FIRST; }",
        "--graalvm 17 --initialize-at-build-time=games --initialize-at-run-time=games.Late,games.Clock",
        "init-conflict:error games.Early games.Late games.Clock",
    ),
    (
        "int f() { return Early.FIRST; }",
        "--initialize-at-build-time=games --initialize-at-run-time=games.Late,games.Clock",
        "",
    ),
    ("public static final Symbols S = new Symbols();", ALL_BUILD_TIME_OPTION, "build-time-environment:note app.App"),
    ("public static final Stamp S = new Stamp();", ALL_BUILD_TIME_OPTION, "build-time-environment:error app.App"),
    ("static final Object UNIT = new Circle();", BUILD_TIME_OPTION, ""),
    ("int f() { return Croupier.PLAYER.move(); }", BUILD_TIME_OPTION, "build-time-random:error games.Dice"),
    ("public static final Lease L = new Lease();", ALL_BUILD_TIME_OPTION, "build-time-environment:note app.App"),
    ("public static final String S = Dial.read();", ALL_BUILD_TIME_OPTION, "build-time-environment:note app.App"),
    (
        "public static final String S = Dial.read(\"own\");",
        ALL_BUILD_TIME_OPTION,
        "build-time-environment:error app.App",
    ),
    ("static { Monitor.connect(); }", ALL_BUILD_TIME_OPTION, "build-time-handle:note app.App"),
    (
        "static { Monitor.connect(); } void f() { Monitor.connect(); }",
        ALL_BUILD_TIME_OPTION,
        "build-time-handle:error app.App javax.management.MBeanServerFactory",
    ),
    (
        "public static final Object O = Parser.parse(System.in, new java.util.Random());",
        ALL_BUILD_TIME_OPTION,
        "build-time-random:warning app.App",
    ),
    (
        "public static final Object O = Parser.parse(App.class.getResourceAsStream(\"a.json\"), null);",
        ALL_BUILD_TIME_OPTION,
        "build-time-handle:note app.App",
    ),
    (
        "Object f() { return Journal.OUT; }",
        BUILD_TIME_OPTION,
        "build-time-environment:warning games.Journal, build-time-handle:warning games.Journal",
    ),
];

static JAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let library = Project::new(&[POM]);
    for (name, code) in LIBRARY {
        let imports = "import java.util.*; import java.util.concurrent.atomic.*; import java.util.function.*;";
        library.write(format!("games/{name}.java"), format!("package games; {imports} public {code}"));
    }
    assert_eq!(jdk::compile_projects(&[&library]), [true]);
    create_jar_bytes(&library)
});

fn create_jar_bytes(content: &Project) -> Vec<u8> {
    let out = Project::new(&[]);
    jdk::create_jar(&content.path(""), &out.path("out.jar"));
    std::fs::read(out.path("out.jar")).unwrap()
}

fn create_project(header: &str, body: &str) -> Project {
    let code = format!("package app; import games.*;\npublic class App {header} {{\n{body}\n}}");
    let project = Project::new(&[("src/main/java/app/App.java", &code)]);
    project.write("lib/dice.jar", &*JAR);
    project
}

fn collect_findings(project: &Project, options: &str) -> Vec<Value> {
    project.collect_findings(&format!(". --classpath lib/* {options}")).unwrap()
}

fn summarize_findings(project: &Project, options: &str) -> String {
    let format_finding = |finding: &Value| {
        let classes: Vec<String> = finding["classes"].as_array().unwrap().iter().map(Value::to_string).collect();
        format!("{}:{} {}", finding["rule"], finding["severity"], classes.join(" ")).replace('"', "")
    };
    collect_findings(project, options).iter().map(format_finding).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_hazard_is_reported_once_if_reachable_at_build_time() {
    for &(body, options, expected) in CASES {
        assert_eq!(summarize_findings(&create_project("", body), options), expected, "{body} {options}");
    }
}

#[test]
fn an_instance_field_of_a_library_fails_the_build_only_if_the_image_reads_it() {
    for (modifier, class, method, severity) in [
        ("private", "Table", "clear", "note"),
        ("private", "Table", "roll", "error"),
        ("public", "Table", "clear", "error"),
        ("private", "Wheel", "roll", "error"),
        ("private", "Shaker", "clear", "error"),
    ] {
        let body = format!(
            "{modifier} static final {class} S = new {class}(); public static void main(String[] a) {{ S.{method}(); }}"
        );
        let findings = summarize_findings(&create_project("", &body), ALL_BUILD_TIME_OPTION);
        assert_eq!(findings, format!("build-time-random:{severity} app.App"), "{body}");
    }
}

#[test]
fn a_trace_names_each_jar_once() {
    let run = create_project("", "void f() { Game.play(); }").run(&format!(". --classpath lib/* {BUILD_TIME_OPTION}"));
    assert_eq!(run.stdout.matches("dice.jar").count(), 1, "{}", run.stdout);
    assert!(run.stdout.contains("at games/Dice.class (Dice.java:1)"), "{}", run.stdout);
}

#[test]
fn a_finding_is_in_application_code_with_artifact_trace_and_fix() {
    let finding = &collect_findings(&create_project("", "void f() { Game.play(); }"), BUILD_TIME_OPTION)[0];
    assert_eq!((finding["path"].as_str(), finding["line"].as_u64()), (Some("src/main/java/app/App.java"), Some(3)));
    for fragment in ["org.games:dice:1.2", "calls `Game.play`", "--initialize-at-run-time=games.Dice"] {
        assert!(finding.to_string().contains(fragment), "no `{fragment}` in {finding:#}");
    }
}

#[test]
fn a_run_time_class_that_many_classes_retain_is_reported_once() {
    let project = create_project("", "Object f() { return Deck.LOG; } Object g() { return Hand.LOG; }");
    let options = format!("{BUILD_TIME_OPTION} --initialize-at-run-time=games.Monk");
    assert_eq!(summarize_findings(&project, &options), "run-time-object:error games.Deck games.Monk");
}

#[test]
fn a_test_source_reaches_nothing() {
    let project = create_project("", "");
    project.write("src/test/java/app/AppTest.java", "package app; class AppTest { int n = games.Dice.roll(); }");
    assert_eq!(summarize_findings(&project, BUILD_TIME_OPTION), "");
}

#[test]
fn a_cycle_through_a_dependency_is_reported_in_the_project() {
    let finding = &collect_findings(&create_project("extends Host", ""), "")[0];
    assert_eq!(finding["rule"], "init-deadlock");
    assert_eq!(finding["path"], "src/main/java/app/App.java");
    assert!(finding["message"].as_str().unwrap().contains("org.games:dice:1.2"));
}

#[test]
fn quarkus_libraries_are_checked_by_what_the_build_steps_defer() {
    let project = create_project("", "int f() { return Game.play(); }");
    project.write(QUARKUS.0, QUARKUS.1);
    assert_eq!(summarize_findings(&project, ""), "build-time-random:error games.Dice");
    let descriptor = ("META-INF/quarkus-extension.properties", "deployment-artifact=org.games\\:games-deployment\\:3");
    let extension = Project::new(&[
        descriptor,
        ("games/Game.java", "package games; public class Game { public static void rest() {} }"),
        ("ext/Recorder.java", "package ext; class Recorder { void run() { games.Game.rest(); } }"),
    ]);
    let deployment = Project::new(&[]);
    let package = "io.quarkus.deployment.builditem.nativeimage";
    for (item, class) in [("RuntimeInitializedClassBuildItem", "Dice"), ("RuntimeReinitializedClassBuildItem", "Pool")]
    {
        deployment.write(format!("{item}.java"), format!("package {package}; public record {item}(String name) {{}}"));
        let step = format!("Object defer() {{ return new {package}.{item}(\"games.{class}\"); }}");
        deployment.write(format!("{class}Steps.java"), format!("class {class}Steps {{ {step} }}"));
    }
    assert_eq!(jdk::compile_projects(&[&extension, &deployment]), [true, true]);
    std::fs::remove_dir_all(extension.path("games")).unwrap();
    project.write("repository/quarkus-games.jar", create_jar_bytes(&extension));
    let options = "--classpath repository/quarkus-games.jar";
    assert_eq!(summarize_findings(&project, options), "build-time-random:warning games.Dice");
    let run = project.run(&format!(". {options} --format json"));
    assert_eq!(run.parse_json()["skipped"][0]["artifact"], "org.games:games-deployment:3");
    project.write("repository/games-deployment-3.jar", create_jar_bytes(&deployment));
    assert_eq!(summarize_findings(&project, options), "");
    // Before the strict image heap, a build-time initializer may trigger only a class that is reinitialized.
    for (call, expected) in [("Pool.touch()", ""), ("Dice.roll()", "init-conflict:error app.Setup games.Dice")] {
        project.write(
            "src/main/java/app/Setup.java",
            format!("package app; class Setup {{ static {{ games.{call}; }} }}"),
        );
        assert_eq!(summarize_findings(&project, &format!("{options} --graalvm 17")), expected);
    }
}

#[test]
fn an_argument_file_gives_the_class_path_main_class_and_options() {
    let project = create_project("", "public static void main(String[] a) { Game.play(); } void f() { Clock.tick(); }");
    project.write(
        QUARKUS.0,
        "quarkus.native.enabled=true\nquarkus.native.additional-build-args=--initialize-at-run-time=games",
    );
    project.write("lib/image.args", format!("-cp\ndice.jar\n{BUILD_TIME_OPTION}\n-o\napp\napp.App\n"));
    assert_eq!(
        summarize_findings(&project, "--native-image-args lib/image.args"),
        "build-time-random:error games.Dice"
    );
    project.write("lib/empty.args", "--verbose");
    project.run(". --native-image-args lib/empty.args").assert_status_and_stderr(2, "has no `-cp`");
}

#[test]
fn flags_also_defers_what_a_deferred_initializer_makes_reachable() {
    let project = create_project("", "static final Object R = Pool.SHARED;");
    let run = project.run("flags . --classpath lib/* --initialize-at-build-time=app,games --format json");
    let additions = run.parse_json()["images"][0]["add"].clone();
    let options: Vec<&str> = additions.as_array().unwrap().iter().map(|it| it["option"].as_str().unwrap()).collect();
    assert_eq!(options, ["--initialize-at-run-time=app.App", "--initialize-at-run-time=games.Pool"]);
}
