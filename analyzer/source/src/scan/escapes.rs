//! Translates the Unicode escapes (JLS 3.3) outside comments and literals, and preserves the offset of every word.

use super::cursor::{Cursor, is_word_byte};

use std::borrow::Cow;

/// Replaces each word of `text` that contains an escape with its translation, padded with spaces to the same length.
pub fn translate_unicode_escapes(text: &str) -> Cow<'_, str> {
    let (bytes, mut code) = (text.as_bytes(), Cow::Borrowed(text));
    let Some(last_escape) = memchr::memrchr_iter(b'\\', bytes).find(|&offset| bytes.get(offset + 1) == Some(&b'u'))
    else {
        return code;
    };
    let mut cursor = Cursor::new(bytes, 0);
    while cursor.offset <= last_escape {
        match bytes[cursor.offset] {
            b'"' | b'\'' => cursor.skip_literal(),
            b'/' if cursor.skip_comment() => {}
            b'\\' => {
                let start =
                    bytes[..cursor.offset].iter().rposition(|&byte| !is_word_byte(byte)).map_or(0, |index| index + 1);
                let word = start..cursor.read_word().end as usize;
                if let Some(mut translated) = translate_word(&text[word.clone()]) {
                    translated.extend(std::iter::repeat_n(' ', word.len() - translated.len()));
                    code.to_mut().replace_range(word, &translated);
                }
            }
            _ => cursor.offset += 1,
        }
    }
    code
}

/// `None` if `word` contains a malformed escape or an unpaired surrogate.
fn translate_word(word: &str) -> Option<String> {
    let mut parts = word.split('\\');
    let mut code_units: Vec<u16> = parts.next()?.encode_utf16().collect();
    for part in parts {
        let (digits, rest) = part.strip_prefix('u')?.trim_start_matches('u').split_at_checked(4)?;
        code_units.push(u16::from_str_radix(digits, 16).ok()?);
        code_units.extend(rest.encode_utf16());
    }
    String::from_utf16(&code_units).ok()
}
