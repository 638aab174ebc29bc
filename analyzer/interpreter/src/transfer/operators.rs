//! Arithmetic, comparisons and string concatenation on abstract values.

use super::{dispatch, exceptions, memory, types};
use crate::domain::{Leaves, ObjectKind, PathFlags, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::library::hazards;
use crate::limits::LIMITS;
use clinit_ir::{Constant, Operator, Primitive, name};
use smallvec::SmallVec;

/// The result of an operation on one leaf of each operand.
#[derive(Clone, Copy)]
pub enum Folded {
    Value(ValueId),
    Throws(&'static str),
}

impl From<Option<ValueId>> for Folded {
    fn from(value: Option<ValueId>) -> Self {
        Self::Value(value.unwrap_or(ValueId::TOP))
    }
}

#[inline]
pub fn compute(cx: &mut Interpreter, operator: Operator, operands: &[ValueId]) -> Outcome {
    if let &[left, right] = operands
        && let (Some(left), Some(right)) = (left.as_small_int(), right.as_small_int())
        && operator != Operator::Concat
        && let Some(result) = operator.fold(&[&Constant::Int(left.into()), &Constant::Int(right.into())])
    {
        return Ok(cx.values.add_constant(&result));
    }
    if let Some(offset) = hazards::compute_on_offset(cx, operator, operands) {
        return Ok(offset);
    }
    match (operator, operands) {
        (Operator::Equal | Operator::NotEqual, &[left, right]) => {
            Ok(compare(cx, left, right, operator == Operator::Equal))
        }
        (Operator::Concat, _) => {
            let parts =
                operands.iter().map(|&part| convert_to_string(cx, part)).collect::<Outcome<SmallVec<_, 4>>>()?;
            Ok(concatenate(cx, &parts))
        }
        _ => fold(cx, operands, |cx, leaves| {
            let constants: Option<SmallVec<Constant, 2>> =
                leaves.iter().map(|&leaf| cx.values.as_constant(leaf)).collect();
            let Some(constants) = constants else { return None.into() };
            match operator.fold(&constants.iter().collect::<SmallVec<_, 2>>()) {
                None if matches!(operator, Operator::Divide(_) | Operator::Remainder(_))
                    && leaves[1] == ValueId::ZERO =>
                {
                    Folded::Throws("java.lang.ArithmeticException")
                }
                result => result.map(|result| cx.values.add_constant(&result)).into(),
            }
        }),
    }
}

pub fn add_ints(cx: &mut Interpreter, left: ValueId, right: i64) -> ValueId {
    let right = cx.values.add_int(right);
    compute(cx, Operator::Add(Primitive::Int), &[left, right]).unwrap_or(ValueId::TOP)
}

/// Applies an operation to each combination of the operands' leaves. The result has the taint of all operands.
pub fn fold(
    cx: &mut Interpreter,
    operands: &[ValueId],
    operation: impl FnMut(&mut Interpreter, &[ValueId]) -> Folded,
) -> Outcome {
    let (result, exception) = combine(cx, operands, operation);
    let joined_operands =
        || operands.iter().copied().find(|&it| cx.values.has_abnormal_leaf(it)).unwrap_or(ValueId::TOP);
    let result = match exception {
        Some(class_name) if result == ValueId::BOTTOM || cx.values.list_leaves(result)[0].abnormal.is_abnormal() => {
            exceptions::raise_for(cx, joined_operands(), class_name)?
        }
        Some(_) => {
            cx.record_may_throw();
            result
        }
        None => result,
    };
    let taint =
        cx.values.join_all(operands.iter().map(|&operand| cx.values.taint(operand)).collect::<SmallVec<_, 4>>());
    Ok(cx.values.add_taint(result, taint))
}

/// The join of the results, and an exception that some combination throws.
fn combine(
    cx: &mut Interpreter,
    operands: &[ValueId],
    mut operation: impl FnMut(&mut Interpreter, &[ValueId]) -> Folded,
) -> (ValueId, Option<&'static str>) {
    if let &[left, right] = operands
        && let (Some(left), Some(right)) = (cx.values.as_single_leaf(left), cx.values.as_single_leaf(right))
    {
        cx.budget.spend(1);
        return match operation(cx, &[left, right]) {
            Folded::Value(result) => (result, None),
            Folded::Throws(class_name) => (ValueId::BOTTOM, Some(class_name)),
        };
    }
    let mut choices: SmallVec<Leaves, 2> = operands.iter().map(|&operand| cx.list_leaves(operand)).collect();
    let count_combinations =
        |choices: &[Leaves]| choices.iter().fold(1_usize, |count, it| count.saturating_mul(it.len()));
    while count_combinations(&choices) > LIMITS.operand_combinations {
        *choices.iter_mut().max_by_key(|leaves| leaves.len()).expect("there is an operand") =
            cx.list_leaves(ValueId::TOP);
    }
    let (mut results, mut exception) = (SmallVec::<(ValueId, PathFlags), 2>::new(), None);
    for mut combination in 0..count_combinations(&choices) {
        let (mut leaves, mut abnormal) = (SmallVec::<ValueId, 4>::new(), PathFlags::empty());
        for choice in &choices {
            let leaf = choice[combination % choice.len()];
            combination /= choice.len();
            abnormal |= leaf.abnormal;
            leaves.push(leaf.value);
        }
        cx.budget.spend(1);
        match operation(cx, &leaves) {
            Folded::Value(result) => results.push((result, abnormal)),
            Folded::Throws(class_name) => exception = Some(class_name),
        }
    }
    let mut joined = ValueId::BOTTOM;
    for &(result, abnormal) in &results {
        if abnormal.is_empty() || !results.contains(&(result, PathFlags::empty())) {
            let result = cx.values.mark_abnormal(result, abnormal);
            joined = cx.values.join(joined, result);
        }
    }
    (if results.is_empty() && exception.is_none() { ValueId::TOP } else { joined }, exception)
}

/// Applies a predicate to each combination of the operands' leaves. An uncertain result is control dependent on them.
pub fn test(
    cx: &mut Interpreter,
    operands: &[ValueId],
    mut predicate: impl FnMut(&mut Interpreter, &[ValueId]) -> Option<bool>,
) -> ValueId {
    let result = combine(cx, operands, |cx, leaves| predicate(cx, leaves).map(ValueId::from_bool).into()).0;
    if result.as_small_int().is_some() {
        return result;
    }
    operands.iter().fold(result, |result, &operand| cx.values.add_control_taint(result, operand))
}

/// `left == right`, or its negation.
pub fn compare(cx: &mut Interpreter, left: ValueId, right: ValueId, is_equal: bool) -> ValueId {
    test(cx, &[left, right], |cx, leaves| Some(are_same(cx, leaves[0], leaves[1])? == is_equal))
}

/// Whether two leaves are the same reference or number, if that is certain.
pub fn are_same(cx: &mut Interpreter, left: ValueId, right: ValueId) -> Option<bool> {
    use ValueNode::*;
    if let (Null, Boxed(..)) | (Boxed(..), Null) = (cx.values.node(left), cx.values.node(right)) {
        return Some(false);
    }
    let (left, right) = (cx.values.unbox(left), cx.values.unbox(right));
    match (cx.values.node(left), cx.values.node(right)) {
        (first, second) if first.is_opaque() || second.is_opaque() => None,
        (Null, _) | (_, Null) => Some(left == right),
        (NonNull | PartialString { .. } | Member(_), _) | (_, NonNull | PartialString { .. } | Member(_)) => None,
        (Object(first), Object(second)) => are_same_objects(cx, first, second),
        (Object(object), _) | (_, Object(object)) => {
            (cx.heap.object(object).kind != ObjectKind::Library).then_some(false)
        }
        (Class(first, _), Class(second, _)) => Some(first == second),
        (Float(_), _) | (_, Float(_)) => {
            let result = Operator::Equal.fold(&[&cx.values.as_constant(left)?, &cx.values.as_constant(right)?])?;
            Some(!result.is_default())
        }
        _ => Some(left == right),
    }
}

fn are_same_objects(
    cx: &mut Interpreter,
    first: crate::domain::ObjectId,
    second: crate::domain::ObjectId,
) -> Option<bool> {
    let (one, other) = (cx.heap.object(first), cx.heap.object(second));
    let is_library = one.kind == ObjectKind::Library || other.kind == ObjectKind::Library;
    // A nested initializer makes a second copy of its class's objects.
    let may_be_copy = one.class == other.class && one.nested_class != other.nested_class;
    if first == second || !(is_library || may_be_copy) {
        return Some(first == second);
    }
    if [first, second].iter().any(|&object| types::is_program_object(cx, object)) && !may_be_copy {
        return Some(false);
    }
    let is_same_class = one.class == other.class;
    let [one, other] = [first, second].map(|object| memory::read_slot(cx, object, Slot::Named(name!("name"))));
    (is_same_class && cx.values.as_string(one).is_some() && cx.values.as_string(other).is_some())
        .then_some(one == other)
}

/// The text of a string builder or constructed string if that is one leaf, and otherwise the leaf itself.
pub fn get_text_or_leaf(cx: &mut Interpreter, leaf: ValueId) -> ValueId {
    let text = get_text(cx, leaf);
    cx.find_unique_leaf(text).unwrap_or(ValueId::NON_NULL)
}

/// Replaces each string builder and constructed string with its text.
pub fn get_text(cx: &mut Interpreter, value: ValueId) -> ValueId {
    if !cx.values.has_object(value) {
        return value;
    }
    let text = cx.map_leaves(value, |cx, leaf| match cx.values.as_object(leaf) {
        Some(object) => {
            Some(memory::observe_slot(cx, object, Slot::Text)).filter(|&it| it != ValueId::BOTTOM).unwrap_or(leaf)
        }
        None => leaf,
    });
    cx.values.add_taint(text, cx.values.taint(value))
}

/// String conversion (JLS 5.1.11), which calls `toString` on objects.
pub fn convert_to_string(cx: &mut Interpreter, value: ValueId) -> Outcome {
    if cx.values.as_string(value).is_some() {
        return Ok(value);
    }
    let objects = if cx.values.has_object(value) {
        cx.values.filter(value, |it, leaf| it.has_object(leaf))
    } else {
        ValueId::BOTTOM
    };
    let mut texts = cx.values.filter(value, |values, leaf| !values.has_object(leaf));
    if objects != ValueId::BOTTOM {
        let to_string = |cx: &mut Interpreter| dispatch::call_by_name(cx, objects, name!("toString"), &[]);
        let text =
            if texts == ValueId::BOTTOM { to_string(cx)? } else { super::paths::run_conditionally(cx, to_string)? };
        let text = get_text(cx, text);
        texts = cx.values.join(texts, text);
    }
    fold(cx, &[texts], |cx, leaves| {
        let text = match cx.values.node(leaves[0]) {
            ValueNode::String(_) | ValueNode::PartialString { .. } => return Some(leaves[0]).into(),
            ValueNode::Boxed(primitive @ (Primitive::Boolean | Primitive::Char), inner) => {
                cx.values.as_constant(inner).and_then(|inner| Operator::ToString(primitive).fold(&[&inner]))
            }
            ValueNode::Boxed(Primitive::Float | Primitive::Double, inner) if cx.values.as_int(inner).is_some() => None,
            _ => cx.values.as_constant(leaves[0]).and_then(|constant| Operator::Concat.fold(&[&constant])),
        };
        Some(text.map_or(ValueId::NON_NULL, |text| cx.values.add_constant(&text))).into()
    })
}

pub fn concatenate(cx: &mut Interpreter, parts: &[ValueId]) -> ValueId {
    let concatenated = fold(cx, parts, |cx, leaves| {
        let result = cx.values.concatenate(leaves);
        cx.budget.spend(cx.values.get_affixes(result).0.len() / 64);
        Some(result).into()
    });
    concatenated.unwrap_or(ValueId::NON_NULL)
}

/// The boxing conversion (JLS 5.1.7).
pub fn box_value(cx: &mut Interpreter, primitive: Primitive, value: ValueId) -> ValueId {
    // The builder sees through boxing no more than through any other computation, so an offset keeps only its taint.
    let boxed = cx.map_leaves(value, |cx, leaf| {
        let inner = cx.values.unbox(leaf);
        let inner = if cx.values.as_constant(inner).is_some() { inner } else { ValueId::TOP };
        cx.values.add(ValueNode::Boxed(primitive, inner))
    });
    cx.values.add_taint(boxed, cx.values.taint(value))
}

pub fn unbox_value(cx: &mut Interpreter, value: ValueId) -> ValueId {
    let unboxed = cx.map_leaves(value, |cx, leaf| {
        Some(cx.values.unbox(leaf)).filter(|&inner| cx.values.is_numeric(inner)).unwrap_or(ValueId::TOP)
    });
    cx.values.add_taint(unboxed, cx.values.taint(value))
}
