//! The worklist and the reverse graph that all graph traversals use.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;
use std::hash::Hash;

/// A FIFO worklist that accepts each node once, so a traversal with it is breadth-first and terminates.
///
/// It stores the value `V` that a node was first pushed with, such as the edge of a shortest path to it.
pub struct Worklist<N, V = ()> {
    visited: IndexMap<N, V, FxBuildHasher>,
    /// The nodes of `visited` from this index on are pending.
    next_index: usize,
}

impl<N, V> Default for Worklist<N, V> {
    fn default() -> Self {
        Self { visited: IndexMap::default(), next_index: 0 }
    }
}

impl<N: Copy + Eq + Hash, V> Worklist<N, V> {
    /// Returns `false`, and drops `value`, if `node` has been pushed before.
    pub fn push_with(&mut self, node: N, value: V) -> bool {
        let Entry::Vacant(entry) = self.visited.entry(node) else { return false };
        entry.insert(value);
        true
    }

    pub fn pop(&mut self) -> Option<N> {
        let (&node, _) = self.visited.get_index(self.next_index)?;
        self.next_index += 1;
        Some(node)
    }

    /// All pending nodes, for a traversal that processes each level in parallel. `None` if there are none.
    pub fn pop_level(&mut self) -> Option<Vec<N>> {
        let start = std::mem::replace(&mut self.next_index, self.visited.len());
        (start < self.next_index).then(|| self.visited[start..].keys().copied().collect())
    }

    /// Whether `node` has ever been pushed.
    pub fn contains(&self, node: N) -> bool {
        self.visited.contains_key(&node)
    }

    pub fn get(&self, node: N) -> Option<&V> {
        self.visited.get(&node)
    }

    /// All nodes that have been pushed, in order.
    pub fn visited(&self) -> impl Iterator<Item = N> {
        self.visited.keys().copied()
    }
}

impl<N: Copy + Eq + Hash, V: Default> Worklist<N, V> {
    /// Visits `roots` and all nodes that are reachable from them through `get_successors`.
    pub fn traverse<S: IntoIterator<Item = N>>(
        roots: impl IntoIterator<Item = N>,
        mut get_successors: impl FnMut(N) -> S,
    ) -> Self {
        let mut worklist = Self::from_iter(roots);
        while let Some(node) = worklist.pop() {
            worklist.extend(get_successors(node));
        }
        worklist
    }
}

impl<N: Copy + Eq + Hash, V: Default> Extend<N> for Worklist<N, V> {
    fn extend<I: IntoIterator<Item = N>>(&mut self, nodes: I) {
        nodes.into_iter().for_each(|node| _ = self.push_with(node, V::default()));
    }
}

impl<N: Copy + Eq + Hash, V: Default> FromIterator<N> for Worklist<N, V> {
    fn from_iter<I: IntoIterator<Item = N>>(nodes: I) -> Self {
        let mut worklist = Self::default();
        worklist.extend(nodes);
        worklist
    }
}

/// The edges `E` of a graph, grouped by the index of their target node.
pub struct ReverseGraph<E>(Vec<Vec<E>>);

impl<E> ReverseGraph<E> {
    pub fn new(node_count: usize, edges: impl IntoIterator<Item = E>, get_target: impl Fn(&E) -> usize) -> Self {
        let mut incoming: Vec<Vec<E>> = std::iter::repeat_with(Vec::new).take(node_count).collect();
        edges.into_iter().for_each(|edge| incoming[get_target(&edge)].push(edge));
        Self(incoming)
    }

    pub fn incoming(&self, target: usize) -> &[E] {
        &self.0[target]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traversal_visits_each_node_of_a_cyclic_graph_once_in_breadth_first_order() {
        let successors: [&[usize]; 5] = [&[2, 1], &[0], &[3, 1], &[3], &[0]];
        let worklist: Worklist<usize> = Worklist::traverse([0, 0], |node| successors[node].iter().copied());
        assert_eq!(Vec::from_iter(worklist.visited()), [0, 2, 1, 3]);
    }

    #[test]
    fn a_node_keeps_its_first_value_and_belongs_to_one_level() {
        let mut worklist = Worklist::default();
        assert!(worklist.push_with('a', 1));
        assert_eq!(worklist.pop_level(), Some(vec!['a']));
        assert!(!worklist.push_with('a', 2) && worklist.push_with('b', 3));
        assert_eq!((worklist.pop_level(), worklist.pop_level()), (Some(vec!['b']), None));
        assert_eq!(worklist.get('a'), Some(&1));
    }
}
