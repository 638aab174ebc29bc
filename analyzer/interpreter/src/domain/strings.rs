//! Strings that are known in full, or by a prefix and a suffix.

use super::{ValueId, ValueNode, ValueTable};
use crate::limits::LIMITS;

/// The bytes that are kept of each end of a partly known string.
const AFFIX_BYTES: usize = 128;

impl ValueTable {
    /// The known start and end of a leaf that is a string. Both are empty for any other leaf.
    pub(crate) fn get_affixes(&self, leaf: ValueId) -> (&str, &str) {
        let get_text = |value| self.as_string(value).map_or("", |text| &**text);
        match self.node(leaf) {
            ValueNode::PartialString { prefix, suffix } => (get_text(prefix), get_text(suffix)),
            _ => (get_text(leaf), get_text(leaf)),
        }
    }

    /// The concatenation of leaves. A leaf that is no string stands for unknown text.
    pub(crate) fn concatenate(&mut self, parts: &[ValueId]) -> ValueId {
        let is_known = |part: &&ValueId| self.as_string(**part).is_some();
        let (head, tail) = (parts.iter().take_while(is_known).count(), parts.iter().rev().take_while(is_known).count());
        let prefix: String = parts.iter().take(head + 1).map(|&part| self.get_affixes(part).0).collect();
        if head == parts.len() {
            let is_short = prefix.len() <= LIMITS.string_bytes;
            return if is_short { self.add_string(&prefix) } else { self.add_partial_string(&prefix, &prefix) };
        }
        let suffix: String = parts[parts.len() - tail - 1..].iter().map(|&part| self.get_affixes(part).1).collect();
        self.add_partial_string(&prefix, &suffix)
    }

    pub(crate) fn add_partial_string(&mut self, prefix: &str, suffix: &str) -> ValueId {
        let prefix = self.add_string(&prefix[..prefix.floor_char_boundary(AFFIX_BYTES)]);
        let suffix = self.add_string(&suffix[suffix.ceil_char_boundary(suffix.len().saturating_sub(AFFIX_BYTES))..]);
        self.add(ValueNode::PartialString { prefix, suffix })
    }

    /// Whether the string `leaf` starts with `text`, if that is certain.
    pub(crate) fn starts_with(&self, leaf: ValueId, text: &str) -> Option<bool> {
        let prefix = self.get_affixes(leaf).0;
        let is_open = self.as_string(leaf).is_none() && text.len() > prefix.len() && text.starts_with(prefix);
        (!is_open).then(|| prefix.starts_with(text))
    }

    /// Whether the string `leaf` ends with `text`, if that is certain.
    pub(crate) fn ends_with(&self, leaf: ValueId, text: &str) -> Option<bool> {
        let suffix = self.get_affixes(leaf).1;
        let is_open = self.as_string(leaf).is_none() && text.len() > suffix.len() && text.ends_with(suffix);
        (!is_open).then(|| suffix.ends_with(text))
    }

    /// Whether the string `leaf` is `text`, if that is certain.
    pub(crate) fn equals_text(&self, leaf: ValueId, text: &str) -> Option<bool> {
        if let Some(known) = self.as_string(leaf) {
            return Some(**known == *text);
        }
        let (prefix, suffix) = self.get_affixes(leaf);
        (!text.starts_with(prefix) || !text.ends_with(suffix)).then_some(false)
    }
}
