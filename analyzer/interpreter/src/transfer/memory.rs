//! Allocates objects, and reads and writes their fields and array elements.

use super::{exceptions, fallback, imports, statics};
use crate::domain::{AbstractObject, Leaves, ObjectFlags, ObjectId, ObjectKind, PathFlags, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::LIMITS;
use clinit_ir::{AccessFlags, ClassId, FieldId, Type};
use smallvec::SmallVec;

const INDEX_EXCEPTION: &str = "java.lang.ArrayIndexOutOfBoundsException";

pub fn allocate(cx: &mut Interpreter, class: Option<ClassId>, kind: ObjectKind) -> ObjectId {
    let object = AbstractObject {
        nested_class: cx.context.nested_class,
        ..AbstractObject::new(class, kind, cx.retain_program_point())
    };
    add_object(cx, object, false)
}

pub fn allocate_preexisting(cx: &mut Interpreter, class: Option<ClassId>, kind: ObjectKind) -> ObjectId {
    let object = AbstractObject::new(class, kind, cx.retain_program_point());
    add_object(cx, object, true)
}

pub fn add_object(cx: &mut Interpreter, object: AbstractObject, is_preexisting: bool) -> ObjectId {
    let id = ObjectId(cx.heap.object_count());
    let value = cx.values.push(ValueNode::Object(id));
    if let (ObjectKind::Instance, Some(class)) = (object.kind, object.class) {
        cx.methods.class_dependencies.insert(class);
        cx.calls.instances.insert(class, value);
    }
    cx.budget.spend(2);
    cx.heap.allocate(AbstractObject { value, ..object }, is_preexisting);
    id
}

#[inline]
pub fn read_slot(cx: &mut Interpreter, object: ObjectId, slot: Slot) -> ValueId {
    cx.heap.object(object).get(slot).unwrap_or_else(|| load_initial_value(cx, object, slot))
}

/// Reads mutable state that influences the evaluation.
#[inline]
pub fn observe_slot(cx: &mut Interpreter, object: ObjectId, slot: Slot) -> ValueId {
    cx.heap.mark_observed(object);
    read_slot(cx, object, slot)
}

fn load_initial_value(cx: &mut Interpreter, id: ObjectId, slot: Slot) -> ValueId {
    let value = imports::load_slot(cx, id, slot).unwrap_or_else(|| {
        let object = cx.heap.object(id);
        match (slot, object.kind) {
            (Slot::Field(class, name), ObjectKind::Instance) => cx
                .program
                .declarations()
                .field(FieldId { class, name })
                .map_or(ValueId::TOP, |it| get_default_value(&it.ty)),
            (Slot::Element(_), ObjectKind::Array { primitive: Some(_), dimensions: 1 }) => ValueId::ZERO,
            (Slot::Element(_), ObjectKind::Array { .. }) => ValueId::NULL,
            (Slot::Element(index), ObjectKind::Statics) => statics::get_value_before_assignment(cx, id, index),
            (Slot::Element(_), _) if object.is_keyed() => ValueId::ABSENT,
            (Slot::Field(..) | Slot::Length, _) => ValueId::TOP,
            _ => ValueId::BOTTOM,
        }
    });
    let object = cx.heap.object_mut(id);
    if value != ValueId::BOTTOM || object.origin.is_some() {
        object.set(slot, value);
    }
    value
}

pub fn get_default_value(ty: &Type) -> ValueId {
    if matches!(ty, Type::Primitive(_)) { ValueId::ZERO } else { ValueId::NULL }
}

/// A strong update on behalf of the evaluated code.
#[inline]
pub fn write_slot(cx: &mut Interpreter, object: ObjectId, slot: Slot, value: ValueId) {
    if cx.heap.object(object).origin.is_some() {
        imports::record_write(cx, object, slot);
    }
    overwrite_slot(cx, object, slot, value);
}

/// A strong update that only reflects a write which is recorded elsewhere.
#[inline]
pub fn overwrite_slot(cx: &mut Interpreter, object: ObjectId, slot: Slot, value: ValueId) {
    let old = read_slot(cx, object, slot);
    cx.heap.write(object, slot, old, value);
}

/// A weak update.
pub fn add_to_slot(cx: &mut Interpreter, object: ObjectId, slot: Slot, value: ValueId) {
    let old = read_slot(cx, object, slot);
    let joined = cx.values.join(old, value);
    if joined != old {
        write_slot(cx, object, slot, joined);
    }
}

/// Writes through a reference: strongly if it has one object on the normal path, and weakly otherwise.
pub fn write_through(
    cx: &mut Interpreter,
    reference: ValueId,
    value: ValueId,
    find_slot: impl Fn(&Interpreter, ObjectId) -> Option<Slot>,
) -> Outcome {
    let mut leaves = cx.list_leaves(reference);
    if is_null(&leaves) {
        return exceptions::raise_null_pointer(cx, reference);
    }
    leaves.retain(|leaf| leaf.value != ValueId::NULL);
    let is_strong = leaves.iter().filter(|leaf| leaf.abnormal.is_empty()).count() == 1;
    for leaf in leaves {
        match cx.values.as_object(leaf.value).and_then(|object| Some((object, find_slot(cx, object)?))) {
            Some((object, slot)) if is_strong && leaf.abnormal.is_empty() && slot != Slot::Items => {
                write_slot(cx, object, slot, value)
            }
            Some((object, slot)) => {
                let value = cx.values.mark_abnormal(value, leaf.abnormal);
                add_to_slot(cx, object, slot, value);
            }
            None => fallback::store_in_unknown_object(cx, leaf.value, value),
        }
    }
    Ok(ValueId::TOP)
}

/// Whether the leaves are `null` on the normal path.
pub fn is_null(leaves: &Leaves) -> bool {
    !leaves.is_empty() && leaves.iter().all(|leaf| leaf.value == ValueId::NULL || !leaf.abnormal.is_empty())
}

/// Joins what `read` gives for each object. The contents of an unknown object are as unknown as it is.
pub fn read_through(
    cx: &mut Interpreter,
    reference: ValueId,
    mut read: impl FnMut(&mut Interpreter, ObjectId) -> ValueId,
) -> Outcome {
    if let Some(object) = cx.values.as_object(cx.values.strip_taint_and_provenance(reference)) {
        return Ok(Some(read(cx, object)).filter(|&it| it != ValueId::BOTTOM).unwrap_or(ValueId::TOP));
    }
    if is_null(&cx.list_leaves(reference)) {
        return exceptions::raise_null_pointer(cx, reference);
    }
    let taint = cx.values.taint(reference);
    let result = cx.map_leaves(reference, |cx, leaf| match cx.values.node(leaf) {
        ValueNode::Object(object) => read(cx, object),
        ValueNode::Null => ValueId::BOTTOM,
        ValueNode::Parameter(_) | ValueNode::CallResult(_) => leaf,
        ValueNode::Imported { .. } | ValueNode::UnknownStatic(_) => ValueId::TOP,
        _ => cx.values.add_taint(ValueId::TOP, taint),
    });
    Ok(if result == ValueId::BOTTOM { ValueId::TOP } else { result })
}

/// The field as `object` has it, if it can have it at all.
fn find_field_slot(cx: &Interpreter, object: ObjectId, field: FieldId) -> Option<Slot> {
    let object = cx.heap.object(object);
    let class = object.class.filter(|_| matches!(object.kind, ObjectKind::Instance | ObjectKind::Library))?;
    match field.class {
        ClassId::UNKNOWN => cx.program.members().find_field(class, field.name).map(Slot::from),
        owner if owner == class || object.get(field.into()).is_some() => Some(field.into()),
        owner => (object.kind == ObjectKind::Library || cx.program.hierarchy().is_subclass(class, owner))
            .then_some(field.into()),
    }
}

pub fn get_field(cx: &mut Interpreter, reference: ValueId, field: FieldId) -> Outcome {
    read_through(cx, reference, |cx, object| {
        let Some(slot @ Slot::Field(class, name)) = find_field_slot(cx, object, field) else { return ValueId::BOTTOM };
        let value = observe_slot(cx, object, slot);
        if !cx.heap.object(object).flags.contains(ObjectFlags::ESCAPED) {
            return value;
        }
        let declaration = cx.program.declarations().field(FieldId { class, name });
        let is_final = declaration.is_none_or(|it| it.flags.contains(AccessFlags::FINAL));
        if is_final && ![ValueId::NULL, ValueId::ZERO, ValueId::TOP].contains(&value) {
            return value;
        }
        let written = read_slot(cx, object, Slot::Escaped);
        cx.values.join(value, written)
    })
}

pub fn put_field(cx: &mut Interpreter, reference: ValueId, field: FieldId, value: ValueId) -> Outcome {
    write_through(cx, reference, value, |cx, object| find_field_slot(cx, object, field))
}

/// Allocates an array of type `ty`, and the nested arrays for each further one of `lengths`.
pub fn create_array(cx: &mut Interpreter, ty: &Type, lengths: &[ValueId]) -> ValueId {
    let element_types: SmallVec<&Type, 4> = std::iter::successors(ty.element_type(), |it| it.element_type()).collect();
    let innermost = element_types.last().copied().unwrap_or(&Type::Unknown);
    let primitive = if let Type::Primitive(primitive) = innermost { Some(*primitive) } else { None };
    let kind = ObjectKind::Array { primitive, dimensions: element_types.len().clamp(1, u8::MAX.into()) as u8 };
    let array = allocate(cx, innermost.class(), kind);
    let length = super::operators::unbox_value(cx, lengths[0]);
    cx.heap.object_mut(array).set(Slot::Length, length);
    let known_length = cx.find_unique_int(length).filter(|&length| length >= 0);
    let max_length = if lengths.len() > 1 {
        64
    } else if primitive.is_some() {
        LIMITS.primitive_array_length
    } else {
        1 << 20
    };
    let create_element = |cx: &mut Interpreter| create_array(cx, element_types.first().unwrap_or(&ty), &lengths[1..]);
    match known_length.filter(|&length| length <= max_length && !cx.budget.is_speculation_limit_exceeded()) {
        Some(length) if lengths.len() == 2 => {
            cx.heap.object_mut(array).elements = (0..length).map(|_| create_element(cx)).collect::<Vec<_>>()
        }
        Some(_) if lengths.len() == 1 => {}
        _ => {
            let element = if lengths.len() > 1 { create_element(cx) } else { read_slot(cx, array, Slot::Element(0)) };
            let object = cx.heap.object_mut(array);
            object.flags |= ObjectFlags::SUMMARIZED_ELEMENTS;
            object.set(Slot::Items, element);
        }
    }
    cx.heap.object(array).value
}

/// An array of references with these elements.
pub fn create_array_of(cx: &mut Interpreter, class: Option<ClassId>, elements: Vec<ValueId>) -> ValueId {
    let array = allocate(cx, class, ObjectKind::Array { primitive: None, dimensions: 1 });
    let length = cx.values.add_int(elements.len() as i64);
    let object = cx.heap.object_mut(array);
    object.set(Slot::Length, length);
    object.elements = elements;
    object.value
}

pub fn get_length(cx: &mut Interpreter, reference: ValueId) -> Outcome {
    read_through(cx, reference, |cx, array| {
        let length = read_slot(cx, array, Slot::Length);
        if cx.heap.object(array).is_array() { length } else { derive_unknown(cx, &[cx.heap.object(array).value]) }
    })
}

/// The length of an array whose elements are tracked by index.
pub fn find_tracked_length(cx: &mut Interpreter, array: ObjectId) -> Option<u32> {
    let object = cx.heap.object(array);
    if !object.is_array() || object.flags.contains(ObjectFlags::SUMMARIZED_ELEMENTS) {
        return None;
    }
    let length = read_slot(cx, array, Slot::Length);
    let first = cx.values.list_leaves(length).first()?.value;
    cx.values.as_int(first)?.try_into().ok()
}

/// The join of all elements of an array.
pub fn join_elements(cx: &mut Interpreter, array: ObjectId) -> ValueId {
    let mut joined = observe_slot(cx, array, Slot::Items);
    for index in 0..find_tracked_length(cx, array).unwrap_or(0) {
        if joined == ValueId::TOP
            && matches!(cx.heap.object(array).kind, ObjectKind::Array { primitive: Some(_), .. })
            && cx.hazards.is_empty()
        {
            break;
        }
        let element = read_slot(cx, array, Slot::Element(index));
        cx.budget.spend(1);
        joined = cx.values.join(joined, element);
    }
    joined
}

pub fn get_element(cx: &mut Interpreter, reference: ValueId, index: ValueId) -> Outcome {
    let (known_index, mut is_out_of_bounds) = (cx.find_unique_int(index), false);
    let element = read_through(cx, reference, |cx, array| match (known_index, find_tracked_length(cx, array)) {
        (Some(index), Some(length)) if (0..length.into()).contains(&index) => {
            let (element, others) =
                (observe_slot(cx, array, Slot::Element(index as u32)), read_slot(cx, array, Slot::Items));
            cx.values.join(element, others)
        }
        (Some(_), Some(_)) => {
            is_out_of_bounds = true;
            ValueId::BOTTOM
        }
        _ => {
            cx.record_may_throw();
            crate::library::items::join_items(cx, array)
        }
    })?;
    if is_out_of_bounds && element == ValueId::TOP && cx.find_unique_object(reference).is_some() {
        return exceptions::raise_for(cx, index, INDEX_EXCEPTION);
    }
    Ok(select_by_key(cx, element, index))
}

/// Makes a value depend on the index or key that selected it.
pub fn select_by_key(cx: &mut Interpreter, value: ValueId, key: ValueId) -> ValueId {
    if key.table_index().is_none() {
        return value;
    }
    let leaves = cx.values.list_leaves(key);
    let abnormal = leaves.iter().fold(PathFlags::empty(), |flags, leaf| flags | leaf.abnormal);
    let other = cx.values.mark_abnormal(ValueId::TOP, abnormal);
    let value = if abnormal.is_empty() { value } else { cx.values.join(value, other) };
    cx.values.add_control_taint(value, key)
}

pub fn put_element(cx: &mut Interpreter, reference: ValueId, index: ValueId, value: ValueId) -> Outcome {
    let known_index = cx.find_unique_int(index);
    let mut tracked: SmallVec<ObjectId, 4> = SmallVec::new();
    for array in cx.get_points_to_set(reference) {
        match (known_index, find_tracked_length(cx, array)) {
            (Some(index), Some(length)) if (0..length.into()).contains(&index) => tracked.push(array),
            (Some(_), Some(_)) if cx.find_unique_object(reference).is_some() => {
                return exceptions::raise_for(cx, index, INDEX_EXCEPTION);
            }
            _ => {}
        }
    }
    write_through(cx, reference, value, |_, array| match known_index {
        Some(index) if tracked.contains(&array) => Some(Slot::Element(index as u32)),
        _ => Some(Slot::Items),
    })
}

/// A shallow copy of an array, a container or an instance.
pub fn clone_object(cx: &mut Interpreter, original: ObjectId) -> ValueId {
    imports::load_all_slots(cx, original);
    cx.heap.mark_observed(original);
    let (point, nested_class) = (cx.retain_program_point(), cx.context.nested_class);
    let copy = AbstractObject { point, nested_class, origin: None, ..cx.heap.object(original).clone() };
    cx.budget.spend(copy.elements.len() / 16);
    let copy = add_object(cx, copy, false);
    cx.heap.object(copy).value
}

/// Lets code that is not evaluated store `written` in the objects reachable from `roots`.
pub fn escape(cx: &mut Interpreter, roots: &[ValueId], written: ValueId) {
    let mut worklist: Vec<ObjectId> = roots.iter().flat_map(|&root| cx.get_points_to_set(root)).collect();
    let root_count = worklist.len();
    let mut next = 0;
    while let Some(&id) = worklist.get(next) {
        next += 1;
        let object = cx.heap.object(id);
        let is_repeated = object.flags.contains(ObjectFlags::ESCAPED);
        // The objects of other summaries are already only assumed to be in their final state.
        if object.origin.is_some() || (is_repeated && next > root_count) {
            continue;
        }
        if !is_repeated {
            let contents: Vec<ValueId> = object.list_slots().map(|(_, value)| value).collect();
            cx.budget.spend(contents.len() / 4);
            worklist.extend(contents.into_iter().flat_map(|value| cx.get_points_to_set(value)));
        }
        cx.heap.object_mut(id).flags |= ObjectFlags::ESCAPED;
        havoc(cx, id, written);
    }
}

/// Adds `written` to all that the mutable parts of an object may hold.
pub fn havoc(cx: &mut Interpreter, id: ObjectId, written: ValueId) {
    let object = cx.heap.object(id);
    let (is_container, has_text) = (object.container.is_some(), object.get(Slot::Text).is_some());
    let mut slots: SmallVec<Slot, 4> = SmallVec::new();
    match object.kind {
        _ if object.flags.contains(ObjectFlags::IMMUTABLE) => {}
        ObjectKind::Array { .. } if object.get(Slot::Length) != Some(ValueId::ZERO) => slots.push(Slot::Items),
        ObjectKind::Instance | ObjectKind::Library => {
            slots.push(Slot::Escaped);
            slots.extend(is_container.then_some(Slot::Items).into_iter().chain(has_text.then_some(Slot::Text)));
            slots.extend(object.is_keyed().then_some(Slot::Keys));
            slots.extend(
                object.named_slots.iter().map(|it| it.0).filter(|&it| it == Slot::Named(clinit_ir::name!("value"))),
            );
            if is_container {
                add_to_slot(cx, id, Slot::Length, ValueId::TOP);
            }
        }
        _ => {}
    }
    slots.into_iter().for_each(|slot| add_to_slot(cx, id, slot, written));
}

/// The hazards in the values, and in the contents of the arrays and library objects that they refer to.
pub fn collect_content_taint(cx: &mut Interpreter, values: &[ValueId]) -> ValueId {
    let (mut taint, mut worklist) = (ValueId::BOTTOM, SmallVec::<ValueId, 8>::from(values));
    let mut visited = rustc_hash::FxHashSet::default();
    while let Some(value) = worklist.pop() {
        taint = cx.values.join(taint, cx.values.taint(value));
        for id in cx.get_points_to_set(value).into_iter().filter(|&id| visited.insert(id)) {
            if let Some(imported) = imports::get_content_taint(cx, id) {
                taint = cx.values.join(taint, imported);
            }
            let object = cx.heap.object(id);
            if !matches!(object.kind, ObjectKind::Function { .. }) {
                cx.budget.spend(object.elements.len() / 16);
                let contents = object
                    .list_slots()
                    .filter(|(slot, value)| slot.is_content() && !cx.values.is_untainted_scalar(*value));
                worklist.extend(contents.map(|(_, value)| value));
            }
        }
    }
    taint
}

/// An unknown value that is computed from `inputs` and their contents.
pub fn derive_unknown(cx: &mut Interpreter, inputs: &[ValueId]) -> ValueId {
    let taint = collect_content_taint(cx, inputs);
    cx.values.add_taint(ValueId::TOP, taint)
}
