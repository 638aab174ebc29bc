//! Decides whether each class could be initialized at build time, regardless of the current options.

use crate::analysis::Analysis;
use crate::safety_classifier::{Dependency, SafetyClassifier, SafetyReason, SafetyResult, Verdict, VerdictSource};
use clinit_analysis::{
    NodeId, ReverseGraph, Worklist, find_deadlocks, find_side_effects, find_thread_deadlocks, find_uninitialized_reads,
};
use clinit_ir::{ClassId, CodeLocation};
use rayon::prelude::*;

pub struct SafetyAnalysis<'a> {
    analysis: &'a Analysis<'a>,
    /// By node.
    results: Vec<SafetyResult<'a>>,
    /// Each dependency with the node that has it.
    dependents: ReverseGraph<(NodeId, Dependency)>,
}

impl<'a> SafetyAnalysis<'a> {
    #[tracing::instrument(name = "classify_safety", skip_all)]
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let (graph, classifier) = (&analysis.graph, SafetyClassifier::new(analysis));
        let (nodes, side_effects) = (graph.list_node_ids(), find_side_effects(graph));
        let classify_node =
            |&node: &NodeId| classifier.classify_node(node, side_effects.get(&node).map_or(&[], Vec::as_slice));
        let mut results: Vec<SafetyResult> = nodes.par_iter().map(classify_node).collect();
        add_jvm_hazards(analysis, &mut results);
        propagate_verdicts(&mut results);
        // Triggering an unsafe class is allowed, but retaining one of its hazards is not.
        let is_safe: Vec<bool> = results.iter().map(|result| result.verdict == Verdict::Safe).collect();
        let is_safe_class = |class| graph.find_class_node(class).is_some_and(|node| is_safe[node.index()]);
        results.par_iter_mut().zip(nodes).filter(|(result, _)| result.verdict == Verdict::Unknown).for_each(
            |(result, node)| {
                classifier.add_retained_values(node, &is_safe_class, result);
            },
        );
        let dependents = propagate_verdicts(&mut results);
        Self { analysis, results, dependents }
    }

    pub fn verdict(&self, node: NodeId) -> Verdict {
        self.results[node.index()].verdict
    }

    /// `None` for a safe `node`. A dependency on a shared method is replaced by the reason of that method.
    pub fn find_reason(&self, mut node: NodeId) -> Option<(SafetyReason<'a>, CodeLocation)> {
        loop {
            let dependency = match self.results[node.index()].source? {
                VerdictSource::Local(reason, location) => return Some((reason, location)),
                VerdictSource::Propagated(dependency) => dependency,
            };
            node = dependency.node;
            if let Some(class) = self.analysis.graph.node(node).class() {
                let reason = SafetyReason::Dependency(dependency.kind, class, self.verdict(node));
                return Some((reason, self.analysis.program.declarations().class_location(class)));
            }
        }
    }

    /// The nodes that cannot move to build time: those that are not safe, the classes that `is_excluded` accepts, and
    /// their transitive dependents.
    pub(crate) fn find_ineligible_nodes(&self, is_excluded: impl Fn(ClassId) -> bool) -> Worklist<NodeId> {
        let nodes = self.analysis.graph.nodes();
        let roots =
            nodes.filter(|(id, node)| self.verdict(*id) != Verdict::Safe || node.class().is_some_and(&is_excluded));
        Worklist::traverse(roots.map(|(id, _)| id), |node| {
            self.dependents.incoming(node.index()).iter().map(|edge| edge.0)
        })
    }

    /// The classes among `nodes` and their transitive dependencies, lazily. Stops at those that `is_excluded` accepts.
    pub(crate) fn list_transitive_dependencies(
        &self,
        nodes: Vec<NodeId>,
        is_excluded: impl Fn(ClassId) -> bool,
    ) -> impl Iterator<Item = ClassId> {
        let mut worklist: Worklist<NodeId> = nodes.into_iter().collect();
        let visit_next = move || {
            let node = worklist.pop()?;
            let class = self.analysis.graph.node(node).class();
            if class.is_some_and(&is_excluded) {
                return Some(None);
            }
            worklist.extend(self.results[node.index()].dependencies.iter().map(|dependency| dependency.node));
            Some(class)
        };
        std::iter::from_fn(visit_next).flatten()
    }
}

/// The builder initializes classes on several threads, in no fixed order.
fn add_jvm_hazards(analysis: &Analysis, results: &mut [SafetyResult]) {
    let graph = &analysis.graph;
    let mut join_verdict = |class, verdict, reason, location| {
        if let Some(node) = graph.find_class_node(class) {
            results[node.index()].join_verdict(verdict, reason, location);
        }
    };
    for deadlock in find_thread_deadlocks(graph) {
        let verdict = Verdict::from_certainty(!deadlock.path_flags.is_low_confidence() && !deadlock.is_timed);
        join_verdict(deadlock.class, verdict, SafetyReason::ThreadDeadlock, deadlock.wait.location);
    }
    for class in find_deadlocks(graph, &analysis.cycles).into_iter().flat_map(|deadlock| deadlock.classes) {
        let location = analysis.program.declarations().class_location(class);
        join_verdict(class, Verdict::Unknown, SafetyReason::InitializationCycle, location);
    }
    for read in find_uninitialized_reads(graph, &analysis.cycles).into_iter().map(|classified| classified.read) {
        join_verdict(read.reader, Verdict::Unknown, SafetyReason::UninitializedRead(read.field), read.read.1.location);
    }
}

/// Propagates verdicts to dependents, breadth-first so that each reason is a shortest one. Returns the reverse graph.
fn propagate_verdicts(results: &mut [SafetyResult]) -> ReverseGraph<(NodeId, Dependency)> {
    let nodes = || (0..).map(NodeId);
    let edges =
        nodes().zip(&*results).flat_map(|(node, result)| result.dependencies.iter().map(move |&edge| (node, edge)));
    let dependents = ReverseGraph::new(results.len(), edges, |(_, dependency)| dependency.node.index());
    for verdict in [Verdict::Unsafe, Verdict::Unknown] {
        let roots = nodes().zip(&*results).filter(|(_, result)| result.verdict >= verdict);
        let mut worklist: Worklist<NodeId> = roots.map(|(node, _)| node).collect();
        while let Some(node) = worklist.pop() {
            for &(dependent, dependency) in dependents.incoming(node.index()) {
                if (dependency.propagates_unsafe_verdict || verdict == Verdict::Unknown)
                    && worklist.push_with(dependent, ())
                {
                    let result = &mut results[dependent.index()];
                    (result.verdict, result.source) = (verdict, Some(VerdictSource::Propagated(dependency)));
                }
            }
        }
    }
    dependents
}
