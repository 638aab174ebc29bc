//! Lists the leaves of a value.

use super::{Leaf, Leaves, PathFlags, ValueId, ValueNode, ValueTable};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::sync::atomic::Ordering;

/// Up to this many leaves, a repeated one is found by searching the result.
const MAX_SEARCHED_LEAF_COUNT: u32 = 16;

/// A set of values that is cleared in constant time.
#[derive(Default)]
struct VisitedSet {
    /// For each index of a table, the latest epoch in which the set had it.
    epochs: Vec<u64>,
    epoch: u64,
    others: FxHashSet<ValueId>,
}

impl VisitedSet {
    fn clear(&mut self, node_count: usize) {
        self.epochs.resize(self.epochs.len().max(node_count), 0);
        self.epoch += 1;
        self.others.clear();
    }

    fn insert(&mut self, value: ValueId) -> bool {
        match value.table_index() {
            Some(index) => std::mem::replace(&mut self.epochs[index], self.epoch) != self.epoch,
            None => self.others.insert(value),
        }
    }
}

impl ValueTable {
    /// The distinct leaves of a value in the order in which they were joined, the normal ones first.
    #[inline]
    pub fn list_leaves(&self, value: ValueId) -> Leaves {
        let mut leaves = Leaves::new();
        match self.as_single_leaf(value) {
            Some(value) => leaves.push(Leaf { value, abnormal: PathFlags::empty() }),
            None => self.collect_leaves(self.strip_taint_and_provenance(value), &mut leaves),
        }
        leaves
    }

    /// The leaf of a value that has exactly one, on every path.
    #[inline]
    pub fn as_single_leaf(&self, value: ValueId) -> Option<ValueId> {
        let entry = self.entry(value);
        (entry.leaf_count == 1 && !entry.has_abnormal_leaf).then(|| self.strip_taint_and_provenance(value))
    }

    fn collect_leaves(&self, value: ValueId, leaves: &mut Leaves) {
        thread_local! {
            static VISITED: RefCell<VisitedSet> = RefCell::default();
        }
        if self.entry(value).leaf_count <= MAX_SEARCHED_LEAF_COUNT {
            let add_leaf = |leaf: Leaf| {
                if leaves.iter().all(|known| known.value != leaf.value) {
                    leaves.push(leaf);
                }
            };
            return self.traverse(value, |_| true, add_leaf);
        }
        VISITED.with_borrow_mut(|visited| {
            visited.clear(self.node_count());
            let mut visited_count = 0;
            let is_new = |value| {
                let is_new = visited.insert(value);
                visited_count += usize::from(is_new);
                is_new
            };
            self.traverse(value, is_new, |leaf| leaves.push(leaf));
            self.visited_count.fetch_add(visited_count, Ordering::Relaxed);
        });
    }

    /// Skips the nodes that `is_entered` rejects.
    fn traverse(&self, root: ValueId, mut is_entered: impl FnMut(ValueId) -> bool, mut visit_leaf: impl FnMut(Leaf)) {
        let (mut stack, mut deferred) = (SmallVec::<Leaf, 16>::new(), SmallVec::<Leaf, 16>::new());
        let mut next = Some(Leaf { value: root, abnormal: PathFlags::empty() });
        while let Some(leaf) = next.take().or_else(|| stack.pop()).or_else(|| deferred.pop()) {
            if !is_entered(leaf.value) {
                continue;
            }
            match self.node(leaf.value) {
                ValueNode::Bottom => {}
                ValueNode::Join(first, second) => {
                    stack.push(Leaf { value: second, ..leaf });
                    next = Some(Leaf { value: first, ..leaf });
                }
                ValueNode::Tainted { value, .. } | ValueNode::StaticRead { value, .. } => {
                    next = Some(Leaf { value, ..leaf });
                }
                ValueNode::Abnormal(value, flags) => deferred.push(Leaf { value, abnormal: leaf.abnormal | flags }),
                _ => visit_leaf(leaf),
            }
        }
    }
}
