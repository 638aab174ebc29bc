//! Forks the state at an undecided condition, and joins the states of paths that meet.

use super::{memory, subsumption};
use crate::domain::{ObjectKind, PathFlags, Slot, ValueId, VersionId};
use crate::interpreter::{Interpreter, Interrupt, Outcome};
use crate::limits::{LIMITS, Limit};
use smallvec::SmallVec;

/// The state of a path that is not being executed.
#[derive(Clone)]
pub struct PathState {
    pub heap: VersionId,
    /// The live registers, or the one result of an operation.
    pub values: SmallVec<ValueId, 8>,
    pub abnormal: PathFlags,
    pub conditions: Conditions,
}

/// The side that a path took at a branch on a tainted condition.
#[derive(Clone, Copy, PartialEq)]
pub struct Condition {
    pub branch: u32,
    pub side: u32,
    pub taint: ValueId,
}

pub type Conditions = SmallVec<Condition, 1>;

/// The alternatives that a condition leaves open. One without flags is on the normal path.
pub type Alternatives<T> = SmallVec<(T, PathFlags), 2>;

/// Adds an alternative unless it is present. The normal ones must be added first.
pub fn add_alternative<T: PartialEq>(alternatives: &mut Alternatives<T>, alternative: T, abnormal: PathFlags) {
    if alternatives.iter().all(|(known, _)| *known != alternative) {
        alternatives.push((alternative, abnormal));
    }
}

/// The truth values that a condition can have.
#[inline]
pub fn list_truth_values(cx: &mut Interpreter, condition: ValueId) -> Alternatives<bool> {
    let mut alternatives = Alternatives::new();
    if let Some(value) = condition.as_small_int() {
        alternatives.push((value != 0, PathFlags::empty()));
        return alternatives;
    }
    for leaf in cx.list_leaves(condition) {
        let known = cx.values.as_int(leaf.value).map(|value| value != 0);
        for truth in [true, false].into_iter().filter(|&truth| known.is_none_or(|known| known == truth)) {
            add_alternative(&mut alternatives, truth, leaf.abnormal);
        }
    }
    if alternatives.is_empty() { list_truth_values(cx, ValueId::TOP) } else { alternatives }
}

/// The truth value of a condition on the normal path, if that is certain.
pub fn get_truth(cx: &mut Interpreter, condition: ValueId) -> Option<bool> {
    match list_truth_values(cx, condition)[..] {
        [(truth, _)] => Some(truth),
        [(truth, _), (_, abnormal)] if !abnormal.is_empty() => Some(truth),
        _ => None,
    }
}

/// Evaluates `operation` for each truth value of `condition`.
pub fn branch<'a>(
    cx: &mut Interpreter<'a>,
    condition: ValueId,
    operation: impl FnMut(&mut Interpreter<'a>, bool) -> Outcome,
) -> Outcome {
    let alternatives = list_truth_values(cx, condition);
    evaluate_alternatives(cx, alternatives, condition, operation)
}

/// Evaluates `operation` for each leaf of `value`.
pub fn explore_leaves<'a>(
    cx: &mut Interpreter<'a>,
    value: ValueId,
    operation: impl FnMut(&mut Interpreter<'a>, ValueId) -> Outcome,
) -> Outcome {
    let mut alternatives: Alternatives<ValueId> =
        cx.list_leaves(value).iter().map(|it| (it.value, it.abnormal)).collect();
    if alternatives.is_empty() {
        alternatives.push((ValueId::TOP, PathFlags::empty()));
    }
    evaluate_alternatives(cx, alternatives, ValueId::BOTTOM, operation)
}

/// Evaluates each alternative from the current state, and continues in the join of their final states.
pub fn evaluate_alternatives<'a, T>(
    cx: &mut Interpreter<'a>,
    mut alternatives: Alternatives<T>,
    condition: ValueId,
    mut operation: impl FnMut(&mut Interpreter<'a>, T) -> Outcome,
) -> Outcome {
    if alternatives.len() == 1 && alternatives[0].1.is_empty() {
        return operation(cx, alternatives.remove(0).0);
    }
    let (outer, start, first_thrown) = (cx.context, cx.heap.take_snapshot(), cx.exceptions.thrown.len());
    let is_conditional = alternatives.iter().filter(|(_, abnormal)| abnormal.is_empty()).count() > 1;
    let (taint, mut states) = (cx.values.taint(condition), SmallVec::new());
    for ((alternative, abnormal), side) in alternatives.into_iter().zip(0..) {
        cx.heap.restore(start);
        cx.context.point.path_flags |= abnormal;
        if is_conditional {
            cx.context.enter_conditional();
        }
        let outcome = operation(cx, alternative);
        let abnormal = std::mem::replace(&mut cx.context, outer).get_abnormal_flags();
        match outcome {
            Ok(result) => {
                let conditions = (taint != ValueId::BOTTOM).then_some(Condition { branch: 0, side, taint });
                let heap = cx.heap.take_snapshot();
                states.push(PathState {
                    heap,
                    values: [result].into(),
                    abnormal,
                    conditions: conditions.into_iter().collect(),
                });
            }
            Err(Interrupt::NoReturn) => {}
            Err(interrupt) => return Err(interrupt),
        }
    }
    let merged = merge(cx, states).ok_or(Interrupt::NoReturn)?;
    // An initializer is presumed to succeed, so the only path that survives is the normal one.
    if cx.exceptions.has_normal_throw(first_thrown) {
        cx.context.point.path_flags |= merged.abnormal;
    }
    Ok(merged.values[0])
}

/// Evaluates an operation that may or may not happen, and returns its result.
pub fn run_conditionally<'a>(
    cx: &mut Interpreter<'a>,
    mut operation: impl FnMut(&mut Interpreter<'a>) -> Outcome,
) -> Outcome {
    branch(cx, ValueId::TOP, |cx, is_run| if is_run { operation(cx) } else { Ok(ValueId::BOTTOM) })
}

/// Evaluates an operation that happens any number of times, to a fixed point. Returns the join of its results.
pub fn run_repeatedly<'a>(
    cx: &mut Interpreter<'a>,
    mut operation: impl FnMut(&mut Interpreter<'a>) -> Outcome,
) -> Outcome {
    let (first_object, mut results) = (cx.heap.object_count(), ValueId::BOTTOM);
    for _ in 0..cx.budget.get_iteration_limit() {
        let previous = cx.heap.take_snapshot();
        let result = run_conditionally(cx, &mut operation)?;
        results = cx.values.widen(results, result);
        if !widen_heap(cx, previous, first_object) {
            return Ok(results);
        }
    }
    cx.record_exceeded_limit(Limit::FixedPointIterations);
    Ok(results)
}

/// Makes the current heap the join of the states' heaps, and returns the joined state.
pub fn merge(cx: &mut Interpreter, mut states: SmallVec<PathState, 2>) -> Option<PathState> {
    // The latest state is nearest to the current heap.
    let first = (0..states.len())
        .min_by_key(|&index| (states[index].abnormal.bits(), std::cmp::Reverse(states[index].heap)))?;
    let mut merged = states.remove(first);
    cx.heap.restore(merged.heap);
    for other in states {
        let abnormal = if merged.abnormal.is_abnormal() { PathFlags::empty() } else { other.abnormal };
        let is_common = |it: &&Condition| merged.conditions.contains(it) && other.conditions.contains(it);
        let deciding = merged.conditions.iter().chain(&other.conditions).filter(|it| !is_common(it));
        let taint = cx.values.join_all(deciding.map(|condition| condition.taint));
        cx.budget.spend(merged.values.len() / 8);
        for (value, &other) in merged.values.iter_mut().zip(&other.values).filter(|(value, other)| value != other) {
            *value = join_under_condition(cx, *value, other, abnormal, taint);
        }
        join_heap(cx, other.heap, abnormal, taint);
        let added: Conditions = other.conditions.into_iter().filter(|it| !merged.conditions.contains(it)).collect();
        merged.conditions.extend(added);
        merged.conditions.truncate(LIMITS.condition_count);
    }
    Some(merged)
}

fn join_heap(cx: &mut Interpreter, other: VersionId, abnormal: PathFlags, taint: ValueId) {
    let (differences, visited_count) = cx.heap.compare(other);
    cx.budget.spend(visited_count / 4);
    for difference in differences {
        let object = cx.heap.object(difference.object);
        // An exception may skip any write. Modelling that would leave no field of an object certain after a `try`.
        if abnormal == PathFlags::ERROR && !difference.is_written_by_other && object.kind != ObjectKind::Statics {
            continue;
        }
        let is_tainted = match difference.slot {
            Slot::Escaped | Slot::Hazard => false,
            _ => object.container.is_none() || is_in_root_class(cx),
        };
        let taint = if is_tainted { taint } else { ValueId::BOTTOM };
        let joined = join_under_condition(cx, difference.current, difference.other, abnormal, taint);
        memory::overwrite_slot(cx, difference.object, difference.slot, joined);
    }
}

fn is_in_root_class(cx: &Interpreter) -> bool {
    cx.context.class() == cx.key.declaring_class()
}

/// Joins the values of two paths. `taint` is that of the conditions which select between them.
fn join_under_condition(
    cx: &mut Interpreter,
    first: ValueId,
    second: ValueId,
    abnormal: PathFlags,
    taint: ValueId,
) -> ValueId {
    let marked = cx.values.mark_abnormal(second, abnormal);
    let joined = cx.values.join(first, marked);
    // A library selects its implementation by all sorts of settings, which is not its caller's frozen value.
    let is_dependent = is_in_root_class(cx) || !cx.values.has_object(joined);
    if is_dependent && taint != ValueId::BOTTOM && first != ValueId::BOTTOM && second != ValueId::BOTTOM {
        let predicate = cx.values.convert_to_predicate(taint);
        return cx.values.add_taint(joined, predicate);
    }
    joined
}

/// Widens the current heap by the version `previous`, and returns whether another iteration can behave differently.
/// The objects from `first_object` on are compared by their allocation site.
pub fn widen_heap(cx: &mut Interpreter, previous: VersionId, first_object: u32) -> bool {
    let (differences, visited_count) = cx.heap.compare(previous);
    cx.budget.spend(visited_count / 4);
    let mut is_changed = false;
    for difference in differences {
        let widened = cx.values.widen(difference.other, difference.current);
        is_changed = is_changed
            || (cx.heap.is_observed_after(difference.object, previous)
                && !subsumption::is_subsumed(cx, widened, difference.other, first_object));
        memory::overwrite_slot(cx, difference.object, difference.slot, widened);
    }
    is_changed
}
