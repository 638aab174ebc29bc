//! A tokenizer that normalizes names and literals to placeholders, so that code with the same syntax has the same text.

use super::cursor::{Cursor, is_word_byte};
use crate::outline::Outline;
use clinit_ir::Span;

#[derive(Clone, Copy)]
pub struct Token<'t> {
    /// A keyword or punctuation byte as written; for a name or a literal, the canonical token of its kind.
    pub placeholder: &'t [u8],
    pub span: Span,
}

/// Calls `emit` with the tokens of `span`, excluding the members of the classes declared in it.
pub fn tokenize<'t>(text: &'t str, outline: &Outline, span: Span, mut emit: impl FnMut(Token<'t>)) {
    let mut rest = span;
    let mut classes = &outline.types[outline.types.partition_point(|extent| extent.body.start < span.start)..];
    while let Some(class) = classes.first().filter(|class| class.body.end <= span.end) {
        tokenize_span(text, Span { start: rest.start, end: class.body.start + 1 }, &mut emit);
        rest.start = (class.body.end - 1).max(class.body.start + 1);
        classes = &classes[classes.partition_point(|inner| inner.body.start < class.body.end)..];
    }
    tokenize_span(text, rest, &mut emit);
}

fn tokenize_span<'t>(text: &'t str, span: Span, emit: &mut impl FnMut(Token<'t>)) {
    let bytes = &text.as_bytes()[..span.end as usize];
    let mut cursor = Cursor::new(bytes, span.start as usize);
    while let Some(byte) = cursor.peek() {
        let start = cursor.offset;
        let placeholder: &[u8] = match byte {
            b'\'' => {
                cursor.skip_literal();
                b"'a'"
            }
            b'"' => {
                cursor.skip_literal();
                skip_concatenated_literals(&mut cursor);
                b"\"a\""
            }
            b'0'..=b'9' => {
                cursor.offset += bytes[start..].iter().take_while(|&&byte| is_word_byte(byte) || byte == b'.').count();
                normalize_number(&bytes[start..cursor.offset])
            }
            _ if is_word_byte(byte) => {
                let word = cursor.read_word();
                normalize_word(cursor.slice(word))
            }
            _ => {
                cursor.offset += 1;
                &bytes[start..cursor.offset]
            }
        };
        emit(Token { placeholder, span: Span::new(start, cursor.offset) });
    }
}

fn normalize_number(number: &[u8]) -> &[u8] {
    match number.strip_suffix(b"L").unwrap_or(number) {
        [b'0', b'x', digits @ ..] if digits.iter().all(u8::is_ascii_hexdigit) => b"0x1",
        b"0" => b"1",
        [b'1'..=b'9', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => b"1",
        _ => number,
    }
}

fn normalize_word(word: &[u8]) -> &[u8] {
    match word {
        b"byte" | b"short" | b"int" | b"long" | b"char" => b"int",
        b"public" | b"protected" | b"private" => b"public",
        b"abstract" | b"assert" | b"boolean" | b"break" | b"case" | b"catch" | b"class" | b"continue" => word,
        b"default" | b"do" | b"double" | b"else" | b"enum" | b"extends" | b"false" | b"final" | b"finally" => word,
        b"float" | b"for" | b"if" | b"implements" | b"instanceof" | b"interface" | b"native" | b"new" => word,
        b"null" | b"return" | b"static" | b"strictfp" | b"super" | b"switch" | b"synchronized" | b"this" => word,
        b"throw" | b"throws" | b"transient" | b"true" | b"try" | b"void" | b"volatile" | b"while" => word,
        b"_" | b"non" | b"permits" | b"record" | b"sealed" | b"when" | b"yield" => word,
        // Only the grammar knows which other characters are letters.
        _ if !word.is_ascii() => word,
        _ => b"a",
    }
}

/// A long concatenation of string literals becomes one token. The last literal may be a receiver, and is excluded.
fn skip_concatenated_literals(cursor: &mut Cursor) {
    let mut lookahead = Cursor::new(cursor.bytes, cursor.offset);
    let mut end = cursor.offset;
    while lookahead.eat(b'+') && lookahead.peek() == Some(b'"') && lookahead.first_error.is_none() {
        cursor.offset = end;
        lookahead.skip_literal();
        end = lookahead.offset;
    }
}

/// The literals in `text`, a string token that [`tokenize`] may have merged from several.
pub fn split_concatenated_literals(text: &str) -> impl Iterator<Item = &str> {
    let mut cursor = Cursor::new(text.as_bytes(), 0);
    std::iter::from_fn(move || {
        cursor.eat(b'+');
        let start = (cursor.peek()? == b'"').then_some(cursor.offset)?;
        cursor.skip_literal();
        text.get(start..cursor.offset)
    })
}
