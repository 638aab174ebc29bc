//! Shortest paths in the initialization graph, and its projection onto classes.

use crate::graph::{Edge, InitializationGraph, NodeId};
use crate::traversal::Worklist;
use clinit_interpreter::Summary;
use clinit_ir::ClassId;

/// A breadth-first search tree: each node has the edge that it was reached by, and a root has `None`.
type SearchTree = Worklist<NodeId, Option<Edge>>;

/// The initializer of `from` triggers `to`, directly or through shared methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassEdge {
    pub from: ClassId,
    pub to: ClassId,
    pub is_error_path: bool,
}

/// For each node that reaches a set of targets, the first edge of a shortest path to one.
#[derive(Default)]
pub struct NextEdges(SearchTree);

impl NextEdges {
    /// Whether `node` is a target or reaches one.
    pub fn reaches_target(&self, node: NodeId) -> bool {
        self.0.contains(node)
    }

    /// Empty if `start` reaches no target.
    pub fn build_path(&self, start: NodeId) -> Vec<Edge> {
        let get_next = |node| *self.0.get(node)?;
        std::iter::successors(get_next(start), |edge| get_next(edge.to)).collect()
    }
}

impl InitializationGraph<'_> {
    /// A shortest nonempty path of edges that `is_included` accepts, from `start` to a node that `is_target` accepts.
    pub fn find_shortest_path(
        &self,
        start: NodeId,
        is_target: impl Fn(NodeId) -> bool,
        is_included: impl Fn(&Edge) -> bool,
    ) -> Option<Vec<Edge>> {
        let mut tree = SearchTree::from_iter([start]);
        while let Some(node) = tree.pop() {
            for &edge in self.node(node).edges.iter().filter(|edge| is_included(edge)) {
                if is_target(edge.to) {
                    return Some(build_path_ending_in(&tree, edge));
                }
                tree.push_with(edge.to, Some(edge));
            }
        }
        None
    }

    /// A shortest path without error edges to `target`, from a node that `is_source` accepts.
    pub fn find_shortest_path_to(&self, target: NodeId, is_source: impl Fn(NodeId) -> bool) -> Option<Vec<Edge>> {
        let mut tree = SearchTree::from_iter([target]);
        while let Some(node) = tree.pop() {
            if is_source(node) {
                return Some(NextEdges(tree).build_path(node));
            }
            self.push_predecessors(&mut tree, node);
        }
        None
    }

    /// A shortest path to each shared method that `start` calls and `is_target` accepts, nearest first.
    pub fn find_shared_method_paths(
        &self,
        start: NodeId,
        is_target: impl Fn(NodeId) -> bool,
        is_included: impl Fn(&Edge) -> bool,
    ) -> Vec<Vec<Edge>> {
        let tree = self.search_shared_methods(start, is_included);
        let targets = tree.visited().filter(|&node| is_target(node));
        targets.filter_map(|node| Some(build_path_ending_in(&tree, (*tree.get(node)?)?))).collect()
    }

    /// The targets are the shared methods that `is_target` accepts. A path has no error edge and passes no class.
    pub fn compute_next_edges(&self, is_target: impl Fn(&Summary) -> bool) -> NextEdges {
        let targets = self.nodes().filter(|(_, node)| node.is_shared_method() && is_target(&node.summary));
        let mut tree: SearchTree = targets.map(|(id, _)| id).collect();
        while let Some(node) = tree.pop() {
            if self.node(node).is_shared_method() {
                self.push_predecessors(&mut tree, node);
            }
        }
        NextEdges(tree)
    }

    /// The classes that trigger one of `targets`, directly or through shared methods, each with such a target.
    /// Sorted by name.
    pub fn find_triggering_classes(
        &self,
        targets: &[NodeId],
        is_included: impl Fn(&Edge) -> bool,
    ) -> Vec<(NodeId, NodeId)> {
        let push_callers = |worklist: &mut Worklist<NodeId, NodeId>, node, target| {
            for edge in self.incoming_edges(node).iter().filter(|edge| is_included(edge) && edge.from != target) {
                worklist.push_with(edge.from, target);
            }
        };
        let (mut worklist, mut classes) = (Worklist::default(), Vec::new());
        targets.iter().for_each(|&target| push_callers(&mut worklist, target, target));
        while let Some(node) = worklist.pop() {
            let target = *worklist.get(node).expect("a popped node was pushed");
            if self.node(node).is_shared_method() {
                push_callers(&mut worklist, node, target);
            } else {
                classes.push((node, target));
            }
        }
        classes.sort_unstable();
        classes
    }

    /// The outgoing edges of the class at `start`, sorted by name.
    pub fn list_class_edges(&self, start: NodeId) -> Vec<ClassEdge> {
        let Some(from) = self.node(start).class() else { return Vec::new() };
        let mut targets: Vec<(NodeId, bool)> = Vec::new();
        for is_error_path in [false, true] {
            let is_included = |edge: &Edge| !edge.is_on_other_thread && (is_error_path || !edge.is_error_path());
            let tree = self.search_shared_methods(start, is_included);
            let edges = tree.visited().flat_map(|node| &self.node(node).edges);
            targets.extend(
                edges.filter(|edge| is_included(edge) && edge.to != start).map(|edge| (edge.to, is_error_path)),
            );
        }
        targets.sort_unstable();
        targets.dedup_by_key(|target| target.0);
        let to_edge = |(to, is_error_path)| Some(ClassEdge { from, to: self.node(to).class()?, is_error_path });
        targets.into_iter().filter_map(to_edge).collect()
    }

    /// The path that a [`ClassEdge`] represents. Prefers one without error edges.
    pub fn find_class_edge_path(&self, from: ClassId, to: ClassId) -> Option<Vec<Edge>> {
        let (from, to) = self.find_class_node(from).zip(self.find_class_node(to))?;
        [false, true].into_iter().find_map(|includes_errors| {
            let is_included = |edge: &Edge| {
                (includes_errors || !edge.is_error_path()) && (edge.to == to || self.node(edge.to).is_shared_method())
            };
            self.find_shortest_path(from, |node| node == to, is_included)
        })
    }

    /// `start`, and the shared methods that it calls through the edges that `is_included` accepts.
    fn search_shared_methods(&self, start: NodeId, is_included: impl Fn(&Edge) -> bool) -> SearchTree {
        let mut tree = SearchTree::from_iter([start]);
        while let Some(node) = tree.pop() {
            for &edge in
                self.node(node).edges.iter().filter(|edge| self.node(edge.to).is_shared_method() && is_included(edge))
            {
                tree.push_with(edge.to, Some(edge));
            }
        }
        tree
    }

    fn push_predecessors(&self, tree: &mut SearchTree, node: NodeId) {
        for &edge in self.incoming_edges(node).iter().filter(|edge| !edge.is_error_path()) {
            tree.push_with(edge.from, Some(edge));
        }
    }
}

fn build_path_ending_in(tree: &SearchTree, last: Edge) -> Vec<Edge> {
    let mut path: Vec<Edge> = std::iter::successors(Some(last), |edge| *tree.get(edge.from)?).collect();
    path.reverse();
    path
}
