//! Skips Java's white space, comments, literals and words.

use clinit_ir::Span;
use memchr::{memchr, memchr2, memchr3};

pub struct Cursor<'t> {
    pub bytes: &'t [u8],
    pub offset: usize,
    pub first_error: Option<(u32, &'static str)>,
}

pub fn is_word_byte(byte: u8) -> bool {
    const WORD: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\');
            byte += 1;
        }
        table
    };
    WORD[byte as usize]
}

impl<'t> Cursor<'t> {
    pub fn new(bytes: &'t [u8], offset: usize) -> Self {
        Self { bytes, offset, first_error: None }
    }

    pub fn report_error(&mut self, offset: usize, message: &'static str) {
        self.first_error.get_or_insert((offset as u32, message));
    }

    pub fn slice(&self, span: Span) -> &'t [u8] {
        &self.bytes[span.range()]
    }

    /// Moves to the next token and returns its first byte.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.bytes.get(self.offset)? {
                // Control-Z may end a file (JLS 3.5).
                b' ' | b'\t' | b'\n' | b'\r' | 0x0c | 0x1a => self.offset += 1,
                b'/' if self.skip_comment() => {}
                byte => return Some(byte),
            }
        }
    }

    /// At a slash.
    pub fn skip_comment(&mut self) -> bool {
        let start = self.offset;
        match self.bytes.get(start + 1) {
            Some(b'/') => self.offset = memchr(b'\n', &self.bytes[start..]).map_or(self.bytes.len(), |end| start + end),
            Some(b'*') => {
                let rest = self.bytes.get(start + 3..).unwrap_or_default();
                match memchr::memchr_iter(b'/', rest).find(|&slash| self.bytes[start + 2 + slash] == b'*') {
                    Some(slash) => self.offset = start + 4 + slash,
                    None => {
                        self.report_error(start, "a comment is not closed");
                        self.offset = self.bytes.len();
                    }
                }
            }
            _ => return false,
        }
        true
    }

    /// At the opening quote of a string, character or text block.
    pub fn skip_literal(&mut self) {
        let start = self.offset;
        let closing = if self.bytes[start..].starts_with(b"\"\"\"") { 3 } else { 1 };
        let (quotes, quote) = (&self.bytes[start..start + closing], self.bytes[start]);
        self.offset += closing;
        loop {
            let rest = &self.bytes[self.offset..];
            let found = if closing == 3 { memchr2(quote, b'\\', rest) } else { memchr3(quote, b'\\', b'\n', rest) };
            self.offset += found.unwrap_or(rest.len());
            match self.bytes.get(self.offset) {
                Some(b'\\') => {
                    self.offset = (self.offset + 2).min(self.bytes.len());
                    // Generated tables are runs of `\uXXXX`, and a search for each would cost more than it skips.
                    while let Some([a, b, c, d, b'\\', b'u']) = self.bytes.get(self.offset..self.offset + 6)
                        && [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit())
                    {
                        self.offset += 6;
                    }
                }
                None | Some(b'\n') => return self.report_error(start, "a literal is not closed"),
                Some(_) if self.bytes[self.offset..].starts_with(quotes) => return self.offset += closing,
                Some(_) => self.offset += 1,
            }
        }
    }

    /// The next token if it is a word, otherwise an empty span.
    pub fn read_word(&mut self) -> Span {
        self.peek();
        let start = self.offset;
        self.offset += self.bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        Span::new(start, self.offset)
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    /// The next word outside comments and literals that starts before `end`.
    pub fn next_word(&mut self, end: usize) -> Option<&'t [u8]> {
        loop {
            match self.peek().filter(|_| self.offset < end)? {
                b'"' | b'\'' => self.skip_literal(),
                byte if is_word_byte(byte) => {
                    let word = self.read_word();
                    return Some(self.slice(word));
                }
                _ => self.offset += 1,
            }
        }
    }
}
