//! One self-contained page: `cli/web`, with the graph embedded as the `GraphData` of `model.js`.
//!
//! Shared methods stay nodes, so the page's size is linear in the graph even where class-to-class edges are quadratic.

use super::subgraph::Subgraph;
use crate::json_text::escape_in_json;
use crate::paths::PathFormatter;
use crate::terminal::is_unprintable;
use clinit_analysis::{NodeId, TraceTree};
use clinit_database::ClassOrigin;
use clinit_rules::{Finding, Severity, collect_unfiltered_findings, describe_step};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

const PAGE: &str = include_str!("../../web/page.html");
const STYLE: &str = include_str!("../../web/page.css");
const SCRIPTS: [&str; 7] = [
    include_str!("../../web/vendor/dagre.min.js.LEGAL.txt"),
    include_str!("../../web/vendor/dagre.min.js"),
    include_str!("../../web/model.js"),
    include_str!("../../web/dom.js"),
    include_str!("../../web/drawing.js"),
    include_str!("../../web/views.js"),
    include_str!("../../web/page.js"),
];
const CYCLE_MESSAGE: &str = "These initializers depend on each other, but no pair of entry points deadlocks.";

#[derive(Serialize)]
struct GraphData<'a> {
    classes: Vec<ClassData<'a>>,
    edges: Vec<EdgeData>,
    /// A prefix tree of the edges' traces: the index of the preceding step, and an index into `labels`.
    steps: Vec<(Option<usize>, usize)>,
    /// Each distinct message and location.
    labels: Vec<(String, String)>,
    groups: Vec<GroupData<'a>>,
    focus: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClassData<'a> {
    name: &'a str,
    policy: &'static str,
    is_test: bool,
    /// The messages of the errors and warnings about this class that are not groups.
    findings: Vec<&'a str>,
}

/// The source and target nodes, 1 for an error path, and the last step of the trace. A tuple, to keep the page small.
type EdgeData = (usize, usize, u8, Option<usize>);

#[derive(Serialize)]
struct GroupData<'a> {
    kind: GroupKind,
    classes: Vec<usize>,
    message: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum GroupKind {
    Conflict,
    Deadlock,
    Cycle,
}

type ClassIndices<'a> = FxHashMap<&'a str, usize>;

pub fn render_graph(graph: &Subgraph, paths: &PathFormatter) -> String {
    let class_indices: ClassIndices = graph.nodes_by_name.keys().copied().zip(0..).collect();
    let findings = collect_unfiltered_findings(graph.analysis, &|_| true);
    let (edges, traces) = list_edges(graph);
    let (program, mut labels, mut label_indices) = (graph.analysis.program, Vec::new(), FxHashMap::default());
    let steps = traces.steps.into_iter().map(|(parent, step)| {
        let label_index = label_indices.entry(step).or_insert_with(|| {
            labels.push((
                describe_step(program, step.kind),
                paths.format_location(&program.loader().locate(step.location)),
            ));
            labels.len() - 1
        });
        (parent, *label_index)
    });
    let data = GraphData {
        classes: list_classes(graph, &findings, &class_indices),
        edges,
        steps: steps.collect(),
        labels,
        groups: list_groups(graph, &findings, &class_indices),
        focus: graph.focus.map(|name| class_indices[name]),
    };
    let data = serde_json::to_string(&data).expect("`GraphData` has no maps");
    let data = escape_in_json(&data, |character| character == '<' || is_unprintable(character));
    // The data is substituted last, so that no text in it is taken for a placeholder.
    PAGE.replace("<!-- style -->", &format!("<style>{STYLE}</style>"))
        .replace("<!-- scripts -->", &format!("<script>{}</script>", SCRIPTS.join("\n")))
        .replace("<!-- data -->", &format!("<script id=\"data\" type=\"application/json\">{data}</script>"))
}

fn classify_finding(finding: &Finding) -> Option<GroupKind> {
    match finding.rule.name {
        "init-deadlock" => Some(GroupKind::Deadlock),
        "init-conflict" | "run-time-object" => Some(GroupKind::Conflict),
        _ => None,
    }
}

fn list_classes<'a>(graph: &Subgraph<'a>, findings: &'a [Finding], class_indices: &ClassIndices) -> Vec<ClassData<'a>> {
    let describe_class = |(&name, nodes): (&&'a str, &Vec<NodeId>)| {
        let class = graph.get_class(nodes);
        let is_test = graph.analysis.program.classes().origin(class) == ClassOrigin::Test;
        ClassData { name, policy: graph.format_policy(class), is_test, findings: Vec::new() }
    };
    let mut classes: Vec<ClassData> = graph.nodes_by_name.iter().map(describe_class).collect();
    for finding in findings.iter().filter(|it| it.severity > Severity::Note && classify_finding(it).is_none()) {
        if let Some(&index) = finding.classes.first().and_then(|name| class_indices.get(name.as_str())) {
            classes[index].findings.push(&finding.message);
        }
    }
    classes
}

/// The edges among the classes and the shared methods that they call, and their traces.
fn list_edges(subgraph: &Subgraph) -> (Vec<EdgeData>, TraceTree) {
    let graph = &subgraph.analysis.graph;
    let class_nodes = subgraph.nodes_by_name.values().zip(0..);
    let mut pending: Vec<(NodeId, usize)> =
        class_nodes.flat_map(|(nodes, index)| nodes.iter().map(move |&node| (node, index))).collect();
    let mut node_indices: FxHashMap<NodeId, usize> = pending.iter().copied().collect();
    let (mut edges, mut traces) = (Vec::new(), TraceTree::default());
    while let Some((node, from)) = pending.pop() {
        let mut targets = FxHashSet::default();
        for edge in graph.node(node).edges.iter().filter(|edge| !edge.is_on_other_thread) {
            if graph.node(edge.to).is_shared_method() && !node_indices.contains_key(&edge.to) {
                pending.push((edge.to, node_indices.len()));
                node_indices.insert(edge.to, node_indices.len());
            }
            let target = node_indices.get(&edge.to).filter(|&&to| targets.insert((to, edge.is_error_path())));
            edges.extend(target.map(|&to| (from, to, edge.is_error_path().into(), traces.add_edge(graph, edge))));
        }
    }
    (edges, traces)
}

/// The cards of the overview: conflicts, deadlocks, then the other cycles.
fn list_groups<'a>(graph: &Subgraph, findings: &'a [Finding], class_indices: &ClassIndices) -> Vec<GroupData<'a>> {
    let create_group = |finding: &'a Finding| {
        let classes = finding.classes.iter().filter_map(|name| class_indices.get(name.as_str()).copied()).collect();
        Some(GroupData { kind: classify_finding(finding)?, classes, message: &finding.message })
    };
    let mut groups: Vec<GroupData> = findings.iter().filter_map(create_group).collect();
    // A conflict between classes outside the graph is displayed without a drawing.
    groups.retain(|group| graph.focus.is_none() || !group.classes.is_empty());
    groups.sort_by_key(|group| group.kind);
    let deadlocks = groups.iter().filter(|group| group.kind == GroupKind::Deadlock);
    let deadlocked: FxHashSet<usize> = deadlocks.flat_map(|group| group.classes.iter().copied()).collect();
    let cycles =
        graph.list_cycles().into_iter().map(|names| Vec::from_iter(names.iter().map(|name| class_indices[name])));
    let other_cycles = cycles.filter(|classes| !classes.iter().any(|class| deadlocked.contains(class)));
    groups.extend(other_cycles.map(|classes| GroupData { kind: GroupKind::Cycle, classes, message: CYCLE_MESSAGE }));
    groups
}
