//! Executes a body: one path while its branches are decided, and several in reverse postorder once they are not.

use super::frame::{Destination, Frame, Position};
use super::paths::{self, Alternatives, Condition, PathState, add_alternative};
use super::{exceptions, instructions, loops, operators, statics};
use crate::domain::{PathFlags, ValueId};
use crate::interpreter::{Interpreter, Interrupt, Outcome};
use clinit_ir::{BasicBlock, BlockId, Constant, Handler, Register, Terminator};

/// What follows the end of a block.
enum Continuation {
    Position(Position),
    Return(ValueId),
    /// The path has ended or been suspended.
    NextPath,
}

/// On return, the abnormal flags of the context are those of the returning path.
pub fn execute_body<'a>(cx: &mut Interpreter<'a>, frame: &mut Frame<'a>) -> Outcome {
    let mut continuation = Continuation::Position(Position::from_block(BlockId(0)));
    loop {
        continuation = match continuation {
            Continuation::Return(value) => return Ok(value),
            Continuation::NextPath => resume_next_path(cx, frame)?,
            Continuation::Position(position) => {
                if cx.budget.is_speculation_limit_exceeded() {
                    return Err(Interrupt::StepLimitExceeded);
                }
                while frame.loops.last().is_some_and(|active| active.is_left_by(position)) {
                    frame.loops.pop();
                }
                match position.get_destination() {
                    Destination::Block(block) => {
                        loops::enter_if_header(cx, frame, block);
                        execute_block(cx, frame, block)?
                    }
                    Destination::Latch(header) if loops::finish_iteration(cx, frame, header) => {
                        execute_block(cx, frame, header)?
                    }
                    Destination::Latch(_) | Destination::Return => Continuation::NextPath,
                }
            }
        }
    }
}

fn resume_next_path(cx: &mut Interpreter, frame: &mut Frame) -> Outcome<Continuation> {
    let (position, states) = frame.take_next().ok_or(Interrupt::NoReturn)?;
    let mut state = paths::merge(cx, states).expect("a position has a state");
    // An initializer is presumed to succeed, so once every normal path has thrown an uncaught exception, an abnormal one becomes normal.
    let has_normal_path = frame.has_waiting_normal_path() || cx.exceptions.has_normal_throw(frame.first_thrown);
    let always_throws =
        matches!(position.get_destination(), Destination::Block(id) if frame.body.block(id).always_throws);
    if !has_normal_path && !always_throws {
        state.abnormal = frame.entry.get_abnormal_flags();
    }
    cx.context.point.path_flags = frame.entry.point.path_flags | state.abnormal;
    if position == Position::RETURN {
        return Ok(Continuation::Return(state.values[0]));
    }
    frame.load_registers(&state.values);
    frame.set_conditions(state.conditions);
    Ok(Continuation::Position(position))
}

fn execute_block<'a>(cx: &mut Interpreter<'a>, frame: &mut Frame<'a>, id: BlockId) -> Outcome<Continuation> {
    let block = frame.body.block(id);
    cx.context.point.path_flags = frame.entry.point.path_flags | cx.context.get_abnormal_flags();
    cx.context.conditional_depth = frame.entry.conditional_depth;
    if frame.has_waiting_normal_path() {
        cx.context.enter_conditional();
    }
    cx.budget.spend(frame.body.block_instructions(block).len() + 1 + cx.values.take_visited_count() / 2);
    if cx.context.point.path_flags.contains(PathFlags::MULTIPLY_CONDITIONAL) {
        cx.budget.charge_unlikely_steps(frame.body.block_instructions(block).len() + 1);
    }
    let outcome = if block.handlers.is_empty() {
        execute_instructions(cx, frame, id, block)
    } else {
        cx.exceptions.enter_scope(&block.handlers, frame.method.class);
        let outcome = execute_instructions(cx, frame, id, block);
        cx.exceptions.scopes.pop();
        outcome
    };
    match outcome {
        Err(Interrupt::NoReturn) => Ok(Continuation::NextPath),
        other => other,
    }
}

fn execute_instructions<'a>(
    cx: &mut Interpreter<'a>,
    frame: &mut Frame<'a>,
    id: BlockId,
    block: &'a BasicBlock,
) -> Outcome<Continuation> {
    let remaining = frame.body.block_instructions(block);
    for (index, instruction) in remaining.iter().enumerate() {
        let before = (cx.exceptions.library_operation_count, cx.exceptions.unknown_operation_count);
        let outcome = instructions::execute(cx, frame, block, &remaining[index..]);
        if !block.handlers.is_empty() && matches!(outcome, Ok(_) | Err(Interrupt::NoReturn)) {
            dispatch_exceptions(cx, frame, id, outcome.is_ok());
            enter_handlers_of_unknown_exception(cx, frame, id, before);
        }
        let result = outcome?;
        if let Some(register) = instruction.result {
            frame.registers[register.0 as usize] = result;
        }
    }
    let (selector, targets) = match block.terminator {
        Terminator::Goto(target) => return Ok(jump(cx, frame, id, target)),
        Terminator::Return(register) => {
            return Ok(return_value(cx, frame, register.map_or(ValueId::TOP, |it| frame.get(it))));
        }
        Terminator::Throw(register) => {
            let interrupt = exceptions::throw(cx, register.map_or(ValueId::TOP, |register| frame.get(register)));
            if !block.handlers.is_empty() {
                dispatch_exceptions(cx, frame, id, false);
            }
            return Err(interrupt);
        }
        Terminator::Branch { condition, true_target, false_target } => {
            record_default_test(cx, frame, condition, [false_target, true_target]);
            let value = if loops::is_waiting_for_task(cx, frame, id) { ValueId::TOP } else { frame.get(condition) };
            let get_target = |(truth, abnormal)| (if truth { true_target } else { false_target }, abnormal);
            (value, paths::list_truth_values(cx, value).into_iter().map(get_target).collect())
        }
        Terminator::Switch { value, ref cases, default } => {
            (frame.get(value), select_cases(cx, frame.get(value), cases, default))
        }
    };
    Ok(fork(cx, frame, id, selector, targets))
}

#[inline]
fn jump(cx: &mut Interpreter, frame: &mut Frame, source: BlockId, target: BlockId) -> Continuation {
    let position = Position::from_jump(frame.body, source, target);
    if frame.is_next(position) {
        return Continuation::Position(position);
    }
    let state = frame.capture_state(cx);
    frame.suspend(position, state);
    Continuation::NextPath
}

fn return_value(cx: &mut Interpreter, frame: &mut Frame, value: ValueId) -> Continuation {
    if frame.is_next(Position::RETURN) {
        return Continuation::Return(value);
    }
    let abnormal = cx.context.get_abnormal_flags();
    if frame.is_normal(abnormal) {
        cx.stack.top_mut().returned = cx.values.join(cx.stack.top_mut().returned, value);
    }
    let conditions = std::mem::take(&mut frame.conditions);
    frame.suspend(
        Position::RETURN,
        PathState { heap: cx.heap.take_snapshot(), values: [value].into(), abnormal, conditions },
    );
    Continuation::NextPath
}

fn select_cases(
    cx: &mut Interpreter,
    selector: ValueId,
    cases: &[(Constant, BlockId)],
    default: BlockId,
) -> Alternatives<BlockId> {
    let mut targets = Alternatives::new();
    cx.budget.spend(cases.len() / 8);
    for leaf in cx.list_leaves(selector) {
        let leaf_value = operators::get_text_or_leaf(cx, leaf.value);
        if let Some(constant) = cx.values.as_constant(leaf_value) {
            let target = cases.iter().find(|(label, _)| *label == constant).map_or(default, |case| case.1);
            add_alternative(&mut targets, target, leaf.abnormal);
        } else {
            let mut all: Vec<BlockId> = cases.iter().map(|case| case.1).chain([default]).collect();
            all.sort_unstable();
            all.dedup();
            all.retain(|target| targets.iter().all(|(known, _)| known != target));
            targets.extend(all.into_iter().map(|target| (target, leaf.abnormal)));
        }
    }
    targets
}

/// Continues on each of `targets`, which `selector` chooses from.
fn fork(
    cx: &mut Interpreter,
    frame: &mut Frame,
    source: BlockId,
    selector: ValueId,
    mut targets: Alternatives<BlockId>,
) -> Continuation {
    if targets.len() > 1 {
        classify_throwing_targets(cx, frame, &mut targets);
    }
    if !frame.loops.is_empty() {
        loops::record_exit_test(cx, frame, source, selector, &targets);
    }
    if let [(target, abnormal)] = targets[..] {
        cx.context.point.path_flags |= abnormal;
        return jump(cx, frame, source, target);
    }
    let is_choice = targets.iter().filter(|(target, _)| !frame.body.block(*target).always_throws).count() > 1;
    let (state, taint) = (frame.capture_state(cx), cx.values.taint(selector));
    frame.branch_count += 1;
    for (target, abnormal) in targets {
        let mut state = PathState { abnormal: state.abnormal | abnormal, ..state.clone() };
        if is_choice && taint != ValueId::BOTTOM && state.conditions.len() < crate::limits::LIMITS.condition_count {
            state.conditions.push(Condition { branch: frame.branch_count, side: target.0, taint });
        }
        frame.suspend(Position::from_jump(frame.body, source, target), state);
    }
    Continuation::NextPath
}

/// Makes the targets that always throw error paths, and drops those that would show nothing new.
fn classify_throwing_targets(cx: &mut Interpreter, frame: &Frame, targets: &mut Alternatives<BlockId>) {
    let throws = |target: BlockId| frame.body.block(target).always_throws;
    if targets.iter().all(|(target, _)| throws(*target)) || !targets.iter().any(|(target, _)| throws(*target)) {
        return;
    }
    let is_recoverable = cx.exceptions.has_recovering_handler();
    if targets.iter().all(|(target, abnormal)| throws(*target) || !abnormal.is_empty()) {
        if is_recoverable {
            return;
        }
        // The initializer fails in the default configuration, so its users have another.
        targets.iter_mut().for_each(|(_, abnormal)| *abnormal = PathFlags::empty());
    }
    targets.retain_mut(|(target, abnormal)| {
        if !throws(*target) {
            return true;
        }
        let is_possible = std::mem::replace(abnormal, PathFlags::ERROR).is_empty();
        is_possible && (is_recoverable || is_unexplored(cx, frame, *target))
    });
}

/// A block that leads to an uncaught exception only contributes events, which are the same each time.
fn is_unexplored(cx: &mut Interpreter, frame: &Frame, block: BlockId) -> bool {
    cx.context.nested_class.is_none() && cx.calls.explored_error_blocks.insert((frame.method, frame.body_index, block))
}

/// Code that tests a field before it uses it expects the default value, unless it then only throws.
fn record_default_test(cx: &mut Interpreter, frame: &mut Frame, condition: Register, targets: [BlockId; 2]) {
    let compared = frame.default_test.take().filter(|test| test.result == condition);
    let tested = compared.map(|test| (test.field, test.holds_for_default));
    let tested = tested.or_else(|| Some((statics::find_mutable_source_field(cx, frame.get(condition))?, false)));
    if let Some((field, _)) = tested.filter(|&(_, truth)| !frame.body.block(targets[usize::from(truth)]).always_throws)
    {
        statics::record_test(cx, field);
    }
}

/// Moves the exceptions of the latest operation to the block's handlers, or leaves them to the caller.
fn dispatch_exceptions(cx: &mut Interpreter, frame: &mut Frame, id: BlockId, has_completed: bool) {
    let first = cx.exceptions.thrown.len() - cx.exceptions.list_undispatched().len();
    let is_optional =
        (has_completed && frame.is_normal(cx.context.get_abnormal_flags())) || frame.has_waiting_normal_path();
    for mut thrown in cx.exceptions.thrown.split_off(first) {
        if is_optional && !thrown.abnormal.is_abnormal() {
            thrown.abnormal |= PathFlags::ERROR;
        }
        for handler in &frame.body.block(id).handlers {
            let caught;
            (caught, thrown.exception) = exceptions::split_caught(cx, thrown.exception, handler);
            if caught != ValueId::BOTTOM {
                let state = PathState { heap: thrown.heap, abnormal: thrown.abnormal, ..frame.capture_state(cx) };
                enter_handler(cx, frame, id, handler, caught, state);
            }
        }
        if thrown.exception != ValueId::BOTTOM {
            cx.exceptions.thrown.push(thrown);
        }
    }
    cx.exceptions.mark_dispatched();
}

/// `before` holds the counts of library and unknown operations before the latest instruction.
fn enter_handlers_of_unknown_exception(cx: &mut Interpreter, frame: &mut Frame, id: BlockId, before: (u32, u32)) {
    let may_throw_any = cx.exceptions.unknown_operation_count != before.1;
    if !may_throw_any && cx.exceptions.library_operation_count == before.0 {
        return;
    }
    for handler in &frame.body.block(id).handlers {
        // A `finally` block is on the normal path too.
        let Some(catch_type) =
            handler.catch_type.as_ref().filter(|_| !frame.entered_handlers.contains(&handler.target))
        else {
            continue;
        };
        if may_throw_any || catch_type.class().is_some_and(|class| cx.program.classes().is_platform(class)) {
            frame.entered_handlers.push(handler.target);
            if !handler.always_throws
                || cx.exceptions.has_recovering_handler()
                || is_unexplored(cx, frame, handler.target)
            {
                let state = frame.capture_state(cx);
                let state = PathState { abnormal: state.abnormal | PathFlags::ERROR, ..state };
                enter_handler(cx, frame, id, handler, ValueId::NON_NULL, state);
            }
        }
    }
}

fn enter_handler(
    cx: &mut Interpreter,
    frame: &mut Frame,
    source: BlockId,
    handler: &Handler,
    exception: ValueId,
    mut state: PathState,
) {
    if let Ok(index) = frame.body.live_in_registers.binary_search(&handler.exception) {
        state.values[index] = exception;
    }
    cx.budget.spend(1);
    frame.suspend(Position::from_jump(frame.body, source, handler.target), state);
}
