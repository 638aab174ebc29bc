//! `clinit-lint.toml`, `--select` and `--ignore`.

use crate::support::Project;

const SETTINGS_FILE: &str = "clinit-lint.toml";

#[test]
fn settings_and_options_choose_rules_and_levels() {
    let format_override = |rules| format!("[[overrides]]\npaths = ['art/Br*']\nrules = {{ {rules} }}");
    let cases = [
        ("", "--ignore image", "finalizer:warning init-deadlock:warning"),
        ("", "--select image,finalizer", "build-time-random:warning finalizer:warning"),
        ("", "--select finalizer --ignore jvm", "finalizer:warning"),
        ("\u{feff}[rules]\r\nfinalizer = 'error'\r\nall = 'off'", "", "finalizer:error"),
        ("rules.finalizer = 'off'", "--select finalizer", "finalizer:warning"),
        ("rules.finalizer = 'note'", "--select finalizer", "finalizer:note"),
        (&format_override("jvm = 'off'"), "--select jvm", "init-deadlock:warning"),
        (&format!("rules.all = 'off'\n{}", format_override("all = 'error'")), "", "finalizer:error"),
        ("exclude = ['Brush.java', '/art/D*']", "", "init-deadlock:warning"),
        ("options = ['--initialize-at-build-time=art']\ngraalvm = 21", "--select image", "build-time-random:error"),
        ("native-image = false", "--select image", ""),
        ("rules.all = 'off'\nrules.finalizer = 'on'", "art/Brush.java", "finalizer:warning"),
    ];
    let project = Project::with_hazards();
    for (settings, arguments, expected) in cases {
        project.write(SETTINGS_FILE, settings);
        assert_eq!(project.list_rules(arguments), expected, "{settings} with {arguments}");
    }
}

#[test]
fn an_error_is_reported_with_its_line() {
    let cases = [
        ("\nexcludes = []", ":2: unknown key `excludes`; the closest match is `exclude`"),
        ("fail-on = \"ERROR\"", ":1: unknown severity `ERROR`; the closest match is `error`"),
        (
            "[rules]\n\ninit-dedlock = 'off'",
            ":3: unknown rule or group `init-dedlock`; the closest match is `init-deadlock`",
        ),
        ("[rules]\nfinalizer = 'warn'", ":2: unknown level `warn`; the closest match is `warning`"),
        ("[[overrides]]\npath = []", ":2: unknown key `path`; the closest match is `paths`"),
        ("[[overrides]]\npaths = []", ":1: this override has no `rules`"),
        ("graalvm = 22", ":1: expected 17, 21 or 25"),
        ("exclude = 'gen'", ":1: expected an array"),
        ("exclude = [\n'{a']", ":2: error parsing glob"),
        ("encoding = 'klingon'", ":1: unknown encoding `klingon`"),
        ("resolve-dependencies = true", ":1: unknown key `resolve-dependencies`"),
        ("apis = '''\n\nnot an entry\n'''", ":3: "),
        ("\n\nexclude = [", ":3: "),
    ];
    let project = Project::with_hazards();
    for (settings, message) in cases {
        project.write(SETTINGS_FILE, settings);
        project.run("").assert_status_and_stderr(2, &format!("{SETTINGS_FILE}{message}"));
    }
}

#[test]
fn paths_with_different_settings_require_the_config_option() {
    let project = Project::with_hazards();
    project.write(SETTINGS_FILE, "fail-on = 'never'");
    project.write("art/clinit-lint.toml", "");
    project.run(". art").assert_status_and_stderr(2, "different settings");
    project.run(". art --config clinit-lint.toml").assert_status_and_stderr(0, "3 warnings");
}

#[test]
fn the_encoding_applies_to_sources() {
    let project = Project::new(&[(SETTINGS_FILE, "encoding = 'ISO-8859-1'")]);
    project.write("Cafe.java", b"class Caf\xe9 { protected void finalize() { System.gc(); } }");
    assert_eq!(project.collect_findings("").unwrap()[0]["classes"][0], "Café");
}

#[test]
fn the_project_can_mark_its_own_apis_as_hazardous_or_safe() {
    let source = "class Game {
        static long drawn = Entropy.next();
        static Object fixed = Seeds.source();
    }
    class Entropy { static native long next(); }
    class Seeds { static Object source() { return new java.util.Random(); } }";
    let project = Project::new(&[("Game.java", source)]);
    let get_report = || project.run("--select build-time-random --format concise").stdout;
    assert!(get_report().contains("Game.fixed") && !get_report().contains("Game.drawn"), "{}", get_report());
    project.write(
        SETTINGS_FILE,
        "apis = '''\n[Entropy]\nnext = frozen(random, \"a draw\")\n[Seeds]\nsource = unknown()\n'''",
    );
    assert!(!get_report().contains("Game.fixed") && get_report().contains("Game.drawn"), "{}", get_report());
}
