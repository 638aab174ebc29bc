//! `equals`, `hashCode` and `compareTo`, as collections call them and as the JDK defines them.

use super::items::{self, Items};
use super::strings;
use crate::domain::{ContainerKind, ObjectId, ObjectKind, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::transfer::{calls, dispatch, memory, operators, paths};
use clinit_ir::{AccessFlags, FieldId, Operator, Primitive, name};

/// Whether the object equals only itself.
pub fn has_identity_equality(cx: &mut Interpreter, id: ObjectId) -> bool {
    let object = cx.heap.object(id);
    let Some(class) = object.class.filter(|_| object.kind == ObjectKind::Instance) else {
        return object.is_array() || matches!(object.kind, ObjectKind::Function { .. });
    };
    let is_inherited = |cx: &mut Interpreter, name, count| {
        let owner = cx.methods.find_by_name(class, name, count).map(|method| cx.program.classes().name(method.class));
        owner.is_some_and(|owner| owner == "java.lang.Object" || owner == "java.lang.Enum")
    };
    is_inherited(cx, name!("equals"), 1) && is_inherited(cx, name!("hashCode"), 0)
}

/// `Objects.equals`.
pub fn call_equals(cx: &mut Interpreter, left: ValueId, right: ValueId) -> Outcome {
    if !cx.values.has_object(left) {
        return apply_default_equals(cx, left, right);
    }
    paths::explore_leaves(cx, left, |cx, leaf| match dispatch::find_override(cx, leaf, name!("equals"), 1) {
        _ if leaf == right && cx.values.has_object(leaf) => Ok(ValueId::ONE),
        Some(method) => calls::invoke(cx, method, &[leaf, right], false),
        None => apply_default_equals(cx, leaf, right),
    })
}

/// `equals` of strings, wrappers, records, lists and `Object`.
pub fn apply_default_equals(cx: &mut Interpreter, left: ValueId, right: ValueId) -> Outcome {
    if left == right && matches!(cx.values.node(left), ValueNode::Hazard(_)) {
        return Ok(ValueId::ONE);
    }
    if let Some((first, second)) = cx.find_unique_object(left).zip(cx.find_unique_object(right))
        && first != second
        && let Some((own, other)) = list_components(cx, first)?.zip(list_components(cx, second)?)
    {
        let (one, another) = (cx.heap.object(first), cx.heap.object(second));
        let is_comparable =
            if one.container.is_some() { another.container.is_some() } else { one.class == another.class };
        return if is_comparable {
            super::enter_model(cx, |cx| compare_components(cx, &own, &other))
        } else {
            Ok(ValueId::ZERO)
        };
    }
    let [left, right] = [left, right].map(|value| strings::get_string(cx, value));
    Ok(operators::test(cx, &[left, right], |cx, leaves| are_equal_leaves(cx, leaves[0], leaves[1])))
}

fn are_equal_leaves(cx: &mut Interpreter, left: ValueId, right: ValueId) -> Option<bool> {
    use ValueNode::*;
    match (cx.values.node(left), cx.values.node(right)) {
        (PartialString { .. }, String(_)) => cx.values.equals_text(left, cx.values.as_string(right)?),
        (String(_), PartialString { .. }) => cx.values.equals_text(right, cx.values.as_string(left)?),
        (Boxed(first, _), Boxed(second, _)) if first != second => Some(false),
        (Object(first), Object(second)) if first != second => {
            let is_distinct = has_identity_equality(cx, first)
                || has_identity_equality(cx, second)
                || cx.heap.object(first).kind == ObjectKind::Library;
            operators::are_same(cx, left, right).filter(|_| is_distinct)
        }
        _ => operators::are_same(cx, left, right),
    }
}

/// The fields of a record, or the items of a list.
pub fn list_components(cx: &mut Interpreter, id: ObjectId) -> Outcome<Option<Items>> {
    let (object, declarations) = (cx.heap.object(id), cx.program.declarations());
    if object.container == Some(ContainerKind::List) {
        return items::list_object_items(cx, id).map(Some);
    }
    let is_record = |&class: &clinit_ir::ClassId| {
        cx.program.hierarchy().superclass(class).is_some_and(|it| cx.program.classes().name(it) == "java.lang.Record")
    };
    let Some(class) = object.class.filter(is_record) else { return Ok(None) };
    let fields = declarations.fields(class).iter().filter(|field| !field.flags.contains(AccessFlags::STATIC));
    Ok(Some(Items::exact(
        fields.map(|field| memory::read_slot(cx, id, FieldId { class, name: field.name }.into())).collect(),
    )))
}

fn compare_components(cx: &mut Interpreter, own: &Items, other: &Items) -> Outcome {
    if !own.is_exact || !other.is_exact {
        return Ok(ValueId::TOP);
    }
    let mut result = ValueId::from_bool(own.values.len() == other.values.len());
    for (&left, &right) in own.values.iter().zip(&other.values) {
        if result == ValueId::ZERO {
            break;
        }
        let is_equal = call_equals(cx, left, right)?;
        result = if is_equal == ValueId::ZERO {
            is_equal
        } else {
            operators::compute(cx, Operator::And, &[result, is_equal])?
        };
    }
    Ok(result)
}

/// `Objects.hashCode`.
pub fn call_hash(cx: &mut Interpreter, value: ValueId) -> Outcome {
    if !cx.values.has_object(value) {
        return apply_default_hash(cx, value);
    }
    paths::explore_leaves(cx, value, |cx, leaf| match dispatch::find_override(cx, leaf, name!("hashCode"), 0) {
        Some(method) => calls::invoke(cx, method, &[leaf], false),
        None => apply_default_hash(cx, leaf),
    })
}

/// `hashCode` of strings, wrappers, records, lists and `Object`. That of an array is the one of `Arrays.hashCode`.
pub fn apply_default_hash(cx: &mut Interpreter, value: ValueId) -> Outcome {
    if let Some(object) = cx.find_unique_object(value)
        && let Some(components) = list_components(cx, object)?
    {
        let mut hash = ValueId::from_bool(cx.heap.object(object).container.is_some());
        let factor = cx.values.add_int(31);
        super::enter_model(cx, |cx| {
            items::for_each(cx, &components, |cx, component| {
                let (own, scaled) = (
                    call_hash(cx, component)?,
                    operators::compute(cx, Operator::Multiply(Primitive::Int), &[hash, factor])?,
                );
                hash = operators::compute(cx, Operator::Add(Primitive::Int), &[scaled, own])?;
                Ok(ValueId::BOTTOM)
            })
        })?;
        return Ok(if components.is_exact { hash } else { cx.values.join(hash, ValueId::TOP) });
    }
    let value = strings::get_string(cx, value);
    operators::fold(cx, &[value], |cx, leaves| {
        let hash = match cx.values.node(leaves[0]) {
            ValueNode::Null => Some(0),
            ValueNode::Boxed(Primitive::Boolean, inner) => {
                cx.values.as_int(inner).map(|truth| if truth != 0 { 1231 } else { 1237 })
            }
            ValueNode::String(_) => cx.values.as_string(leaves[0]).map(|text| strings::compute_hash(text)),
            _ => cx.values.as_int(leaves[0]).filter(|&it| it >= 0).and_then(|it| it.try_into().ok()),
        };
        hash.map(|hash| cx.values.add_int(hash.into())).into()
    })
}

/// Compares by `comparator`, or by the natural order if that is missing or `null`.
pub fn compare(cx: &mut Interpreter, comparator: ValueId, left: ValueId, right: ValueId) -> Outcome {
    if comparator != ValueId::BOTTOM && comparator != ValueId::NULL {
        return dispatch::call_function(cx, comparator, &[left, right]);
    }
    if let Some(leaf) = cx.get_points_to_set(left).first().map(|&object| cx.heap.object(object).value)
        && dispatch::find_override(cx, leaf, name!("compareTo"), 1).is_some()
    {
        return dispatch::call_by_name(cx, left, name!("compareTo"), &[right]);
    }
    let [left, right] = [left, right].map(|value| strings::get_string(cx, value));
    operators::fold(cx, &[left, right], |cx, leaves| {
        let [left, right] = [leaves[0], leaves[1]].map(|leaf| match cx.values.as_object(leaf) {
            Some(object) => memory::read_slot(cx, object, Slot::Named(name!("ordinal"))),
            None => leaf,
        });
        let order = match (cx.values.as_string(left), cx.values.as_string(right)) {
            (Some(left), Some(right)) => Some(strings::compare(left, right)),
            _ => cx.values.as_constant(left).zip(cx.values.as_constant(right)).and_then(|(left, right)| {
                Operator::Compare
                    .fold(&[&left, &right])
                    .and_then(|order| if let clinit_ir::Constant::Int(it) = order { Some(it) } else { None })
            }),
        };
        order.map(|order| cx.values.add_int(order)).into()
    })
}
