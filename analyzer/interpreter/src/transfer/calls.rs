//! Selects how a call with a known target is evaluated: by a model, inline, from a memo, or by another summary.

use super::frame::Frame;
use super::{fallback, flow, locks, memory, sharing, speculation, subsumption};
use crate::domain::{ObjectId, PathFlags, ValueId};
use crate::interpreter::{Interpreter, Interrupt, Outcome};
use crate::library::{self, Invocation, hazards};
use crate::limits::{LIMITS, Limit};
use crate::state::Activation;
use crate::summary::{InlinedCall, SummaryKey};
use clinit_ir::{AccessFlags, Callee, MethodCode, MethodId, Type, ensure_stack, name};
use smallvec::SmallVec;

/// A recursion whose branches are all decided is taken to be infinite after this many calls with equal arguments.
const MAX_IDENTICAL_ACTIVATIONS: u32 = 256;
/// The enclosing calls of a method that are searched for one which subsumes a recursive call.
const COMPARED_ACTIVATION_COUNT: usize = 8;

/// A method or lambda with code, and the arguments for it.
#[derive(Clone, Copy)]
pub struct CallTarget<'a, 'c> {
    pub method: MethodId,
    pub body: u32,
    pub code: &'a MethodCode,
    pub arguments: &'c [ValueId],
    pub function: Option<ObjectId>,
    /// The call is statically bound.
    pub is_direct: bool,
}

pub fn load_code<'a>(cx: &mut Interpreter<'a>, method: MethodId) -> Option<&'a MethodCode> {
    let (code, is_first_use) = cx.methods.get_code(method);
    if is_first_use && is_in_root_nest(cx, method) {
        cx.budget.extend_limit(code.map_or(0, |code| code.instructions().count()));
    }
    code
}

pub fn is_in_root_nest(cx: &mut Interpreter, method: MethodId) -> bool {
    let root = cx.key.declaring_class();
    method.class == root || cx.methods.get_info(method).top_level_class == cx.program.hierarchy().top_level_class(root)
}

/// Runs a method. `arguments` start with the receiver, if it has one.
pub fn invoke(cx: &mut Interpreter, method: MethodId, arguments: &[ValueId], is_direct: bool) -> Outcome {
    let info = cx.methods.get_info(method);
    let code = if info.api.is_some() { None } else { load_code(cx, method) };
    if let Some(code) = code {
        return invoke_code(cx, CallTarget { method, body: 0, code, arguments, function: None, is_direct });
    }
    let invocation =
        Invocation::from_operands(Callee::Method(method), !info.flags.contains(AccessFlags::STATIC), arguments);
    if info.api.is_none() && !cx.program.classes().is_platform(method.class) {
        memory::escape(cx, arguments, ValueId::TOP);
        let unknown = cx.record_unanalyzed_call();
        return Ok(hazards::create_native_result(cx, method).unwrap_or(unknown));
    }
    // Code of the JDK's own packages can see the fields that the modelled constructor would assign.
    if method.name == name!("<init>")
        && !cx.program.classes().is_object(method.class)
        && cx.program.loader().source_class(method.class).is_some()
    {
        for object in cx.get_points_to_set(arguments[0]) {
            cx.heap.object_mut(object).flags |= crate::domain::ObjectFlags::ESCAPED;
            memory::write_slot(cx, object, crate::domain::Slot::Escaped, ValueId::TOP);
        }
    }
    match info.api {
        Some(api) => library::apply_api(cx, api, &invocation),
        None => library::apply_default_model(cx, &invocation),
    }
}

pub fn invoke_code<'a>(cx: &mut Interpreter<'a>, target: CallTarget<'a, '_>) -> Outcome {
    let mut arguments: SmallVec<ValueId, 6> = target.arguments.into();
    if let Some(result) = widen_recursive_call(cx, target, &mut arguments) {
        return Ok(result);
    }
    let target = CallTarget { arguments: &arguments, ..target };
    if matches!(cx.key, SummaryKey::CallSiteScan(_)) {
        return invoke_in_scan(cx, target);
    }
    if cx.context.point.path_flags.is_low_confidence() || matches!(cx.key, SummaryKey::Fallback { .. }) {
        return invoke_with_short_limit(cx, target);
    }
    if let Some(result) = sharing::try_shared_call(cx, target)? {
        return Ok(result);
    }
    let limit = if cx.budget.is_exhausted() {
        let (first_step, steps) = (cx.budget.steps, cx.budget.get_reserve_share());
        let result = try_inline(cx, target, steps, false);
        cx.budget.spend_reserve(cx.budget.steps - first_step);
        if let Some(result) = result? {
            return Ok(result);
        }
        Limit::Steps
    } else if target.body == 0 && fallback::is_parsing_call(cx, target.method) {
        if let Some(result) = try_inline(cx, target, LIMITS.parsing_call_steps, false)? {
            return Ok(result);
        }
        Limit::Steps
    } else if target.method.class != cx.context.class() && !cx.calls.is_depth_guarded {
        cx.calls.is_depth_guarded = true;
        let result = speculation::run_or_roll_back(cx, None, |cx| inline_memoized(cx, target));
        cx.calls.is_depth_guarded = false;
        if let Some(result) = result? {
            return Ok(result);
        }
        Limit::CallDepth
    } else {
        return inline_memoized(cx, target);
    };
    cx.record_exceeded_limit(limit);
    fallback::apply(cx, target)
}

fn try_inline<'a>(
    cx: &mut Interpreter<'a>,
    target: CallTarget<'a, '_>,
    steps: u64,
    is_short: bool,
) -> Outcome<Option<ValueId>> {
    if !cx.budget.allows_speculation(target.method, target.body, is_short) {
        return Ok(None);
    }
    let result = speculation::run_or_roll_back(cx, Some(steps), |cx| inline_memoized(cx, target))?;
    if result.is_none() {
        cx.budget.record_rollback(target.method, target.body, is_short);
    }
    Ok(result)
}

/// What such a call contributes is at most a note, or an over-approximation already, so only a short one is inlined.
fn invoke_with_short_limit<'a>(cx: &mut Interpreter<'a>, target: CallTarget<'a, '_>) -> Outcome {
    // The fallback summary of an abnormal path would only add paths that are abnormal twice over.
    let is_irrelevant = cx.context.nested_class.is_some() || matches!(cx.key, SummaryKey::Fallback { .. });
    if is_irrelevant && cx.context.point.path_flags.is_abnormal() {
        return Ok(skip(cx, target));
    }
    if cx.calls.is_in_short_call {
        return inline(cx, target);
    }
    cx.calls.is_in_short_call = true;
    let result = try_inline(cx, target, LIMITS.short_call_steps, true);
    cx.calls.is_in_short_call = false;
    result?.map_or_else(|| fallback::apply(cx, target), Ok)
}

/// A scan needs only the values in one method, to which other classes add only what they return.
fn invoke_in_scan<'a>(cx: &mut Interpreter<'a>, target: CallTarget<'a, '_>) -> Outcome {
    if cx.key.method(cx.program) == Some(target.method) && target.body > 0 {
        return inline(cx, target);
    }
    let returns_nothing = target.method.name != name!("<init>")
        && cx.program.declarations().signature(target.method).return_type == Type::Void;
    let is_unlikely = cx.context.point.path_flags.intersects(PathFlags::ABNORMAL | PathFlags::MULTIPLY_CONDITIONAL);
    if !((returns_nothing || is_unlikely) && !is_in_root_nest(cx, target.method))
        && cx.budget.allows_speculation(target.method, target.body, false)
    {
        let (context, heap, thrown_count) = (cx.context, cx.heap.take_snapshot(), cx.exceptions.thrown.len());
        if let Some(result) = speculation::limit_steps(cx, Some(LIMITS.scanned_call_steps), |cx| inline(cx, target))? {
            return Ok(result);
        }
        cx.budget.record_rollback(target.method, target.body, false);
        cx.context = context;
        cx.heap.restore(heap);
        cx.exceptions.thrown.truncate(thrown_count);
    }
    super::statics::havoc_statics(cx);
    Ok(skip(cx, target))
}

fn skip(cx: &mut Interpreter, target: CallTarget) -> ValueId {
    memory::escape(cx, target.arguments, ValueId::TOP);
    cx.exceptions.unknown_operation_count += 1;
    memory::derive_unknown(cx, target.arguments)
}

/// Under an undecided condition, widens the arguments of a recursive call by those of the enclosing call of the same
/// method. Returns a result if such a call subsumes this one, which then adds no behavior.
fn widen_recursive_call(cx: &mut Interpreter, target: CallTarget, arguments: &mut [ValueId]) -> Option<ValueId> {
    let previous = cx.stack.list_activations(target.method, target.body).next()?;
    let is_undecided =
        cx.context.conditional_depth > previous.conditional_depth || cx.context.point.path_flags.is_abnormal();
    let is_infinite = cx.stack.count_activations(target.method, target.body) >= MAX_IDENTICAL_ACTIVATIONS
        && previous.arguments.starts_with(arguments);
    if !is_undecided && !is_infinite {
        return None;
    }
    for (argument, old) in arguments.iter_mut().zip(previous.arguments.clone()) {
        if !cx.values.has_object(*argument) && !cx.values.has_object(old) {
            *argument = cx.values.widen(old, *argument);
        }
    }
    let activations = cx.stack.list_activations(target.method, target.body).take(COMPARED_ACTIVATION_COUNT);
    let enclosing: Vec<_> = activations.map(|it| (it.arguments.clone(), it.first_object, it.returned)).collect();
    let first_object = enclosing.last().map_or(0, |outermost| outermost.1);
    let function = target.function.map(|function| cx.heap.object(function).value);
    let mut is_subsuming = |known: &[ValueId]| {
        let mut pairs = arguments.iter().copied().chain(function).zip(known);
        pairs.all(|(argument, &known)| subsumption::is_subsumed(cx, argument, known, first_object))
    };
    let returned = enclosing.iter().find(|(known, ..)| is_subsuming(known))?.2;
    cx.exceptions.unknown_operation_count += 1;
    let unknown = memory::derive_unknown(cx, arguments);
    Some(cx.values.join(returned, unknown))
}

fn inline_memoized<'a>(cx: &mut Interpreter<'a>, target: CallTarget<'a, '_>) -> Outcome {
    let context = cx.context;
    let create_key =
        || (target.method, target.arguments.into(), context.point.path_flags, context.task, context.nested_class);
    if target.body == 0
        && !cx.calls.memoized_results.is_empty()
        && let Some(&(result, may_throw)) = cx.calls.memoized_results.get(&create_key())
    {
        cx.exceptions.unknown_operation_count += u32::from(may_throw);
        return Ok(result);
    }
    let (first_step, first_object, thrown_count) =
        (cx.budget.steps, cx.heap.object_count(), cx.exceptions.thrown.len());
    let count_throwing =
        |cx: &Interpreter| cx.exceptions.library_operation_count + cx.exceptions.unknown_operation_count;
    let (throwing_count, outer_oldest) =
        (count_throwing(cx), std::mem::replace(&mut cx.heap.oldest_accessed, u32::MAX));
    let outcome = inline(cx, target);
    let is_pure = cx.heap.oldest_accessed >= first_object && cx.exceptions.thrown.len() == thrown_count;
    cx.heap.oldest_accessed = cx.heap.oldest_accessed.min(outer_oldest);
    let result = outcome?;
    if is_pure
        && target.body == 0
        && cx.budget.steps - first_step > LIMITS.memoization_steps
        && cx.context.point.path_flags == context.point.path_flags
    {
        let objects = cx.get_points_to_set(result);
        if objects.iter().all(|&object| object.0 < first_object || cx.heap.object(object).origin.is_some()) {
            let may_throw = count_throwing(cx) != throwing_count;
            cx.calls.memoized_results.insert(create_key(), (result, may_throw));
        }
    }
    Ok(result)
}

pub fn inline<'a>(cx: &mut Interpreter<'a>, target: CallTarget<'a, '_>) -> Outcome {
    if cx.stack.cross_class_depth() >= LIMITS.cross_class_depth
        && (cx.calls.is_depth_guarded || cx.budget.speculative_step_limit.is_some())
    {
        return Err(Interrupt::DepthExceeded);
    }
    let outer = cx.context;
    let call = cx.log.enter_call(InlinedCall { point: outer.point, method: target.method, is_lambda: target.body > 0 });
    cx.context.point.call_index = Some(call);
    cx.context.direct_depth = outer.direct_depth.filter(|_| target.is_direct).map(|depth| depth + 1);
    cx.context.model_depth = 0;
    let outcome = ensure_stack(|| execute(cx, target));
    cx.log.leave_call(call);
    let abnormal = std::mem::replace(&mut cx.context, outer).get_abnormal_flags();
    if outcome.is_ok() {
        cx.context.point.path_flags |= abnormal;
    }
    outcome
}

fn execute<'a>(cx: &mut Interpreter<'a>, target: CallTarget<'a, '_>) -> Outcome {
    let CallTarget { method, body, code, arguments, function, .. } = target;
    cx.context.point.location.class = method.class;
    cx.stack.push(Activation {
        method,
        body,
        arguments: arguments.iter().copied().chain(function.map(|function| cx.heap.object(function).value)).collect(),
        conditional_depth: cx.context.conditional_depth,
        first_object: cx.heap.object_count(),
        returned: ValueId::BOTTOM,
    });
    let mut frame = Frame::new(cx, method, &code.bodies[body as usize], body, arguments);
    frame.function = function;
    cx.budget.spend(2 + frame.registers.len() / 64);
    let monitor = find_monitor(cx, target);
    monitor.into_iter().for_each(|monitor| _ = locks::change_hold_count(cx, monitor, 1));
    let outcome = flow::execute_body(cx, &mut frame);
    monitor.into_iter().for_each(|monitor| _ = locks::change_hold_count(cx, monitor, -1));
    cx.stack.pop();
    outcome
}

/// The object that a `synchronized` method locks.
fn find_monitor(cx: &mut Interpreter, target: CallTarget) -> Option<ValueId> {
    let (class, flags) = (target.method.class, cx.methods.get_info(target.method).flags);
    if target.body > 0 || !flags.contains(AccessFlags::SYNCHRONIZED) {
        return None;
    }
    let first = target.code.bodies[0].instructions.first()?;
    cx.context.point.location.span = first.span;
    if flags.contains(AccessFlags::STATIC) {
        Some(library::create_class_literal(cx, class))
    } else {
        target.arguments.first().copied()
    }
}

pub fn execute_root<'a>(
    cx: &mut Interpreter<'a>,
    method: MethodId,
    body: u32,
    code: &'a MethodCode,
    arguments: &[ValueId],
) -> Outcome {
    execute(cx, CallTarget { method, body, code, arguments, function: None, is_direct: true })
}

pub fn execute_initializer(cx: &mut Interpreter, method: MethodId) -> Outcome {
    let Some(code) = load_code(cx, method) else { return Ok(ValueId::TOP) };
    inline(cx, CallTarget { method, body: 0, code, arguments: &[], function: None, is_direct: false })
}

/// Runs the body of a lambda.
pub fn invoke_lambda(
    cx: &mut Interpreter,
    function: ObjectId,
    method: MethodId,
    body: u32,
    arguments: &[ValueId],
) -> Outcome {
    cx.methods.get_info(method);
    let Some(code) = load_code(cx, method) else { return Ok(cx.record_unanalyzed_call()) };
    invoke_code(cx, CallTarget { method, body, code, arguments, function: Some(function), is_direct: false })
}
