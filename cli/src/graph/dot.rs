//! Graphviz's DOT language.

use super::listing::GraphListing;
use crate::terminal::sanitize_line;
use rustc_hash::FxHashMap;

pub fn render_graph(graph: &GraphListing) -> String {
    let cycles = graph.cycles.iter().enumerate();
    let cycle_indices: FxHashMap<&str, usize> =
        cycles.flat_map(|(index, cycle)| cycle.iter().map(move |&class| (class, index))).collect();
    let mut dot =
        String::from("digraph initializers {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\"];\n");
    for class in &graph.classes {
        let fill_color = match class.policy {
            "build-time" => "#fde3b8",
            "run-time" => "#cfe5fb",
            _ => "#eceff3",
        };
        dot += &format!("  {} [fillcolor=\"{fill_color}\"];\n", quote_name(class.name));
    }
    for edge in &graph.edges {
        let is_in_cycle = cycle_indices.get(edge.from).is_some_and(|index| cycle_indices.get(edge.to) == Some(index));
        let attributes = match (is_in_cycle, edge.error_path) {
            (true, true) => " [color=red, style=dashed]",
            (true, false) => " [color=red]",
            (false, true) => " [style=dashed]",
            (false, false) => "",
        };
        dot += &format!("  {} -> {}{attributes};\n", quote_name(edge.from), quote_name(edge.to));
    }
    dot + "}\n"
}

fn quote_name(name: &str) -> String {
    format!("\"{}\"", sanitize_line(name).replace('\\', "\\\\").replace('"', "\\\""))
}
