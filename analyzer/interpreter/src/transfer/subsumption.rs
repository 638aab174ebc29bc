//! The order on values under the allocation-site abstraction, which makes loops and recursion converge.

use crate::domain::{ObjectId, ValueId, ValueNode};
use crate::interpreter::Interpreter;
use rustc_hash::{FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};

/// Whether evaluating code with `value` can show nothing that evaluating it with `known` does not. The objects from
/// `first_object` on are equivalent if they agree in their allocation site and in those of their direct contents.
pub fn is_subsumed(cx: &mut Interpreter, value: ValueId, known: ValueId, first_object: u32) -> bool {
    if value == known {
        return true;
    }
    let (leaves, known_leaves) = (cx.values.list_leaves(value), cx.values.list_leaves(known));
    cx.budget.spend(leaves.len() + known_leaves.len());
    let cx = &*cx;
    let is_normal_unknown =
        |leaf: &crate::domain::Leaf| leaf.abnormal.is_empty() && cx.values.node(leaf.value).is_unknown();
    let has_unknown = known_leaves.iter().any(is_normal_unknown);
    let known_signatures: FxHashSet<u64> =
        known_leaves.iter().map(|leaf| compute_signature(cx, leaf.value, first_object, true)).collect();
    let is_covered = |leaf: ValueId| match cx.values.node(leaf) {
        ValueNode::Object(_) | ValueNode::Class(..) | ValueNode::Member(_) | ValueNode::Null | ValueNode::Absent => {
            known_signatures.contains(&compute_signature(cx, leaf, first_object, true))
                || (leaf == ValueId::NULL && known_signatures.contains(&compute_signature(cx, ValueId::TOP, 0, false)))
        }
        _ => has_unknown || known_signatures.contains(&compute_signature(cx, leaf, first_object, true)),
    };
    leaves.iter().all(|leaf| is_covered(leaf.value))
        && list_taint_signatures(cx, value).is_subset(&list_taint_signatures(cx, known))
}

fn compute_signature(cx: &Interpreter, leaf: ValueId, first_object: u32, includes_contents: bool) -> u64 {
    let mut hasher = FxHasher::default();
    match cx.values.node(leaf) {
        ValueNode::Object(id) if id.0 >= first_object && cx.heap.object(id).origin.is_none() => {
            let object = cx.heap.object(id);
            (object.point.location, object.class).hash(&mut hasher);
            includes_contents.then(|| compute_content_signature(cx, id, first_object)).hash(&mut hasher);
        }
        ValueNode::Hazard(index) => cx.hazards[index as usize].point.location.hash(&mut hasher),
        ValueNode::CallResult(index) => cx.calls.fallback_calls[index as usize].key.hash(&mut hasher),
        ValueNode::Imported { import, value } => (&cx.imports.get(import).summary.key, value).hash(&mut hasher),
        _ => leaf.hash(&mut hasher),
    }
    hasher.finish()
}

/// Depends on the set of objects and hazards in the slots, and not on their order or number.
fn compute_content_signature(cx: &Interpreter, object: ObjectId, first_object: u32) -> u64 {
    let mut signatures = FxHashSet::default();
    for (_, value) in cx.heap.object(object).list_slots().filter(|(_, value)| !cx.values.is_untainted_scalar(*value)) {
        let objects = cx.values.list_leaves(value).into_iter().filter(|leaf| cx.values.has_object(leaf.value));
        signatures.extend(objects.map(|leaf| compute_signature(cx, leaf.value, first_object, false)));
        signatures.extend(list_taint_signatures(cx, value));
    }
    signatures.into_iter().fold(0, u64::wrapping_add)
}

fn list_taint_signatures(cx: &Interpreter, value: ValueId) -> FxHashSet<u64> {
    let (mut signatures, mut visited) = (FxHashSet::default(), FxHashSet::default());
    let mut worklist = vec![cx.values.taint(value)];
    while let Some(taint) = worklist.pop() {
        match cx.values.node(taint) {
            ValueNode::Bottom => {}
            _ if !visited.insert(taint) => {}
            ValueNode::Join(first, second) => worklist.extend([first, second]),
            ValueNode::Abnormal(inner, _) | ValueNode::Predicate(inner) => worklist.push(inner),
            _ => _ = signatures.insert(compute_signature(cx, taint, 0, false)),
        }
    }
    signatures
}
