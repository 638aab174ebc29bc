//! Maps and sets, whose entries are tracked by key while the keys are known.

use super::items::{self, Items};
use super::{equality, strings};
use crate::domain::{
    AbstractObject, ContainerKind, KeyIndex, ObjectFlags, ObjectId, ObjectKind, Slot, ValueId, ValueNode,
};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::LIMITS;
use crate::transfer::{dispatch, imports, memory, operators, paths};
use clinit_ir::name;

/// The result of searching for a key.
enum Search {
    /// The index of the entry, whose value may be `ABSENT`.
    Found(u32),
    /// The map has never had the key, which would be indexed by this leaf.
    Missing(ValueId),
    Unknown,
}

fn get_key_slot(entry: u32) -> Slot {
    Slot::Element(entry * AbstractObject::ENTRY_WIDTH)
}

fn get_value_slot(entry: u32) -> Slot {
    Slot::Element(entry * AbstractObject::ENTRY_WIDTH + 1)
}

fn get_index_slot(entry: u32) -> Slot {
    Slot::Element(entry * AbstractObject::ENTRY_WIDTH + 2)
}

fn count_entries(cx: &Interpreter, map: ObjectId) -> u32 {
    imports::count_elements(cx, map).div_ceil(AbstractObject::ENTRY_WIDTH)
}

fn get_index<'c>(cx: &'c mut Interpreter, map: ObjectId) -> &'c mut KeyIndex {
    if !cx.heap.key_indexes.contains_key(&map) {
        let mut index = KeyIndex::default();
        for entry in 0..count_entries(cx, map) {
            index.entry(memory::read_slot(cx, map, get_index_slot(entry))).or_default().push(entry);
        }
        cx.heap.key_indexes.insert(map, index);
    }
    cx.heap.key_indexes.get_mut(&map).expect("the index was just built")
}

/// A leaf that equals only itself as a key.
fn find_canonical_key(cx: &mut Interpreter, map: ObjectId, leaf: ValueId) -> Option<ValueId> {
    let leaf = if cx.heap.object(map).flags.contains(ObjectFlags::IDENTITY_KEYS) {
        leaf
    } else {
        operators::get_text_or_leaf(cx, leaf)
    };
    let leaf = cx.values.unbox(leaf);
    let is_canonical = match cx.values.node(leaf) {
        ValueNode::Object(object) => {
            cx.heap.object(map).flags.contains(ObjectFlags::IDENTITY_KEYS)
                || equality::has_identity_equality(cx, object)
        }
        _ => cx.values.as_constant(leaf).is_some(),
    };
    is_canonical.then_some(leaf)
}

fn search(cx: &mut Interpreter, map: ObjectId, key: ValueId) -> Outcome<Search> {
    let (comparator, is_sorted) =
        (memory::read_slot(cx, map, Slot::Function), cx.heap.object(map).flags.contains(ObjectFlags::SORTED));
    let is_compared =
        is_sorted && (cx.values.has_object(comparator) || cx.values.has_object(key) || comparator == ValueId::TOP);
    let Some(leaf) = cx.find_unique_leaf(key) else {
        if cx.values.has_object(key) {
            if is_sorted {
                equality::compare(cx, comparator, key, key)?
            } else {
                equality::call_hash(cx, key)?
            };
        }
        return Ok(Search::Unknown);
    };
    if !is_compared && let Some(canonical) = find_canonical_key(cx, map, leaf) {
        let (index, value) = (get_index(cx, map).get(&canonical).cloned().unwrap_or_default(), canonical);
        let entry = index.into_iter().find(|&entry| {
            let other = memory::read_slot(cx, map, get_key_slot(entry));
            cx.values.has_object(value)
                || cx.find_unique_leaf(other).is_none_or(|it| find_canonical_key(cx, map, it).is_some())
        });
        return Ok(entry.map_or(Search::Missing(canonical), Search::Found));
    }
    if !cx.values.has_object(leaf) && !is_compared {
        return Ok(Search::Unknown);
    }
    let hash = if is_compared {
        equality::compare(cx, comparator, leaf, leaf).map(|_| ValueId::TOP)?
    } else {
        equality::call_hash(cx, leaf)?
    };
    let bucket = cx.find_unique_int(hash).map_or(ValueId::TOP, |hash| cx.values.add_int(hash));
    let candidates = get_index(cx, map).get(&bucket).cloned().unwrap_or_default();
    if candidates.len() > LIMITS.compared_key_count {
        return Ok(Search::Unknown);
    }
    for entry in candidates {
        let other = memory::read_slot(cx, map, get_key_slot(entry));
        let differs = if is_compared {
            equality::compare(cx, comparator, leaf, other)?
        } else {
            equality::call_equals(cx, leaf, other)?
        };
        match paths::get_truth(cx, differs).map(|truth| truth != is_compared) {
            Some(true) => return Ok(Search::Found(entry)),
            Some(false) => {}
            None => return Ok(Search::Unknown),
        }
    }
    Ok(Search::Missing(bucket))
}

/// The value for a key, or `ABSENT`.
pub fn get(cx: &mut Interpreter, map: ValueId, key: ValueId) -> Outcome {
    let value = items::with_objects(cx, map, |cx, object| {
        if cx.heap.object(object).is_keyed() {
            let search = search(cx, object, key)?;
            cx.heap.mark_observed(object);
            return Ok(read_value(cx, object, &search));
        }
        let values = create_view(cx, cx.heap.object(object).value, ObjectKind::ValueView);
        let value = items::list_items(cx, values)?.join(cx);
        Ok(cx.values.join(value, ValueId::ABSENT))
    })?;
    // An unknown value may stand for an absent one.
    let is_unknown = !cx.values.has_object(map) || cx.find_unique_object(map).is_none();
    let value = if is_unknown { cx.values.join(value, ValueId::ABSENT) } else { value };
    Ok(if cx.values.has_object(key) { value } else { memory::select_by_key(cx, value, key) })
}

fn read_value(cx: &mut Interpreter, map: ObjectId, search: &Search) -> ValueId {
    let mut value = match *search {
        Search::Found(entry) => memory::read_slot(cx, map, get_value_slot(entry)),
        Search::Missing(_) => ValueId::ABSENT,
        Search::Unknown => {
            let values: Vec<ValueId> =
                (0..count_entries(cx, map)).map(|it| memory::read_slot(cx, map, get_value_slot(it))).collect();
            cx.budget.spend(values.len());
            cx.values.join_all(values.into_iter().chain([ValueId::ABSENT]))
        }
    };
    let object = cx.heap.object(map);
    if value == ValueId::ABSENT && object.origin.is_some() && !object.flags.contains(ObjectFlags::IMMUTABLE) {
        memory::read_slot(cx, map, Slot::Length);
        value = cx.values.assume(value);
    }
    let others = memory::read_slot(cx, map, Slot::Items);
    cx.values.join(value, others)
}

pub fn replace_absent(cx: &mut Interpreter, value: ValueId, default: ValueId) -> ValueId {
    if cx.values.list_leaves(value).iter().all(|leaf| leaf.value != ValueId::ABSENT) {
        return value;
    }
    let replaced = cx.map_leaves(value, |_, leaf| if leaf == ValueId::ABSENT { default } else { leaf });
    cx.values.add_taint(replaced, cx.values.taint(value))
}

pub fn test_presence(cx: &mut Interpreter, value: ValueId) -> ValueId {
    operators::test(cx, &[value], |_, leaves| Some(leaves[0] != ValueId::ABSENT))
}

/// Sets the value of a key, or removes the key if `value` is `ABSENT`. Returns the previous value or `ABSENT`.
pub fn put(cx: &mut Interpreter, map: ValueId, key: ValueId, value: ValueId) -> Outcome {
    items::update_objects(cx, map, &[key, value], |cx, object| {
        let receiver = cx.heap.object(object).value;
        if cx.heap.object(object).is_keyed() {
            put_entry(cx, object, key, value)
        } else if value != ValueId::ABSENT && dispatch::find_override(cx, receiver, name!("put"), 2).is_some() {
            dispatch::call_by_name(cx, receiver, name!("put"), &[key, value])
        } else {
            let old = items::join_items(cx, object);
            [key, value]
                .into_iter()
                .filter(|_| value != ValueId::ABSENT)
                .for_each(|item| items::add_item(cx, object, item));
            Ok(cx.values.join(old, ValueId::ABSENT))
        }
    })
}

pub fn put_pairs(cx: &mut Interpreter, map: ValueId, keys_and_values: &[ValueId]) -> Outcome {
    for &[key, value] in keys_and_values.as_chunks().0 {
        put(cx, map, key, value)?;
    }
    Ok(map)
}

pub fn put_entry(cx: &mut Interpreter, map: ObjectId, key: ValueId, value: ValueId) -> Outcome {
    let search = search(cx, map, key)?;
    // The join of all values is costly, and the result of a `put` with an unknown key is hardly ever used.
    let is_large = matches!(search, Search::Unknown) && count_entries(cx, map) as usize > LIMITS.compared_key_count;
    let old = if is_large { cx.values.join(ValueId::TOP, ValueId::ABSENT) } else { read_value(cx, map, &search) };
    write_value(cx, map, search, key, value);
    Ok(old)
}

/// The same for a write that another summary has evaluated, so that no code may run.
pub fn replace_without_calls(cx: &mut Interpreter, map: ObjectId, key: ValueId, value: ValueId) {
    let canonical = cx.find_unique_leaf(key).and_then(|leaf| find_canonical_key(cx, map, leaf));
    let search = canonical.map_or(Search::Unknown, |it| {
        get_index(cx, map).get(&it).map_or(Search::Missing(it), |it| Search::Found(it[0]))
    });
    write_value(cx, map, search, key, value);
}

fn write_value(cx: &mut Interpreter, map: ObjectId, search: Search, key: ValueId, value: ValueId) {
    let entry = match search {
        Search::Found(entry) => entry,
        Search::Missing(_) if value == ValueId::ABSENT => return,
        Search::Missing(indexed_by) => {
            let entry = count_entries(cx, map);
            get_index(cx, map).entry(indexed_by).or_default().push(entry);
            let object = cx.heap.object_mut(map);
            let slots = [
                (get_index_slot(entry), indexed_by),
                (get_key_slot(entry), key),
                (get_value_slot(entry), ValueId::ABSENT),
            ];
            slots.into_iter().for_each(|(slot, value)| object.set(slot, value));
            entry
        }
        Search::Unknown => {
            memory::add_to_slot(cx, map, Slot::Length, ValueId::TOP);
            memory::add_to_slot(cx, map, Slot::Items, value);
            return if value != ValueId::ABSENT {
                memory::add_to_slot(cx, map, Slot::Keys, key)
            };
        }
    };
    let (old, length) = (memory::read_slot(cx, map, get_value_slot(entry)), memory::read_slot(cx, map, Slot::Length));
    let [was_present, is_present] = [old, value].map(|value| {
        let is_present = test_presence(cx, value);
        paths::get_truth(cx, is_present)
    });
    let length = match was_present.zip(is_present) {
        Some((before, after)) => operators::add_ints(cx, length, i64::from(after) - i64::from(before)),
        None => cx.values.join(length, ValueId::TOP),
    };
    // The key that the entry was created with may be another that equals this one, with another taint.
    let value = if value == ValueId::ABSENT { value } else { cx.values.add_control_taint(value, key) };
    memory::write_slot(cx, map, get_value_slot(entry), value);
    memory::write_slot(cx, map, Slot::Length, length);
}

pub fn clear(cx: &mut Interpreter, map: ObjectId) {
    (0..count_entries(cx, map)).for_each(|entry| memory::write_slot(cx, map, get_value_slot(entry), ValueId::ABSENT));
    for (slot, value) in [(Slot::Items, ValueId::BOTTOM), (Slot::Keys, ValueId::BOTTOM), (Slot::Length, ValueId::ZERO)]
    {
        memory::write_slot(cx, map, slot, value);
    }
}

/// The keys and the values of a map, pairwise in the order of iteration.
pub fn list_entries(cx: &mut Interpreter, map: ObjectId) -> Outcome<(Items, Items)> {
    let length = memory::observe_slot(cx, map, Slot::Length);
    let (mut entries, mut is_exact) = (Vec::new(), cx.find_unique_int(length).is_some());
    for entry in 0..count_entries(cx, map) {
        let value = memory::read_slot(cx, map, get_value_slot(entry));
        let is_present = test_presence(cx, value);
        let is_present = paths::get_truth(cx, is_present);
        is_exact &= is_present.is_some();
        if is_present != Some(false) {
            entries.push((
                memory::read_slot(cx, map, get_key_slot(entry)),
                cx.values.filter(value, |_, leaf| leaf != ValueId::ABSENT),
            ));
        }
    }
    let others = (memory::read_slot(cx, map, Slot::Keys), memory::read_slot(cx, map, Slot::Items));
    if !is_exact && others.0 != ValueId::BOTTOM {
        entries.push((others.0, cx.values.filter(others.1, |_, leaf| leaf != ValueId::ABSENT)));
    }
    let flags = cx.heap.object(map).flags;
    if is_exact && flags.contains(ObjectFlags::SORTED) {
        let comparator = memory::read_slot(cx, map, Slot::Function);
        let keys = items::sort(cx, Items::exact(entries.iter().map(|entry| entry.0).collect()), comparator)?;
        let positions: rustc_hash::FxHashMap<ValueId, usize> = keys.values.iter().copied().zip(0..).collect();
        entries.sort_by_key(|entry| positions[&entry.0]);
        is_exact = keys.is_exact;
    } else if flags.contains(ObjectFlags::HASH_ORDERED) {
        sort_by_bucket(cx, &mut entries);
    }
    let (keys, values) = entries.into_iter().unzip();
    let taint = cx.values.taint(length);
    Ok((Items { values: keys, is_exact, taint }, Items { values, is_exact, taint }))
}

/// The order of a `HashMap` with the default capacity, for keys whose hash codes are specified.
fn sort_by_bucket(cx: &Interpreter, entries: &mut [(ValueId, ValueId)]) {
    let capacity = (entries.len() * 4).div_ceil(3).next_power_of_two().max(16) as u32;
    entries.sort_by_cached_key(|&(key, _)| {
        let hash = cx
            .values
            .as_string(key)
            .map(|text| strings::compute_hash(text))
            .or(cx.values.as_int(key).map(|it| it as i32));
        hash.map(|hash| (hash as u32 ^ (hash as u32 >> 16)) % capacity)
    });
}

pub fn create_view(cx: &mut Interpreter, map: ValueId, kind: ObjectKind) -> ValueId {
    let class =
        cx.find_platform_class(if kind == ObjectKind::ValueView { "java.util.Collection" } else { "java.util.Set" });
    let view = memory::allocate(cx, class, kind);
    cx.heap.object_mut(view).set(Slot::Source, map);
    cx.heap.object(view).value
}

pub fn list_view_items(cx: &mut Interpreter, view: ObjectId) -> Outcome<Items> {
    let (kind, source) = (cx.heap.object(view).kind, memory::read_slot(cx, view, Slot::Source));
    let (keys, values) = match cx.find_unique_object(source) {
        Some(map) if cx.heap.object(map).container == Some(ContainerKind::Map) => list_entries(cx, map)?,
        _ if cx
            .find_unique_leaf(source)
            .is_some_and(|it| dispatch::find_override(cx, it, name!("entrySet"), 0).is_some()) =>
        {
            let entries = dispatch::call_by_name(cx, source, name!("entrySet"), &[])?;
            let mut items = items::list_items(cx, entries)?;
            for item in items.values.iter_mut().filter(|_| kind != ObjectKind::EntryView) {
                *item = dispatch::call_by_name(
                    cx,
                    *item,
                    if kind == ObjectKind::KeyView { name!("getKey") } else { name!("getValue") },
                    &[],
                )?;
            }
            return Ok(items);
        }
        _ => {
            let items = items::list_items(cx, source)?;
            let items = Items {
                taint: items.taint,
                is_exact: items.is_exact && items.values.is_empty(),
                ..Items::inexact(items.join(cx))
            };
            (items.clone(), items)
        }
    };
    if kind != ObjectKind::EntryView {
        return Ok(if kind == ObjectKind::KeyView { keys } else { values });
    }
    let class = cx.find_platform_class("java.util.Map$Entry");
    let create_entry = |(&key, value)| {
        let entry = memory::allocate(cx, class, ObjectKind::Library);
        let slots = [(Slot::Named(name!("key")), key), (Slot::Named(name!("value")), value), (Slot::Owner, source)];
        cx.heap.object_mut(entry).named_slots.extend(slots);
        cx.heap.object(entry).value
    };
    Ok(Items { values: keys.values.iter().zip(values.values).map(create_entry).collect(), ..keys })
}
