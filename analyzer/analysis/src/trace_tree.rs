//! The traces of many edges as a prefix tree, whose size is linear in the number of calls.

use crate::graph::{Edge, InitializationGraph, NodeId};
use crate::trace::{TraceStep, convert_call, find_edge_step};
use clinit_ir::ensure_stack;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct TraceTree {
    /// Each step with the index of the step before it.
    pub steps: Vec<(Option<usize>, TraceStep)>,
    /// The last step of the trace of each inlined call.
    call_steps: FxHashMap<(NodeId, u32), Option<usize>>,
}

impl TraceTree {
    /// Adds the trace of `edge`, and returns the index of its last step.
    pub fn add_edge(&mut self, graph: &InitializationGraph, edge: &Edge) -> Option<usize> {
        let (point, step) = find_edge_step(graph, edge)?;
        let parent = self.add_call(graph, edge.from, point.and_then(|point| point.call_index));
        Some(self.push_step(parent, step))
    }

    fn add_call(&mut self, graph: &InitializationGraph, node: NodeId, call_index: Option<u32>) -> Option<usize> {
        let key = (node, call_index?);
        if let Some(&known) = self.call_steps.get(&key) {
            return known;
        }
        let call = &graph.node(node).summary.calls[key.1 as usize];
        let parent = ensure_stack(|| self.add_call(graph, node, call.point.call_index));
        let last = convert_call(call).map(|step| self.push_step(parent, step)).or(parent);
        self.call_steps.insert(key, last);
        last
    }

    fn push_step(&mut self, parent: Option<usize>, step: TraceStep) -> usize {
        self.steps.push((parent, step));
        self.steps.len() - 1
    }
}
