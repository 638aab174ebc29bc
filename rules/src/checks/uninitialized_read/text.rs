//! The phrases that the messages of all uninitialized reads share.

use clinit_analysis::ReadEffect;
use clinit_ir::{Primitive, Type};

pub fn describe_default(ty: &Type) -> &'static str {
    match ty {
        Type::Primitive(Primitive::Boolean) => "`false`",
        Type::Primitive(_) => "0",
        _ => "`null`",
    }
}

/// A sentence, or nothing if the effect is not known.
pub fn describe_effect(effect: ReadEffect) -> &'static str {
    match effect {
        ReadEffect::Discarded => " The value is only logged or discarded.",
        ReadEffect::Escapes => "",
        ReadEffect::StoredInNewInstance | ReadEffect::Retained => " The wrong value is retained.",
        ReadEffect::Exception => " The value is dereferenced, which throws a `NullPointerException`.",
    }
}
