//! The format of `java.util.Properties`.

use super::setting::Setting;
use crate::edit::InsertionPoint;
use crate::render::ArgumentEncoding;
use crate::spanned_string::{Source, SpannedString};
use clinit_text::Problem;
use std::sync::Arc;

const WHITESPACE: [char; 3] = [' ', '\t', '\x0c'];

/// Returns every setting in file order. Among equal keys, the last takes precedence.
pub fn parse(source: &Arc<Source>) -> Result<Vec<Setting>, Problem> {
    let mut settings = Vec::new();
    let mut logical_line = SpannedString::default();
    let text = source.to_spanned_string();
    for range in text.split_ranges(|c| c == '\n') {
        let line = text[range.clone()].trim_start_matches(WHITESPACE);
        let start = range.end - line.len();
        let line = line.strip_suffix('\r').unwrap_or(line);
        if logical_line.is_empty() && line.starts_with(['#', '!']) {
            continue;
        }
        let continuation_length = (line.len() - line.trim_end_matches('\\').len()) % 2;
        logical_line.push(&text.slice(start..start + line.len() - continuation_length));
        if continuation_length == 0 || range.end == text.len() {
            settings.extend(parse_setting(&std::mem::take(&mut logical_line))?);
        }
    }
    Ok(settings)
}

fn parse_setting(line: &SpannedString) -> Result<Option<Setting>, Problem> {
    let Some(span) = line.find_last_span() else { return Ok(None) };
    let mut is_escaped = false;
    let is_key_terminator = |c: char| {
        let is_terminator = !is_escaped && (c == '=' || c == ':' || WHITESPACE.contains(&c));
        is_escaped = !is_escaped && c == '\\';
        is_terminator
    };
    let key_end = line.find(is_key_terminator).unwrap_or(line.len());
    let rest = line[key_end..].trim_start_matches(WHITESPACE);
    let rest = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(WHITESPACE);
    let value = unescape(&line.slice_from(line.len() - rest.len()))?;
    let separator = if value.is_empty() { if key_end == line.len() { "=" } else { "" } } else { "," };
    let list_insertion_point = Some(InsertionPoint::after(&span, separator, ArgumentEncoding::QuarkusProperties, ""));
    Ok(Some(Setting { key: unescape(&line.slice(0..key_end))?.to_string(), value, span, list_insertion_point }))
}

fn unescape(raw: &SpannedString) -> Result<SpannedString, Problem> {
    let (mut output, mut consumed_end) = (SpannedString::default(), 0);
    while let Some(offset) = raw[consumed_end..].find('\\').map(|offset| consumed_end + offset) {
        output.push(&raw.slice(consumed_end..offset));
        let Some(letter) = raw[offset + 1..].chars().next() else { return Ok(output) };
        consumed_end = offset + 1 + letter.len_utf8();
        let decoded = match letter {
            't' => '\t',
            'n' => '\n',
            'r' => '\r',
            'f' => '\x0c',
            'u' => {
                let code =
                    raw.get(consumed_end..consumed_end + 4).and_then(|digits| u32::from_str_radix(digits, 16).ok());
                if let (None, Some(span)) = (code, raw.slice(offset..consumed_end).find_last_span()) {
                    return Err(span.create_problem("`\\u` must be followed by four hexadecimal digits"));
                }
                consumed_end += code.map_or(0, |_| 4);
                code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            other => other,
        };
        output.push(&raw.decode_range(offset..consumed_end, &decoded.to_string()));
    }
    output.push(&raw.slice_from(consumed_end));
    Ok(output)
}
