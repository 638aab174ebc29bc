//! Runs a loop iteration by iteration while its exits are decided, and to a fixed point with widening otherwise.

use super::frame::{Frame, LoopState, Position};
use super::paths::{self, Alternatives, PathState};
use super::subsumption;
use crate::domain::ValueId;
use crate::interpreter::Interpreter;
use crate::limits::{LIMITS, Limit};
use clinit_ir::{BlockId, Op, Register};

#[inline]
pub fn enter_if_header(cx: &mut Interpreter, frame: &mut Frame, block: BlockId) {
    if frame.body.block(block).loop_info.is_some() {
        enter(cx, frame, block);
    }
}

fn enter(cx: &mut Interpreter, frame: &mut Frame, header: BlockId) {
    let state = frame.capture_state(cx);
    frame.loops.push(LoopState {
        header,
        last_block: frame.body.block(header).loop_info.as_ref().map_or(header, |info| info.last_block),
        is_local: state.values.iter().map(|&value| value == ValueId::BOTTOM).collect(),
        previous: Some(state),
        iteration_count: 0,
        widening_count: 0,
        first_step: cx.budget.steps,
        first_object: cx.heap.object_count(),
        has_decided_exit: false,
        has_undecided_exit: false,
        untaken_exit: None,
        exits: Default::default(),
    });
}

/// Whether `block` heads a loop that blocks. A task is evaluated where it starts, so its writes cannot decide that loop.
#[inline]
pub fn is_waiting_for_task(cx: &Interpreter, frame: &Frame, block: BlockId) -> bool {
    let Some(info) = frame.body.block(block).loop_info.as_ref().filter(|_| !cx.tasks.is_empty()) else { return false };
    let blocks = &frame.body.blocks[block.0 as usize..=info.last_block.0 as usize];
    let is_blocking = |name: clinit_ir::Name| name == "wait" || name.starts_with("park") || name.starts_with("await");
    blocks
        .iter()
        .flat_map(|block| frame.body.block_instructions(block))
        .any(|it| matches!(it.op, Op::Call(_, callee) if is_blocking(callee.name())))
}

/// Notes for each active loop whether the branch at the end of `source`, which goes to `taken`, may leave it.
pub fn record_exit_test(
    cx: &mut Interpreter,
    frame: &mut Frame,
    source: BlockId,
    selector: ValueId,
    taken: &Alternatives<BlockId>,
) {
    let body = frame.body;
    for exit in body.block(source).terminator.successors().into_iter().filter(|&it| !body.block(it).always_throws) {
        let is_taken = taken.iter().any(|(target, abnormal)| *target == exit && abnormal.is_empty());
        for active in frame.loops.iter_mut().filter(|it| it.is_left_by(Position::from_jump(body, source, exit))) {
            active.has_undecided_exit |= is_taken;
            active.has_decided_exit |= !is_taken;
            active.untaken_exit = active.untaken_exit.filter(|_| is_taken).or((!is_taken).then_some(exit));
        }
    }
    let is_undecided = |it: &LoopState| it.header == source && it.has_undecided_exit && it.iteration_count == 0;
    if taken.len() > 1 && frame.loops.last().is_some_and(is_undecided) {
        widen_counters(cx, frame, source, selector);
    }
}

/// Makes the numbers that a loop assigns unknown ahead of its first iteration, which then usually is the fixed point.
/// That is sound if the header, which has run already, only compares them.
fn widen_counters(cx: &mut Interpreter, frame: &mut Frame, header: BlockId, selector: ValueId) {
    let (body, block) = (frame.body, frame.body.block(header));
    let assigned = block.loop_info.as_ref().map_or(&[][..], |info| &info.assigned_registers);
    let is_counter = |register: &Register| {
        assigned.binary_search(register).is_ok() && cx.values.as_int(frame.registers[register.0 as usize]).is_some()
    };
    let mut others = body.block_instructions(block).iter().filter(|it| !matches!(it.op, Op::Compute(_)));
    if others.any(|instruction| body.operands(instruction).iter().any(is_counter)) {
        return;
    }
    let counters: Vec<Register> = assigned.iter().copied().filter(is_counter).collect();
    let unknown = cx.values.add_control_taint(ValueId::TOP, selector);
    let previous = frame.loops.last_mut().and_then(|active| active.previous.as_mut());
    for (previous, register) in previous.into_iter().flat_map(|it| it.values.iter_mut().zip(&body.live_in_registers)) {
        if counters.contains(register) {
            (*previous, frame.registers[register.0 as usize]) = (unknown, unknown);
        }
    }
}

/// Returns whether the loop needs another iteration from the current state, which is that of its back edges.
pub fn finish_iteration(cx: &mut Interpreter, frame: &mut Frame, header: BlockId) -> bool {
    // An irreducible loop can be entered past its header.
    let index = frame.loops.iter().rposition(|active| active.header == header).unwrap_or_else(|| {
        enter(cx, frame, header);
        frame.loops.last_mut().expect("the loop was just entered").previous = None;
        frame.loops.len() - 1
    });
    frame.loops.truncate(index + 1);
    let is_exact = is_unrolled(cx, frame, &frame.loops[index]);
    let active = &mut frame.loops[index];
    (active.has_decided_exit, active.has_undecided_exit) = (false, false);
    active.iteration_count += 1;
    let previous = active.previous.take();
    if is_exact {
        return true;
    }
    active.widening_count += 1;
    let is_changed = previous.is_none_or(|previous| widen_state(cx, frame, &previous));
    let state = frame.capture_state(cx);
    if is_changed && frame.loops[index].widening_count <= cx.budget.get_iteration_limit() {
        frame.loops[index].previous = Some(state);
        return true;
    }
    if is_changed {
        cx.record_exceeded_limit(Limit::FixedPointIterations);
    }
    let finished = frame.loops.pop().expect("the loop is active");
    extend_exits(frame, &finished, &state);
    false
}

fn is_unrolled(cx: &Interpreter, frame: &Frame, active: &LoopState) -> bool {
    let step_limit =
        if !frame.is_normal(cx.context.get_abnormal_flags()) || frame.entry.point.path_flags.is_low_confidence() {
            LIMITS.short_call_steps
        } else if cx.budget.is_exhausted() {
            LIMITS.min_call_steps
        } else if !active.exits.is_empty() && frame.has_waiting_normal_path() {
            LIMITS.partly_decided_loop_steps
        } else if cx.heap.object_count() > active.first_object {
            LIMITS.allocating_loop_steps
        } else {
            LIMITS.computing_loop_steps
        };
    active.has_decided_exit && active.widening_count == 0 && cx.budget.steps - active.first_step <= step_limit
}

/// Returns whether an iteration from the widened state can behave differently than the one from `previous`.
fn widen_state(cx: &mut Interpreter, frame: &mut Frame, previous: &PathState) -> bool {
    let active = frame.loops.last().expect("the loop is active");
    let mut is_changed = paths::widen_heap(cx, previous.heap, active.first_object);
    for ((register, &old), &is_local) in frame.body.live_in_registers.iter().zip(&previous.values).zip(&active.is_local)
    {
        let value = &mut frame.registers[register.0 as usize];
        if !is_local && *value != old {
            *value = cx.values.widen(old, *value);
            is_changed = is_changed || !subsumption::is_subsumed(cx, *value, old, active.first_object);
        }
    }
    is_changed
}

/// The paths that have left the loop lack the writes of its last iteration, so each exit gets a path that has them.
fn extend_exits(frame: &mut Frame, finished: &LoopState, last: &PathState) {
    let mut has_normal_exit = false;
    for &exit in &finished.exits {
        let Some(taken) = frame.list_waiting(exit).iter().min_by_key(|state| state.abnormal.bits()) else { continue };
        has_normal_exit |= frame.is_normal(taken.abnormal);
        let mut state = PathState { abnormal: taken.abnormal | last.abnormal, ..last.clone() };
        for ((value, &own), _) in state.values.iter_mut().zip(&taken.values).zip(&finished.is_local).filter(|it| *it.1)
        {
            *value = own;
        }
        frame.suspend(exit, state);
    }
    // A loop that cannot end waits for another thread.
    if let Some(exit) = finished.untaken_exit.filter(|&exit| !has_normal_exit && exit > finished.last_block) {
        frame.suspend(Position::from_block(exit), last.clone());
    }
}
