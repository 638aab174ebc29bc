//! The lattice operations on values: join, widening, and the annotations.

use super::{Leaves, PathFlags, ValueId, ValueNode, ValueTable};
use crate::limits::LIMITS;
use smallvec::SmallVec;

/// A join of more leaves is searched for duplicates only when its size doubles, which keeps the amortized time constant.
const MAX_DEDUPLICATED_LEAVES: u32 = 16;

/// Most summaries are smaller than the cache of joins would be.
const MIN_CACHING_NODE_COUNT: usize = 256;

impl ValueTable {
    /// The least upper bound, except that a large set of numbers becomes `TOP`.
    #[inline]
    pub(crate) fn join(&mut self, first: ValueId, second: ValueId) -> ValueId {
        if first == second || second == ValueId::BOTTOM {
            return first;
        }
        if first == ValueId::BOTTOM {
            return second;
        }
        self.join_memoized(first, second)
    }

    fn join_memoized(&mut self, first: ValueId, second: ValueId) -> ValueId {
        if let Some(joined) = self.join_cache.get(first, second) {
            return joined;
        }
        let joined = self.compute_join(first, second);
        if self.node_count() > MIN_CACHING_NODE_COUNT {
            self.join_cache.insert(first, second, joined);
        }
        joined
    }

    fn compute_join(&mut self, first: ValueId, second: ValueId) -> ValueId {
        let (left, right) = (self.entry(first), self.entry(second));
        if left.is_numeric && right.is_numeric {
            return self.join_numbers(first, second, LIMITS.number_set_size);
        }
        let leaf_count = left.leaf_count.saturating_add(right.leaf_count);
        if leaf_count > MAX_DEDUPLICATED_LEAVES {
            if leaf_count.ilog2() > left.leaf_count.max(right.leaf_count).ilog2() {
                return self.join_flattened(first, second);
            }
            let is_repeated = matches!(left.node, ValueNode::Join(_, last) if last == second);
            return if is_repeated { first } else { self.add_join(first, second) };
        }
        self.append_new_operands(first, first, second)
    }

    /// Joins to `joined` the operands of `added` that are not among those of `known`.
    fn append_new_operands(&mut self, joined: ValueId, known: ValueId, added: ValueId) -> ValueId {
        match self.node(added) {
            ValueNode::Join(first, second) => {
                let joined = self.append_new_operands(joined, known, first);
                self.append_new_operands(joined, known, second)
            }
            _ if self.has_operand(known, added) => joined,
            _ => self.add_join(joined, added),
        }
    }

    /// The join as a chain of distinct leaves under one taint.
    fn join_flattened(&mut self, first: ValueId, second: ValueId) -> ValueId {
        let (taints, unflattened) = ([self.taint(first), self.taint(second)], self.add_join(first, second));
        let leaves: Vec<ValueId> =
            self.list_leaves(unflattened).iter().map(|leaf| self.mark_abnormal(leaf.value, leaf.abnormal)).collect();
        let chain = leaves.into_iter().reduce(|chain, leaf| self.add_join(chain, leaf)).unwrap_or_default();
        if taints == [first, second] { chain } else { self.add_taint(chain, self.taint(unflattened)) }
    }

    pub(crate) fn join_all(&mut self, values: impl IntoIterator<Item = ValueId>) -> ValueId {
        values.into_iter().fold(ValueId::BOTTOM, |joined, value| self.join(joined, value))
    }

    /// An upper bound that also covers the scalars which further iterations of a loop would compute.
    pub(crate) fn widen(&mut self, previous: ValueId, next: ValueId) -> ValueId {
        if previous == next || previous == ValueId::BOTTOM || next == ValueId::BOTTOM {
            return self.join(previous, next);
        }
        if self.is_numeric(previous) && self.is_numeric(next) {
            return self.join_numbers(previous, next, 1);
        }
        let known = self.list_leaves(previous);
        let is_computable = |value| {
            use ValueNode::*;
            matches!(self.node(value), Int(_) | Float(_) | String(_) | PartialString { .. } | Boxed(..))
        };
        let has_new_scalar = self
            .list_leaves(next)
            .iter()
            .any(|leaf| is_computable(leaf.value) && !known.iter().any(|other| other.value == leaf.value));
        let is_recomputed = has_new_scalar && known.iter().any(|leaf| is_computable(leaf.value));
        let joined = self.join(previous, next);
        if is_recomputed { self.join(joined, ValueId::NON_NULL) } else { joined }
    }

    /// The normal form of a numeric value is a set of numbers or `TOP`, then an abnormal `TOP`, then one taint.
    fn join_numbers(&mut self, first: ValueId, second: ValueId, max_count: usize) -> ValueId {
        let mut leaves: Leaves = self.list_leaves(first);
        leaves.extend(self.list_leaves(second));
        let abnormal =
            leaves.iter().map(|leaf| leaf.abnormal).filter(|flags| !flags.is_empty()).min_by_key(PathFlags::bits);
        let mut numbers: SmallVec<ValueId, 8> =
            leaves.iter().filter(|leaf| leaf.abnormal.is_empty()).map(|leaf| leaf.value).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let value = if numbers.len() > max_count || numbers.contains(&ValueId::TOP) {
            ValueId::TOP
        } else {
            numbers.extend(abnormal.map(|flags| self.add(ValueNode::Abnormal(ValueId::TOP, flags))));
            let joined = numbers.into_iter().reduce(|joined, number| self.add_join(joined, number));
            joined.expect("a numeric value has a leaf")
        };
        let taint = self.join(self.taint(first), self.taint(second));
        self.add_taint(value, taint)
    }

    /// Whether the tree of joins `value` has `operand`.
    fn has_operand(&self, mut value: ValueId, operand: ValueId) -> bool {
        while let ValueNode::Join(first, second) = self.node(value) {
            if second == operand || (self.entry(second).leaf_count > 1 && self.has_operand(second, operand)) {
                return true;
            }
            value = first;
        }
        value == operand
    }

    /// Marks all leaves of `value` as produced only on a path with the `flags`.
    #[inline]
    pub(crate) fn mark_abnormal(&mut self, value: ValueId, flags: PathFlags) -> ValueId {
        if flags.is_empty() || value == ValueId::BOTTOM {
            return value;
        }
        match self.node(value) {
            ValueNode::Abnormal(inner, own) => self.add(ValueNode::Abnormal(inner, own | flags)),
            _ => self.add(ValueNode::Abnormal(value, flags)),
        }
    }

    /// A value that is `default` in the target environment, and unknown in any other.
    pub(crate) fn assume(&mut self, default: ValueId) -> ValueId {
        let other = self.mark_abnormal(ValueId::TOP, PathFlags::NON_DEFAULT);
        self.join(default, other)
    }

    pub(crate) fn add_taint(&mut self, value: ValueId, taint: ValueId) -> ValueId {
        if taint == ValueId::BOTTOM || value == ValueId::BOTTOM || self.taint(value) == taint {
            return value;
        }
        match self.node(value) {
            ValueNode::Tainted { value, taint: own } => {
                let taint = self.join(own, taint);
                self.add(ValueNode::Tainted { value, taint })
            }
            _ => self.add(ValueNode::Tainted { value, taint }),
        }
    }

    /// Each source of `taint` as a control dependence.
    pub(crate) fn convert_to_predicate(&mut self, taint: ValueId) -> ValueId {
        if matches!(self.node(taint), ValueNode::Bottom | ValueNode::Predicate(_)) {
            return taint;
        }
        if let Some(&converted) = self.predicates.get(&taint) {
            return converted;
        }
        let mut converted = ValueId::BOTTOM;
        for leaf in self.list_leaves(taint) {
            let is_predicate = matches!(self.node(leaf.value), ValueNode::Predicate(_));
            let predicate = if is_predicate { leaf.value } else { self.add(ValueNode::Predicate(leaf.value)) };
            let predicate = self.mark_abnormal(predicate, leaf.abnormal);
            converted = self.join(converted, predicate);
        }
        self.predicates.insert(taint, converted);
        converted
    }

    /// Makes `value` control dependent on the taint of `condition`.
    pub(crate) fn add_control_taint(&mut self, value: ValueId, condition: ValueId) -> ValueId {
        let taint = self.convert_to_predicate(self.taint(condition));
        self.add_taint(value, taint)
    }

    /// The leaves of `value` that `is_kept` accepts, with the taint of the whole value.
    pub(crate) fn filter(&mut self, value: ValueId, mut is_kept: impl FnMut(&Self, ValueId) -> bool) -> ValueId {
        let mut leaves = self.list_leaves(value);
        let leaf_count = leaves.len();
        leaves.retain(|leaf| is_kept(self, leaf.value));
        if leaves.len() == leaf_count {
            return value;
        }
        let mut kept = ValueId::BOTTOM;
        for leaf in leaves {
            let leaf = self.mark_abnormal(leaf.value, leaf.abnormal);
            kept = self.join(kept, leaf);
        }
        self.add_taint(kept, self.taint(value))
    }
}
