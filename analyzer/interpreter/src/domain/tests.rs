//! The lattice laws of values, and the snapshots of the heap.

use super::{
    AbstractObject, Heap, ObjectId, ObjectKind, PathFlags, ProgramPoint, Slot, ValueId, ValueNode, ValueTable,
};
use clinit_ir::{ClassId, CodeLocation, Span};
use std::collections::BTreeSet;

fn collect_leaves(values: &ValueTable, value: ValueId) -> BTreeSet<ValueId> {
    values.list_leaves(value).iter().map(|leaf| leaf.value).collect()
}

#[test]
fn join_is_the_union_of_leaves_and_taints_at_any_size() {
    let mut values = ValueTable::default();
    let mut pool: Vec<ValueId> = (0..60).map(|index| values.add_string(&index.to_string())).collect();
    for index in 0..20 {
        let hazard = values.add(ValueNode::Hazard(index));
        pool.extend([hazard, values.add_taint(pool[index as usize], hazard)]);
    }
    for step in 0..400 {
        let (first, second) = (pool[pool.len() - 1 - step % 3], pool[step * 37 % pool.len()]);
        let joined = values.join(first, second);
        assert_eq!(collect_leaves(&values, joined), &collect_leaves(&values, first) | &collect_leaves(&values, second));
        let [expected_first, expected_second, actual] =
            [first, second, joined].map(|value| collect_leaves(&values, values.taint(value)));
        assert_eq!(actual, &expected_first | &expected_second);
        pool.push(joined);
    }
}

#[test]
fn widening_two_numbers_gives_top_and_is_then_stable() {
    let mut values = ValueTable::default();
    let widened = values.widen(ValueId::ZERO, ValueId::ONE);
    assert_eq!((widened, values.widen(widened, ValueId::ZERO)), (ValueId::TOP, ValueId::TOP));
}

#[test]
fn restoring_a_snapshot_undoes_and_redoes_writes() {
    let (mut heap, object, slot) = (Heap::default(), ObjectId(0), Slot::Items);
    let location = CodeLocation { class: ClassId::UNKNOWN, span: Span::default() };
    let point = ProgramPoint { location, call_index: None, path_flags: PathFlags::empty() };
    heap.allocate(AbstractObject::new(None, ObjectKind::Library, point), false);
    heap.write(object, slot, ValueId::BOTTOM, ValueId::ZERO);
    let before = heap.take_snapshot();
    heap.write(object, slot, ValueId::ZERO, ValueId::ONE);
    let after = heap.take_snapshot();
    heap.restore(before);
    assert_eq!(heap.object(object).get(slot), Some(ValueId::ZERO));
    assert_eq!(
        heap.compare(after).0.iter().map(|it| (it.current, it.other)).collect::<Vec<_>>(),
        [(ValueId::ZERO, ValueId::ONE)]
    );
    heap.restore(after);
    assert_eq!(heap.object(object).get(slot), Some(ValueId::ONE));
}
