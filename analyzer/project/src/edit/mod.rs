//! Text edits that add or remove `native-image` arguments in build files.

mod enclosing_syntax;
mod insertion;
mod removal;

pub use insertion::InsertionPoint;
pub use removal::create_removal_edits;

use crate::spanned_string::Span;
use clinit_text::FileEdit;

const QUOTES: [char; 2] = ['"', '\''];

fn create_edit(span: &Span, replacement: &str) -> FileEdit {
    FileEdit::new(&span.source.path, &span.source.text, span.bytes.clone(), replacement)
}
