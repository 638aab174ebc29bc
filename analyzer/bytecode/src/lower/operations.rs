//! Lowers the instructions that do not end a block.

use super::context::{ClassContext, MethodLowerer};
use super::instruction::{SlotCount, StackInstruction, count_slots};
use crate::error::ReadError;
use crate::pool::create_class_literal;
use clinit_ir::{Constant, Op, Operator, Primitive, Type};
use noak::reader::cpool::Item;

impl MethodLowerer<'_> {
    /// Ignores a jump, which the caller lowers.
    pub(super) fn lower_instruction(&mut self, instruction: &StackInstruction) -> Result<(), ReadError> {
        let frame = &mut self.frame;
        match *instruction {
            StackInstruction::Nop | StackInstruction::Jump(_) => {}
            StackInstruction::Push(ref constant, width) => {
                frame.apply_op(Op::Constant(constant.clone()), &[], width)?
            }
            StackInstruction::LoadConstant(index, width) => self.lower_constant_load(index, width)?,
            StackInstruction::Load(local, width) => frame.load_local(local, width),
            StackInstruction::Store(local, width) => frame.store_local(local, width)?,
            StackInstruction::Increment(local, amount) => {
                frame.load_local(local, 1);
                frame.apply_op(Op::Constant(Constant::Int(amount.into())), &[], 1)?;
                frame.apply_op(Op::Compute(Operator::Add(Primitive::Int)), &[1, 1], 1)?;
                frame.store_local(local, 1)?;
            }
            StackInstruction::GetElement(width) => frame.apply_op(Op::GetElement, &[1, 1], width)?,
            StackInstruction::PutElement(width) => frame.apply_op(Op::PutElement, &[1, 1, width], 0)?,
            StackInstruction::Pop(width) => drop(frame.pop(width)?),
            StackInstruction::Duplicate { top, under } => frame.duplicate_slots(top, under)?,
            StackInstruction::MonitorEnter => frame.apply_op(Op::MonitorEnter, &[1], 0)?,
            StackInstruction::MonitorExit => frame.apply_op(Op::MonitorExit, &[1], 0)?,
            StackInstruction::Swap => {
                frame.duplicate_slots(1, 1)?;
                frame.pop(1)?;
            }
            StackInstruction::Binary(operator, [left, right, result]) => {
                frame.apply_op(Op::Compute(operator), &[left, right], result)?
            }
            StackInstruction::Negate(ty) => {
                frame.apply_op(Op::Constant(Constant::Int(-1)), &[], 1)?;
                frame.apply_op(Op::Compute(Operator::Multiply(ty)), &[count_slots(ty), 1], count_slots(ty))?;
            }
            StackInstruction::Convert(from, to) => {
                frame.apply_op(Op::Compute(Operator::Convert(to)), &[from], count_slots(to))?
            }
            StackInstruction::Field { index, is_static, is_write } => {
                self.lower_field_access(index, is_static, is_write)?
            }
            StackInstruction::Call(kind, index) => {
                let pool = self.context.pool;
                self.context.lower_call(frame, kind, &pool.read_member_ref(pool.item(index)?)?)?;
            }
            StackInstruction::InvokeDynamic(index) => self.lower_invokedynamic(index)?,
            StackInstruction::New(index) => {
                frame.apply_op(self.context.resolve_class_at(index)?.map_or(Op::Unknown, Op::New), &[], 1)?
            }
            StackInstruction::NewPrimitiveArray(element) => {
                frame.apply_op(Op::NewArray(Type::Primitive(element).into_array()), &[1], 1)?
            }
            StackInstruction::NewReferenceArray(index) => {
                frame.apply_op(Op::NewArray(self.context.resolve_type_at(index)?.into_array()), &[1], 1)?
            }
            StackInstruction::NewMultiArray(index, dimensions) => {
                frame.apply_op(Op::NewArray(self.context.resolve_type_at(index)?), &vec![1; dimensions.into()], 1)?;
            }
            StackInstruction::CheckCast(index) => {
                frame.apply_op(Op::Cast(self.context.resolve_type_at(index)?), &[1], 1)?
            }
            StackInstruction::ArrayLength => frame.apply_op(Op::ArrayLength, &[1], 1)?,
            StackInstruction::InstanceOf(index) => {
                frame.apply_op(Op::InstanceOf(self.context.resolve_type_at(index)?), &[1], 1)?;
            }
        }
        Ok(())
    }

    fn lower_constant_load(&mut self, index: u16, width: SlotCount) -> Result<(), ReadError> {
        let ClassContext { pool, linker, .. } = self.context;
        let op = match pool.item(index)? {
            Item::Class(class) => Op::Constant(create_class_literal(&pool.read_utf8(class.name)?, linker)),
            Item::Dynamic(constant) => self.lower_dynamic_constant(constant.bootstrap_method_attr)?,
            item => pool.read_literal(item)?.map_or(Op::Unknown, Op::Constant),
        };
        self.frame.apply_op(op, &[], width)
    }
}
