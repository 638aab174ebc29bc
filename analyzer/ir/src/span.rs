//! Locations in the code of a class.

use crate::names::ClassId;

/// Byte offsets in a source file. In a class file both hold the source line, or 0 if it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end
    }
}

/// A span in the file that defines a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeLocation {
    pub class: ClassId,
    pub span: Span,
}

/// The replacement of one range of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextChange {
    /// In the old text.
    pub replaced: Span,
    pub new_length: u32,
}

impl TextChange {
    /// The smallest change that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Self {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let is_equal = |(first, second): &(&u8, &u8)| first == second;
        let start = old.iter().zip(new).take_while(is_equal).count();
        let suffix_length = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_equal).count();
        let new_length = (new.len() - suffix_length - start) as u32;
        Self { replaced: Span::new(start, old.len() - suffix_length), new_length }
    }

    pub fn overlaps(self, span: Span) -> bool {
        span.start < self.replaced.end && self.replaced.start < span.end
    }

    /// Where `span` is in the new text, provided that neither of its ends was replaced.
    pub fn map_span(self, span: Span) -> Span {
        let shift = |offset: u32| offset - self.replaced.end + self.replaced.start + self.new_length;
        if span.start >= self.replaced.end && span != Span::default() {
            Span { start: shift(span.start), end: shift(span.end) }
        } else if span.end > self.replaced.end {
            Span { start: span.start, end: shift(span.end) }
        } else {
            span
        }
    }
}
