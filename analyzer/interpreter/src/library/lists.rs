//! Lists, queues and arrays, whose items have positions. A negative position counts from the end.

use super::items::{self, Items};
use super::{Invocation, equality};
use crate::domain::{ContainerKind, ObjectFlags, ObjectId, ObjectKind, Slot, ValueId};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::LIMITS;
use crate::transfer::{exceptions, imports, memory, operators, paths};
use clinit_ir::{Type, name};

const INDEX_EXCEPTION: &str = "java.lang.IndexOutOfBoundsException";

fn is_list(cx: &Interpreter, object: ObjectId) -> bool {
    cx.heap.object(object).container == Some(ContainerKind::List)
}

fn find_length(cx: &mut Interpreter, list: ObjectId) -> Option<u32> {
    let length = memory::read_slot(cx, list, Slot::Length);
    cx.find_unique_int(length)?.try_into().ok()
}

/// The elements of a list or array.
pub fn list_elements(cx: &mut Interpreter, id: ObjectId) -> Outcome<Items> {
    let (length, others) = (memory::observe_slot(cx, id, Slot::Length), memory::read_slot(cx, id, Slot::Items));
    let is_array = cx.heap.object(id).is_array();
    let known_length = if is_array { memory::find_tracked_length(cx, id) } else { find_length(cx, id) };
    let mut items = match known_length {
        Some(length) => {
            cx.budget.spend(length as usize / 4);
            let read = |index| {
                let element = memory::read_slot(cx, id, Slot::Element(index));
                if is_array { cx.values.join(element, others) } else { element }
            };
            Items::exact((0..length).map(read).collect())
        }
        None => Items::inexact(items::join_items(cx, id)),
    };
    items.taint = cx.values.taint(length);
    if cx.heap.object(id).flags.contains(ObjectFlags::SORTED) {
        let comparator = memory::read_slot(cx, id, Slot::Function);
        return items::sort(cx, items, comparator);
    }
    Ok(items)
}

/// Replaces all elements of a list.
pub fn set_elements(cx: &mut Interpreter, list: ObjectId, items: Items) {
    let (length, others) = (items.get_count(cx), if items.is_exact { ValueId::BOTTOM } else { items.join(cx) });
    let elements = if items.is_exact { &items.values[..] } else { &[] };
    let count = imports::count_elements(cx, list).max(elements.len() as u32);
    cx.budget.spend(count as usize / 4);
    for index in 0..count {
        let element = elements.get(index as usize).copied().unwrap_or_default();
        if memory::read_slot(cx, list, Slot::Element(index)) != element {
            memory::write_slot(cx, list, Slot::Element(index), element);
        }
    }
    if memory::read_slot(cx, list, Slot::Items) != others {
        memory::write_slot(cx, list, Slot::Items, others);
    }
    memory::write_slot(cx, list, Slot::Length, length);
}

/// Applies the changes of a sublist, or of the list view of an array, to what it is a view of.
pub fn write_back(cx: &mut Interpreter, view: ObjectId) {
    let backing = memory::read_slot(cx, view, Slot::Source);
    let Some(backing) = cx.find_unique_object(backing).filter(|&it| is_list(cx, it) || cx.heap.object(it).is_array())
    else {
        return;
    };
    let [start, end] = [name!("start"), name!("end")].map(|slot| memory::read_slot(cx, view, Slot::Named(slot)));
    let (Ok(own), Ok(mut all)) = (list_elements(cx, view), list_elements(cx, backing)) else { return };
    let range = cx.find_unique_int(start).zip(cx.find_unique_int(end)).map(|(start, end)| start as usize..end as usize);
    match range.filter(|range| own.is_exact && all.is_exact && all.values.get(range.clone()).is_some()) {
        Some(range) => {
            let end = cx.values.add_int((range.start + own.values.len()) as i64);
            memory::write_slot(cx, view, Slot::Named(name!("end")), end);
            all.values.splice(range, own.values);
        }
        None => all.append(cx, Items { is_exact: false, ..own }),
    }
    store_items(cx, backing, all);
}

/// Replaces the contents of a list, or the elements of an array.
fn store_items(cx: &mut Interpreter, target: ObjectId, items: Items) {
    if is_list(cx, target) {
        set_elements(cx, target, items);
        write_back(cx, target);
    } else if items.is_exact
        && memory::find_tracked_length(cx, target).is_some_and(|it| it as usize >= items.values.len())
    {
        items
            .values
            .iter()
            .zip(0..)
            .for_each(|(&item, index)| memory::write_slot(cx, target, Slot::Element(index), item));
    } else {
        let item = items.join(cx);
        items::add_item(cx, target, item);
    }
}

pub fn assign(cx: &mut Interpreter, target: ValueId, source: ValueId) -> Outcome {
    let items = items::list_items(cx, source)?;
    items::with_objects(cx, target, |cx, object| {
        store_items(cx, object, items.clone());
        Ok(target)
    })
}

pub fn append(cx: &mut Interpreter, list: ObjectId, item: ValueId) -> Outcome<()> {
    if cx.heap.object(list).flags.contains(ObjectFlags::SORTED) {
        let comparator = memory::read_slot(cx, list, Slot::Function);
        equality::compare(cx, comparator, item, item)?;
    }
    match find_length(cx, list) {
        Some(index) => {
            let length = memory::read_slot(cx, list, Slot::Length);
            let length = operators::add_ints(cx, length, 1);
            memory::write_slot(cx, list, Slot::Element(index), item);
            memory::write_slot(cx, list, Slot::Length, length);
        }
        None => items::add_item(cx, list, item),
    }
    write_back(cx, list);
    Ok(())
}

/// The index that a known position means among `length` items, if it is in range.
fn resolve_position(position: i64, length: usize) -> Option<usize> {
    usize::try_from(if position < 0 { position + length as i64 } else { position }).ok().filter(|&index| index < length)
}

/// The result of an access out of range: `default`, or an exception if there is none.
fn miss(cx: &mut Interpreter, object: ObjectId, position: ValueId, default: ValueId) -> Outcome {
    let length = memory::read_slot(cx, object, Slot::Length);
    let cause = if cx.values.has_abnormal_leaf(length) { length } else { position };
    if default == ValueId::BOTTOM {
        exceptions::raise_for(cx, cause, INDEX_EXCEPTION)
    } else {
        Ok(memory::select_by_key(cx, default, length))
    }
}

fn pick_any(cx: &mut Interpreter, items: &Items, default: ValueId) -> ValueId {
    cx.record_may_throw();
    let item = items.join(cx);
    let item = cx.values.join(item, if items.is_exact && !items.values.is_empty() { ValueId::BOTTOM } else { default });
    if item == ValueId::BOTTOM { ValueId::TOP } else { item }
}

pub fn get_item(cx: &mut Interpreter, source: ValueId, position: ValueId, default: ValueId) -> Outcome {
    let known = cx.find_unique_int(position);
    let item = items::with_objects(cx, source, |cx, object| {
        if is_list(cx, object)
            && !cx.heap.object(object).flags.contains(ObjectFlags::SORTED)
            && let Some((position, length)) = known.zip(find_length(cx, object))
            && let Some(index) = resolve_position(position, length as usize)
        {
            return Ok(memory::observe_slot(cx, object, Slot::Element(index as u32)));
        }
        let items = items::list_object_items(cx, object)?;
        match known.filter(|_| items.is_exact).map(|position| resolve_position(position, items.values.len())) {
            Some(Some(index)) => Ok(items.values[index]),
            Some(None) => miss(cx, object, position, default),
            None => Ok(pick_any(cx, &items, default)),
        }
    })?;
    Ok(memory::select_by_key(cx, item, position))
}

pub fn insert(cx: &mut Interpreter, list: ValueId, position: ValueId, item: ValueId) -> Outcome {
    let known = cx.find_unique_int(position);
    items::update_objects(cx, list, &[item], |cx, object| {
        if !is_list(cx, object) {
            return items::add(cx, cx.heap.object(object).value, item);
        }
        let mut items = list_elements(cx, object)?;
        match known.filter(|_| items.is_exact).and_then(|position| resolve_position(position, items.values.len() + 1)) {
            Some(index) => items.values.insert(index, item),
            None => items.append(cx, Items::inexact(item)),
        }
        store_items(cx, object, items);
        Ok(ValueId::ONE)
    })
}

/// Returns the replaced item.
pub fn replace(cx: &mut Interpreter, list: ValueId, position: ValueId, item: ValueId) -> Outcome {
    let (known, old) = (cx.find_unique_int(position), get_item(cx, list, position, ValueId::BOTTOM)?);
    items::update_objects(cx, list, &[item], |cx, object| {
        let length =
            if is_list(cx, object) { find_length(cx, object) } else { memory::find_tracked_length(cx, object) };
        match known.zip(length).and_then(|(position, length)| resolve_position(position, length as usize)) {
            Some(index) => memory::write_slot(cx, object, Slot::Element(index as u32), item),
            None => items::add_item(cx, object, item),
        }
        write_back(cx, object);
        Ok(old)
    })
}

/// Returns the removed item.
pub fn remove_at(cx: &mut Interpreter, collection: ValueId, position: ValueId, default: ValueId) -> Outcome {
    let known = cx.find_unique_int(position);
    items::with_objects(cx, collection, |cx, object| {
        let mut items = items::list_object_items(cx, object)?;
        let item = match known.filter(|_| items.is_exact).map(|position| resolve_position(position, items.values.len()))
        {
            Some(Some(index)) => items.values.remove(index),
            Some(None) => return miss(cx, object, position, default),
            None => {
                items.is_exact = false;
                pick_any(cx, &items, default)
            }
        };
        if is_list(cx, object) {
            store_items(cx, object, items);
        } else if items.is_exact {
            items::remove(cx, cx.heap.object(object).value, item)?;
        } else if cx.heap.object(object).container.is_some() {
            memory::havoc(cx, object, ValueId::TOP);
        }
        Ok(item)
    })
}

/// The index of the first item that equals `item`, or -1.
pub fn find_index(cx: &mut Interpreter, source: ValueId, item: ValueId) -> Outcome {
    let items = items::list_items(cx, source)?;
    let mut is_certain = items.is_exact;
    for (&other, index) in items.values.iter().zip(0..) {
        let is_equal = equality::call_equals(cx, item, other)?;
        match paths::get_truth(cx, is_equal) {
            Some(true) if is_certain => {
                let index = cx.values.add_int(index);
                return Ok(memory::select_by_key(cx, index, is_equal));
            }
            Some(false) => {}
            _ => {
                is_certain = false;
                break;
            }
        }
    }
    let index = if is_certain { cx.values.add_int(-1) } else { ValueId::TOP };
    let index = if is_certain {
        index
    } else {
        items.values.iter().fold(index, |index, &it| cx.values.add_control_taint(index, it))
    };
    let index = cx.values.add_taint(index, items.taint);
    Ok(if is_certain && cx.values.has_object(item) { index } else { memory::select_by_key(cx, index, item) })
}

/// A list of the items from `start` up to `end` that writes through to its source.
pub fn create_slice(cx: &mut Interpreter, source: ValueId, start: ValueId, end: ValueId) -> Outcome {
    let mut items = items::list_items(cx, source)?;
    let range = cx.find_unique_int(start).zip(cx.find_unique_int(end)).map(|(start, end)| start as usize..end as usize);
    match range.filter(|_| items.is_exact).and_then(|range| items.values.get(range)) {
        Some(slice) => items.values = slice.to_vec(),
        None => items.is_exact = false,
    }
    let slice = items::create_list(cx, items);
    let object = cx.heap.object_mut(cx.values.as_object(slice).expect("a new list is an object"));
    object.named_slots.extend([
        (Slot::Source, source),
        (Slot::Named(name!("start")), start),
        (Slot::Named(name!("end")), end),
    ]);
    Ok(slice)
}

pub fn create_reversed(cx: &mut Interpreter, source: ValueId) -> Outcome {
    let mut items = items::list_items(cx, source)?;
    items.values.reverse();
    Ok(items::create_list(cx, items))
}

pub fn create_repeated(cx: &mut Interpreter, item: ValueId, count: ValueId) -> ValueId {
    let count = cx.find_unique_int(count).filter(|count| (0..=LIMITS.primitive_array_length).contains(count));
    items::create_list(cx, count.map_or(Items::inexact(item), |count| Items::exact(vec![item; count as usize])))
}

/// An array of the callee's return type with the items of `source`, padded or truncated to `length` if that is given.
pub fn create_array(cx: &mut Interpreter, source: ValueId, length: ValueId, call: &Invocation) -> Outcome {
    let mut items = items::list_items(cx, source)?;
    let length = if length == ValueId::BOTTOM { items.get_count(cx) } else { length };
    let return_type = call.get_return_type(cx);
    let element_type =
        return_type.element_type().filter(|ty| matches!(ty, Type::Primitive(_))).cloned().unwrap_or(Type::Unknown);
    let array = memory::create_array(cx, &element_type.into_array(), &[length]);
    let id = cx.values.as_object(array).expect("a new array is an object");
    if let Some(known) = cx.find_unique_int(length).filter(|_| items.is_exact) {
        items.values.truncate(known.max(0) as usize);
    }
    if let Some(original) = cx.find_unique_object(source).filter(|&it| cx.heap.object(it).is_array()) {
        let (kind, class) = (cx.heap.object(original).kind, cx.heap.object(original).class);
        (cx.heap.object_mut(id).kind, cx.heap.object_mut(id).class) = (kind, class);
    }
    store_items(cx, id, items);
    Ok(array)
}

/// `System.arraycopy`.
pub fn copy_array(cx: &mut Interpreter, operands: &[ValueId]) -> Outcome {
    let &[source, source_start, target, target_start, count] = operands else { return Ok(ValueId::TOP) };
    let items = items::list_items(cx, source)?;
    let [source_start, target_start, count] =
        [source_start, target_start, count].map(|it| cx.find_unique_int(it).and_then(|it| usize::try_from(it).ok()));
    let copied = source_start
        .zip(count)
        .filter(|_| items.is_exact)
        .and_then(|(start, count)| items.values.get(start..start + count));
    items::with_objects(cx, target, |cx, array| {
        let length = memory::find_tracked_length(cx, array)
            .filter(|_| matches!(cx.heap.object(array).kind, ObjectKind::Array { .. }));
        match (copied, target_start.zip(length)) {
            (Some(copied), Some((start, length))) if start + copied.len() <= length as usize => {
                copied
                    .iter()
                    .zip(start as u32..)
                    .for_each(|(&item, index)| memory::write_slot(cx, array, Slot::Element(index), item));
            }
            _ => {
                let item = cx.values.join_all(copied.unwrap_or(&items.values).iter().copied());
                items::add_item(cx, array, item);
            }
        }
        Ok(ValueId::TOP)
    })
}
