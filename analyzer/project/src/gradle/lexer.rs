//! Tokenizes a Groovy or Kotlin script into words, strings and bracketed groups.

use crate::spanned_string::{MAX_DEPTH, Source, Span, SpannedString};
use clinit_text::Problem;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TokenKind {
    Word,
    /// One character, including a line feed.
    Symbol(char),
    /// A string template: literals, and a group for each interpolation.
    Template(Arc<[Token]>),
    Literal(SpannedString),
    /// With its opening bracket.
    Group(char, Arc<[Token]>),
}

impl Token {
    pub fn as_word(&self) -> Option<&str> {
        matches!(self.kind, TokenKind::Word).then(|| self.span.text().trim_matches('`'))
    }

    pub fn is_symbol(&self, symbol: char) -> bool {
        matches!(self.kind, TokenKind::Symbol(actual) if actual == symbol)
    }

    pub fn as_group(&self, bracket: char) -> Option<&[Token]> {
        match &self.kind {
            TokenKind::Group(actual, tokens) if *actual == bracket => Some(tokens),
            _ => None,
        }
    }

    /// The value of a string without interpolation.
    pub fn as_string_constant(&self) -> Option<&str> {
        match &self.kind {
            TokenKind::Template(parts) => match &parts[..] {
                [Token { kind: TokenKind::Literal(text), .. }] => Some(text),
                _ => None,
            },
            _ => None,
        }
    }
}

pub fn tokenize(source: &Arc<Source>) -> Result<Vec<Token>, Problem> {
    let is_kotlin = source.path.extension().is_some_and(|extension| extension == "kts");
    Lexer { source, offset: 0, is_kotlin }.read_tokens_until(None, 0)
}

struct Lexer<'a> {
    source: &'a Arc<Source>,
    offset: usize,
    is_kotlin: bool,
}

impl<'a> Lexer<'a> {
    /// Reads tokens and consumes `closing_bracket`; with `None`, reads to the end of the file.
    fn read_tokens_until(&mut self, closing_bracket: Option<char>, depth: usize) -> Result<Vec<Token>, Problem> {
        let start_offset = self.offset;
        if depth > MAX_DEPTH {
            return Err(self.create_error(start_offset, &format!("brackets nest more than {MAX_DEPTH} deep")));
        }
        let mut tokens: Vec<Token> = Vec::new();
        while let Some(c) = self.get_remaining_text().chars().next() {
            let (start, remaining) = (self.offset, self.get_remaining_text());
            if remaining.starts_with("//") || remaining.starts_with("#!") {
                self.skip_while(|c| c != '\n');
                continue;
            }
            if remaining.starts_with("/*") {
                self.skip_comment()?;
                continue;
            }
            self.offset += c.len_utf8();
            let expects_value = || tokens.last().is_none_or(|last| "=~,:".chars().any(|symbol| last.is_symbol(symbol)));
            let kind = match c {
                '(' => TokenKind::Group(c, self.read_tokens_until(Some(')'), depth + 1)?.into()),
                '[' => TokenKind::Group(c, self.read_tokens_until(Some(']'), depth + 1)?.into()),
                '{' => TokenKind::Group(c, self.read_tokens_until(Some('}'), depth + 1)?.into()),
                _ if Some(c) == closing_bracket => return Ok(tokens),
                ')' | ']' | '}' => {
                    return Err(self.create_error(start, &format!("`{c}` has no matching opening bracket")));
                }
                '"' | '\'' if remaining.chars().take(3).eq([c; 3]) => {
                    self.read_string(start, &remaining[..3], depth)?
                }
                '"' | '\'' => self.read_string(start, &remaining[..1], depth)?,
                '/' if !self.is_kotlin && expects_value() => self.read_string(start, "/", depth)?,
                '`' => {
                    self.skip_while(|c| c != '`' && c != '\n');
                    self.skip_prefix("`");
                    TokenKind::Word
                }
                '\\' => {
                    self.skip_while(char::is_whitespace);
                    continue;
                }
                '\n' if matches!(closing_bracket, None | Some('}')) => TokenKind::Symbol(c),
                _ if c.is_whitespace() => continue,
                _ if is_identifier_char(c) => {
                    self.skip_while(is_identifier_char);
                    TokenKind::Word
                }
                _ => TokenKind::Symbol(c),
            };
            tokens.push(self.create_token(kind, start));
        }
        closing_bracket.map_or(Ok(tokens), |closing_bracket| {
            Err(self.create_error(start_offset, &format!("`{closing_bracket}` is missing")))
        })
    }

    fn read_string(&mut self, start: usize, quote: &str, depth: usize) -> Result<TokenKind, Problem> {
        self.offset = start + quote.len();
        let interpolates = !quote.starts_with('\'');
        let is_raw = self.is_kotlin && quote.len() == 3;
        let (mut parts, mut literal) = (Vec::new(), SpannedString::default());
        loop {
            let (offset, remaining) = (self.offset, self.get_remaining_text());
            // In a Kotlin raw string, only the last three of consecutive quotes terminate it.
            if !(is_raw && remaining.starts_with("\"\"\"\"")) && self.skip_prefix(quote) {
                parts.push(self.create_token(TokenKind::Literal(literal), start));
                return Ok(TokenKind::Template(parts.into()));
            }
            let mut chars = remaining.chars();
            match (chars.next(), chars.next()) {
                (Some('\\'), Some(escaped)) if !is_raw && (quote != "/" || escaped == '/') => {
                    let code = remaining
                        .get(2..6)
                        .filter(|_| escaped == 'u')
                        .and_then(|hex| u32::from_str_radix(hex, 16).ok());
                    self.offset += code.map_or(1 + escaped.len_utf8(), |_| 6);
                    let control = [('n', '\n'), ('t', '\t'), ('r', '\r')].into_iter().find(|pair| pair.0 == escaped);
                    let decoded = code.and_then(char::from_u32).or(control.map(|pair| pair.1)).unwrap_or(escaped);
                    literal.push(&self.source.span(offset..self.offset).with_decoded_text(&decoded.to_string()));
                }
                (Some('$'), Some(next)) if interpolates && (next == '{' || next == '_' || next.is_alphabetic()) => {
                    parts.push(self.create_token(TokenKind::Literal(std::mem::take(&mut literal)), start));
                    let code = if self.skip_prefix("${") {
                        self.read_tokens_until(Some('}'), depth + 1)?
                    } else {
                        self.read_interpolated_name()
                    };
                    parts.push(self.create_token(TokenKind::Group('(', code.into()), offset));
                }
                (Some(c), _) if c != '\n' || quote.len() == 3 || quote == "/" => {
                    self.offset += c.len_utf8();
                    self.skip_while(|c| !"\\$\n\"'/".contains(c));
                    literal.push(&self.source.span(offset..self.offset).to_spanned_string());
                }
                _ => return Err(self.create_error(start, "unterminated string literal")),
            }
        }
    }

    /// Reads `$name`, which in Groovy may be a dotted path.
    fn read_interpolated_name(&mut self) -> Vec<Token> {
        let mut tokens = Vec::new();
        loop {
            let start = self.offset + 1;
            self.offset = start;
            self.skip_while(is_identifier_char);
            tokens.push(self.create_token(TokenKind::Word, start));
            if self.is_kotlin
                || !self
                    .get_remaining_text()
                    .strip_prefix('.')
                    .is_some_and(|remaining| remaining.starts_with(char::is_alphabetic))
            {
                return tokens;
            }
            tokens.push(self.create_token(TokenKind::Symbol('.'), self.offset));
        }
    }

    /// Kotlin's comments nest.
    fn skip_comment(&mut self) -> Result<(), Problem> {
        let (start, mut nesting_depth) = (self.offset, 0);
        loop {
            if (nesting_depth == 0 || self.is_kotlin) && self.skip_prefix("/*") {
                nesting_depth += 1;
            } else if self.skip_prefix("*/") {
                nesting_depth -= 1;
                if nesting_depth == 0 {
                    return Ok(());
                }
            } else {
                self.offset += self
                    .get_remaining_text()
                    .chars()
                    .next()
                    .ok_or_else(|| self.create_error(start, "unterminated comment"))?
                    .len_utf8();
            }
        }
    }

    fn get_remaining_text(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    fn skip_prefix(&mut self, text: &str) -> bool {
        let is_next = self.get_remaining_text().starts_with(text);
        self.offset += if is_next { text.len() } else { 0 };
        is_next
    }

    fn skip_while(&mut self, predicate: impl Fn(char) -> bool) {
        self.offset = self.source.text.len() - self.get_remaining_text().trim_start_matches(predicate).len();
    }

    fn create_token(&self, kind: TokenKind, start: usize) -> Token {
        Token { kind, span: self.source.span(start..self.offset) }
    }

    fn create_error(&self, offset: usize, reason: &str) -> Problem {
        self.source.span(offset..offset).create_problem(&format!("cannot read the script: {reason}"))
    }
}

fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The span from the first of `tokens` to the last.
pub fn join_spans(tokens: &[Token]) -> Option<Span> {
    let (first, last) = tokens.first().zip(tokens.last())?;
    Some(first.span.source.span(first.span.bytes.start..last.span.bytes.end))
}
