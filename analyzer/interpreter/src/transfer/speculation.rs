//! Evaluates a call speculatively: its effects are rolled back if it exceeds its steps or the call depth.

use crate::domain::ValueId;
use crate::interpreter::{Interpreter, Interrupt, Outcome};

/// The result of `operation`, or `None` if it was undone.
pub fn run_or_roll_back<'a>(
    cx: &mut Interpreter<'a>,
    steps: Option<u64>,
    operation: impl FnOnce(&mut Interpreter<'a>) -> Outcome,
) -> Outcome<Option<ValueId>> {
    let (context, heap, incompleteness) = (cx.context, cx.heap.take_snapshot(), cx.incompleteness);
    let (event_count, thrown_count) = (cx.log.events.len(), cx.exceptions.thrown.len());
    let (store_count, triggered_count) = (cx.statics.stores.len(), cx.statics.triggered_classes.len());
    let (write_count, changed_count) = (cx.imports.written_slots.len(), cx.imports.changed_owners.len());
    let records = cx.calls.take_checkpoint();
    let outcome = limit_steps(cx, steps, operation);
    if matches!(outcome, Ok(None)) {
        (cx.context, cx.incompleteness) = (context, incompleteness);
        cx.heap.restore(heap);
        cx.log.truncate(event_count);
        cx.exceptions.thrown.truncate(thrown_count);
        cx.statics.stores.truncate(store_count);
        cx.statics.triggered_classes.truncate(triggered_count);
        cx.imports.written_slots.truncate(write_count);
        cx.imports.changed_owners.truncate(changed_count);
        cx.calls.roll_back(records);
    }
    outcome
}

/// The result of `operation`, or `None` if it was abandoned. Its effects up to that point remain.
pub fn limit_steps<'a>(
    cx: &mut Interpreter<'a>,
    steps: Option<u64>,
    operation: impl FnOnce(&mut Interpreter<'a>) -> Outcome,
) -> Outcome<Option<ValueId>> {
    let outer_limit = cx.budget.speculative_step_limit;
    cx.budget.speculative_step_limit = steps.map(|steps| cx.budget.steps + steps).into_iter().chain(outer_limit).min();
    let outcome = operation(cx);
    cx.budget.speculative_step_limit = outer_limit;
    match outcome {
        Err(Interrupt::StepLimitExceeded) if cx.budget.is_speculation_limit_exceeded() => {
            Err(Interrupt::StepLimitExceeded)
        }
        Err(Interrupt::StepLimitExceeded | Interrupt::DepthExceeded) => Ok(None),
        other => other.map(Some),
    }
}
