//! Lowers one method.

use super::cfg::CfgBuilder;
use super::context::{ClassContext, MethodLowerer};
use super::frame::Frame;
use super::instruction::count_type_slots;
use super::lines::LineNumberTable;
use crate::error::ReadError;
use clinit_ir::MethodCode;
use noak::reader::{Method, attributes};

/// `None` for a `method` without code.
pub fn lower_method<'a>(method: &Method<'a>, context: ClassContext<'a>) -> Result<Option<MethodCode>, ReadError> {
    let Some(code) = method.attributes().find_attribute::<attributes::Code>(context.pool.0)? else { return Ok(None) };
    let receiver = (!method.access_flags().contains(noak::AccessFlags::STATIC)).then_some(1);
    let signature = context.parse_descriptor(&context.pool.read_utf8(method.descriptor())?)?;
    let frame = Frame::new(receiver.into_iter().chain(signature.parameters.iter().map(count_type_slots)));
    let mut lowerer = MethodLowerer { context, frame, lambdas: Vec::new() };
    CfgBuilder::new(&code)?.lower_code(&mut lowerer, &LineNumberTable::read(&code, context.pool))?;
    Ok(Some(MethodCode { bodies: std::iter::once(lowerer.frame.finish()).chain(lowerer.lambdas).collect() }))
}
