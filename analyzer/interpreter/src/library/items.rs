//! What all arrays, collections and streams have in common: a sequence of items, known exactly or as a set.

use super::{Invocation, equality, iterators, lists, maps, streams};
use crate::domain::{ContainerKind, ObjectId, ObjectKind, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::LIMITS;
use crate::transfer::{dispatch, fallback, imports, memory, operators, paths};
use clinit_ir::{Callee, ClassId, name};

#[derive(Clone, Default)]
pub struct Items {
    pub values: Vec<ValueId>,
    /// Otherwise each value may occur any number of times, in any order.
    pub is_exact: bool,
    /// The taint of the conditions that decided which items there are.
    pub taint: ValueId,
}

impl Items {
    pub fn exact(values: Vec<ValueId>) -> Self {
        Self { values, is_exact: true, taint: ValueId::BOTTOM }
    }

    pub fn inexact(value: ValueId) -> Self {
        Self { values: Some(value).filter(|&it| it != ValueId::BOTTOM).into_iter().collect(), ..Self::default() }
    }

    pub fn join(&self, cx: &mut Interpreter) -> ValueId {
        cx.budget.spend(self.values.len());
        cx.values.join_all(self.values.iter().copied())
    }

    pub fn get_count(&self, cx: &mut Interpreter) -> ValueId {
        let count = if self.is_exact || self.values.is_empty() {
            cx.values.add_int(self.values.len() as i64)
        } else {
            ValueId::TOP
        };
        cx.values.add_taint(count, self.taint)
    }

    pub fn append(&mut self, cx: &mut Interpreter, other: Self) {
        self.values.extend(other.values);
        self.is_exact &= other.is_exact;
        self.taint = cx.values.join(self.taint, other.taint);
    }
}

/// The items of an array, collection, iterator or stream.
pub fn list_items(cx: &mut Interpreter, source: ValueId) -> Outcome<Items> {
    let mut leaves = cx.list_leaves(source);
    leaves.retain(|leaf| leaf.value != ValueId::NULL);
    let is_unique = leaves.iter().filter(|leaf| leaf.abnormal.is_empty()).count() == 1;
    let mut items = Items { is_exact: is_unique || leaves.is_empty(), ..Items::default() };
    for leaf in leaves.into_iter().filter(|leaf| leaf.abnormal.is_empty() || !is_unique) {
        let leaf_items = match cx.values.node(leaf.value) {
            ValueNode::Object(object) => list_object_items(cx, object)?,
            ValueNode::Parameter(_) | ValueNode::CallResult(_) => Items::inexact(leaf.value),
            _ => Items::inexact(cx.values.add_taint(ValueId::TOP, cx.values.taint(source))),
        };
        items.append(cx, leaf_items);
    }
    let selection = cx.values.add_control_taint(ValueId::TOP, source);
    items.taint = cx.values.join(items.taint, cx.values.taint(selection));
    Ok(items)
}

pub fn list_object_items(cx: &mut Interpreter, id: ObjectId) -> Outcome<Items> {
    let object = cx.heap.object(id);
    let items = match (object.kind, object.container) {
        (ObjectKind::Stream(_) | ObjectKind::KeyView | ObjectKind::ValueView | ObjectKind::EntryView, _) => {
            return list_lazy_items(cx, id);
        }
        (_, Some(ContainerKind::Set)) => return Ok(maps::list_entries(cx, id)?.0),
        (_, Some(ContainerKind::Map)) => {
            let (mut keys, values) = maps::list_entries(cx, id)?;
            keys.append(cx, Items { is_exact: false, ..values });
            keys
        }
        (ObjectKind::Array { .. }, _) | (_, Some(ContainerKind::List)) => lists::list_elements(cx, id)?,
        (ObjectKind::Instance | ObjectKind::Function { .. }, _)
            if let Some(items) = iterators::list_program_items(cx, id)? =>
        {
            items
        }
        (kind, _) => {
            let contents = join_items(cx, id);
            Items { is_exact: contents == ValueId::BOTTOM && kind == ObjectKind::Library, ..Items::inexact(contents) }
        }
    };
    Ok(items)
}

/// A recursive `flatMap` creates streams without end. Under an undecided condition, one level per site shows them all.
fn list_lazy_items(cx: &mut Interpreter, id: ObjectId) -> Outcome<Items> {
    let (site, kind) = (cx.heap.object(id).point.location, cx.heap.object(id).kind);
    let mut items = Items::inexact(ValueId::TOP);
    let is_undecided = !cx.context.point.path_flags.is_empty() || cx.budget.is_exhausted();
    if is_undecided && cx.calls.active_sequences.iter().filter(|&&active| active == site).count() > 1 {
        return Ok(items);
    }
    cx.calls.active_sequences.push(site);
    let outcome = super::enter_model(cx, |cx| {
        items = if matches!(kind, ObjectKind::Stream(_)) {
            streams::evaluate(cx, id, None)?
        } else {
            maps::list_view_items(cx, id)?
        };
        Ok(ValueId::TOP)
    });
    cx.calls.active_sequences.pop();
    outcome.map(|_| items)
}

/// All that an array, container or library object may hold. No code runs.
pub fn join_items(cx: &mut Interpreter, id: ObjectId) -> ValueId {
    if cx.heap.object(id).is_array() {
        return memory::join_elements(cx, id);
    }
    imports::load_all_slots(cx, id);
    cx.heap.mark_observed(id);
    let is_content = |(slot, _): &(Slot, ValueId)| {
        matches!(slot, Slot::Element(_) | Slot::Items | Slot::Keys) || *slot == Slot::Named(name!("value"))
    };
    let contents: Vec<ValueId> = cx.heap.object(id).list_slots().filter(is_content).map(|(_, value)| value).collect();
    cx.budget.spend(contents.len());
    let joined = cx.values.join_all(contents);
    cx.values.filter(joined, |_, leaf| leaf != ValueId::ABSENT)
}

/// Evaluates `operation` for each item, and returns the join of its results.
pub fn for_each<'a>(
    cx: &mut Interpreter<'a>,
    items: &Items,
    mut operation: impl FnMut(&mut Interpreter<'a>, ValueId) -> Outcome,
) -> Outcome {
    let (first_step, mut results, mut remaining) = (cx.budget.steps, ValueId::BOTTOM, &items.values[..]);
    let step_limit = if cx.context.point.path_flags.is_low_confidence() {
        LIMITS.short_call_steps
    } else {
        LIMITS.allocating_loop_steps
    };
    while let Some((&item, rest)) =
        remaining.split_first().filter(|_| items.is_exact && cx.budget.steps - first_step <= step_limit)
    {
        let result = operation(cx, item)?;
        (results, remaining) = (cx.values.join(results, result), rest);
    }
    if remaining.is_empty() {
        return Ok(results);
    }
    let item = cx.values.join_all(remaining.iter().copied());
    let others = paths::run_repeatedly(cx, |cx| operation(cx, item))?;
    Ok(cx.values.join(results, others))
}

/// Evaluates `operation` for each object that a reference may have. Any other leaf has an unknown result.
pub fn with_objects<'a>(
    cx: &mut Interpreter<'a>,
    reference: ValueId,
    operation: impl FnMut(&mut Interpreter<'a>, ObjectId) -> Outcome,
) -> Outcome {
    update_objects(cx, reference, &[], operation)
}

/// The same for an operation that stores the values `stored` in the object.
pub fn update_objects<'a>(
    cx: &mut Interpreter<'a>,
    reference: ValueId,
    stored: &[ValueId],
    mut operation: impl FnMut(&mut Interpreter<'a>, ObjectId) -> Outcome,
) -> Outcome {
    if let Some(object) = cx.values.as_object(cx.values.strip_taint_and_provenance(reference)) {
        return operation(cx, object);
    }
    let receiver = cx.values.filter(reference, |_, leaf| leaf != ValueId::NULL);
    paths::explore_leaves(cx, receiver, |cx, leaf| {
        if let Some(object) = cx.values.as_object(leaf) {
            return operation(cx, object);
        }
        cx.record_may_throw();
        stored.iter().for_each(|&value| fallback::store_in_unknown_object(cx, leaf, value));
        let is_supplied = matches!(cx.values.node(leaf), ValueNode::Parameter(_) | ValueNode::CallResult(_));
        Ok(if is_supplied { leaf } else { cx.values.add_taint(ValueId::TOP, cx.values.taint(reference)) })
    })
}

/// Adds an item at an unknown position.
pub fn add_item(cx: &mut Interpreter, id: ObjectId, item: ValueId) {
    let object = cx.heap.object(id);
    // A shared empty array is often passed to `toArray`, and stays empty.
    if item == ValueId::BOTTOM || (object.is_array() && memory::read_slot(cx, id, Slot::Length) == ValueId::ZERO) {
        return;
    }
    if cx.heap.object(id).container.is_some() {
        memory::add_to_slot(cx, id, Slot::Length, ValueId::TOP);
    }
    if cx.heap.object(id).is_keyed() {
        memory::add_to_slot(cx, id, Slot::Keys, item);
    }
    memory::add_to_slot(cx, id, Slot::Items, item);
}

/// A new, empty object of a class of the JDK.
pub fn create_object(cx: &mut Interpreter, class_name: &str) -> ValueId {
    let class = cx.find_platform_class(class_name);
    let object = memory::allocate(cx, class, ObjectKind::Library);
    class.into_iter().for_each(|class| classify_container(cx, object, class));
    cx.heap.object(object).value
}

pub fn create_list(cx: &mut Interpreter, items: Items) -> ValueId {
    let list = memory::allocate(cx, cx.find_platform_class("java.util.ArrayList"), ObjectKind::Library);
    cx.heap.object_mut(list).container = Some(ContainerKind::List);
    lists::set_elements(cx, list, items);
    cx.heap.object(list).value
}

/// The constructor of a collection. That of an abstract class leaves the storage to the program's subclass.
pub fn initialize_container(cx: &mut Interpreter, receiver: ValueId, call: &Invocation) -> ValueId {
    if let Callee::Method(method) = call.callee
        && !cx.program.declarations().header(method.class).flags.contains(clinit_ir::AccessFlags::ABSTRACT)
    {
        cx.get_points_to_set(receiver).into_iter().for_each(|object| classify_container(cx, object, method.class));
    }
    receiver
}

fn classify_container(cx: &mut Interpreter, id: ObjectId, class: ClassId) {
    let (container, flags) = cx.methods.get_container_kind(class);
    let object = cx.heap.object_mut(id);
    (object.container, object.flags) = (container, object.flags | flags);
    if container.is_some() {
        object.set(Slot::Length, ValueId::ZERO);
    }
}

/// The collection behind a view, or else the object itself.
fn get_backing(cx: &mut Interpreter, object: ObjectId) -> Option<ValueId> {
    let is_view =
        matches!(cx.heap.object(object).kind, ObjectKind::KeyView | ObjectKind::ValueView | ObjectKind::EntryView);
    is_view.then(|| memory::read_slot(cx, object, Slot::Source))
}

pub fn get_size(cx: &mut Interpreter, source: ValueId) -> Outcome {
    if source == ValueId::BOTTOM {
        return Ok(ValueId::ZERO);
    }
    with_objects(cx, source, |cx, object| match (get_backing(cx, object), cx.heap.object(object).value) {
        (Some(map), _) => get_size(cx, map),
        _ if cx.heap.object(object).container.is_some() || cx.heap.object(object).is_array() => {
            Ok(memory::observe_slot(cx, object, Slot::Length))
        }
        (_, value) if dispatch::find_override(cx, value, name!("size"), 0).is_some() => {
            dispatch::call_by_name(cx, value, name!("size"), &[])
        }
        _ => {
            let items = list_object_items(cx, object)?;
            let (count, contents) =
                (items.get_count(cx), if items.is_exact { ValueId::BOTTOM } else { items.join(cx) });
            Ok(cx.values.add_control_taint(count, contents))
        }
    })
}

pub fn clear(cx: &mut Interpreter, id: ObjectId) -> ValueId {
    if let Some(map) = get_backing(cx, id).and_then(|map| cx.find_unique_object(map)) {
        return clear(cx, map);
    }
    match cx.heap.object(id).container {
        Some(ContainerKind::List) => {
            lists::set_elements(cx, id, Items::exact(Vec::new()));
            lists::write_back(cx, id);
        }
        Some(_) => maps::clear(cx, id),
        None => memory::write_slot(cx, id, Slot::Items, ValueId::TOP),
    }
    cx.heap.object(id).value
}

/// `Collection.add`. Returns whether the collection changed.
pub fn add(cx: &mut Interpreter, collection: ValueId, item: ValueId) -> Outcome {
    update_objects(cx, collection, &[item], |cx, object| {
        let value = cx.heap.object(object).value;
        let container = cx.heap.object(object).container;
        match container {
            Some(ContainerKind::List) => lists::append(cx, object, item).map(|()| ValueId::ONE),
            Some(ContainerKind::Set) => {
                let previous = maps::put_entry(cx, object, item, ValueId::ONE)?;
                Ok(operators::test(cx, &[previous], |_, leaves| Some(leaves[0] == ValueId::ABSENT)))
            }
            None if dispatch::find_override(cx, value, name!("add"), 1).is_some() => {
                dispatch::call_by_name(cx, value, name!("add"), &[item])
            }
            _ => {
                add_item(cx, object, item);
                Ok(ValueId::TOP)
            }
        }
    })
}

pub fn add_all(cx: &mut Interpreter, collection: ValueId, source: ValueId) -> Outcome {
    let items = list_items(cx, source)?;
    let list = cx.values.as_object(collection).filter(|&it| cx.heap.object(it).container == Some(ContainerKind::List));
    if let Some(list) = list.filter(|&list| cx.heap.object(list).get(Slot::Length) == Some(ValueId::ZERO)) {
        lists::set_elements(cx, list, items);
        return Ok(collection);
    }
    for_each(cx, &items, |cx, item| add(cx, collection, item))?;
    for object in cx.get_points_to_set(collection).into_iter().filter(|_| items.taint != ValueId::BOTTOM) {
        let length = memory::read_slot(cx, object, Slot::Length);
        let length = cx.values.add_taint(length, items.taint);
        memory::write_slot(cx, object, Slot::Length, length);
    }
    Ok(collection)
}

pub fn contains(cx: &mut Interpreter, collection: ValueId, item: ValueId) -> Outcome {
    with_objects(cx, collection, |cx, object| {
        let (kind, value) = (cx.heap.object(object).kind, cx.heap.object(object).value);
        if let Some(map) = get_backing(cx, object).filter(|_| kind == ObjectKind::KeyView).or(cx
            .heap
            .object(object)
            .is_keyed()
            .then_some(value))
        {
            let found = maps::get(cx, map, item)?;
            return Ok(maps::test_presence(cx, found));
        }
        let index = lists::find_index(cx, value, item)?;
        let missing = cx.values.add_int(-1);
        Ok(operators::compare(cx, index, missing, false))
    })
}

/// `Collection.remove`. Returns whether the collection changed.
pub fn remove(cx: &mut Interpreter, collection: ValueId, item: ValueId) -> Outcome {
    with_objects(cx, collection, |cx, object| {
        let (kind, value) = (cx.heap.object(object).kind, cx.heap.object(object).value);
        if cx.heap.object(object).is_keyed() {
            let previous = maps::put_entry(cx, object, item, ValueId::ABSENT)?;
            return Ok(maps::test_presence(cx, previous));
        }
        match (kind, get_backing(cx, object)) {
            (ObjectKind::KeyView, Some(map)) => remove(cx, map, item),
            (ObjectKind::EntryView, Some(map)) => {
                let key = memory::read_through(cx, item, |cx, entry| {
                    memory::read_slot(cx, entry, Slot::Named(name!("key")))
                })?;
                remove(cx, map, key)
            }
            (_, backing) => {
                let index = lists::find_index(cx, value, item)?;
                let missing = cx.values.add_int(-1);
                let is_found = operators::compare(cx, index, missing, false);
                paths::branch(cx, is_found, |cx, is_found| {
                    match backing {
                        Some(map) if is_found => {
                            let keys = maps::create_view(cx, map, ObjectKind::KeyView);
                            let key = lists::get_item(cx, keys, index, ValueId::TOP)?;
                            remove(cx, map, key)?
                        }
                        None if is_found => lists::remove_at(cx, value, index, ValueId::TOP)?,
                        _ => ValueId::TOP,
                    };
                    Ok(ValueId::from_bool(is_found))
                })
            }
        }
    })
}

pub fn remove_if(cx: &mut Interpreter, collection: ValueId, predicate: ValueId) -> Outcome {
    let items = list_items(cx, collection)?;
    let list =
        cx.find_unique_object(collection).filter(|&it| cx.heap.object(it).container == Some(ContainerKind::List));
    if let Some(list) = list {
        let kept = streams::filter(cx, items, predicate, false, None)?;
        lists::set_elements(cx, list, kept);
        lists::write_back(cx, list);
    } else {
        for_each(cx, &items, |cx, item| {
            let is_removed = dispatch::call_function(cx, predicate, &[item])?;
            paths::branch(
                cx,
                is_removed,
                |cx, is_removed| if is_removed { remove(cx, collection, item) } else { Ok(ValueId::ZERO) },
            )
        })?;
    }
    Ok(ValueId::TOP)
}

/// Sorts the items if every comparison is decided. Otherwise their order is unknown.
pub fn sort(cx: &mut Interpreter, mut items: Items, comparator: ValueId) -> Outcome<Items> {
    if !items.is_exact && !items.values.is_empty() {
        let item = items.join(cx);
        paths::run_conditionally(cx, |cx| equality::compare(cx, comparator, item, item))?;
        return Ok(items);
    }
    let first_step = cx.budget.steps;
    for next in 1..items.values.len() {
        let (item, mut low, mut high) = (items.values[next], 0, next);
        while low < high {
            let middle = low.midpoint(high);
            let order = equality::compare(cx, comparator, item, items.values[middle])?;
            match cx.find_unique_int(order).filter(|_| cx.budget.steps - first_step <= LIMITS.computing_loop_steps) {
                Some(..0) => high = middle,
                Some(_) => low = middle + 1,
                None => return Ok(Items { is_exact: false, ..items }),
            }
        }
        items.values[low..=next].rotate_right(1);
    }
    Ok(items)
}
