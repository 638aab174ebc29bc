//! Splits argument files and shell commands into words.

use crate::spanned_string::{Source, SpannedString};
use std::sync::Arc;

/// The arguments in an `@file`, where a backslash is special only inside quotes.
pub fn tokenize_argument_file(source: &Arc<Source>) -> Vec<SpannedString> {
    let mut words = WordBuffer::default();
    let mut quote = None;
    let mut chars = source.text.char_indices().peekable();
    while let Some((offset, c)) = chars.next() {
        match (c, quote) {
            ('\n' | '\r', _) | (' ' | '\t' | '\x0c', None) => {
                quote = None;
                words.end_word();
            }
            ('#', None) => while chars.next_if(|&(_, c)| c != '\n').is_some() {},
            ('"' | '\'', None) => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            ('\\', Some(_)) => match chars.next() {
                Some((_, '\n' | '\r')) => while chars.next_if(|(_, c)| c.is_whitespace()).is_some() {},
                Some((next, c)) => {
                    let control =
                        [('n', '\n'), ('r', '\r'), ('t', '\t'), ('f', '\x0c')].into_iter().find(|pair| pair.0 == c);
                    let decoded = control.map_or(c, |pair| pair.1).to_string();
                    words.current.push(&source.span(offset..next + c.len_utf8()).with_decoded_text(&decoded));
                }
                None => {}
            },
            _ => words.current.push(&source.span(offset..offset + c.len_utf8()).to_spanned_string()),
        }
    }
    words.take_words()
}

/// Splits a shell script, Dockerfile or Makefile into simple commands. Expansions are unresolved.
pub fn tokenize_shell_script(source: &Arc<Source>) -> Vec<Vec<SpannedString>> {
    let (mut commands, mut words) = (Vec::new(), WordBuffer::default());
    let mut quote = None;
    let mut chars = source.text.char_indices().peekable();
    while let Some((offset, c)) = chars.next() {
        match (c, quote) {
            ('\n', _) | (';' | '&' | '|' | '(' | ')', None) => {
                quote = None;
                commands.push(words.take_words());
            }
            ('#', None) if words.current.is_empty() => {
                // A Dockerfile allows comment lines within a continued command.
                let is_full_line = source.text[..offset].trim_end_matches([' ', '\t']).ends_with('\n');
                while chars.next_if(|&(_, c)| c != '\n').is_some() {}
                chars.next_if(|_| is_full_line);
            }
            ('"' | '\'', None) => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            ('\\', None | Some('"')) => {
                chars.next_if(|&(_, c)| c == '\r');
                if let Some((next, c)) = chars.next().filter(|&(_, c)| c != '\n') {
                    words.current.push(&source.span(offset..next + c.len_utf8()).with_decoded_text(&c.to_string()));
                }
            }
            ('`', None) if source.text[offset + 1..].starts_with('#') => drop(chars.find(|&(_, c)| c == '`')),
            ('$' | '`', None | Some('"')) => {
                let closing_delimiter = match c {
                    '`' => Some(c),
                    _ => chars.next_if(|(_, c)| "({".contains(*c)).map(|(_, c)| if c == '(' { ')' } else { '}' }),
                };
                match closing_delimiter {
                    Some(closing_delimiter) => drop(chars.find(|&(_, c)| c == closing_delimiter)),
                    None => while chars.next_if(|(_, c)| c.is_alphanumeric() || "_@*".contains(*c)).is_some() {},
                }
                words
                    .current
                    .push(&source.span(offset..chars.peek().map_or(source.text.len(), |next| next.0)).to_unresolved());
            }
            (_, None) if c.is_whitespace() => words.end_word(),
            _ => words.current.push(&source.span(offset..offset + c.len_utf8()).to_spanned_string()),
        }
    }
    commands.push(words.take_words());
    commands
}

#[derive(Default)]
struct WordBuffer {
    completed: Vec<SpannedString>,
    current: SpannedString,
}

impl WordBuffer {
    fn end_word(&mut self) {
        if !self.current.is_empty() {
            self.completed.push(std::mem::take(&mut self.current));
        }
    }

    fn take_words(&mut self) -> Vec<SpannedString> {
        self.end_word();
        std::mem::take(&mut self.completed)
    }
}
