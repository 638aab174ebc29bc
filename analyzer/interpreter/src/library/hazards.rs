//! Creates the values and marks the objects that are unfit for an image.

use super::{Invocation, classes};
use crate::api::{Expr, HazardKind, HazardSource};
use crate::domain::{Hazard, HazardEffect, ObjectFlags, OffsetKind, Slot, ValueId, ValueNode};
use crate::environment::{PropertyValue, TargetEnvironment};
use crate::interpreter::{Interpreter, Outcome};
use crate::summary::EventKind;
use crate::transfer::{memory, operators, statics, types};
use clinit_ir::{AccessFlags, Callee, MethodId, Name, Operator, Primitive, Type};

fn add_hazard(
    cx: &mut Interpreter,
    kind: HazardKind,
    effect: HazardEffect,
    source: HazardSource,
    argument: Option<Box<str>>,
) -> ValueId {
    let (point, nested_class) = (cx.retain_program_point(), cx.context.nested_class);
    cx.hazards.push(Hazard { kind, effect, source, argument, point, nested_class });
    cx.values.push(ValueNode::Hazard(cx.hazards.len() as u32 - 1))
}

fn as_hazard<'c>(cx: &'c Interpreter, value: ValueId) -> Option<&'c Hazard> {
    match cx.values.node(value) {
        ValueNode::Hazard(index) => Some(&cx.hazards[index as usize]),
        _ => None,
    }
}

/// The hazard of an action whose operands end in a kind and a source. Without a kind it is a thread.
pub fn create(cx: &mut Interpreter, operands: &[Expr], effect: HazardEffect, call: &Invocation) -> ValueId {
    let kind = operands.iter().find_map(|operand| if let Expr::Kind(kind) = operand { Some(*kind) } else { None });
    let (kind, source) = (kind.unwrap_or(HazardKind::Thread), operands[operands.len() - 1].to_source());
    if kind != HazardKind::Random && source != HazardSource::EnvironmentVariable {
        cx.record_may_throw();
    }
    let argument = call.arguments.first().copied().filter(|_| source.has_argument()).unwrap_or_default();
    classes::record_constant_argument_use(cx, argument);
    let argument = cx.find_unique_leaf(argument).and_then(|leaf| cx.values.as_constant(leaf));
    let argument = argument.as_ref().and_then(|it| it.as_name());
    if source == HazardSource::SystemProperty && argument.is_some_and(TargetEnvironment::is_platform_property) {
        return ValueId::TOP;
    }
    add_hazard(cx, kind, effect, source, argument.map(Box::from))
}

fn get_property_slot(key: &str) -> Slot {
    Slot::Named(Name::from(key))
}

/// The value that the target environment gives a system property, or `default` if it is unset.
pub fn get_property(cx: &mut Interpreter, keys: ValueId, default: ValueId) -> Outcome {
    let keys = operators::get_text(cx, keys);
    classes::record_constant_argument_use(cx, keys);
    Ok(cx.map_leaves(keys, |cx, leaf| {
        let key = cx.values.as_string(leaf).cloned();
        let value = match key.as_ref().map(|key| {
            (memory::read_slot(cx, statics::CLASS_TABLE, get_property_slot(key)), cx.environment.get_property(key))
        }) {
            Some((ValueId::BOTTOM, PropertyValue::Default(values))) => {
                let values: Vec<ValueId> =
                    values.iter().map(|it| it.as_ref().map_or(default, |it| cx.values.add_string(it))).collect();
                let value = cx.values.join_all(values);
                cx.values.assume(value)
            }
            Some((ValueId::BOTTOM, PropertyValue::HostDependent)) | None => cx.values.join(ValueId::TOP, default),
            Some((assigned, _)) => cx.values.join(assigned, ValueId::TOP),
        };
        if key.as_deref().is_some_and(TargetEnvironment::is_platform_property) {
            return value;
        }
        let argument = key.as_deref().map(Box::from);
        let hazard = add_hazard(
            cx,
            HazardKind::Environment,
            HazardEffect::BuildTimeValue,
            HazardSource::SystemProperty,
            argument,
        );
        cx.values.add_taint(value, hazard)
    }))
}

pub fn set_property(cx: &mut Interpreter, key: ValueId, value: ValueId) -> ValueId {
    if let Some(key) = cx.find_unique_leaf(key).and_then(|leaf| cx.values.as_string(leaf)) {
        memory::write_slot(cx, statics::CLASS_TABLE, get_property_slot(key), value);
    }
    ValueId::TOP
}

/// A library's native code answers for the machine that it runs on, and a `long` from it is usually an address.
pub fn create_native_result(cx: &mut Interpreter, method: MethodId) -> Option<ValueId> {
    let signature = cx.program.declarations().signature(method);
    let is_of_jdk =
        ["java.", "jdk.", "sun."].iter().any(|prefix| cx.program.classes().name(method.class).starts_with(prefix));
    if !signature.flags.contains(AccessFlags::NATIVE) || signature.return_type == Type::Void || is_of_jdk {
        return None;
    }
    let kind = if signature.return_type == Type::Primitive(Primitive::Long) {
        HazardKind::Native
    } else {
        HazardKind::Environment
    };
    Some(add_hazard(cx, kind, HazardEffect::BuildTimeValue, HazardSource::NativeMethod(method.name), None))
}

pub fn mark_disallowed(
    cx: &mut Interpreter,
    holder: ValueId,
    operands: &[Expr],
    effect: HazardEffect,
    call: &Invocation,
) -> ValueId {
    let hazard = create(cx, operands, effect, call);
    cx.get_points_to_set(holder).into_iter().for_each(|object| memory::write_slot(cx, object, Slot::Hazard, hazard));
    holder
}

pub fn start_thread(cx: &mut Interpreter, owner: ValueId, operands: &[Expr], call: &Invocation) -> ValueId {
    for object in cx.get_points_to_set(owner) {
        let known = memory::read_slot(cx, object, Slot::Hazard);
        let is_idle = known == ValueId::BOTTOM
            || as_hazard(cx, known).is_some_and(|it| it.effect == HazardEffect::DisallowedSince21);
        if is_idle && !types::is_program_object(cx, object) {
            let hazard = create(cx, operands, HazardEffect::DisallowedInImageHeap, call);
            memory::write_slot(cx, object, Slot::Hazard, hazard);
            cx.record_event(EventKind::SideEffect { hazard, owner: Some(cx.heap.object(object).value) });
        }
    }
    owner
}

/// Closing a wrapper closes what it wraps.
pub fn close(cx: &mut Interpreter, resource: ValueId) -> ValueId {
    let mut worklist =
        cx.get_points_to_set(if cx.context.point.path_flags.is_abnormal() { ValueId::BOTTOM } else { resource });
    while let Some(id) = worklist.pop() {
        let object = cx.heap.object_mut(id);
        if !object.flags.contains(ObjectFlags::CLOSED) && object.container.is_none() && !object.is_array() {
            object.flags |= ObjectFlags::CLOSED;
            let wrapped = object.get(Slot::Items).or(object.get(Slot::Source)).unwrap_or_default();
            worklist.extend(cx.get_points_to_set(wrapped));
        }
    }
    resource
}

/// A seed that cannot be traced to the environment or another generator may well be constant.
pub fn set_seed(cx: &mut Interpreter, generator: ValueId, seed: ValueId) -> ValueId {
    let is_constant = seed != ValueId::BOTTOM && cx.values.is_untainted_scalar(seed);
    cx.get_points_to_set(generator)
        .into_iter()
        .for_each(|it| cx.heap.object_mut(it).flags.set(ObjectFlags::SEEDED, is_constant));
    generator
}

pub fn draw(cx: &mut Interpreter, generator: ValueId, call: &Invocation) -> ValueId {
    if cx
        .get_points_to_set(generator)
        .into_iter()
        .all(|object| cx.heap.object(object).flags.contains(ObjectFlags::SEEDED))
    {
        return ValueId::TOP;
    }
    let source = if call.callee.name() == "nextBytes" { HazardSource::RandomBytes } else { HazardSource::RandomValue };
    add_hazard(cx, HazardKind::Random, HazardEffect::RandomOutput, source, None)
}

/// The builder recomputes an offset only if inlining two calls shows it with constant arguments.
pub fn create_offset(cx: &mut Interpreter, kind: OffsetKind, arguments: &[ValueId], call: &Invocation) -> ValueId {
    let is_wrapper =
        matches!(call.callee, Callee::Method(method) if cx.program.classes().name(method.class) == "sun.misc.Unsafe");
    let max_depth = if is_wrapper && call.callee.name() != "objectFieldOffset" { 1 } else { 2 };
    let is_near =
        cx.key.initialized_class().is_some() && cx.context.direct_depth.is_some_and(|depth| depth <= max_depth);
    let is_constant = |&argument: &ValueId| match cx.values.list_leaves(argument)[..] {
        [leaf] => {
            cx.values.as_constant(leaf.value).is_some()
                || matches!(cx.values.node(leaf.value), ValueNode::Member(it) if it.name.is_some())
        }
        _ => false,
    };
    let effect = HazardEffect::Offset(kind, is_near && arguments.iter().all(is_constant));
    add_hazard(cx, HazardKind::Offset, effect, HazardSource::Offset(call.callee.name()), None)
}

/// `None` unless `number` is an index scale that the builder recomputes.
pub fn count_leading_zeros(cx: &mut Interpreter, number: ValueId) -> Option<ValueId> {
    let source =
        as_hazard(cx, number).filter(|it| it.effect == HazardEffect::Offset(OffsetKind::Array, true))?.source.clone();
    Some(add_hazard(cx, HazardKind::Offset, HazardEffect::Offset(OffsetKind::LeadingZeros, false), source, None))
}

/// The two computations that the builder sees through: `(int)` of an array offset, and an index shift.
pub fn compute_on_offset(cx: &mut Interpreter, operator: Operator, operands: &[ValueId]) -> Option<ValueId> {
    let last = *operands.last()?;
    let hazard = as_hazard(cx, last)?;
    match (operator, hazard.effect) {
        (Operator::Convert(Primitive::Int), HazardEffect::Offset(OffsetKind::Array, _)) => Some(last),
        (Operator::Subtract(_), HazardEffect::Offset(OffsetKind::LeadingZeros, _))
            if cx.values.as_int(operands[0]) == Some(31) =>
        {
            Some(add_hazard(
                cx,
                HazardKind::Offset,
                HazardEffect::Offset(OffsetKind::Array, true),
                hazard.source.clone(),
                None,
            ))
        }
        _ => None,
    }
}
