//! Lists the symbolic references in a method's code, at a fraction of the cost of lowering it.

use super::context::ClassContext;
use super::dynamic::to_call_kind;
use super::instruction::{StackInstruction, decode_instruction};
use super::lines::LineNumberTable;
use crate::error::ReadError;
use crate::pool::{MemberRef, create_class_literal};
use clinit_ir::{Callee, Op, Span};
use noak::reader::attributes::Code;
use noak::reader::cpool::{Index, InvokeDynamic, Item, MethodKind};

/// The allocations, calls, static fields, lambdas, strings and class literals, each with its line.
pub fn list_references<'a>(code: &Code<'a>, context: ClassContext<'a>) -> Result<Vec<(Op, Span)>, ReadError> {
    let (pool, lines, mut references) = (context.pool, LineNumberTable::read(code, context.pool), Vec::new());
    for instruction in code.raw_instructions() {
        let (pc, instruction) = instruction?;
        let mut add = |op: Option<Op>| references.extend(op.map(|op| (op, lines.find_span(pc.as_u32()))));
        match decode_instruction(instruction, pc.as_u32()) {
            StackInstruction::New(index) => add(context.resolve_class_at(index)?.map(Op::New)),
            StackInstruction::Field { index, is_static: true, is_write } => {
                add(context.resolve_field(&pool.read_member_ref(pool.item(index)?)?).map(if is_write {
                    Op::PutStatic
                } else {
                    Op::GetStatic
                }));
            }
            StackInstruction::Call(kind, index) => {
                add(Some(Op::Call(kind, context.resolve_method_ref(&pool.read_member_ref(pool.item(index)?)?)?)))
            }
            StackInstruction::InvokeDynamic(index) => context.list_dynamic_references(index)?.into_iter().for_each(add),
            StackInstruction::LoadConstant(index, _) => add(match pool.item(index)? {
                Item::Class(class) => {
                    Some(Op::Constant(create_class_literal(&pool.read_utf8(class.name)?, context.linker)))
                }
                item => pool.read_literal(item)?.map(Op::Constant),
            }),
            _ => {}
        }
    }
    Ok(references)
}

impl ClassContext<'_> {
    fn resolve_method_ref(self, method: &MemberRef) -> Result<Callee, ReadError> {
        Ok(self.resolve_callee(method, &self.parse_descriptor(&method.descriptor)?.parameters))
    }

    /// For a lambda, its creation and the operations of its body; otherwise the bootstrap method.
    fn list_dynamic_references(self, index: u16) -> Result<[Option<Op>; 3], ReadError> {
        let site: &InvokeDynamic = self.pool.0.get(Index::new(index)?)?;
        let bootstrap = self.read_bootstrap(site.bootstrap_method_attr)?;
        let ("java/lang/invoke/LambdaMetafactory", [_, Item::MethodHandle(handle), ..]) =
            (&*bootstrap.method.owner, &bootstrap.arguments[..])
        else {
            return Ok([Some(Op::InvokeDynamic(self.resolve_method_ref(&bootstrap.method)?)), None, None]);
        };
        let interface = self.parse_descriptor(&self.pool.read_descriptor(site.name_and_type)?)?.return_type.class();
        let (kind, method) = self.pool.read_method_handle(handle)?;
        let created = self.resolve_class(&method.owner).filter(|_| kind == MethodKind::NewInvokeSpecial);
        let call = Op::Call(to_call_kind(kind), self.resolve_method_ref(&method)?);
        Ok([Some(Op::Lambda { interface, body: 0 }), created.map(Op::New), Some(call)])
    }
}
