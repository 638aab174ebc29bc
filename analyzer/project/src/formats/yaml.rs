//! YAML flattened to dotted keys, as Quarkus reads it. A sequence becomes a comma-separated list.

use super::setting::Setting;
use crate::edit::InsertionPoint;
use crate::render::ArgumentEncoding;
use crate::spanned_string::{MAX_DEPTH, Source, Span, SpannedString};
use clinit_text::Problem;
use saphyr_parser::{Event, Parser};
use std::sync::Arc;

enum OpenCollection {
    /// With the key whose value comes next.
    Mapping(Option<String>),
    Sequence(SpannedString),
}

pub fn parse(source: &Arc<Source>) -> Result<Vec<Setting>, Problem> {
    let offsets: Vec<usize> = source.text.char_indices().map(|(position, _)| position).collect();
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(source.text.len());
    let (mut settings, mut open_collections, mut last_item_start) = (Vec::new(), Vec::new(), 0);
    for event in Parser::new_from_str(&source.text) {
        let (event, event_span) = event.map_err(|error| {
            source.create_problem(error.marker().line() as u32, &format!("not valid YAML: {}", error.info()))
        })?;
        let start = offset(event_span.start.index());
        let span = source.span(start..offset(event_span.end.index()).max(start));
        let sequence_item_start = matches!(event, Event::SequenceEnd).then_some(last_item_start);
        let value = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) if open_collections.len() == MAX_DEPTH => {
                return Err(span.create_problem(&format!("not read: values nest more than {MAX_DEPTH} deep")));
            }
            Event::MappingStart(..) => {
                open_collections.push(OpenCollection::Mapping(None));
                continue;
            }
            Event::SequenceStart(..) => {
                open_collections.push(OpenCollection::Sequence(SpannedString::default()));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => match open_collections.pop() {
                Some(OpenCollection::Sequence(items)) => Some(items),
                _ => None,
            },
            Event::Scalar(text, ..) => Some(map_to_source(&text, &span)),
            Event::Alias(_) => Some(span.to_unresolved()),
            Event::StreamEnd => break,
            _ => continue,
        };
        let key = join_keys(&open_collections);
        match (open_collections.last_mut(), value) {
            (Some(OpenCollection::Mapping(key @ None)), value) => *key = Some(value.unwrap_or_default().to_string()),
            (Some(OpenCollection::Mapping(pending_key)), value) => {
                *pending_key = None;
                let setting = |value: SpannedString| Setting {
                    key,
                    list_insertion_point: find_list_end(&value, sequence_item_start),
                    span: value.find_last_span().unwrap_or(span),
                    value,
                };
                settings.extend(value.map(setting));
            }
            (Some(OpenCollection::Sequence(items)), Some(item)) => {
                last_item_start = start;
                for part in item.split_ranges(|c| c == ',') {
                    let escape = if items.ends_with('\\') { "" } else { "\\" };
                    items.push(&SpannedString::synthetic(if part.start == 0 { "," } else { escape }));
                    items.push(&item.slice(part.start.saturating_sub(1)..part.end));
                }
            }
            _ => {}
        }
    }
    Ok(settings)
}

/// Where to append an item to `value`: a scalar, or a sequence whose last item starts at `last_item_start`.
fn find_list_end(value: &SpannedString, last_item_start: Option<usize>) -> Option<InsertionPoint> {
    let span = value.find_last_span().filter(|_| &**value != "~")?;
    let Some(item_start) = last_item_start else {
        return Some(InsertionPoint::after(&span, ",", ArgumentEncoding::QuarkusYaml, ""));
    };
    let text = &span.source.text;
    let item =
        span.source.span(item_start..span.bytes.end + usize::from(text[span.bytes.end..].starts_with(['"', '\''])));
    let line_prefix = text[..item_start].rsplit('\n').next()?;
    Some(match line_prefix.trim() {
        "-" => InsertionPoint::on_next_line(&item, line_prefix, ArgumentEncoding::QuarkusYaml),
        _ => InsertionPoint::after(&item, ", ", ArgumentEncoding::QuarkusYaml, ""),
    })
}

fn join_keys(open_collections: &[OpenCollection]) -> String {
    let keys = open_collections.iter().filter_map(|open_collections| {
        if let OpenCollection::Mapping(key) = open_collections { key.as_deref() } else { None }
    });
    keys.filter(|&key| key != "~").collect::<Vec<_>>().join(".")
}

/// Maps each character of the scalar `text` to `span`, which may add quotes, escapes and indentation.
fn map_to_source(text: &str, span: &Span) -> SpannedString {
    let (mut output, mut position) = (SpannedString::default(), span.bytes.start);
    for c in text.chars() {
        let rest = &span.source.text[position..span.bytes.end];
        let mut lookahead = rest.char_indices().filter(|(_, c)| !c.is_whitespace()).take(4);
        match lookahead.find(|&(_, source_char)| source_char == c).filter(|_| !c.is_whitespace()) {
            Some((skipped, _)) => {
                position += skipped + c.len_utf8();
                output.push(&span.source.span(position - c.len_utf8()..position).to_spanned_string());
            }
            None => output.push(&SpannedString::synthetic(&c.to_string())),
        }
    }
    output
}
