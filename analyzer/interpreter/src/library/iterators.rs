//! Iterators, each over a copy of the items that its source had when it was created.

use super::items::{self, Items};
use super::{Invocation, lists};
use crate::domain::{ContainerKind, ObjectId, ObjectKind, Slot, ValueId};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::LIMITS;
use crate::transfer::{dispatch, exceptions, memory, operators, paths};
use clinit_ir::{Name, Operator, name};

pub fn create(cx: &mut Interpreter, source: ValueId, call: &Invocation) -> Outcome {
    let items = items::list_items(cx, source)?;
    let iterator = super::create_result(cx, call, &[]);
    cx.heap.object_mut(iterator).container = Some(ContainerKind::List);
    lists::set_elements(cx, iterator, items);
    cx.heap.object_mut(iterator).named_slots.extend([(get_index_slot(), ValueId::ZERO), (Slot::Owner, source)]);
    Ok(cx.heap.object(iterator).value)
}

fn get_index_slot() -> Slot {
    Slot::Named(name!("index"))
}

/// The position of an iterator and its number of items, unless it iterates over unknown ones.
fn find_position(cx: &mut Interpreter, iterator: ObjectId) -> Option<(ValueId, ValueId)> {
    let length = memory::read_slot(cx, iterator, Slot::Length);
    cx.find_unique_int(length)?;
    Some((memory::observe_slot(cx, iterator, get_index_slot()), length))
        .filter(|position| position.0 != ValueId::BOTTOM)
}

pub fn has_next(cx: &mut Interpreter, iterator: ValueId) -> Outcome {
    items::with_objects(cx, iterator, |cx, object| match find_position(cx, object) {
        Some((index, length)) => operators::compute(cx, Operator::Less, &[index, length]),
        None => {
            let size = items::get_size(cx, cx.heap.object(object).value)?;
            Ok(if size == ValueId::ZERO { size } else { cx.values.add_control_taint(ValueId::TOP, size) })
        }
    })
}

pub fn take_next(cx: &mut Interpreter, iterator: ValueId) -> Outcome {
    items::with_objects(cx, iterator, |cx, object| {
        let position = find_position(cx, object);
        let known = position.and_then(|(index, length)| cx.find_unique_int(index).zip(cx.find_unique_int(length)));
        let item = match known {
            Some((index, length)) if index >= length => {
                return exceptions::raise(cx, "java.util.NoSuchElementException");
            }
            Some((index, _)) => memory::read_slot(cx, object, Slot::Element(index as u32)),
            None => {
                cx.record_may_throw();
                Some(items::list_object_items(cx, object)?.join(cx))
                    .filter(|&it| it != ValueId::BOTTOM)
                    .unwrap_or(ValueId::TOP)
            }
        };
        if let Some((index, _)) = position {
            let next = operators::add_ints(cx, index, 1);
            memory::write_slot(cx, object, get_index_slot(), next);
        }
        Ok(item)
    })
}

/// The items of an `Iterable`, iterator or list that the program implements, by calling its methods.
pub fn list_program_items(cx: &mut Interpreter, object: ObjectId) -> Outcome<Option<Items>> {
    let (value, kind, class) =
        (cx.heap.object(object).value, cx.heap.object(object).kind, cx.heap.object(object).class);
    let is_lambda = matches!(kind, ObjectKind::Function { .. });
    let mut defines = |name: Name, argument_count| dispatch::find_override(cx, value, name, argument_count).is_some();
    let items = if defines(name!("hasNext"), 0) {
        drain(cx, value, name!("hasNext"), name!("next"))?
    } else if defines(name!("hasMoreElements"), 0) {
        drain(cx, value, name!("hasMoreElements"), name!("nextElement"))?
    } else if defines(name!("iterator"), 0) || (is_lambda && class == cx.find_platform_class("java.lang.Iterable")) {
        let mut items = Items::inexact(ValueId::TOP);
        super::enter_model(cx, |cx| {
            let iterator = dispatch::call_by_name(cx, value, name!("iterator"), &[])?;
            items = if iterator == value { Items::inexact(ValueId::TOP) } else { items::list_items(cx, iterator)? };
            Ok(iterator)
        })?;
        items
    } else if dispatch::find_override(cx, value, name!("size"), 0).is_some()
        && dispatch::find_override(cx, value, name!("get"), 1).is_some()
    {
        let size = dispatch::call_by_name(cx, value, name!("size"), &[])?;
        let indexes = super::streams::create_range(cx, ValueId::ZERO, size);
        let indexes = items::list_items(cx, indexes)?;
        super::streams::map(cx, indexes, |cx, index| dispatch::call_by_name(cx, value, name!("get"), &[index]))?
    } else {
        return Ok(None);
    };
    Ok(Some(items))
}

fn drain(cx: &mut Interpreter, iterator: ValueId, test: Name, next: Name) -> Outcome<Items> {
    let (first_step, mut items) = (cx.budget.steps, Items::exact(Vec::new()));
    loop {
        let has_next = dispatch::call_by_name(cx, iterator, test, &[])?;
        match paths::get_truth(cx, has_next).filter(|_| cx.budget.steps - first_step <= LIMITS.computing_loop_steps) {
            Some(true) => items.values.push(dispatch::call_by_name(cx, iterator, next, &[])?),
            Some(false) => return Ok(items),
            None => {
                let rest = paths::run_repeatedly(cx, |cx| dispatch::call_by_name(cx, iterator, next, &[]))?;
                items.append(cx, Items::inexact(rest));
                return Ok(items);
            }
        }
    }
}
