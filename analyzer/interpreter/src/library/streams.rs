//! Streams: chains of stages that run when their items are asked for.

use super::items::{self, Items};
use super::{classes, threads};
use crate::domain::{ObjectId, ObjectKind, Slot, StreamStage, ValueId};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::LIMITS;
use crate::transfer::{dispatch, memory, paths};
use clinit_ir::{ensure_stack, name};

pub fn add_stage(cx: &mut Interpreter, stage: StreamStage, source: ValueId, operand: ValueId) -> ValueId {
    let stream = memory::allocate(cx, None, ObjectKind::Stream(stage));
    cx.heap.object_mut(stream).named_slots.extend([(Slot::Source, source), (Slot::Function, operand)]);
    cx.heap.object(stream).value
}

pub fn add_named_stage(cx: &mut Interpreter, source: ValueId, stage_name: &str, operand: ValueId) -> ValueId {
    let stage = match stage_name {
        "take_while" => StreamStage::TakeWhile,
        "drop_while" => StreamStage::DropWhile,
        "limit" => StreamStage::Limit,
        "skip" => StreamStage::Skip,
        "distinct" => StreamStage::Distinct,
        "sorted" => StreamStage::Sorted,
        "iterate" => StreamStage::Iterate,
        "generate" => StreamStage::Generate,
        "providers" => StreamStage::Providers,
        "provider_classes" => StreamStage::ProviderClasses,
        _ => StreamStage::Peek,
    };
    add_stage(cx, stage, source, operand)
}

/// The integers from `start` up to `end`.
pub fn create_range(cx: &mut Interpreter, start: ValueId, end: ValueId) -> ValueId {
    let range = cx.find_unique_int(start).zip(cx.find_unique_int(end));
    let mut items = match range.filter(|(start, end)| end.saturating_sub(*start) <= LIMITS.primitive_array_length) {
        Some((start, end)) => Items::exact((start..end).map(|number| cx.values.add_int(number)).collect()),
        None => Items::inexact(memory::derive_unknown(cx, &[start, end])),
    };
    items.taint = cx.values.join(cx.values.taint(start), cx.values.taint(end));
    items::create_list(cx, items)
}

/// The first item, or `null`.
pub fn find_first(cx: &mut Interpreter, stream: ValueId) -> Outcome {
    let items = evaluate_source(cx, stream, Some(1), true)?;
    let first = match items.values.first() {
        Some(&first) if items.is_exact => first,
        _ => {
            let item = items.join(cx);
            cx.values.join(item, ValueId::NULL)
        }
    };
    Ok(cx.values.add_taint(first, items.taint))
}

/// The items of a stream, of which the consumer needs at most `demand`.
pub fn evaluate(cx: &mut Interpreter, stream: ObjectId, demand: Option<usize>) -> Outcome<Items> {
    let mut stages = std::iter::successors(Some(stream), |&stage| {
        let source = memory::read_slot(cx, stage, Slot::Source);
        cx.find_unique_object(source)
            .filter(|&it| it < stage && matches!(cx.heap.object(it).kind, ObjectKind::Stream(_)))
    })
    .collect::<Vec<_>>()
    .into_iter()
    .map(|stage| cx.heap.object(stage).kind);
    let mode = stages.find(|kind| matches!(kind, ObjectKind::Stream(StreamStage::Parallel | StreamStage::Sequential)));
    if mode != Some(ObjectKind::Stream(StreamStage::Parallel)) {
        return evaluate_stage(cx, stream, demand);
    }
    let mut items = Items::inexact(ValueId::TOP);
    threads::run_and_wait(cx, |cx| {
        evaluate_stage(cx, stream, demand).map(|result| items = result).map(|()| ValueId::TOP)
    })?;
    Ok(items)
}

fn evaluate_source(cx: &mut Interpreter, source: ValueId, demand: Option<usize>, is_terminal: bool) -> Outcome<Items> {
    let mut items =
        match cx.find_unique_object(source).filter(|&it| matches!(cx.heap.object(it).kind, ObjectKind::Stream(_))) {
            Some(stream) if is_terminal => evaluate(cx, stream, demand)?,
            Some(stream) => ensure_stack(|| evaluate_stage(cx, stream, demand))?,
            None => {
                let mut items = Items::inexact(ValueId::TOP);
                super::enter_model(cx, |cx| {
                    items::list_items(cx, source).map(|result| items = result).map(|()| ValueId::TOP)
                })?;
                items
            }
        };
    if let Some(demand) = demand.filter(|&demand| items.is_exact || demand == 0) {
        items.values.truncate(demand);
    }
    Ok(items)
}

fn evaluate_stage(cx: &mut Interpreter, stream: ObjectId, demand: Option<usize>) -> Outcome<Items> {
    if cx.budget.is_speculation_limit_exceeded() {
        return Err(crate::interpreter::Interrupt::StepLimitExceeded);
    }
    cx.budget.spend(2);
    let ObjectKind::Stream(stage) = cx.heap.object(stream).kind else { return items::list_object_items(cx, stream) };
    let (source, operand) =
        (memory::read_slot(cx, stream, Slot::Source), memory::read_slot(cx, stream, Slot::Function));
    let count = cx.find_unique_int(operand).and_then(|count| usize::try_from(count).ok());
    let source_demand = match stage {
        StreamStage::Iterate | StreamStage::Generate => {
            return generate(cx, stream, stage == StreamStage::Iterate, demand);
        }
        StreamStage::Providers | StreamStage::ProviderClasses => {
            return classes::list_providers(cx, source, stage == StreamStage::Providers);
        }
        StreamStage::Map | StreamStage::Peek | StreamStage::Parallel | StreamStage::Sequential => demand,
        StreamStage::Limit => count.map(|count| demand.map_or(count, |demand| demand.min(count))),
        StreamStage::Skip => demand.zip(count).map(|(demand, count)| demand + count),
        _ => None,
    };
    let mut items = evaluate_source(cx, source, source_demand, false)?;
    let apply = |cx: &mut Interpreter, item| dispatch::call_function(cx, operand, &[item]);
    match stage {
        StreamStage::Map => map(cx, items, apply),
        StreamStage::Peek if operand != ValueId::BOTTOM => map(cx, items, |cx, item| apply(cx, item).map(|_| item)),
        StreamStage::Filter if operand != ValueId::BOTTOM => filter(cx, items, operand, true, demand),
        StreamStage::FlatMap => {
            let nested = map(cx, items, apply)?;
            let mut flattened = Items { values: Vec::new(), ..nested };
            for inner in nested.values {
                let inner = items::list_items(cx, inner)?;
                flattened.append(cx, inner);
            }
            Ok(flattened)
        }
        StreamStage::TakeWhile | StreamStage::DropWhile => {
            let is_taken = stage == StreamStage::TakeWhile;
            for index in 0..items.values.len() {
                let holds = apply(cx, items.values[index])?;
                match paths::get_truth(cx, holds).filter(|_| items.is_exact) {
                    Some(true) => {}
                    Some(false) => {
                        items.values =
                            if is_taken { items.values[..index].to_vec() } else { items.values.split_off(index) };
                        return Ok(items);
                    }
                    None => items.is_exact = false,
                }
            }
            items.values.retain(|_| is_taken || !items.is_exact);
            Ok(items)
        }
        StreamStage::Limit | StreamStage::Skip => {
            items.is_exact &= count.is_some();
            items.taint = cx.values.join(items.taint, cx.values.taint(operand));
            let skipped = count.filter(|_| stage == StreamStage::Skip && items.is_exact).unwrap_or(0);
            items.values.drain(..skipped.min(items.values.len()));
            Ok(items)
        }
        StreamStage::Distinct => {
            let set = items::create_object(cx, "java.util.LinkedHashSet");
            items::for_each(cx, &items, |cx, item| items::add(cx, set, item))?;
            Ok(Items { taint: items.taint, ..items::list_items(cx, set)? })
        }
        StreamStage::Sorted => items::sort(cx, items, operand),
        _ => Ok(items),
    }
}

pub fn map<'a>(
    cx: &mut Interpreter<'a>,
    items: Items,
    mut function: impl FnMut(&mut Interpreter<'a>, ValueId) -> Outcome,
) -> Outcome<Items> {
    let mut results = Items { values: Vec::new(), ..items };
    let conditional_depth = cx.context.conditional_depth;
    items::for_each(cx, &items, |cx, item| {
        results.is_exact &= cx.context.conditional_depth == conditional_depth;
        results.values.push(function(cx, item)?);
        Ok(ValueId::BOTTOM)
    })?;
    Ok(results)
}

/// The items for which `predicate` gives `expected`, as far as `demand`.
pub fn filter(
    cx: &mut Interpreter,
    items: Items,
    predicate: ValueId,
    expected: bool,
    demand: Option<usize>,
) -> Outcome<Items> {
    let mut kept = Items { values: Vec::new(), ..items };
    let conditional_depth = cx.context.conditional_depth;
    items::for_each(cx, &items, |cx, item| {
        if !(kept.is_exact && demand.is_some_and(|demand| kept.values.len() >= demand)) {
            let holds = dispatch::call_function(cx, predicate, &[item])?;
            let truth = paths::get_truth(cx, holds);
            kept.is_exact &= truth.is_some() && cx.context.conditional_depth == conditional_depth;
            kept.values.extend((truth != Some(!expected)).then_some(item));
            let selection = cx.values.add_control_taint(ValueId::TOP, holds);
            kept.taint = cx.values.join(kept.taint, cx.values.taint(selection));
        }
        Ok(ValueId::BOTTOM)
    })?;
    Ok(kept)
}

/// `Stream.iterate`, whose test is in a named slot if it has one, and `Stream.generate`.
fn generate(cx: &mut Interpreter, stream: ObjectId, is_iterated: bool, demand: Option<usize>) -> Outcome<Items> {
    let [mut item, function, test] =
        [Slot::Source, Slot::Function, Slot::Named(name!("test"))].map(|it| memory::read_slot(cx, stream, it));
    let (first_step, mut items) = (cx.budget.steps, Items::exact(Vec::new()));
    while (demand.is_some() || test != ValueId::BOTTOM) && cx.budget.steps - first_step <= LIMITS.computing_loop_steps {
        if demand.is_some_and(|demand| items.values.len() >= demand) {
            return Ok(items);
        }
        if !is_iterated || !items.values.is_empty() {
            item = dispatch::call_function(cx, function, &[item])?;
        }
        let holds = if test == ValueId::BOTTOM { ValueId::ONE } else { dispatch::call_function(cx, test, &[item])? };
        match paths::get_truth(cx, holds) {
            Some(true) => items.values.push(item),
            Some(false) => return Ok(items),
            None => break,
        }
    }
    let cell = memory::allocate(cx, None, ObjectKind::Library);
    memory::write_slot(cx, cell, Slot::Items, item);
    paths::run_repeatedly(cx, |cx| {
        let previous = memory::observe_slot(cx, cell, Slot::Items);
        let next = dispatch::call_function(cx, function, &[previous])?;
        memory::write_slot(cx, cell, Slot::Items, next);
        Ok(next)
    })?;
    let rest = Items::inexact(memory::read_slot(cx, cell, Slot::Items));
    items.append(cx, rest);
    Ok(items)
}
