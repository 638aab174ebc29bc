//! The part of the initialization graph that `graph` renders.

use crate::class_lookup::find_class;
use clinit_analysis::{Edge, NodeId};
use clinit_ir::ClassId;
use clinit_native_image::{Analysis, InitKind};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A set of classes. Classes of one name in several modules count as one.
pub struct Subgraph<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) nodes_by_name: BTreeMap<&'a str, Vec<NodeId>>,
    /// The class whose neighborhood this is.
    pub(super) focus: Option<&'a str>,
}

impl<'a> Subgraph<'a> {
    /// All classes of the graph.
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let mut nodes_by_name: BTreeMap<_, Vec<NodeId>> = BTreeMap::new();
        for (node, class) in analysis.graph.classes() {
            nodes_by_name.entry(analysis.program.classes().name(class).as_str()).or_default().push(node);
        }
        Self { analysis, nodes_by_name, focus: None }
    }

    /// Keeps the class that `requested_name` denotes, its cycle, and the classes up to `depth` edges before or after it.
    pub fn restrict_to_neighborhood(&mut self, requested_name: &str, depth: usize) -> Result<(), String> {
        let (analysis, names) = (self.analysis, Vec::from_iter(self.nodes_by_name.keys().copied()));
        let focus = find_class("class in the graph", requested_name, &names)?;
        let focus_nodes = &self.nodes_by_name[focus];
        let mut kept =
            self.find_nodes_within(focus_nodes, depth, |node| &analysis.graph.node(node).edges, |edge| edge.to);
        kept.extend(self.find_nodes_within(
            focus_nodes,
            depth,
            |node| analysis.graph.incoming_edges(node),
            |edge| edge.from,
        ));
        let cycles = analysis.cycles.iter().filter(|cycle| focus_nodes.iter().any(|&node| cycle.contains(node)));
        kept.extend(cycles.flat_map(|cycle| &cycle.nodes));
        self.nodes_by_name.retain(|_, nodes| nodes.iter().any(|node| kept.contains(node)));
        self.focus = Some(focus);
        Ok(())
    }

    /// The nodes up to `depth` class edges from `starts`. Shared methods do not count toward the depth.
    fn find_nodes_within<'e>(
        &self,
        starts: &[NodeId],
        depth: usize,
        get_edges: impl Fn(NodeId) -> &'e [Edge],
        get_neighbor: impl Fn(&Edge) -> NodeId,
    ) -> FxHashSet<NodeId> {
        let (mut reached, mut frontier) = (FxHashSet::from_iter(starts.iter().copied()), starts.to_vec());
        for _ in 0..depth.min(self.nodes_by_name.len()) {
            let mut pending = std::mem::take(&mut frontier);
            while let Some(node) = pending.pop() {
                let neighbors = get_edges(node).iter().filter(|edge| !edge.is_on_other_thread).map(&get_neighbor);
                for neighbor in neighbors.filter(|&neighbor| reached.insert(neighbor)) {
                    let is_class = self.analysis.graph.node(neighbor).class().is_some();
                    if is_class { &mut frontier } else { &mut pending }.push(neighbor);
                }
            }
        }
        reached
    }

    pub(super) fn get_class(&self, nodes: &[NodeId]) -> ClassId {
        self.analysis.graph.node(nodes[0]).class().expect("`nodes_by_name` contains only class nodes")
    }

    pub(super) fn get_name(&self, class: ClassId) -> &'a str {
        self.analysis.program.classes().name(class).as_str()
    }

    pub(super) fn format_policy(&self, class: ClassId) -> &'static str {
        match self.analysis.policies.compute_earliest_init_kind(class) {
            InitKind::BuildTime => "build-time",
            InitKind::RunTime | InitKind::Rerun => "run-time",
            InitKind::Unknown => "unknown",
        }
    }

    /// The class names of each cycle that lies entirely in this subgraph.
    pub(super) fn list_cycles(&self) -> Vec<Vec<&'a str>> {
        let cycles = self.analysis.cycles.iter().filter(|cycle| cycle.classes.len() > 1);
        let cycles = cycles.map(|cycle| Vec::from_iter(cycle.classes.iter().map(|&class| self.get_name(class))));
        cycles.filter(|names| names.iter().all(|name| self.nodes_by_name.contains_key(name))).collect()
    }
}
