//! Over-approximates a call that is not inlined: it may retain or call any argument, and triggers all that its code can.

use super::calls::CallTarget;
use super::{dispatch, imports, locks, memory, paths, statics};
use crate::domain::{ObjectKind, PathFlags, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::summary::{EventKind, FallbackCall, SummaryKey};
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, MethodId, Type};
use rustc_hash::FxHashSet;

pub fn apply(cx: &mut Interpreter, target: CallTarget) -> Outcome {
    let has_receiver = target.body == 0 && !cx.methods.get_info(target.method).flags.contains(AccessFlags::STATIC);
    let is_abnormal = cx.context.point.path_flags.is_abnormal();
    let receiver =
        target.arguments.first().filter(|_| has_receiver && !is_abnormal).and_then(|&it| cx.find_unique_object(it));
    let receiver = receiver
        .map(|object| cx.heap.object(object))
        .filter(|it| it.kind == ObjectKind::Instance)
        .and_then(|it| it.class);
    let key = SummaryKey::Fallback { method: target.method, body: target.body, receiver };
    let function = target.function.map(|function| cx.heap.object(function).value);
    let arguments: Box<[ValueId]> = target.arguments.iter().copied().chain(function).collect();

    let outer = cx.context;
    cx.context.point.path_flags |= PathFlags::APPROXIMATED;
    locks::record_use_under_locks(cx, key);
    cx.record_event(EventKind::SharedCall(key));
    cx.exceptions.unknown_operation_count += 1;
    let (point, count) = (cx.retain_program_point(), cx.calls.fallback_calls.len() as u32);
    let index = *cx.calls.fallback_indexes.entry((key, point.path_flags)).or_insert(count);
    cx.calls.fallback_calls.extend((index == count).then_some(FallbackCall { key, retained: ValueId::BOTTOM, point }));
    arguments.iter().for_each(|&argument| retain(cx, index, argument));
    let result = cx.values.add(ValueNode::CallResult(index));
    memory::escape(cx, &arguments, result);
    if !is_abnormal {
        statics::havoc_statics(cx);
    }
    let is_callback_of_fallback = outer.point.path_flags.contains(PathFlags::APPROXIMATED) && target.body > 0;
    let called = if is_callback_of_fallback {
        Ok(())
    } else {
        call_arguments(cx, &key, &target.arguments[usize::from(has_receiver)..], result)
    };
    cx.context = outer;
    called.map(|()| result)
}

/// Whether the current call, of `method`, passes an input stream from the application to a dependency.
pub(super) fn is_parsing_call(cx: &Interpreter, method: MethodId) -> bool {
    let (classes, declarations) = (cx.program.classes(), cx.program.declarations());
    classes.origin(method.class) == ClassOrigin::Dependency
        && classes.origin(cx.context.class()).is_application()
        && declarations
            .signature(method)
            .parameters
            .iter()
            .filter_map(Type::class)
            .any(|it| is_input_class(cx.program, it))
}

pub fn is_input_class(program: &Program, class: ClassId) -> bool {
    ["java.io.InputStream", "java.io.Reader"].iter().any(|name| program.hierarchy().has_ancestor_named(class, name))
}

/// Calls the functions among `arguments`, and those methods of other objects that the callee calls on a parameter.
fn call_arguments(cx: &mut Interpreter, key: &SummaryKey, arguments: &[ValueId], result: ValueId) -> Outcome<()> {
    let ValueNode::CallResult(index) = cx.values.node(result) else { return Ok(()) };
    for object in arguments.iter().flat_map(|&argument| cx.get_points_to_set(argument)).collect::<Vec<_>>() {
        let (value, kind, class) =
            (cx.heap.object(object).value, cx.heap.object(object).kind, cx.heap.object(object).class);
        let mut callees: Vec<MethodId> = Vec::new();
        if let Some(class) =
            class.filter(|&class| kind == ObjectKind::Instance && may_request(cx) && has_supertype(cx, class))
        {
            callees.extend(imports::request(cx, key)?.iter().flat_map(|summary| &summary.parameter_calls));
            callees.retain(|callee| cx.program.hierarchy().is_subclass(class, callee.class));
        }
        let is_function = matches!(kind, ObjectKind::Function { .. })
            || class.is_some_and(|class| cx.program.declarations().header(class).flags.contains(AccessFlags::LOCAL));
        let mut returned = ValueId::BOTTOM;
        if is_function && callees.is_empty() {
            returned = paths::run_conditionally(cx, |cx| dispatch::call_function(cx, value, &[result; 4]))?;
        }
        for callee in callees {
            let parameter_count = cx.program.declarations().signature(callee).parameters.len();
            let operands: Vec<ValueId> =
                std::iter::once(value).chain(std::iter::repeat_n(result, parameter_count)).collect();
            let own = paths::run_conditionally(cx, |cx| {
                dispatch::call(cx, CallKind::Virtual, Callee::Method(callee), &operands)
            })?;
            returned = cx.values.join(returned, own);
        }
        retain(cx, index, returned);
    }
    Ok(())
}

/// Requests between fallback summaries would make every cycle of the call graph a cycle of requests.
fn may_request(cx: &Interpreter) -> bool {
    !matches!(cx.key, SummaryKey::Fallback { .. }) && !cx.context.point.path_flags.is_low_confidence()
}

fn has_supertype(cx: &Interpreter, class: ClassId) -> bool {
    !cx.program.classes().is_platform(class) && cx.program.hierarchy().ancestors(class).len() > 2
}

fn retain(cx: &mut Interpreter, call_index: u32, value: ValueId) {
    if !cx.values.is_untainted_scalar(value) {
        let retained = &mut cx.calls.fallback_calls[call_index as usize].retained;
        *retained = cx.values.join(*retained, value);
    }
}

/// Records that an unknown object holds `value`, where the heap scan can get to that object.
pub fn store_in_unknown_object(cx: &mut Interpreter, leaf: ValueId, value: ValueId) {
    match cx.values.node(leaf) {
        ValueNode::CallResult(index) => retain(cx, index, value),
        ValueNode::Parameter(_) if !cx.values.is_untainted_scalar(value) => {
            cx.calls.stored_in_parameters = cx.values.join(cx.calls.stored_in_parameters, value);
        }
        _ => {}
    }
}

/// The objects that the fallback call at `call_index` may return, as far as the summaries of its callees tell.
pub fn list_returned_objects(cx: &mut Interpreter, call_index: u32) -> Outcome {
    let FallbackCall { key, retained: mut objects, .. } = cx.calls.fallback_calls[call_index as usize];
    let (mut worklist, mut visited) = (vec![key], FxHashSet::default());
    while let Some(key) = worklist.pop().filter(|_| may_request(cx) && !cx.budget.is_speculation_limit_exceeded()) {
        let Some(summary) = visited.insert(key).then(|| imports::request(cx, &key)).transpose()?.flatten() else {
            continue;
        };
        cx.budget.spend(1);
        for leaf in summary.values.list_leaves(summary.return_value).into_iter().filter(|leaf| leaf.abnormal.is_empty())
        {
            match summary.values.node(leaf.value) {
                ValueNode::CallResult(index) => worklist.push(summary.fallback_calls[index as usize].key),
                ValueNode::Object(object) => {
                    let import = cx.imports.add(&summary, None);
                    let object = imports::import_object(cx, import, object);
                    objects = cx.values.join(objects, object);
                }
                _ => {}
            }
        }
    }
    Ok(cx.values.filter(objects, |values, leaf| values.has_object(leaf)))
}

/// The result of a virtual call on an unknown value that a fallback call or the caller supplies. It may retain the rest.
pub fn call_on_unknown_object(
    cx: &mut Interpreter,
    leaf: ValueId,
    callee: Callee,
    arguments: &[ValueId],
) -> Option<ValueId> {
    let node = cx.values.node(leaf);
    if let (ValueNode::Parameter(_), Callee::Method(method)) = (node, callee) {
        cx.calls.parameter_calls.insert(method);
    }
    if !matches!(node, ValueNode::Parameter(_) | ValueNode::CallResult(_)) {
        return None;
    }
    arguments.iter().for_each(|&argument| store_in_unknown_object(cx, leaf, argument));
    Some(leaf)
}
