//! XML as a tree of elements. Entities that a document declares are never expanded.

use crate::spanned_string::{MAX_DEPTH, Source, Span, SpannedString};
use clinit_text::Problem;
use std::ops::Range;
use std::sync::Arc;
use xmlparser::{ElementEnd, Token, Tokenizer};

#[derive(Debug)]
pub struct Element {
    /// The name in the start tag.
    pub tag: Span,
    pub children: Vec<Element>,
    /// Where the end tag starts; `None` for `<empty/>`.
    content_end: Option<usize>,
    attributes: Vec<(Range<usize>, Range<usize>)>,
    /// The byte range of each text node, and whether it is CDATA.
    text_nodes: Vec<(Range<usize>, bool)>,
}

pub fn parse(source: &Arc<Source>) -> Result<Element, Problem> {
    let create_error = |span: &Span, reason: &str| span.create_problem(&format!("not valid XML: {reason}"));
    let mut open_elements: Vec<Element> = Vec::new();
    for token in Tokenizer::from(source.text.as_str()) {
        let token =
            token.map_err(|error| source.create_problem(error.pos().row, &format!("not valid XML: {error}")))?;
        match (token, open_elements.last_mut()) {
            (Token::ElementStart { local, .. }, _) => {
                let tag = source.span(local.range());
                if open_elements.len() == MAX_DEPTH {
                    return Err(tag.create_problem(&format!("not read: elements nest more than {MAX_DEPTH} deep")));
                }
                open_elements.push(Element {
                    tag,
                    children: vec![],
                    content_end: None,
                    attributes: vec![],
                    text_nodes: vec![],
                });
            }
            (Token::Attribute { local, value, .. }, Some(current)) => {
                current.attributes.push((local.range(), value.range()))
            }
            (Token::Text { text }, Some(current)) if !text.trim_ascii().is_empty() => {
                current.text_nodes.push((text.range(), false))
            }
            (Token::Cdata { text, .. }, Some(current)) => current.text_nodes.push((text.range(), true)),
            (Token::ElementEnd { end, span }, Some(current)) if end != ElementEnd::Open => {
                if let ElementEnd::Close(_, name) = end {
                    if name.as_str() != current.name() {
                        return Err(create_error(
                            &source.span(span.range()),
                            &format!("expected `</{}>`", current.name()),
                        ));
                    }
                    current.content_end = Some(span.start());
                }
                match (open_elements.pop(), open_elements.last_mut()) {
                    (Some(root), None) => return Ok(root),
                    (child, Some(parent)) => parent.children.extend(child),
                    (None, None) => {}
                }
            }
            _ => {}
        }
    }
    Err(match open_elements.last() {
        Some(element) => create_error(&element.tag, &format!("`<{}>` has no end tag", element.name())),
        None => create_error(&source.span(0..0), "no root element"),
    })
}

impl Element {
    pub fn name(&self) -> &str {
        self.tag.text()
    }

    pub fn find_child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name() == name)
    }

    pub fn find_descendant(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |element, name| element.find_child(name))
    }

    /// The children of the element at `path`.
    pub fn get_children(&self, path: &[&str]) -> &[Self] {
        self.find_descendant(path).map_or(&[], |element| &element.children)
    }

    pub fn find_attribute(&self, name: &str) -> Option<&str> {
        let text = &self.tag.source.text;
        self.attributes.iter().find(|(key, _)| text[key.clone()] == *name).map(|(_, value)| &text[value.clone()])
    }

    /// The raw text of the element `child`, for identifiers; empty if there is no such child.
    pub fn get_child_text(&self, child: &str) -> &str {
        let text = self.find_child(child).and_then(|child| child.text_nodes.first());
        text.map_or("", |(range, _)| self.tag.source.text[range.clone()].trim())
    }

    /// The decoded, trimmed text. An entity that XML does not predefine is unresolved.
    pub fn decode_text(&self) -> SpannedString {
        let mut output = SpannedString::default();
        for (range, is_cdata) in &self.text_nodes {
            let (raw, mut consumed_end) = (self.tag.source.span(range.clone()).to_spanned_string(), 0);
            while let Some(offset) =
                raw[consumed_end..].find('&').filter(|_| !is_cdata).map(|offset| consumed_end + offset)
            {
                let Some(end) = raw[offset..].find(';').map(|end| offset + end + 1) else { break };
                output.push(&raw.slice(consumed_end..offset));
                output.push(&match decode_entity(&raw[offset + 1..end - 1]) {
                    Some(decoded) => raw.decode_range(offset..end, &decoded.to_string()),
                    None => raw.slice(offset..end).to_unresolved(),
                });
                consumed_end = end;
            }
            output.push(&raw.slice_from(consumed_end));
        }
        output.to_trimmed()
    }

    /// The empty span just after the content, before any white space that precedes the end tag.
    pub fn find_content_end(&self) -> Option<Span> {
        let end = self.tag.source.text[..self.content_end?].trim_end().len();
        Some(self.tag.source.span(end..end))
    }
}

fn decode_entity(name: &str) -> Option<char> {
    Some(match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        _ => {
            let number = name.strip_prefix('#')?;
            char::from_u32(number.strip_prefix('x').map_or(number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?)?
        }
    })
}
