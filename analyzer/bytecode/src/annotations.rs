//! Reads the annotations of a class or member (JVMS 4.7.16).

use super::pool::{Pool, create_class_literal, create_primitive_literal};
use crate::error::ReadError;
use clinit_ir::{Annotation, Constant, Linker, Name, Primitive};
use noak::reader::attributes::annotations::{self, ElementValue};
use noak::reader::{Attribute, AttributeContent, DecodeMany};

pub type Attributes<'a> = DecodeMany<'a, Attribute<'a>, u16>;

/// noak recurses once for each nested array or annotation, so an attribute with more of them is skipped.
const MAX_NESTED_VALUE_COUNT: usize = 256;

/// Kotlin and Scala store symbol tables in annotations. The elements that rules read are far shorter.
const MAX_ELEMENT_LENGTH: usize = 1024;

/// Skips malformed annotations, since the JVM loads a class that has them.
pub fn read_annotations<'a>(attributes: &Attributes<'a>, pool: Pool<'a>, linker: &dyn Linker) -> Vec<Annotation> {
    let mut result = Vec::new();
    for attribute in attributes.iter().flatten() {
        let name = pool.read_utf8(attribute.name()).unwrap_or_default();
        if !matches!(&*name, "RuntimeVisibleAnnotations" | "RuntimeInvisibleAnnotations")
            || memchr::memchr2_iter(b'[', b'@', attribute.content()).count() > MAX_NESTED_VALUE_COUNT
        {
            continue;
        }
        let annotations = match attribute.read_content(pool.0) {
            Ok(AttributeContent::RuntimeVisibleAnnotations(content)) => content.annotations(),
            Ok(AttributeContent::RuntimeInvisibleAnnotations(content)) => content.annotations(),
            _ => continue,
        };
        result.extend(annotations.iter().flatten().filter_map(|raw| read_annotation(&raw, pool, linker).ok()));
    }
    result
}

fn read_annotation<'a>(
    raw: &annotations::Annotation<'a>,
    pool: Pool<'a>,
    linker: &dyn Linker,
) -> Result<Annotation, ReadError> {
    let descriptor = pool.read_utf8(raw.type_())?;
    let name = descriptor.get(1..).unwrap_or_default().trim_end_matches(';');
    let mut elements = Vec::new();
    for pair in raw.pairs() {
        let pair = pair?;
        flatten_element(Name::from(&pool.read_utf8(pair.name())?), pair.value(), pool, linker, &mut elements)?;
    }
    Ok(Annotation { simple_name: name.rsplit(['/', '$']).next().unwrap_or(name).into(), elements })
}

fn flatten_element<'a>(
    name: Name,
    value: ElementValue<'a>,
    pool: Pool<'a>,
    linker: &dyn Linker,
    elements: &mut Vec<(Name, Constant)>,
) -> Result<(), ReadError> {
    use ElementValue as Value;
    let read_number = |index| pool.read_literal(pool.item(index)?);
    let constant = match value {
        Value::Boolean(index) | Value::Byte(index) | Value::Short(index) | Value::Int(index) | Value::Char(index) => {
            read_number(index.as_u16())?
        }
        Value::Long(index) => read_number(index.as_u16())?,
        Value::Float(index) => read_number(index.as_u16())?,
        Value::Double(index) => read_number(index.as_u16())?,
        Value::String(index) | Value::Enum { const_name: index, .. } => {
            let text = pool.read_utf8(index)?;
            Some(Constant::Str(text[..text.floor_char_boundary(MAX_ELEMENT_LENGTH)].into()))
        }
        Value::Class(index) => Some(parse_class_literal(&pool.read_utf8(index)?, linker)),
        Value::Annotation(_) => None,
        Value::Array(items) => {
            return items.iter().try_for_each(|item| flatten_element(name, item?, pool, linker, elements));
        }
    };
    elements.extend(constant.map(|constant| (name, constant)));
    Ok(())
}

fn parse_class_literal(descriptor: &str, linker: &dyn Linker) -> Constant {
    match descriptor.strip_prefix('L') {
        Some(name) => create_class_literal(name.trim_end_matches(';'), linker),
        None if descriptor.starts_with('[') => create_class_literal(descriptor, linker),
        None => create_primitive_literal(Primitive::ALL.into_iter().find(|ty| descriptor.starts_with(ty.descriptor()))),
    }
}
