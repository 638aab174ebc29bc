//! Every class-to-class edge of a subgraph. It serializes as `graph --format json`.

use super::subgraph::Subgraph;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Serialize)]
pub struct GraphListing<'a> {
    /// The endpoints of the edges and the focus, sorted by name.
    pub classes: Vec<ListedClass<'a>>,
    pub edges: Vec<ListedEdge<'a>>,
    pub cycles: Vec<Vec<&'a str>>,
}

#[derive(Serialize)]
pub struct ListedClass<'a> {
    pub name: &'a str,
    pub policy: &'static str,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListedEdge<'a> {
    pub from: &'a str,
    pub to: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub error_path: bool,
}

impl<'a> GraphListing<'a> {
    pub fn new(graph: &Subgraph<'a>) -> Self {
        let nodes = graph.nodes_by_name.par_iter().flat_map_iter(|(_, nodes)| nodes);
        let edges = nodes.flat_map_iter(|&node| graph.analysis.graph.list_class_edges(node)).map(|edge| ListedEdge {
            from: graph.get_name(edge.from),
            to: graph.get_name(edge.to),
            error_path: edge.is_error_path,
        });
        let mut edges: Vec<ListedEdge> = edges.filter(|edge| graph.nodes_by_name.contains_key(edge.to)).collect();
        edges.sort_unstable();
        edges.dedup_by_key(|edge| (edge.from, edge.to));
        let listed: FxHashSet<&str> = edges.iter().flat_map(|edge| [edge.from, edge.to]).chain(graph.focus).collect();
        let classes = graph.nodes_by_name.iter().filter(|(name, _)| listed.contains(*name));
        let classes =
            classes.map(|(name, nodes)| ListedClass { name, policy: graph.format_policy(graph.get_class(nodes)) });
        Self { classes: classes.collect(), edges, cycles: graph.list_cycles() }
    }
}
