//! Work on other threads, futures, and waiting for them. A task is evaluated at the point where it is started.

use super::Invocation;
use crate::domain::{ObjectId, ObjectKind, Slot, ValueId};
use crate::interpreter::{Interpreter, Outcome};
use crate::summary::{EventKind, TaskId};
use crate::transfer::{dispatch, exceptions, memory, operators, paths, types};
use clinit_ir::name;
use rustc_hash::FxHashSet;

const COMPLETION_EXCEPTION: &str = "java.util.concurrent.CompletionException";

fn run_on_new_thread<'a>(
    cx: &mut Interpreter<'a>,
    work: impl FnOnce(&mut Interpreter<'a>) -> Outcome,
) -> Outcome<(TaskId, Result<ValueId, ValueId>)> {
    let task = TaskId(cx.tasks.count);
    cx.tasks.count += 1;
    cx.record_event(EventKind::TaskSpawn(task));
    let result = exceptions::catch_all(cx, |cx| {
        cx.context.task = Some(task);
        work(cx)
    });
    Ok((task, result?))
}

/// Returns a future that holds the result.
pub fn spawn<'a>(
    cx: &mut Interpreter<'a>,
    call: &Invocation,
    executor: ValueId,
    work: impl FnOnce(&mut Interpreter<'a>) -> Outcome,
) -> Outcome {
    // An executor of the program's own, such as `Runnable::run`, need not use another thread.
    let is_direct = cx.get_points_to_set(executor).into_iter().any(|object| types::is_program_object(cx, object));
    let future = super::create_result(cx, call, &[]);
    run_into(cx, future, !is_direct, work)
}

fn run_into<'a>(
    cx: &mut Interpreter<'a>,
    future: ObjectId,
    is_async: bool,
    work: impl FnOnce(&mut Interpreter<'a>) -> Outcome,
) -> Outcome {
    let result = if is_async {
        let (task, result) = run_on_new_thread(cx, work)?;
        cx.tasks.by_object.entry(future).or_default().push((task, u32::MAX));
        result
    } else {
        exceptions::catch_all(cx, work)?
    };
    let (value, failure) = match result {
        Ok(value) => (value, ValueId::NULL),
        Err(exception) => (ValueId::NULL, wrap_failure(cx, exception, COMPLETION_EXCEPTION)),
    };
    complete(cx, cx.heap.object(future).value, value, failure)
}

/// An exception of this class whose cause is the one that `failure` stands for.
fn wrap_failure(cx: &mut Interpreter, failure: ValueId, class_name: &str) -> ValueId {
    let wrapper_class = cx.find_platform_class(COMPLETION_EXCEPTION);
    let wrapper = cx.find_unique_object(failure).filter(|&object| cx.heap.object(object).class == wrapper_class);
    let cause = wrapper.map_or(failure, |wrapper| memory::read_slot(cx, wrapper, Slot::Named(name!("cause"))));
    let exception = exceptions::create(cx, class_name);
    cx.get_points_to_set(exception)
        .into_iter()
        .for_each(|object| memory::write_slot(cx, object, Slot::Named(name!("cause")), cause));
    exception
}

/// The value and the failure of a future, or `None` if it is known to be incomplete.
fn find_outcome(cx: &mut Interpreter, future: ValueId) -> Option<(ValueId, ValueId)> {
    let Some(object) = cx.find_unique_object(future) else {
        let value = cx.map_leaves(future, |cx, leaf| match cx.values.as_object(leaf) {
            Some(_) => find_outcome(cx, leaf).map_or(ValueId::TOP, |outcome| outcome.0),
            None => cx.values.add_taint(ValueId::TOP, cx.values.taint(leaf)),
        });
        return Some((value, ValueId::NULL));
    };
    let [value, failure] =
        [name!("value"), name!("failure")].map(|slot| memory::observe_slot(cx, object, Slot::Named(slot)));
    if value != ValueId::BOTTOM {
        return Some((value, if failure == ValueId::BOTTOM { ValueId::NULL } else { failure }));
    }
    let contents = memory::read_slot(cx, object, Slot::Items);
    (contents != ValueId::BOTTOM).then(|| (cx.values.join(contents, ValueId::TOP), ValueId::NULL))
}

/// Completes a future unless it is complete, and runs the stages that wait for it.
pub fn complete(cx: &mut Interpreter, future: ValueId, value: ValueId, failure: ValueId) -> Outcome {
    super::items::update_objects(cx, future, &[value], |cx, object| {
        let slot = Slot::Named(name!("value"));
        if memory::read_slot(cx, object, slot) != ValueId::BOTTOM {
            if cx.heap.object(object).origin.is_some() || !cx.context.point.path_flags.is_empty() {
                memory::add_to_slot(cx, object, slot, value);
            }
            return Ok(future);
        }
        memory::write_slot(cx, object, slot, value);
        memory::write_slot(cx, object, Slot::Named(name!("failure")), failure);
        let dependents = memory::read_slot(cx, object, Slot::Function);
        memory::write_slot(cx, object, Slot::Function, ValueId::BOTTOM);
        for dependent in cx.get_points_to_set(dependents) {
            let function = memory::read_slot(cx, dependent, Slot::Source);
            memory::write_slot(cx, dependent, Slot::Source, ValueId::BOTTOM);
            super::enter_model(cx, |cx| {
                run_into(cx, dependent, false, |cx| dispatch::call_function(cx, function, &[value, failure]))
            })?;
        }
        Ok(future)
    })
}

/// A future of what `function` makes of the value and the failure of `source`.
pub fn add_dependent(
    cx: &mut Interpreter,
    call: &Invocation,
    source: ValueId,
    function: ValueId,
    executor: ValueId,
) -> Outcome {
    let future = super::create_result(cx, call, &[]);
    let sources = cx.get_points_to_set(source);
    let tasks = sources.iter().filter_map(|it| cx.tasks.by_object.get(it)).flatten().copied().collect();
    cx.tasks.by_object.insert(future, tasks);
    let Some((value, failure)) = find_outcome(cx, source) else {
        memory::write_slot(cx, future, Slot::Source, function);
        sources
            .into_iter()
            .for_each(|source| memory::add_to_slot(cx, source, Slot::Function, cx.heap.object(future).value));
        return Ok(cx.heap.object(future).value);
    };
    let is_direct = cx.get_points_to_set(executor).into_iter().any(|object| types::is_program_object(cx, object));
    let is_async = call.callee.name().ends_with("Async") && !is_direct;
    run_into(cx, future, is_async, |cx| dispatch::call_function(cx, function, &[value, failure]))
}

/// The value of a future, or its failure thrown as an exception of this class.
pub fn get_result(cx: &mut Interpreter, future: ValueId, class_name: &str) -> Outcome {
    let (value, failure) = find_outcome(cx, future).unwrap_or((ValueId::TOP, ValueId::NULL));
    cx.record_may_throw();
    let has_succeeded = operators::compare(cx, failure, ValueId::NULL, true);
    paths::branch(cx, has_succeeded, |cx, has_succeeded| {
        if has_succeeded || !cx.exceptions.has_recovering_handler() {
            return Ok(if has_succeeded { value } else { ValueId::TOP });
        }
        let exception = wrap_failure(cx, failure, class_name);
        Err(exceptions::throw(cx, exception))
    })
}

pub fn run_and_wait<'a>(cx: &mut Interpreter<'a>, work: impl FnOnce(&mut Interpreter<'a>) -> Outcome) -> Outcome {
    let (task, result) = run_on_new_thread(cx, work)?;
    cx.record_event(EventKind::TaskWait { task, end_event: u32::MAX, is_timed: false });
    result.map_err(|exception| exceptions::throw(cx, exception))
}

/// A wait on either value now waits for the tasks of the newest object among them, which is the future.
pub fn link(cx: &mut Interpreter, first: ValueId, second: ValueId) -> ValueId {
    let objects: Vec<ObjectId> = cx.get_points_to_set(first).into_iter().chain(cx.get_points_to_set(second)).collect();
    let newest = objects.iter().max().and_then(|object| cx.tasks.by_object.get(object)).cloned().unwrap_or_default();
    for object in objects {
        let tasks = cx.tasks.by_object.entry(object).or_default();
        if !tasks.ends_with(&newest) {
            tasks.extend(&newest);
        }
    }
    first
}

/// The current task releases those who wait on the object.
pub fn signal(cx: &mut Interpreter, signalled: ValueId) -> ValueId {
    if let Some(task) = cx.context.task {
        let event_count = cx.log.events.len() as u32;
        cx.get_points_to_set(signalled)
            .into_iter()
            .for_each(|it| cx.tasks.by_object.entry(it).or_default().push((task, event_count)));
    }
    signalled
}

pub fn wait(cx: &mut Interpreter, awaited: ValueId, is_timed: bool) -> ValueId {
    cx.record_may_throw();
    let (mut worklist, mut visited) = (cx.get_points_to_set(awaited), FxHashSet::default());
    while let Some(object) = worklist.pop().filter(|_| cx.tasks.count > 0) {
        if !visited.insert(object) {
            continue;
        }
        for (task, end_event) in cx.tasks.by_object.get(&object).cloned().unwrap_or_default() {
            if Some(task) != cx.context.task {
                cx.record_event(EventKind::TaskWait { task, end_event, is_timed });
            }
        }
        // A future made from others is done when they are.
        if cx.heap.object(object).kind == ObjectKind::Library {
            worklist.extend(cx.get_points_to_set(cx.heap.object(object).get(Slot::Items).unwrap_or_default()));
        }
    }
    awaited
}
