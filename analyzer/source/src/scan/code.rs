//! Skips method bodies and initializers, and scans the classes declared in them.

use super::cursor::{Cursor, is_word_byte};
use super::scanner::Scanner;
use crate::outline::TypeKind;
use clinit_ir::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum EndCondition {
    /// The bracket at the cursor is closed.
    MatchingBracket,
    Semicolon,
}

struct OpenBracket {
    bracket: u8,
    offset: usize,
    /// The start of the statement that contains the bracket.
    statement_start: usize,
}

const IS_DELIMITER: [bool; 256] = {
    let mut table = [false; 256];
    let mut rest: &[u8] = b"(){};,\"'/";
    while let [byte, more @ ..] = rest {
        table[*byte as usize] = true;
        rest = more;
    }
    table
};

impl Scanner<'_> {
    /// Declares the classes in the code as nested in `owner`, if given. Returns whether a comma occurs outside all
    /// brackets.
    pub(super) fn skip_code(&mut self, owner: Option<u32>, end_condition: EndCondition) -> bool {
        let bytes = self.cursor.bytes;
        let mut open_brackets: Vec<OpenBracket> = Vec::with_capacity(16);
        let mut brace_depth = 0;
        let mut statement_start = self.cursor.offset;
        let mut parentheses = 0..0;
        let mut has_comma = false;
        while let Some(skipped) = bytes[self.cursor.offset..].iter().position(|&byte| IS_DELIMITER[byte as usize]) {
            let offset = self.cursor.offset + skipped;
            self.cursor.offset = offset;
            match bytes[offset] {
                b'"' | b'\'' => {
                    self.cursor.skip_literal();
                    continue;
                }
                b'/' if self.cursor.skip_comment() => continue,
                b',' => has_comma |= open_brackets.is_empty(),
                b';' if brace_depth == 0 => {
                    if let Some(unclosed) = open_brackets.first() {
                        self.cursor.report_error(unclosed.offset, "a `(` is not closed");
                    }
                    self.cursor.offset += usize::from(end_condition == EndCondition::Semicolon);
                    return has_comma;
                }
                b';' => statement_start = offset + 1,
                b'{' if owner.is_some()
                    && self.scan_local_type(owner, statement_start, &parentheses, open_brackets.last()) =>
                {
                    statement_start = self.cursor.offset;
                    continue;
                }
                bracket @ (b'(' | b'{') => {
                    open_brackets.push(OpenBracket { bracket, offset, statement_start });
                    brace_depth += usize::from(bracket == b'{');
                    statement_start = offset + 1;
                }
                b')' => match open_brackets.pop_if(|last| last.bracket == b'(') {
                    Some(closed) => {
                        (parentheses, statement_start) = (closed.offset..offset + 1, closed.statement_start)
                    }
                    None => self.cursor.report_error(offset, "a `)` is unmatched"),
                },
                b'}' => {
                    while let Some(unclosed) = open_brackets.pop_if(|last| last.bracket == b'(') {
                        self.cursor.report_error(unclosed.offset, "a `(` is not closed");
                    }
                    if open_brackets.pop().is_none() {
                        self.cursor.report_error(offset, "a `;` is missing");
                        return has_comma;
                    }
                    brace_depth -= 1;
                    statement_start = offset + 1;
                }
                _ => {}
            }
            self.cursor.offset = offset + 1;
            if end_condition == EndCondition::MatchingBracket && open_brackets.is_empty() {
                return has_comma;
            }
        }
        self.cursor.report_error(
            open_brackets.first().map_or(statement_start, |unclosed| unclosed.offset),
            "unexpected end of file",
        );
        self.cursor.offset = bytes.len();
        has_comma
    }

    /// At a brace. Scans the class body that it opens, if it opens one.
    fn scan_local_type(
        &mut self,
        owner: Option<u32>,
        statement_start: usize,
        parentheses: &std::ops::Range<usize>,
        enclosing_bracket: Option<&OpenBracket>,
    ) -> bool {
        let (bytes, brace) = (self.cursor.bytes, self.cursor.offset);
        let mut lookahead = Cursor::new(bytes, parentheses.end);
        if parentheses.end > statement_start
            && lookahead.peek().is_some()
            && lookahead.offset == brace
            && let Some(created) = find_instantiated_type(&bytes[..parentheses.start], statement_start)
        {
            self.scan_type_body(TypeKind::Anonymous, created, created.start as usize, owner, true);
            return true;
        }
        lookahead.offset = statement_start;
        let is_annotated = lookahead.peek() == Some(b'@');
        let (start, first) = (lookahead.offset, lookahead.read_word());
        let may_declare = is_annotated
            || matches!(
                lookahead.slice(first),
                b"class" | b"record" | b"enum" | b"interface" | b"final" | b"abstract" | b"strictfp"
            );
        if !may_declare || enclosing_bracket.is_none_or(|enclosing_bracket| enclosing_bracket.bracket != b'{') {
            return false;
        }
        self.cursor.offset = start;
        let prefix = self.scan_declaration_prefix();
        let declared = prefix.kind.filter(|_| self.cursor.offset == brace);
        self.cursor.offset = brace;
        declared.map(|kind| self.scan_type_body(kind, prefix.name_span, start, owner, true)).is_some()
    }
}

/// If `before` ends with `new` and a type, the type's extent.
fn find_instantiated_type(before: &[u8], statement_start: usize) -> Option<Span> {
    let before = before.trim_ascii_end();
    let mut rest = before;
    if rest.ends_with(b">") {
        let mut depth = 0;
        let opening = rest.get(statement_start..)?.iter().rposition(|&byte| {
            depth += i32::from(byte == b'>') - i32::from(byte == b'<');
            depth == 0
        });
        rest = rest[..statement_start + opening?].trim_ascii_end();
    }
    let (mut rest, last) = split_last_word(rest);
    // A comment that ends in "new" may precede any statement.
    if matches!(last, b"" | b"if" | b"for" | b"while" | b"switch" | b"catch" | b"try" | b"synchronized") {
        return None;
    }
    while let Some(qualifier) = rest.trim_ascii_end().strip_suffix(b".") {
        rest = split_last_word(qualifier).0;
    }
    let start = rest.len();
    loop {
        let word;
        (rest, word) = split_last_word(rest);
        match rest.strip_suffix(b"@") {
            Some(before_annotation) => rest = before_annotation,
            None => return (word == b"new").then(|| Span::new(start, before.len())),
        }
    }
}

fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    text.split_at(text.iter().rposition(|&byte| !is_word_byte(byte)).map_or(0, |offset| offset + 1))
}
