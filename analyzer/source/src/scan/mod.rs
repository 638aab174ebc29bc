//! Finds the extents of types and members by bracket matching, without parsing.

mod code;
mod cursor;
mod escapes;
mod scanner;
mod tokens;

pub use cursor::is_word_byte;
pub use escapes::translate_unicode_escapes;
pub use scanner::{scan_arity, scan_constant_declarator, scan_generated_code, scan_outline, scan_words};
pub use tokens::{Token, split_concatenated_literals, tokenize};
