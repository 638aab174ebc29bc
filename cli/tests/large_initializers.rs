//! The size of an initializer or cycle hides no finding, and an exceeded limit is reported.

use crate::support::Project;

/// Replaces `$repeated` with `count` copies of `line`, in which `$index` is the index of the copy.
fn expand_template(template: &str, line: &str, count: usize) -> String {
    let lines: String = (0..count).map(|index| line.replace("$index", &index.to_string()) + "\n").collect();
    template.replace("$repeated", &lines)
}

#[test]
fn a_finding_is_reported_at_each_size() {
    for (rule, template, line) in [
        (
            "init-deadlock",
            "public class A { static final java.util.Map<String, Runnable> TASKS = new java.util.HashMap<>();
               static { TASKS.put(\"first\", new Special()); $repeated for (Runnable task : TASKS.values()) task.run(); }
               public static class Sub extends A {} }
             class Plain implements Runnable { public void run() {} }
             class Special implements Runnable { public void run() { new A.Sub(); } }",
            "TASKS.put(\"key$index\", new Plain());",
        ),
        (
            "build-time-random",
            "public class A { static final java.util.List<Object> ROWS = new java.util.ArrayList<>();
               static void fill() { $repeated } static { fill(); } public static final Ids IDS = new Ids(); }
             class Ids { final java.util.Random random = new java.util.Random(); }",
            "ROWS.add(new StringBuilder().append($index));",
        ),
        (
            "uninitialized-read",
            "public class A { $repeated public static final A LAST = new Last(); public static final Object LATE = new Object(); }
             class Last extends A { static final int HASH = A.LATE.hashCode(); }",
            "public static final A K$index = new C$index(); static class C$index extends A {}",
        ),
    ] {
        for count in [10, 400] {
            let project = Project::new(&[("A.java", &expand_template(template, line, count))]);
            assert!(project.list_rules("--initialize-at-build-time").contains(rule), "{rule} with {count} copies");
        }
    }
}

#[test]
fn an_initializer_past_the_call_depth_is_listed_as_incomplete() {
    for (depth, expected_count) in [(10, 0), (300, 1)] {
        let chain: String = (0..depth)
            .map(|index| format!("class C{index} {{ static Object get() {{ return C{}.get(); }} }}", index + 1))
            .collect();
        let source = format!(
            "public class A {{ public static final Object VALUE = C0.get(); }} {chain} class C{depth} {{ static Object get() {{ return new java.util.Random(); }} }}"
        );
        let report = Project::new(&[("A.java", &source)]).run("--initialize-at-build-time --format json").parse_json();
        assert_eq!(report["incomplete"].as_array().unwrap().len(), expected_count);
        assert_eq!(report["findings"][0]["rule"], "build-time-random");
    }
}
