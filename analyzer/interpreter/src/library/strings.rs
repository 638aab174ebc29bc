//! The methods of `String` and `CharSequence`, and conversions to strings.

use super::items::{self, Items};
use super::{Invocation, equality, patterns};
use crate::domain::{ObjectKind, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::LIMITS;
use crate::transfer::operators::{self, Folded};
use crate::transfer::{memory, types};
use clinit_ir::{Constant, Primitive, Type};
use smallvec::SmallVec;

const INDEX_EXCEPTION: &str = "java.lang.StringIndexOutOfBoundsException";

pub fn compute_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// `String.compareTo`.
pub fn compare(left: &str, right: &str) -> i64 {
    let difference = left.encode_utf16().zip(right.encode_utf16()).find(|(left, right)| left != right);
    let get_length = |text: &str| text.encode_utf16().count() as i64;
    difference.map_or_else(|| get_length(left) - get_length(right), |(left, right)| i64::from(left) - i64::from(right))
}

/// Replaces a string that a constructor made with its text. A string builder stays an object.
pub fn get_string(cx: &mut Interpreter, value: ValueId) -> ValueId {
    let objects = cx.get_points_to_set(value);
    let string_class = || cx.program.typing().string_type().class();
    let has_string = objects.iter().any(|&object| cx.heap.object(object).class == string_class());
    if has_string { operators::get_text(cx, value) } else { value }
}

/// The string form of the callee's first argument, which is `value`.
pub fn convert_argument(cx: &mut Interpreter, value: ValueId, call: &Invocation) -> Outcome {
    match call.get_parameter_types(cx).first() {
        Some(&Type::Primitive(primitive)) => {
            let boxed = operators::box_value(cx, primitive, value);
            operators::convert_to_string(cx, boxed)
        }
        Some(Type::Array(element)) if **element == Type::Primitive(Primitive::Char) => {
            let characters = items::list_items(cx, value)?;
            let to_char = |&it: &ValueId| char::from_u32(cx.values.as_int(it)?.try_into().ok()?);
            let text: Option<String> = characters.values.iter().map(to_char).collect();
            let known = text
                .filter(|text| characters.is_exact && text.len() <= LIMITS.string_bytes)
                .map(|text| cx.values.add_string(&text));
            Ok(known.unwrap_or_else(|| derive_string(cx, &[value])))
        }
        _ => operators::convert_to_string(cx, value),
    }
}

fn derive_string(cx: &mut Interpreter, inputs: &[ValueId]) -> ValueId {
    let taint = memory::collect_content_taint(cx, inputs);
    cx.values.add_taint(ValueId::NON_NULL, taint)
}

/// `toString` of an object whose class does not override it in the program. Records and collections convert their contents.
pub fn apply_default_to_string(cx: &mut Interpreter, value: ValueId) -> Outcome {
    if !cx.values.has_object(value) {
        return operators::convert_to_string(cx, value);
    }
    let mut inputs = vec![value];
    for object in cx.get_points_to_set(value) {
        let is_collection = cx.heap.object(object).container.is_some();
        let contents = if is_collection {
            Some(items::list_object_items(cx, object)?)
        } else {
            equality::list_components(cx, object)?
        };
        let contents = contents.unwrap_or_default();
        inputs.push(super::enter_model(cx, |cx| items::for_each(cx, &contents, operators::convert_to_string))?);
    }
    Ok(derive_string(cx, &inputs))
}

/// `String.join`.
pub fn join(cx: &mut Interpreter, delimiter: ValueId, parts: ValueId) -> Outcome {
    let (delimiter, parts) = (operators::convert_to_string(cx, delimiter)?, items::list_items(cx, parts)?);
    let texts = super::streams::map(cx, parts, operators::convert_to_string)?;
    let joined = if texts.is_exact {
        let separated = texts.values.iter().flat_map(|&text| [delimiter, text]).skip(1);
        separated.fold(cx.values.add_string(""), |joined, part| operators::concatenate(cx, &[joined, part]))
    } else {
        derive_string(cx, &[&[delimiter], &texts.values[..]].concat())
    };
    Ok(cx.values.add_taint(joined, texts.taint))
}

/// `String.format`, exactly for a pattern that has only `%s`, `%d` and `%%`.
pub fn format(cx: &mut Interpreter, pattern: ValueId, arguments: ValueId) -> Outcome {
    let arguments = items::list_items(cx, arguments)?;
    let texts = super::streams::map(cx, arguments, operators::convert_to_string)?;
    let known = cx.values.as_string(pattern).filter(|_| texts.is_exact).cloned();
    let Some(parts) = known.and_then(|pattern| substitute(cx, &pattern, &texts)) else {
        return Ok(derive_string(cx, &[&[pattern], &texts.values[..]].concat()));
    };
    Ok(parts.into_iter().fold(cx.values.add_string(""), |joined, part| operators::concatenate(cx, &[joined, part])))
}

fn substitute(cx: &mut Interpreter, mut pattern: &str, arguments: &Items) -> Option<Vec<ValueId>> {
    let (mut parts, mut arguments) = (Vec::new(), arguments.values.iter().copied());
    while let Some((literal, rest)) = pattern.split_once('%') {
        parts.push(cx.values.add_string(literal));
        let conversion;
        (conversion, pattern) = rest.split_at_checked(1)?;
        parts.push(match conversion {
            "s" | "d" => arguments.next()?,
            "%" => cx.values.add_string("%"),
            _ => return None,
        });
    }
    parts.push(cx.values.add_string(pattern));
    Some(parts)
}

/// A method of `String` or `CharSequence`, evaluated as far as its operands are known.
pub fn fold_call(cx: &mut Interpreter, call: &Invocation) -> Outcome {
    let method_name = call.callee.name();
    let operands: SmallVec<ValueId, 4> =
        call.list_operands().into_iter().map(|operand| operators::get_text(cx, operand)).collect();
    if let (&[receiver, ref arguments @ ..], "split" | "toCharArray" | "chars") = (&operands[..], method_name.as_str())
        && let Some(result) = decompose(cx, &method_name, receiver, arguments)
    {
        return Ok(result);
    }
    let return_type = call.get_return_type(cx);
    let returns_string = cx.program.typing().is_string(return_type);
    if call.receiver.is_none() || !(returns_string || matches!(return_type, Type::Primitive(_))) {
        return super::apply_default_model(cx, call);
    }
    let mut is_known = true;
    let result = operators::fold(cx, &operands, |cx, leaves| {
        let folded =
            fold_partial(cx, &method_name, leaves).map(Folded::Value).or_else(|| fold_known(cx, &method_name, leaves));
        is_known &= folded.is_some();
        folded.unwrap_or(Folded::Value(if returns_string { ValueId::NON_NULL } else { ValueId::TOP }))
    })?;
    if is_known {
        // A test that the known part of a string decides does not depend on the rest.
        let bare = cx.values.strip_taint_and_provenance(result);
        return Ok(if matches!(return_type, Type::Primitive(Primitive::Boolean)) && bare.as_small_int().is_some() {
            bare
        } else {
            result
        });
    }
    cx.record_may_throw();
    let taint = memory::collect_content_taint(cx, &operands);
    Ok(cx.values.add_taint(result, taint))
}

fn decompose(cx: &mut Interpreter, method_name: &str, receiver: ValueId, arguments: &[ValueId]) -> Option<ValueId> {
    if method_name != "split" {
        let text = cx.values.as_string(receiver)?.clone();
        let units = text.encode_utf16().map(|unit| cx.values.add_int(unit.into())).collect();
        let array = (!text.contains(char::REPLACEMENT_CHARACTER)).then(|| memory::create_array_of(cx, None, units))?;
        cx.heap.object_mut(cx.values.as_object(array)?).kind =
            ObjectKind::Array { primitive: Some(Primitive::Char), dimensions: 1 };
        return Some(if method_name == "chars" {
            super::streams::add_named_stage(cx, array, "peek", ValueId::BOTTOM)
        } else {
            array
        });
    }
    let &[pattern] = arguments else { return None };
    let pattern = cx.values.as_string(pattern)?.clone();
    // The receiver may be the default of a system property, which has a taint and another value in other configurations.
    let text = cx.find_unique_leaf(receiver).and_then(|leaf| cx.values.as_string(leaf))?.clone();
    cx.budget.spend(if patterns::as_literal(&pattern).is_some() { 0 } else { patterns::COMPILATION_STEPS });
    let (taint, is_configurable) = (cx.values.taint(receiver), cx.values.has_abnormal_leaf(receiver));
    let to_element = |part| {
        let part = cx.values.add_string(part);
        let part = if is_configurable { cx.values.assume(part) } else { part };
        cx.values.add_taint(part, taint)
    };
    let elements = patterns::split(&text, &pattern)?.into_iter().map(to_element).collect();
    let array = memory::create_array_of(cx, cx.program.typing().string_type().class(), elements);
    let array = if is_configurable { cx.values.assume(array) } else { array };
    Some(cx.values.add_taint(array, taint))
}

/// What a known prefix or suffix decides.
fn fold_partial(cx: &mut Interpreter, method_name: &str, leaves: &[ValueId]) -> Option<ValueId> {
    let ValueNode::PartialString { .. } = cx.values.node(leaves[0]) else {
        let is_concatenation = method_name == "concat" && types::find_class(cx, leaves[0]).is_some();
        return is_concatenation.then(|| cx.values.concatenate(leaves));
    };
    let (prefix, suffix) = cx.values.get_affixes(leaves[0]);
    let argument = leaves.get(1).and_then(|&leaf| cx.values.as_string(leaf)).filter(|_| leaves.len() == 2);
    let truth = match (method_name, argument) {
        ("startsWith", Some(text)) => cx.values.starts_with(leaves[0], text)?,
        ("endsWith", Some(text)) => cx.values.ends_with(leaves[0], text)?,
        ("contains", Some(text)) => (prefix.contains(&**text) || suffix.contains(&**text)).then_some(true)?,
        ("isEmpty", _) => (!prefix.is_empty() || !suffix.is_empty()).then_some(false)?,
        ("concat", _) => return Some(cx.values.concatenate(leaves)),
        ("charAt", _) if prefix.is_ascii() => {
            let unit = *prefix.as_bytes().get(usize::try_from(cx.values.as_int(leaves[1])?).ok()?)?;
            return Some(cx.values.add_int(unit.into()));
        }
        _ => return None,
    };
    Some(ValueId::from_bool(truth))
}

fn fold_known(cx: &mut Interpreter, method_name: &str, leaves: &[ValueId]) -> Option<Folded> {
    use Constant::{Int, Str};
    let text = cx.values.as_string(leaves[0])?.clone();
    cx.budget.spend(text.len() / 256);
    // Java counts UTF-16 units, which for ASCII are bytes. A locale makes no difference to it, except Turkish.
    let text = Some(&*text).filter(|text| text.is_ascii())?;
    let argument_leaves =
        if method_name.ends_with("Case") && method_name.starts_with("to") { &[] } else { &leaves[1..] };
    let arguments: SmallVec<Constant, 2> =
        argument_leaves.iter().map(|&leaf| cx.values.as_constant(leaf)).collect::<Option<_>>()?;
    let to_text = |constant: &Constant| match constant {
        Str(part) => Some(part.to_string()),
        Int(code) => char::from_u32((*code).try_into().ok()?).map(String::from),
        _ => None,
    };
    let to_position = |found: Option<usize>| Int(found.map_or(-1, |index| index as i64));
    let to_index = |index: i64| usize::try_from(index).unwrap_or(usize::MAX);
    let slice = |start: i64, end: i64| text.get(to_index(start)..to_index(end));
    let length = text.len() as i64;
    let result = match (method_name, &arguments[..]) {
        ("length", []) => Some(Int(length)),
        ("isEmpty", []) => Some(Constant::boolean(text.is_empty())),
        ("isBlank", []) => Some(Constant::boolean(text.trim().is_empty())),
        ("hashCode", []) => Some(Int(compute_hash(text).into())),
        ("trim", []) => Some(Str(text.trim_matches(|it| it <= ' ').into())),
        ("strip", []) => Some(Str(text.trim().into())),
        ("stripLeading", []) => Some(Str(text.trim_start().into())),
        ("stripTrailing", []) => Some(Str(text.trim_end().into())),
        ("toLowerCase", []) => Some(Str(text.to_lowercase().into())),
        ("toUpperCase", []) => Some(Str(text.to_uppercase().into())),
        ("charAt" | "codePointAt", &[Int(index)]) => text.as_bytes().get(to_index(index)).map(|&unit| Int(unit.into())),
        ("substring", &[Int(start)]) => slice(start, length).map(|part| Str(part.into())),
        ("substring", &[Int(start), Int(end)]) => slice(start, end).map(|part| Str(part.into())),
        ("contentEquals", [Str(other)]) => Some(Constant::boolean(**other == *text)),
        ("equalsIgnoreCase", [Str(other)]) if other.is_ascii() => {
            Some(Constant::boolean(text.eq_ignore_ascii_case(other)))
        }
        ("equalsIgnoreCase", [Constant::Null]) => Some(Constant::boolean(false)),
        ("compareTo", [Str(other)]) => Some(Int(compare(text, other))),
        ("compareToIgnoreCase", [Str(other)]) => Some(Int(compare(&text.to_lowercase(), &other.to_lowercase()))),
        ("startsWith", [Str(other)]) => Some(Constant::boolean(text.starts_with(&**other))),
        ("startsWith", [Str(other), Int(start)]) => {
            Some(Constant::boolean(slice(*start, length).is_some_and(|it| it.starts_with(&**other))))
        }
        ("endsWith", [Str(other)]) => Some(Constant::boolean(text.ends_with(&**other))),
        ("contains", [Str(other)]) => Some(Constant::boolean(text.contains(&**other))),
        ("indexOf", [other]) => Some(to_position(text.find(&to_text(other)?))),
        ("indexOf", [other, Int(start)]) => {
            let start = to_index((*start).clamp(0, length));
            Some(to_position(text[start..].find(&to_text(other)?).map(|index| index + start)))
        }
        ("lastIndexOf", [other]) => Some(to_position(text.rfind(&to_text(other)?))),
        ("replace", [old, new]) if text.len().saturating_mul(to_text(new)?.len()) <= 16 * LIMITS.string_bytes => {
            Some(Str(text.replace(&to_text(old)?, &to_text(new)?).into()))
        }
        ("matches", [Str(pattern)]) => {
            cx.budget.spend(patterns::COMPILATION_STEPS);
            Some(Constant::boolean(patterns::matches(text, pattern)?))
        }
        ("replaceAll" | "replaceFirst", [Str(pattern), Str(new)])
            if text.len() * new.len() <= 16 * LIMITS.string_bytes =>
        {
            cx.budget.spend(patterns::COMPILATION_STEPS);
            Some(Str(patterns::replace(text, pattern, new, usize::from(method_name == "replaceFirst"))?.into()))
        }
        ("repeat", &[Int(count)])
            if text.len().saturating_mul(to_index(count)) <= LIMITS.string_bytes && count >= 0 =>
        {
            Some(Str(text.repeat(if text.is_empty() { 0 } else { to_index(count) }).into()))
        }
        _ => return None,
    };
    Some(result.map_or(Folded::Throws(INDEX_EXCEPTION), |result| Folded::Value(cx.values.add_constant(&result))))
}
