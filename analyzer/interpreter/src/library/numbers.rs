//! The methods of `Math`, `Modifier` and of the wrapper classes.

use super::Invocation;
use crate::domain::{ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::transfer::operators::{self, Folded};
use clinit_ir::{Callee, Constant, Operator, Primitive, Type};
use smallvec::SmallVec;

/// Parses a string as the primitive type with this keyword.
pub fn parse(cx: &mut Interpreter, text: ValueId, keyword: &str) -> Outcome {
    let text = operators::get_text(cx, text);
    cx.record_may_throw();
    operators::fold(cx, &[text], |cx, leaves| {
        let text = cx.values.as_string(leaves[0]).map(|text| &**text).or((leaves[0] == ValueId::NULL).then_some(""));

        let number = match (text.filter(|text| text.is_ascii()), keyword) {
            (Some(text), "boolean") => Some(text.eq_ignore_ascii_case("true").into()),
            (Some(text), "int") => text.parse::<i32>().ok().map(i64::from),
            (Some(text), "long") => text.parse().ok(),
            (Some(text), "float" | "double") => {
                // Java and Rust differ in the other notations.
                let decimal = Some(text).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
                let parse = |text: &str| {
                    if keyword == "float" { text.parse::<f32>().map(f64::from) } else { text.parse() }.ok()
                };
                return decimal.and_then(parse).map(|number| cx.values.add(ValueNode::Float(number.to_bits()))).into();
            }
            _ => return None.into(),
        };
        number.map_or(Folded::Throws("java.lang.NumberFormatException"), |number| {
            Folded::Value(cx.values.add_int(number))
        })
    })
}

pub fn fold_call(cx: &mut Interpreter, call: &Invocation) -> Outcome {
    let (method_name, return_type, typing) = (call.callee.name(), call.get_return_type(cx), cx.program.typing());
    let operands = call.list_operands();
    let is_primitive = |ty: &Type| matches!(ty, Type::Primitive(_));
    if let ("valueOf", [Type::Primitive(primitive)]) = (method_name.as_str(), call.get_parameter_types(cx)) {
        return Ok(operators::box_value(cx, *primitive, operands[0]));
    }
    let (&Type::Primitive(result_type), Callee::Method(method)) = (return_type, call.callee) else {
        return super::apply_default_model(cx, call);
    };
    if method_name.ends_with("Value") && call.receiver.is_some() {
        let number = operators::unbox_value(cx, operands[0]);
        let is_exact = typing.unbox_type(&Type::raw(method.class)) == Some(result_type);
        return if is_exact { Ok(number) } else { operators::compute(cx, Operator::Convert(result_type), &[number]) };
    }
    if !call.get_parameter_types(cx).iter().all(|ty| is_primitive(ty) || typing.unbox_type(ty).is_some()) {
        return super::apply_default_model(cx, call);
    }
    let is_long = matches!(call.get_parameter_types(cx).first(), Some(Type::Primitive(Primitive::Long)));
    let is_integral = !matches!(result_type, Primitive::Float | Primitive::Double);
    operators::fold(cx, &operands, |cx, leaves| {
        let to_int =
            |&leaf: &ValueId| (!matches!(cx.values.node(leaf), ValueNode::Float(_))).then(|| cx.values.as_int(leaf))?;
        let numbers: Option<SmallVec<i64, 3>> = leaves.iter().map(to_int).collect();
        let result = numbers.filter(|_| is_integral).and_then(|numbers| compute(&method_name, &numbers, is_long));
        let converted = result.and_then(|result| Operator::Convert(result_type).fold(&[&Constant::Int(result)]));
        converted.map(|result| cx.values.add_constant(&result)).into()
    })
}

fn compute(method_name: &str, operands: &[i64], is_long: bool) -> Option<i64> {
    let to_bits = |value: i64| if is_long { value as u64 } else { (value as u32).into() };
    let width = if is_long { 64 } else { 32 };
    let to_ascii = |value: i64| u8::try_from(value).ok().filter(u8::is_ascii);
    let check_range = |value: i64| (is_long || i32::try_from(value).is_ok()).then_some(value);
    Some(match (method_name, operands) {
        ("abs", &[value]) => value.wrapping_abs(),
        ("min", &[left, right]) => left.min(right),
        ("max", &[left, right]) => left.max(right),
        ("sum", &[left, right]) => left.wrapping_add(right),
        ("addExact", &[left, right]) => check_range(left.checked_add(right)?)?,
        ("subtractExact", &[left, right]) => check_range(left.checked_sub(right)?)?,
        ("multiplyExact", &[left, right]) => check_range(left.checked_mul(right)?)?,
        ("toIntExact", &[value]) => i32::try_from(value).ok()?.into(),
        ("floorMod", &[left, right]) if right > 0 => left.rem_euclid(right),
        ("floorDiv", &[left, right]) if right > 0 => left.div_euclid(right),
        ("compare" | "compareTo", &[left, right]) => left.cmp(&right) as i64,
        ("signum", &[value]) => value.signum(),
        ("isPublic", &[modifiers]) => modifiers & 1,
        ("isPrivate", &[modifiers]) => (modifiers >> 1) & 1,
        ("isStatic", &[modifiers]) => (modifiers >> 3) & 1,
        ("isFinal", &[modifiers]) => (modifiers >> 4) & 1,
        ("logicalAnd", &[left, right]) => left & right,
        ("logicalOr", &[left, right]) => left | right,
        ("bitCount", &[value]) => to_bits(value).count_ones().into(),
        ("highestOneBit", &[value]) => to_bits(value).checked_ilog2().map_or(0, |bit| 1 << bit),
        ("numberOfLeadingZeros", &[value]) => (to_bits(value).leading_zeros() - (64 - width)).into(),
        ("numberOfTrailingZeros", &[value]) => to_bits(value).trailing_zeros().min(width).into(),
        ("isDigit", &[value]) => to_ascii(value)?.is_ascii_digit().into(),
        ("isLetter" | "isAlphabetic", &[value]) => to_ascii(value)?.is_ascii_alphabetic().into(),
        ("isLetterOrDigit", &[value]) => to_ascii(value)?.is_ascii_alphanumeric().into(),
        ("isUpperCase", &[value]) => to_ascii(value)?.is_ascii_uppercase().into(),
        ("isLowerCase", &[value]) => to_ascii(value)?.is_ascii_lowercase().into(),
        ("isWhitespace", &[value]) => matches!(to_ascii(value)?, 0x09..=0x0d | 0x1c..=0x20).into(),
        ("toUpperCase", &[value]) => to_ascii(value)?.to_ascii_uppercase().into(),
        ("toLowerCase", &[value]) => to_ascii(value)?.to_ascii_lowercase().into(),
        _ => return None,
    })
}
