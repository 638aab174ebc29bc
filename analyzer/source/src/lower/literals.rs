//! The values of literals (JLS 3.10).

use crate::grammar::NodeKind;
use crate::scan::split_concatenated_literals;
use clinit_ir::{Constant, Primitive};

pub fn parse_integer(kind: NodeKind, text: &str) -> (Constant, Primitive) {
    let is_long = text.ends_with(['l', 'L']);
    let digits = text.trim_end_matches(['l', 'L']).replace('_', "");
    let (radix, prefix) = match kind {
        NodeKind::HexIntegerLiteral => (16, 2),
        NodeKind::BinaryIntegerLiteral => (2, 2),
        NodeKind::OctalIntegerLiteral => (8, 1),
        _ => (10, 0),
    };
    let bits = digits.get(prefix..).and_then(|digits| u64::from_str_radix(digits, radix).ok()).unwrap_or_default();
    if is_long {
        (Constant::Int(bits as i64), Primitive::Long)
    } else {
        (Constant::Int((bits as i32).into()), Primitive::Int)
    }
}

/// A hexadecimal literal evaluates to NaN, which decides no branch.
pub fn parse_float(text: &str) -> (Constant, Primitive) {
    let value: f64 = text.trim_end_matches(['f', 'F', 'd', 'D']).replace('_', "").parse().unwrap_or(f64::NAN);
    let is_float = text.ends_with(['f', 'F']);
    let value = if is_float { f64::from(value as f32) } else { value };
    (Constant::Float(value.to_bits()), if is_float { Primitive::Float } else { Primitive::Double })
}

/// `text` may be a concatenation of literals.
pub fn parse_string(text: &str) -> Constant {
    Constant::Str(split_concatenated_literals(text).map(parse_quoted).collect::<String>().into())
}

/// The contents of a string or character literal, or of a text block.
pub fn parse_quoted(text: &str) -> String {
    let Some(block) = text.strip_prefix("\"\"\"") else {
        return unescape(text.get(1..text.len().saturating_sub(1)).unwrap_or_default());
    };
    let lines: Vec<&str> = block.strip_suffix("\"\"\"").unwrap_or(block).split('\n').skip(1).collect();
    let is_significant = |&(index, line): &(usize, &&str)| !line.trim_ascii().is_empty() || index + 1 == lines.len();
    let indents =
        lines.iter().enumerate().filter(is_significant).map(|(_, line)| line.len() - line.trim_ascii_start().len());
    let indent = indents.min().unwrap_or_default();
    let stripped: Vec<&str> =
        lines.iter().map(|line| line.get(indent..).unwrap_or_default().trim_ascii_end()).collect();
    unescape(&stripped.join("\n"))
}

fn unescape(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        result.push_str(plain);
        let (radix, digits, max_digit_count) = match escape.trim_start_matches('u') {
            digits if digits.len() < escape.len() => (16, digits, 4),
            digits => (8, digits, if digits.starts_with(['0', '1', '2', '3']) { 3 } else { 2 }),
        };
        let count = digits.chars().take(max_digit_count).take_while(|digit| digit.is_digit(radix)).count();
        if let Ok(code) = u32::from_str_radix(&digits[..count], radix) {
            result.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
            rest = &digits[count..];
            continue;
        }
        let mut characters = escape.chars();
        result.extend(characters.next().and_then(|character| match character {
            'n' => Some('\n'),
            't' => Some('\t'),
            'r' => Some('\r'),
            'b' => Some('\x08'),
            'f' => Some('\x0c'),
            's' => Some(' '),
            '\n' => None,
            other => Some(other),
        }));
        rest = characters.as_str();
    }
    result + rest
}
