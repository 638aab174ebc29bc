//! Operators and constant folding.

use crate::constant::Constant;
use crate::types::Primitive;

/// An arithmetic operator carries its operand type: `Int`, `Long`, `Float` or `Double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add(Primitive),
    Subtract(Primitive),
    Multiply(Primitive),
    Divide(Primitive),
    Remainder(Primitive),
    ShiftLeft(Primitive),
    ShiftRight(Primitive),
    ShiftRightUnsigned(Primitive),
    And,
    Or,
    Xor,
    /// Of numbers or references; a null test compares with [`Constant::Null`].
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// -1, 0 or 1, as `lcmp` gives.
    Compare,
    /// A primitive cast of one operand. Widening between integral types needs none.
    Convert(Primitive),
    /// The string conversion of a `char` or `boolean`, whose constants are represented as integers.
    ToString(Primitive),
    /// String concatenation of any number of operands.
    Concat,
}

/// The bytes of the longest string constant (JVMS 4.4.7). Doubling a longer one in a chain would exhaust memory.
pub const MAX_STRING_LENGTH: usize = 65_535;

impl Operator {
    /// The result on constant `operands`. `None` if the operation throws, or an operand has the wrong type.
    #[inline]
    pub fn fold(self, operands: &[&Constant]) -> Option<Constant> {
        use Constant::{Float, Int, Str};
        match (self, operands) {
            (Self::Concat, _) => fold_concatenation(operands),
            (Self::ToString(Primitive::Boolean), [Int(value)]) => Some(Str((*value != 0).to_string().into())),
            (Self::ToString(_), [Int(value)]) => {
                Some(Str(char::from_u32(*value as u32).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().into()))
            }
            (Self::Convert(target_type), [Int(value)]) => Some(convert_integer(*value, target_type)),
            (Self::Convert(target_type), [Float(bits)]) if target_type >= Primitive::Float => {
                Some(round_float(f64::from_bits(*bits), target_type))
            }
            (Self::Convert(Primitive::Long), [Float(bits)]) => Some(Int(f64::from_bits(*bits) as i64)),
            (Self::Convert(target_type), [Float(bits)]) => {
                Some(convert_integer((f64::from_bits(*bits) as i32).into(), target_type))
            }
            (_, [Int(left), Int(right)]) => self.fold_integers(*left, *right),
            (_, [left @ (Int(_) | Float(_)), right @ (Int(_) | Float(_))]) => {
                self.fold_floats(to_float(left), to_float(right))
            }
            (Self::Equal, [left, right]) => Some(Constant::boolean(left == right)),
            (Self::NotEqual, [left, right]) => Some(Constant::boolean(left != right)),
            _ => None,
        }
    }

    #[inline]
    fn fold_integers(self, left: i64, right: i64) -> Option<Constant> {
        let distance = |ty| (right & if ty == Primitive::Long { 63 } else { 31 }) as u32;
        let (value, ty) = match self {
            Self::Add(ty) | Self::Subtract(ty) | Self::Multiply(ty) | Self::Divide(ty) | Self::Remainder(ty)
                if ty >= Primitive::Float =>
            {
                return self.fold_floats(left as f64, right as f64);
            }
            Self::Add(ty) => (left.wrapping_add(right), ty),
            Self::Subtract(ty) => (left.wrapping_sub(right), ty),
            Self::Multiply(ty) => (left.wrapping_mul(right), ty),
            Self::Divide(ty) => (left.checked_div(right)?, ty),
            Self::Remainder(ty) => (left.checked_rem(right)?, ty),
            Self::ShiftLeft(ty) => (left << distance(ty), ty),
            Self::ShiftRight(ty) => (left >> distance(ty), ty),
            Self::ShiftRightUnsigned(ty @ Primitive::Long) => ((left as u64 >> distance(ty)) as i64, ty),
            Self::ShiftRightUnsigned(ty) => ((left as u32 >> distance(ty)).into(), ty),
            Self::And => (left & right, Primitive::Long),
            Self::Or => (left | right, Primitive::Long),
            Self::Xor => (left ^ right, Primitive::Long),
            _ => return self.fold_comparison(left.cmp(&right)),
        };
        Some(convert_integer(value, ty))
    }

    fn fold_floats(self, left: f64, right: f64) -> Option<Constant> {
        let (value, ty) = match self {
            Self::Add(ty) => (left + right, ty),
            Self::Subtract(ty) => (left - right, ty),
            Self::Multiply(ty) => (left * right, ty),
            Self::Divide(ty) => (left / right, ty),
            Self::Remainder(ty) => (left % right, ty),
            _ => return self.fold_comparison(left.partial_cmp(&right)?),
        };
        Some(round_float(value, ty))
    }

    fn fold_comparison(self, ordering: std::cmp::Ordering) -> Option<Constant> {
        Some(Constant::boolean(match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
            Self::Compare => return Some(Constant::Int(ordering as i64)),
            _ => return None,
        }))
    }
}

fn round_float(value: f64, ty: Primitive) -> Constant {
    Constant::Float(if ty == Primitive::Float { f64::from(value as f32) } else { value }.to_bits())
}

fn to_float(number: &Constant) -> f64 {
    match number {
        Constant::Int(value) => *value as f64,
        Constant::Float(bits) => f64::from_bits(*bits),
        _ => f64::NAN,
    }
}

fn convert_integer(value: i64, target_type: Primitive) -> Constant {
    Constant::Int(match target_type {
        Primitive::Byte => (value as i8).into(),
        Primitive::Short => (value as i16).into(),
        Primitive::Char => (value as u16).into(),
        Primitive::Int => (value as i32).into(),
        Primitive::Boolean | Primitive::Long => value,
        Primitive::Float | Primitive::Double => return round_float(value as f64, target_type),
    })
}

fn fold_concatenation(parts: &[&Constant]) -> Option<Constant> {
    let mut text = String::new();
    for part in parts {
        match part {
            Constant::Null => text.push_str("null"),
            Constant::Int(value) => text.push_str(&value.to_string()),
            // Java prints other numbers with an exponent, or with digits that depend on the type.
            &&Constant::Float(bits)
                if (f64::from_bits(bits) * 4.0).fract() == 0.0 && f64::from_bits(bits).abs() < 1e5 =>
            {
                text.push_str(&format!("{:?}", f64::from_bits(bits)));
            }
            Constant::Str(part) => text.push_str(part),
            Constant::Float(_) | Constant::Class(..) => return None,
        }
        if text.len() > MAX_STRING_LENGTH {
            return None;
        }
    }
    Some(Constant::Str(text.into()))
}
