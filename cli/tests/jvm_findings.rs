//! The messages, help and related locations of the JVM rules, which cases and snapshots leave out.

use crate::support::{FINALIZER, Project};
use serde_json::Value;

const TWO_READERS: &str = "class Hub { static final Object[] PARTS = {new Left(), new Right()};
    static final String A = \"a\".trim(); static final String B = \"b\".trim(); }
    class Left { static final String COPY = Hub.A; } class Right { static final String COPY = Hub.B; }";

fn collect_findings(source: &str, arguments: &str) -> Vec<Value> {
    Project::new(&[("p/Base.java", source)]).collect_findings(arguments).unwrap()
}

#[test]
fn each_finding_has_text_that_fits_its_code() {
    let (deadlock, read) = ("init-deadlock", "uninitialized-read");
    let cases = [
        (
            deadlock,
            "class Base { static Base b = new Sub(); static class Sub extends Base {} }",
            "make `Base.Sub` private",
            "holder class.",
        ),
        (deadlock, "class Base { static Base b = new Sub(); } class Sub extends Base {}", "holder class.", "private"),
        (
            deadlock,
            "interface Base { Base B = new Sub(); default void run() {} class Sub implements Base {} }",
            "holder class.",
            "private",
        ),
        (
            deadlock,
            "package p; public class Base { static Base b = new Sub(); private static class Sub extends Base {}
                public static class Factory { public Object create() { return new Sub(); } } }",
            "initialize `Base` before the first step of thread 2",
            "private",
        ),
        (
            deadlock,
            "package p; public class Base { static Base b = new Sub(); } class Sub extends Base {}",
            "No code in its package triggers `Sub` first",
            "warning",
        ),
        (
            deadlock,
            "class Base { static Base none = new Sub() {}; } class Sub extends Base {}",
            "anonymous `Sub` in `Base.none`",
            "`Base$1",
        ),
        (
            read,
            "class Base { static int a = get(); static int b = \"b\".length(); static int get() { return b; } }",
            "Move the assignment",
            "depends on",
        ),
        (
            read,
            "class Base { static Object a = get(); static Object get() { return a.toString().trim(); } }",
            "NullPointerException",
            "Move the assignment",
        ),
        (
            read,
            "class Base { static final int A = get(); static final int B = A + 1; static int get() { return B; } }",
            "depends on the code that reads it",
            "Move the assignment",
        ),
        (
            read,
            "enum Base { ONE; static final String NAME = \"a\".trim(); final String name = get(); static String get() { return NAME; } }",
            "nested holder class",
            "Move the assignment",
        ),
        (
            read,
            "class Base { static String copy = Sub.NAME; } class Sub extends Base { static String NAME = \"a\".trim(); }",
            "is initialized before its subtypes",
            "before anything",
        ),
        ("finalizer", FINALIZER, "deprecated", "image"),
    ];
    for (rule, source, expected, unexpected) in cases {
        let text = Value::from(collect_findings(source, &format!(". --select {rule}"))).to_string();
        assert!(text.contains(expected) && !text.contains(unexpected), "{source}: {text}");
    }
}

#[test]
fn the_uninitialized_reads_of_one_cycle_are_one_finding() {
    let findings = collect_findings(TWO_READERS, ". --select uninitialized-read");
    assert_eq!(findings.len(), 1, "{findings:#?}");
    assert_eq!(findings[0]["related"][0]["message"], "same cause: `Hub.B` is read before it is assigned");
}

#[test]
fn a_baseline_entry_covers_its_field_with_any_reader_and_no_other_field() {
    let baseline =
        r#"{"version": 1, "findings": [{"rule": "uninitialized-read", "classes": ["Hub", "Old"], "subject": "A"}]}"#;
    let project = Project::new(&[("Hub.java", TWO_READERS), ("baseline.json", baseline)]);
    let findings = project.collect_findings(". --select uninitialized-read --baseline baseline.json").unwrap();
    let text = Value::from(findings).to_string();
    assert!(text.contains("`Hub.B`") && !text.contains("`Hub.A`"), "{text}");
}

#[test]
fn why_mentions_the_builder_only_for_a_project_with_an_image() {
    let project = Project::new(&[("Hub.java", TWO_READERS)]);
    let mentions_builder = |arguments| project.run(arguments).stdout.contains("build time");
    assert!(!mentions_builder("why Hub") && mentions_builder("why Hub --initialize-at-build-time=Hub"));
}

#[test]
fn a_warmup_of_cycles_lists_only_the_classes_that_prevent_warnings() {
    let cases = [
        ("class A { static A a = new B(); static A c = new C(); } class B extends A {} class C extends A {}", "A\n"),
        // Only a note.
        ("package p; public class A { static A a = new B(); } class B extends A {}", ""),
        // The second cycle is not certainly initialized with the first.
        (
            "class A { static Object b = Math.random() > 0.5 ? new B() : null; }
                class B extends A { static B c = new C(); } class C extends B {}",
            "A\nB\n",
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(Project::new(&[("A.java", source)]).run("warmup --cycles-only").stdout, expected, "{source}");
    }
}
