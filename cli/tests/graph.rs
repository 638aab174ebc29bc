//! `clinit-lint graph`. `cli/web` tests the HTML page in a browser.

use crate::support::{CYCLE, Project};
use serde_json::json;

fn create_linear_project() -> Project {
    let format_class = |(from, to)| format!("class {from} {{ static Object next = {to}.next; }}");
    let links: String = [("A", "B"), ("B", "C"), ("C", "D"), ("D", "E")].map(format_class).concat();
    Project::new(&[("p/A.java", &format!("package p; {links} class E {{ static Object next = new Object(); }}"))])
}

#[test]
fn json_and_dot_show_the_same_cycle() {
    let project = Project::new(&[("art/Shape.java", CYCLE)]);
    let graph = project.run("graph --format json --initialize-at-build-time").parse_json();
    assert_eq!(
        graph["edges"],
        json!([{"from": "art.Circle", "to": "art.Shape"}, {"from": "art.Shape", "to": "art.Circle"}])
    );
    assert_eq!(graph["classes"][0], json!({"name": "art.Circle", "policy": "build-time"}));
    assert!(project.run("graph").stdout.contains("\"art.Shape\" -> \"art.Circle\" [color=red];"));
}

#[test]
fn class_narrows_the_graph_to_a_neighbourhood() {
    let project = create_linear_project();
    for (arguments, expected) in [("--class C", "p.B p.C p.D"), ("--class p.A --depth 2", "p.A p.B p.C")] {
        let graph = project.run(&format!("graph --format json {arguments}")).parse_json();
        let names = graph["classes"].as_array().unwrap().iter().map(|class| class["name"].as_str().unwrap());
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected);
    }
    project.run("graph --class p.Cc").assert_status_and_stderr(2, "the closest match is `p.C`");
}
