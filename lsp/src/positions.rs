//! Converts between byte offsets and the protocol's lines and UTF-16 columns.

use clinit_text::Location;
use gen_lsp_types::{Position, Range};

pub struct LineIndex<'t> {
    text: &'t str,
    line_starts: Vec<usize>,
}

impl<'t> LineIndex<'t> {
    pub fn new(text: &'t str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&index| !bytes[index..].starts_with(b"\r\n"));
        Self { text, line_starts: std::iter::once(0).chain(ends.map(|index| index + 1)).collect() }
    }

    /// Clamps a position to the end of its line, or of the text.
    pub fn to_offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.text.len() };
        let mut utf16_length = 0;
        let is_reached = |character: char| {
            utf16_length += character.len_utf16() as u32;
            utf16_length > position.character || matches!(character, '\r' | '\n')
        };
        self.text[start..].find(is_reached).map_or(self.text.len(), |index| start + index)
    }

    pub fn to_range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.to_position(bytes.start), end: self.to_position(bytes.end) }
    }

    fn to_position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let character = self.text[self.line_starts[line]..offset].encode_utf16().count();
        Position { line: line as u32, character: character as u32 }
    }
}

/// The range of a `location` in `text`, whose lines are known. It reads only the lines of the two ends.
pub fn convert_range(text: &str, location: &Location) -> Option<Range> {
    let convert_position = |offset: usize, line: u32| {
        let before = &text[..text.floor_char_boundary(offset)];
        let character = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count() as u32;
        Position { line: line.saturating_sub(1), character }
    };
    let bytes = location.byte_range.as_ref()?;
    Some(Range {
        start: convert_position(bytes.start, location.start.line),
        end: convert_position(bytes.end, location.end.line),
    })
}
