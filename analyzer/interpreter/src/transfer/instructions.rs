//! The transfer function of each instruction.

use super::frame::{DefaultTest, Frame};
use super::{dispatch, exceptions, locks, memory, operators, paths, statics, types};
use crate::domain::{ObjectKind, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::library::{self, Invocation};
use crate::summary::{SummaryKey, TriggerKind};
use clinit_ir::{BasicBlock, ClassId, Constant, Instruction, Op, Operator, Type, name};
use smallvec::SmallVec;

/// Executes the first of `remaining`, which are the last instructions of `block`.
#[inline]
pub fn execute<'a>(
    cx: &mut Interpreter<'a>,
    frame: &mut Frame<'a>,
    block: &BasicBlock,
    remaining: &'a [Instruction],
) -> Outcome {
    let instruction = &remaining[0];
    let registers = frame.body.operands(instruction);
    match (&instruction.op, registers) {
        (Op::Constant(constant), _) => return Ok(cx.values.add_constant(constant)),
        (Op::Copy, &[source]) => {
            // The outcome of the test becomes part of a longer condition.
            if let Some(test) = frame.default_test.filter(|test| test.result == source) {
                statics::record_test(cx, test.field);
            }
            return Ok(frame.get(source));
        }
        _ => {}
    }
    let mut operands = SmallVec::<ValueId, 6>::new();
    for &register in registers {
        operands.push(frame.get(register));
    }
    cx.context.point.location.span = instruction.span;
    match (&instruction.op, &operands[..]) {
        (&Op::Compute(operator), _) => {
            if let (Operator::Equal | Operator::NotEqual, &[left, right]) = (operator, &operands[..]) {
                record_comparison(cx, frame, instruction, left, right);
            }
            operators::compute(cx, operator, &operands)
        }
        (&Op::Call(kind, callee), _) => dispatch::call(cx, kind, callee, &operands),
        (&Op::GetField(field), &[object]) => memory::get_field(cx, object, field),
        (&Op::PutField(field), &[object, value]) => memory::put_field(cx, object, field, value),
        (&Op::GetStatic(field), _) => statics::get_static(cx, field, || {
            instruction.result.is_some_and(|result| frame.body.is_live(result, &remaining[1..], block))
        }),
        (&Op::PutStatic(field), &[value]) => statics::put_static(cx, field, value),
        (Op::GetElement, &[array, index]) => memory::get_element(cx, array, index),
        (Op::PutElement, &[array, index, value]) => memory::put_element(cx, array, index, value),
        (Op::ArrayLength, &[array]) => memory::get_length(cx, array),
        (Op::NewArray(ty), [_, ..]) => Ok(memory::create_array(cx, ty, &operands)),
        (Op::CloneArray, &[array]) => memory::read_through(cx, array, memory::clone_object),
        (&Op::New(class), _) => {
            if !cx.exceptions.scopes.is_empty() && !cx.program.hierarchy().is_complete(class) {
                exceptions::use_missing_class(cx, class)?;
            }
            statics::initialize(cx, class, TriggerKind::New)?;
            let object = memory::allocate(cx, Some(class), ObjectKind::Instance);
            Ok(cx.heap.object(object).value)
        }
        (Op::InstanceOf(ty), &[value]) => Ok(types::test_instance(cx, value, ty)),
        (Op::Cast(ty), &[value]) => match types::narrow(cx, value, ty) {
            ValueId::BOTTOM => exceptions::raise_for(cx, value, "java.lang.ClassCastException").map(|_| value),
            narrowed => Ok(narrowed),
        },
        (&Op::Box(primitive), &[value]) => Ok(operators::box_value(cx, primitive, value)),
        (Op::MatchLabel(labels), &[selector, first_index]) => match_label(cx, labels, selector, first_index),
        (&Op::Captured(index), _) => Ok(match frame.function {
            Some(function) => memory::read_slot(cx, function, Slot::Element(index)),
            None => cx.values.add(ValueNode::Parameter(u32::MAX)),
        }),
        (&Op::Lambda { interface, body }, _) => create_lambda(cx, frame, interface, body, &operands),
        // On this thread the class was initialized before the lambda was created, unless it is only a guessed callee.
        (&Op::Initialize(class), _) if cx.context.task.is_some() || class != frame.method.class => {
            statics::initialize(cx, class, TriggerKind::LambdaBody).map(|()| ValueId::TOP)
        }
        (Op::MonitorEnter, &[monitor]) => Ok(locks::change_hold_count(cx, monitor, 1)),
        (Op::MonitorExit, &[monitor]) => Ok(locks::change_hold_count(cx, monitor, -1)),
        (Op::SwitchTable(_), _) => statics::initialize_switch_table(cx),
        (&Op::InvokeDynamic(bootstrap), _) => {
            library::record_tracked_call(cx, "link", &Invocation::new(bootstrap, None, &[]));
            Ok(cx.record_unanalyzed_call())
        }
        (Op::Unresolved, _) => Ok(cx.record_unanalyzed_call()),
        _ => Ok(ValueId::TOP),
    }
}

fn record_comparison(
    cx: &mut Interpreter,
    frame: &mut Frame,
    instruction: &Instruction,
    left: ValueId,
    right: ValueId,
) {
    let field = statics::find_default_test(cx, left, right).or_else(|| statics::find_default_test(cx, right, left));
    let holds_for_default = instruction.op == Op::Compute(Operator::Equal);
    frame.default_test =
        instruction.result.zip(field).map(|(result, field)| DefaultTest { result, field, holds_for_default });
    let is_default = |value| [ValueId::NULL, ValueId::ZERO].contains(&value);
    if let Some(field) = field.filter(|_| !is_default(left) && !is_default(right)) {
        statics::record_test(cx, field);
    }
}

fn create_lambda(
    cx: &mut Interpreter,
    frame: &Frame,
    interface: Option<ClassId>,
    body: u32,
    captured: &[ValueId],
) -> Outcome {
    // A lambda has a class of its own, which is initialized like any other that implements the interface.
    if let Some(interface) = interface {
        statics::initialize_default_method_interfaces(cx, interface)?;
    }
    let function = memory::allocate(cx, interface, ObjectKind::Function { method: frame.method, body });
    cx.heap.object_mut(function).elements = captured.into();
    let function = cx.heap.object(function).value;
    if *cx.key == SummaryKey::CallSiteScan(frame.method) {
        paths::run_conditionally(cx, |cx| dispatch::call_function(cx, function, &[]))?;
    }
    Ok(function)
}

/// The index of the first label from `first_index` on that matches, the label count if none does, or -1 for `null`.
fn match_label(cx: &mut Interpreter, labels: &[Constant], selector: ValueId, first_index: ValueId) -> Outcome {
    let result = operators::fold(cx, &[selector, first_index], |cx, leaves| {
        let (leaf, Some(first_index)) = (leaves[0], cx.values.as_int(leaves[1])) else { return None.into() };
        let mut indexes =
            if leaf == ValueId::NULL { return Some(cx.values.add_int(-1)).into() } else { ValueId::BOTTOM };
        for (index, label) in labels.iter().map(Some).chain([None]).enumerate().skip(first_index as usize) {
            let answer = label.map_or(Some(true), |label| matches_label(cx, leaf, label));
            if answer != Some(false) {
                let index = cx.values.add_int(index as i64);
                indexes = cx.values.join(indexes, index);
            }
            if answer == Some(true) {
                break;
            }
        }
        (!cx.values.node(leaf).is_opaque()).then_some(indexes).into()
    })?;
    // A certain match does not depend on what the selector was computed from.
    Ok(Some(cx.values.strip_taint_and_provenance(result)).filter(|it| it.as_small_int().is_some()).unwrap_or(result))
}

fn matches_label(cx: &mut Interpreter, leaf: ValueId, label: &Constant) -> Option<bool> {
    match label {
        Constant::Class(_, class) => types::is_instance(cx, leaf, &Type::raw((*class)?)),
        Constant::Null => None,
        _ => {
            let enum_name =
                cx.values.as_object(leaf).map(|object| memory::read_slot(cx, object, Slot::Named(name!("name"))));
            let value =
                enum_name.filter(|&it| it != ValueId::BOTTOM).unwrap_or_else(|| operators::get_text_or_leaf(cx, leaf));
            let label = cx.values.add_constant(label);
            operators::are_same(cx, value, label)
        }
    }
}
