//! The source lines of a method's code.

use super::instruction::Pc;
use crate::pool::Pool;
use clinit_ir::Span;
use noak::reader::attributes::Code;

/// The start offset and number of each line, sorted by offset.
pub struct LineNumberTable(Vec<(Pc, u16)>);

impl LineNumberTable {
    pub fn read<'a>(code: &Code<'a>, pool: Pool<'a>) -> Self {
        let mut lines = Vec::new();
        for attribute in code.attributes().iter().flatten() {
            if pool.read_utf8(attribute.name()).is_ok_and(|name| name == "LineNumberTable") {
                // noak 0.7.0 reads four bytes for each offset here, where the format has two.
                let (entries, _) = attribute.content().get(2..).unwrap_or_default().as_chunks();
                let entry = |&[a, b, c, d]: &[u8; 4]| (u16::from_be_bytes([a, b]).into(), u16::from_be_bytes([c, d]));
                lines.extend(entries.iter().map(entry));
            }
        }
        lines.sort_by_key(|line| line.0);
        Self(lines)
    }

    pub fn first_span(&self) -> Span {
        self.find_span(0)
    }

    /// Code before the first entry, such as Kotlin's null checks, is attributed to that entry's line.
    pub fn find_span(&self, pc: Pc) -> Span {
        let entry = self.0.partition_point(|line| line.0 <= pc).saturating_sub(1);
        let line = self.0.get(entry).map_or(0, |line| line.1.into());
        Span::new(line, line)
    }
}
