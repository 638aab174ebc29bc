//! Evaluates the expressions of an API table entry.

use super::{Invocation, actions, items, threads};
use crate::api::{Action, ApiModel, ClosureId, Expr};
use crate::domain::{ObjectId, ObjectKind, Slot, ValueId};
use crate::interpreter::{Interpreter, Interrupt, Outcome};
use crate::limits::{LIMITS, Limit};
use crate::transfer::{memory, operators, paths};
use clinit_ir::{Callee, name};
use smallvec::SmallVec;

/// One application of an entry.
struct Scope<'c> {
    invocation: &'c Invocation<'c>,
    variables: SmallVec<ValueId, 4>,
}

pub fn apply_api(cx: &mut Interpreter, api: &ApiModel, invocation: &Invocation) -> Outcome {
    let mut scope = Scope { invocation, variables: std::iter::repeat_n(ValueId::BOTTOM, api.variable_count).collect() };
    let result =
        enter_model(cx, |cx| api.steps.iter().try_fold(ValueId::BOTTOM, |_, step| evaluate(cx, &mut scope, step)))?;
    Ok(if result == ValueId::BOTTOM { ValueId::TOP } else { result })
}

/// Library objects can wrap each other in a cycle, with no method of the program between them.
pub fn enter_model<'a>(cx: &mut Interpreter<'a>, operation: impl FnOnce(&mut Interpreter<'a>) -> Outcome) -> Outcome {
    if cx.budget.is_speculation_limit_exceeded() {
        return Err(Interrupt::StepLimitExceeded);
    }
    // A fallback summary cannot replace calls between models.
    let max_depth = if cx.budget.is_exhausted() { LIMITS.exhausted_model_depth } else { LIMITS.model_depth };
    if cx.context.model_depth >= max_depth {
        cx.record_exceeded_limit(Limit::ModelDepth);
        return Ok(ValueId::TOP);
    }
    let outer_depth = cx.context.model_depth;
    cx.context.model_depth += 1;
    cx.budget.spend(2 + cx.values.take_visited_count() / 2);
    let outcome = clinit_ir::ensure_stack(|| operation(cx));
    cx.context.model_depth = outer_depth;
    outcome
}

/// A closure's elements are its entry's receiver, arguments and variables, each only if its body uses it.
fn create_closure(cx: &mut Interpreter, scope: &Scope, id: ClosureId) -> ValueId {
    let class = scope.invocation.get_return_type(cx).class();
    let function = memory::allocate(cx, class, ObjectKind::ModelFunction(id));
    let captured = cx.table.get_closure(id).captured.iter().map(|expr| read_operand(cx, scope, expr)).collect();
    cx.heap.object_mut(function).elements = captured;
    cx.heap.object(function).value
}

pub fn invoke_closure(cx: &mut Interpreter, function: ObjectId, id: ClosureId, arguments: &[ValueId]) -> Outcome {
    let closure = cx.table.get_closure(id);
    let mut variables: SmallVec<ValueId, 4> = std::iter::repeat_n(ValueId::BOTTOM, closure.variable_count).collect();
    let (mut receiver, mut outer_arguments) = (None, SmallVec::<ValueId, 4>::new());
    for (expr, index) in closure.captured.iter().zip(0..) {
        let value = memory::read_slot(cx, function, Slot::Element(index));
        match *expr {
            Expr::This => receiver = Some(value),
            Expr::Variable(variable) => variables[variable] = value,
            Expr::Argument(argument) => {
                outer_arguments.resize(outer_arguments.len().max(argument + 1), ValueId::BOTTOM);
                outer_arguments[argument] = value;
            }
            _ => {}
        }
    }
    for (index, &variable) in closure.parameters.iter().enumerate() {
        variables[variable] = arguments.get(index).copied().unwrap_or(ValueId::TOP);
    }
    let invocation =
        Invocation::new(Callee::Missing { owner: None, name: name!("lambda") }, receiver, &outer_arguments);
    let result = enter_model(cx, |cx| evaluate(cx, &mut Scope { invocation: &invocation, variables }, &closure.body))?;
    Ok(if result == ValueId::BOTTOM { ValueId::TOP } else { result })
}

/// `BOTTOM` for an argument that the call does not have.
fn read_operand(cx: &mut Interpreter, scope: &Scope, expr: &Expr) -> ValueId {
    let Invocation { receiver, arguments, .. } = *scope.invocation;
    let operand = match *expr {
        Expr::This => receiver,
        Expr::Argument(index) => arguments.get(index).copied(),
        Expr::LastArgument => arguments.last().copied(),
        Expr::Arguments => Some(cx.values.join_all(arguments.iter().copied())),
        Expr::Variable(index) => Some(scope.variables[index]),
        _ => None,
    };
    operand.unwrap_or_default()
}

fn evaluate(cx: &mut Interpreter, scope: &mut Scope, expr: &Expr) -> Outcome {
    let (action, operands) = match expr {
        Expr::Action(action, operands) => (*action, operands),
        &Expr::Closure(id) => return Ok(create_closure(cx, scope, id)),
        _ => return Ok(read_operand(cx, scope, expr)),
    };
    cx.budget.spend(1);
    let mut evaluate_at = |cx: &mut Interpreter, index: usize| {
        operands.get(index).map_or(Ok(ValueId::BOTTOM), |it| evaluate(cx, scope, it))
    };
    match action {
        Action::If => {
            let condition = evaluate_at(cx, 0)?;
            paths::branch(cx, condition, |cx, truth| evaluate_at(cx, if truth { 1 } else { 2 }))
        }
        Action::UnlessZero | Action::IfTrue => {
            let condition = evaluate_at(cx, 0)?;
            let is_run = paths::get_truth(cx, condition).unwrap_or(action == Action::UnlessZero);
            if is_run { evaluate_at(cx, 1) } else { Ok(ValueId::BOTTOM) }
        }
        Action::Maybe => paths::run_conditionally(cx, |cx| evaluate_at(cx, 0)),
        Action::OrElse => {
            let value = evaluate_at(cx, 0)?;
            let is_missing = |leaf| leaf == ValueId::NULL || leaf == ValueId::ABSENT;
            let test = |cx: &mut Interpreter, leaves: &[ValueId]| {
                (!cx.values.node(leaves[0]).is_opaque()).then(|| is_missing(leaves[0]))
            };
            let condition = if value == ValueId::BOTTOM { ValueId::ONE } else { operators::test(cx, &[value], test) };
            let present = cx.values.filter(value, |_, leaf| !is_missing(leaf));
            paths::branch(cx, condition, |cx, is_missing| if is_missing { evaluate_at(cx, 1) } else { Ok(present) })
        }
        Action::Spawn => {
            let (executor, invocation) = (evaluate_at(cx, 1)?, *scope.invocation);
            threads::spawn(cx, &invocation, executor, |cx| evaluate(cx, scope, &operands[0]))
        }
        Action::Bind => {
            let value = evaluate_at(cx, 1)?;
            if let Expr::Variable(index) = operands[0] {
                scope.variables[index] = value;
            }
            Ok(value)
        }
        // The loop variable is bound without a closure, since these are the most frequent models.
        Action::ForEach => {
            let source = evaluate_at(cx, 1)?;
            let listed = items::list_items(cx, source)?;
            items::for_each(cx, &listed, |cx, item| {
                if let Expr::Variable(index) = operands[0] {
                    scope.variables[index] = item;
                }
                evaluate(cx, scope, &operands[2])
            })
        }
        _ => {
            let values =
                (0..operands.len()).map(|index| evaluate_at(cx, index)).collect::<Outcome<SmallVec<ValueId, 4>>>()?;
            actions::perform(cx, action, operands, &values, scope.invocation)
        }
    }
}
