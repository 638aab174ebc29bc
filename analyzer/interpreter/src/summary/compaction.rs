//! Drops the values, objects and calls of a summary that nothing refers to, which are most of them.

use super::{EventKind, FallbackCall, InlinedCall, Summary};
use crate::domain::{
    AbstractObject, Hazard, Heap, ObjectFlags, ObjectId, ProgramPoint, Slot, ValueId, ValueNode, ValueTable,
};
use clinit_ir::ensure_stack;
use rustc_hash::FxHashMap;

/// Copies what is reachable into new tables, as a copying collector does.
struct HeapCompactor<'h> {
    heap: &'h Heap,
    old_values: ValueTable,
    old_calls: Vec<InlinedCall>,
    old_hazards: Vec<Hazard>,
    old_fallback_calls: Vec<FallbackCall>,
    /// For each imported object, the slots that this evaluation wrote. The others are in its origin.
    written_slots: FxHashMap<ObjectId, Vec<Slot>>,
    values: ValueTable,
    objects: Vec<AbstractObject>,
    calls: Vec<InlinedCall>,
    hazards: Vec<Hazard>,
    new_value_ids: Vec<ValueId>,
    new_call_indexes: Vec<Option<u32>>,
    /// The old id of each new object. Slots are copied in this order.
    old_object_ids: Vec<ObjectId>,
    copied_object_count: usize,
}

impl Summary {
    /// Fills `objects` from `heap`, to which the summary's values refer until then.
    pub(crate) fn compact(&mut self, heap: &Heap) {
        let mut compactor = HeapCompactor::new(self, heap);
        for store in &mut self.static_stores {
            (store.value, store.point) = (compactor.copy_value(store.value), compactor.copy_point(store.point));
        }
        for write in &mut self.external_writes {
            let value = compactor.copy_value(heap.object(write.object).value);
            write.object = compactor.values.as_object(value).expect("the copy of an object is an object");
            write.point = compactor.copy_point(write.point);
        }
        compactor.copy_slots();
        compactor.objects.iter_mut().for_each(|object| object.flags |= ObjectFlags::GLOBAL);
        self.return_value = compactor.copy_value(self.return_value);
        for event in &mut self.events {
            event.point = compactor.copy_point(event.point);
            if let EventKind::SideEffect { hazard, owner } = &mut event.kind {
                (*hazard, *owner) = (compactor.copy_value(*hazard), owner.map(|owner| compactor.copy_value(owner)));
            }
        }
        for mut call in std::mem::take(&mut compactor.old_fallback_calls) {
            call.retained = compactor.copy_value(call.retained);
            self.fallback_calls.push(FallbackCall { point: compactor.copy_point(call.point), ..call });
        }
        compactor.copy_slots();
        HeapCompactor { values: self.values, objects: self.objects, calls: self.calls, hazards: self.hazards, .. } =
            compactor;
        self.values.freeze();
        self.objects.shrink_to_fit();
        self.calls.shrink_to_fit();
        self.events.shrink_to_fit();
    }
}

impl<'h> HeapCompactor<'h> {
    fn new(summary: &mut Summary, heap: &'h Heap) -> Self {
        let mut written_slots: FxHashMap<ObjectId, Vec<Slot>> = FxHashMap::default();
        summary
            .external_writes
            .iter()
            .for_each(|write| written_slots.entry(write.object).or_default().push(write.slot));
        Self {
            heap,
            new_value_ids: vec![ValueId::UNSET; summary.values.node_count()],
            new_call_indexes: vec![None; summary.calls.len()],
            old_values: std::mem::take(&mut summary.values),
            old_calls: std::mem::take(&mut summary.calls),
            old_hazards: std::mem::take(&mut summary.hazards),
            old_fallback_calls: std::mem::take(&mut summary.fallback_calls),
            written_slots,
            values: ValueTable::default(),
            objects: Vec::new(),
            calls: Vec::new(),
            hazards: Vec::new(),
            old_object_ids: Vec::new(),
            copied_object_count: 0,
        }
    }

    fn copy_value(&mut self, value: ValueId) -> ValueId {
        let Some(index) = value.table_index() else { return value };
        if self.new_value_ids[index] == ValueId::UNSET {
            self.new_value_ids[index] = ensure_stack(|| self.copy_node(value));
        }
        self.new_value_ids[index]
    }

    fn copy_node(&mut self, value: ValueId) -> ValueId {
        if let Some(text) = self.old_values.as_string(value) {
            return self.values.push_string(text.clone());
        }
        let node = match self.old_values.node(value) {
            ValueNode::Object(id) => return self.copy_object(id),
            ValueNode::StaticRead { value, .. } => return self.copy_value(value),
            ValueNode::Join(first, second) => ValueNode::Join(self.copy_value(first), self.copy_value(second)),
            ValueNode::Abnormal(value, flags) => ValueNode::Abnormal(self.copy_value(value), flags),
            ValueNode::Predicate(taint) => ValueNode::Predicate(self.copy_value(taint)),
            ValueNode::Boxed(primitive, value) => ValueNode::Boxed(primitive, self.copy_value(value)),
            ValueNode::Tainted { value, taint } => {
                ValueNode::Tainted { value: self.copy_value(value), taint: self.copy_value(taint) }
            }
            ValueNode::PartialString { prefix, suffix } => {
                ValueNode::PartialString { prefix: self.copy_value(prefix), suffix: self.copy_value(suffix) }
            }
            ValueNode::Hazard(index) => {
                let hazard = self.old_hazards[index as usize].clone();
                let point = self.copy_point(hazard.point);
                self.hazards.push(Hazard { point, ..hazard });
                ValueNode::Hazard(self.hazards.len() as u32 - 1)
            }
            leaf => leaf,
        };
        self.values.add(node)
    }

    /// Its slots are copied later, so that a long chain of objects needs no recursion.
    fn copy_object(&mut self, id: ObjectId) -> ValueId {
        let value = self.values.push(ValueNode::Object(ObjectId(self.objects.len() as u32)));
        let old = self.heap.object(id);
        let (point, flags) = (self.copy_point(old.point), old.flags - ObjectFlags::GLOBAL - ObjectFlags::ESCAPED);
        self.objects.push(AbstractObject {
            value,
            point,
            flags,
            named_slots: Vec::new(),
            elements: Vec::new(),
            ..*old
        });
        self.old_object_ids.push(id);
        value
    }

    fn copy_slots(&mut self) {
        while let Some(&id) = self.old_object_ids.get(self.copied_object_count) {
            let (old, index) = (self.heap.object(id), self.copied_object_count);
            self.copied_object_count += 1;
            if old.origin.is_none() {
                self.objects[index].named_slots =
                    old.named_slots.iter().map(|it| (it.0, self.copy_value(it.1))).collect();
                self.objects[index].elements = old.elements.iter().map(|&value| self.copy_value(value)).collect();
                continue;
            }
            for written in self.written_slots.remove(&id).unwrap_or_default() {
                for (slot, value) in old.list_written_slots(written).filter_map(|slot| Some((slot, old.get(slot)?))) {
                    let value = self.copy_value(value);
                    self.objects[index].set(slot, value);
                }
            }
        }
    }

    fn copy_point(&mut self, point: ProgramPoint) -> ProgramPoint {
        let Some(index) = point.call_index.map(|call| call as usize) else { return point };
        if self.new_call_indexes[index].is_none() {
            let call = self.old_calls[index];
            let point = ensure_stack(|| self.copy_point(call.point));
            self.new_call_indexes[index] = Some(self.calls.len() as u32);
            self.calls.push(InlinedCall { point, ..call });
        }
        ProgramPoint { call_index: self.new_call_indexes[index], ..point }
    }
}
