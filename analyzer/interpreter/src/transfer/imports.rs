//! Brings the values and objects of other summaries into the heap, as far as they are used.

use super::memory;
use crate::domain::{AbstractObject, ObjectFlags, ObjectId, ObjectKind, Origin, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::summary::{Summary, SummaryKey};
use clinit_ir::{AccessFlags, ClassId, FieldId, ensure_stack};
use std::sync::Arc;

/// Another summary, or `None` if it depends on this one.
pub fn request(cx: &mut Interpreter, key: &SummaryKey) -> Outcome<Option<Arc<Summary>>> {
    if let Some(known) = cx.imports.requested.get(key) {
        return Ok(known.clone());
    }
    let summary = cx.requests.request(key)?;
    cx.imports.requested.insert(*key, summary.clone());
    Ok(summary)
}

pub fn import_value(cx: &mut Interpreter, import: u32, value: ValueId) -> ValueId {
    if value.table_index().is_none() {
        return value;
    }
    let summary = cx.imports.get(import).summary.clone();
    let mut joined = ValueId::BOTTOM;
    for leaf in summary.values.list_leaves(value) {
        cx.budget.spend(1);
        let imported = import_leaf(cx, import, &summary, leaf.value);
        let imported = cx.values.mark_abnormal(imported, leaf.abnormal);
        joined = cx.values.join(joined, imported);
    }
    match summary.values.taint(value) {
        taint if taint == ValueId::BOTTOM || taint == value => joined,
        taint if matches!(summary.values.node(taint), ValueNode::Parameter(_)) => joined,
        taint => {
            let taint = cx.values.add(ValueNode::Imported { import, value: taint });
            cx.values.add_taint(joined, taint)
        }
    }
}

fn import_leaf(cx: &mut Interpreter, import: u32, summary: &Arc<Summary>, leaf: ValueId) -> ValueId {
    if let Some(text) = summary.values.as_string(leaf) {
        return cx.values.add_shared_string(text);
    }
    let node = match summary.values.node(leaf) {
        _ if leaf.table_index().is_none() => return leaf,
        ValueNode::Object(object) => return ensure_stack(|| import_object(cx, import, object)),
        ValueNode::Parameter(index) => return cx.imports.get_argument(import, index),
        ValueNode::Boxed(primitive, inner) => ValueNode::Boxed(primitive, import_leaf(cx, import, summary, inner)),
        ValueNode::PartialString { prefix, suffix } => ValueNode::PartialString {
            prefix: import_leaf(cx, import, summary, prefix),
            suffix: import_leaf(cx, import, summary, suffix),
        },
        node if node.is_opaque() => ValueNode::Imported { import, value: leaf },
        node => node,
    };
    cx.values.add(node)
}

/// An object of static state has one local stand-in. One that a call creates for its caller is copied for each call.
pub fn import_object(cx: &mut Interpreter, import: u32, id: ObjectId) -> ValueId {
    let (summary, field) = (cx.imports.get(import).summary.clone(), cx.imports.get(import).field);
    let original = summary.object(id);
    if let Some(origin) = original.origin {
        let inner = &summary.imports[origin.import as usize];
        let import = cx.imports.add(&inner.summary, inner.field.or(field));
        return import_object(cx, import, origin.object);
    }
    let is_global = summary.key.initialized_class().is_some() || original.flags.contains(ObjectFlags::GLOBAL);
    let global_key = (Arc::as_ptr(&summary), id);
    let known = if is_global {
        cx.imports.global_objects.get(&global_key)
    } else {
        cx.imports.copied_objects.get(&(import, id))
    };
    if let Some(&known) = known {
        return known;
    }
    let mut point = cx.retain_program_point();
    point.path_flags = if is_global { original.point.path_flags } else { point.path_flags | original.point.path_flags };
    let origin = Some(Origin { import, object: id });
    let local = AbstractObject { point, origin, named_slots: Vec::new(), elements: Vec::new(), ..*original };
    let local = memory::add_object(cx, local, is_global);
    let value = cx.heap.object(local).value;
    if is_global {
        cx.imports.global_objects.insert(global_key, value);
    } else {
        cx.imports.copied_objects.insert((import, id), value);
        load_all_slots(cx, local);
        cx.heap.object_mut(local).origin = None;
    }
    if original.get(Slot::Escaped).is_some() {
        cx.heap.object_mut(local).flags |= ObjectFlags::ESCAPED;
    }
    value
}

/// The value that the origin of an object has in a slot. Code that we do not see may have changed mutable state.
pub fn load_slot(cx: &mut Interpreter, id: ObjectId, slot: Slot) -> Option<ValueId> {
    let origin = cx.heap.object(id).origin?;
    let summary = cx.imports.get(origin.import).summary.clone();
    let original = summary.object(origin.object);
    let value = original.get(slot).map(|value| import_value(cx, origin.import, value));
    if !original.flags.contains(ObjectFlags::GLOBAL) || original.flags.contains(ObjectFlags::IMMUTABLE) {
        return value;
    }
    let assumed = match slot {
        Slot::Field(class, name) if original.kind == ObjectKind::Instance => {
            let field = cx.program.declarations().field(FieldId { class, name });
            let field = field.filter(|field| !field.flags.contains(AccessFlags::FINAL));
            field.map(|field| value.unwrap_or(memory::get_default_value(&field.ty)))
        }
        Slot::Length if original.container.is_some() => {
            cx.imports.accessed_owners.insert(find_owner(cx, origin));
            value.filter(|&length| length == ValueId::ZERO)
        }
        Slot::Named(name) if name == "value" => value,
        _ => None,
    };
    let Some(default) = assumed else { return value };
    cx.imports.accessed_owners.insert(find_owner(cx, origin));
    Some(cx.values.assume(default))
}

pub fn load_all_slots(cx: &mut Interpreter, id: ObjectId) {
    let Some(origin) = cx.heap.object(id).origin else { return };
    let summary = cx.imports.get(origin.import).summary.clone();
    let original = summary.object(origin.object);
    let elements = (0..original.elements.len() as u32).map(Slot::Element);
    for slot in original.named_slots.iter().map(|(slot, _)| *slot).chain(elements) {
        memory::read_slot(cx, id, slot);
    }
}

/// The number of elements of an object, loaded or not.
pub fn count_elements(cx: &Interpreter, id: ObjectId) -> u32 {
    let object = cx.heap.object(id);
    let original = object.origin.map(|origin| cx.imports.get(origin.import).summary.object(origin.object));
    object.elements.len().max(original.map_or(0, |original| original.elements.len())) as u32
}

/// A taint that stands for the contents of an imported object, unless they are certainly untainted.
pub fn get_content_taint(cx: &mut Interpreter, id: ObjectId) -> Option<ValueId> {
    let Origin { import, object } = cx.heap.object(id).origin?;
    let summary = &cx.imports.get(import).summary;
    let original = summary.object(object);
    let may_have_taint =
        !summary.hazards.is_empty() || !summary.imports.is_empty() || !summary.fallback_calls.is_empty();
    let has_content =
        || original.list_slots().any(|(slot, value)| slot.is_content() && !summary.values.is_untainted_scalar(value));
    (may_have_taint && has_content())
        .then_some(ValueNode::Imported { import, value: original.value })
        .map(|it| cx.values.add(it))
}

fn find_owner(cx: &Interpreter, origin: Origin) -> ClassId {
    cx.imports.get(origin.import).summary.key.declaring_class()
}

pub fn record_write(cx: &mut Interpreter, id: ObjectId, slot: Slot) {
    let Some(origin) = cx.heap.object(id).origin else { return };
    let (owner, point) = (find_owner(cx, origin), cx.retain_program_point());
    cx.imports.accessed_owners.insert(owner);
    cx.imports.changed_owners.insert(owner);
    cx.imports.written_slots.entry((id, slot)).or_insert(point);
}

/// Whether a summary was computed from mutable state that differs in this evaluation.
pub fn has_conflicting_state(cx: &Interpreter, summary: &Summary) -> bool {
    let is_changed =
        |owner: &ClassId| cx.imports.changed_owners.contains(owner) || cx.key.initialized_class() == Some(*owner);
    summary.state_owners.iter().any(is_changed)
}
