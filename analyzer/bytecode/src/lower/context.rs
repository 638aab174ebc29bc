//! The state of lowering.

use super::frame::Frame;
use crate::error::ReadError;
use crate::pool::Pool;
use crate::signature::SignatureParser;
use clinit_ir::{AccessFlags, Body, ClassId, Linker, MethodSignature, Type};
use noak::reader::attributes::BootstrapMethod;
use noak::reader::cpool::Index;

/// The state that the methods of one class share.
#[derive(Clone, Copy)]
pub struct ClassContext<'a> {
    pub pool: Pool<'a>,
    pub bootstraps: &'a [BootstrapMethod<'a>],
    pub linker: &'a dyn Linker,
}

pub struct MethodLowerer<'a> {
    pub context: ClassContext<'a>,
    pub frame: Frame,
    pub lambdas: Vec<Body>,
}

impl ClassContext<'_> {
    pub(super) fn resolve_class(self, internal_name: &str) -> Option<ClassId> {
        self.linker.resolve_class(&internal_name.replace('/', "."))
    }

    pub(super) fn resolve_class_at(self, index: u16) -> Result<Option<ClassId>, ReadError> {
        Ok(self.resolve_class(&self.pool.read_internal_name(Index::new(index)?)?))
    }

    /// The class or array type of a `CONSTANT_Class` item.
    pub(super) fn resolve_type_at(self, index: u16) -> Result<Type, ReadError> {
        let (name, parser) = (self.pool.read_internal_name(Index::new(index)?)?, SignatureParser::new(self.linker));
        Ok(if name.starts_with('[') { parser.parse_field_type(&name, None) } else { parser.resolve_class(&name) })
    }

    pub(super) fn parse_descriptor(self, descriptor: &str) -> Result<MethodSignature, ReadError> {
        Ok(SignatureParser::new(self.linker)
            .parse_method(AccessFlags::empty(), descriptor, None)
            .ok_or("a descriptor is malformed")?)
    }
}
