//! The operand stack and local variables as registers, and the instructions written so far.
//!
//! The stack holds the registers that its values are in, so loading, duplicating and popping emit nothing. A `long`
//! or `double` is its register twice.

use super::instruction::SlotCount;
use crate::error::ReadError;
use clinit_ir::{BlockId, Body, BodyBuilder, Constant, Handler, Op, Register, Span, Terminator};
use smallvec::SmallVec;

/// Bounds the time and memory that one method takes. A unit is about a byte written or a stack slot visited.
const MAX_WORK_UNITS: usize = 1 << 26;

/// How many instructions a store searches backward for the definition of its value.
const MAX_COALESCING_DISTANCE: usize = 16;

pub type Operands = SmallVec<Register, 4>;

pub struct Frame {
    pub stack: Vec<Register>,
    /// The span of the next instructions.
    pub span: Span,
    /// The block that instructions are appended to.
    pub block: BlockId,
    builder: BodyBuilder,
    /// Buffered, since a join appends copies to blocks that are otherwise complete.
    blocks: Vec<PendingBlock>,
    locals: Vec<Option<Register>>,
    work_units: usize,
}

struct PendingBlock {
    instructions: Vec<PendingInstruction>,
    terminator: Terminator,
    handlers: Vec<Handler>,
}

struct PendingInstruction {
    result: Option<Register>,
    op: Op,
    operands: Operands,
    span: Span,
    /// The result register has no other definition, and no use in another block.
    is_temporary: bool,
}

impl PendingBlock {
    fn new() -> Self {
        Self { instructions: Vec::new(), terminator: Terminator::Throw(None), handlers: Vec::new() }
    }
}

impl Frame {
    pub fn new(parameters: impl Iterator<Item = SlotCount>) -> Self {
        let (mut locals, mut count) = (Vec::new(), 0);
        for width in parameters {
            locals.extend([Some(Register(count)), None].into_iter().take(width));
            count += 1;
        }
        let (builder, blocks) = (BodyBuilder::new(count), vec![PendingBlock::new()]);
        Self { stack: Vec::new(), span: Span::default(), block: BlockId(0), builder, blocks, locals, work_units: 0 }
    }

    pub fn new_register(&mut self) -> Register {
        self.builder.new_register()
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(PendingBlock::new());
        self.builder.new_block()
    }

    pub fn set_terminator(&mut self, terminator: Terminator) {
        self.current_block().terminator = terminator;
    }

    pub fn set_handlers(&mut self, handlers: Vec<Handler>) {
        self.current_block().handlers = handlers;
    }

    pub fn charge_work(&mut self, work_units: usize) -> Result<(), ReadError> {
        self.work_units += work_units;
        if self.work_units > MAX_WORK_UNITS {
            Err(format!("lowering exceeds the limit of {MAX_WORK_UNITS} work units").into())
        } else {
            Ok(())
        }
    }

    pub fn work_units(&self) -> usize {
        self.work_units
    }

    pub fn push(&mut self, value: Register, width: SlotCount) {
        self.stack.extend(std::iter::repeat_n(value, width));
    }

    pub fn pop(&mut self, width: SlotCount) -> Result<Register, ReadError> {
        let start = self.find_top_slots(width)?;
        Ok(self.stack.drain(start..).next().ok_or("a parameter is void")?)
    }

    /// Pops values of these widths, the last of which is on top.
    pub fn pop_all(&mut self, widths: &[SlotCount]) -> Result<Operands, ReadError> {
        let mut values = widths.iter().rev().map(|&width| self.pop(width)).collect::<Result<Operands, _>>()?;
        values.reverse();
        Ok(values)
    }

    pub fn duplicate_slots(&mut self, top: usize, under: usize) -> Result<(), ReadError> {
        let start = self.find_top_slots(top + under)?;
        self.stack.extend_from_within(start + under..);
        self.stack[start..].rotate_right(top);
        Ok(())
    }

    /// Replaces operands of these widths on the stack with the result of `op`, which has none if its width is 0.
    pub fn apply_op(&mut self, op: Op, operands: &[SlotCount], result: SlotCount) -> Result<(), ReadError> {
        let operands = self.pop_all(operands)?;
        if result > 0 {
            let value = self.emit_value(op, &operands)?;
            self.push(value, result);
        } else if op != Op::Unknown {
            self.emit(None, op, &operands, false)?;
        }
        Ok(())
    }

    /// The result of `op`, in a new register.
    pub fn emit_value(&mut self, op: Op, operands: &[Register]) -> Result<Register, ReadError> {
        let result = self.new_register();
        self.emit(Some(result), op, operands, true)?;
        Ok(result)
    }

    pub fn emit_copy(&mut self, from: Register, to: Register) -> Result<(), ReadError> {
        self.emit(Some(to), Op::Copy, &[from], false)
    }

    pub fn load_local(&mut self, local: u16, width: SlotCount) {
        let register = self.get_local_register(local);
        self.push(register, width);
    }

    pub fn store_local(&mut self, local: u16, width: SlotCount) -> Result<(), ReadError> {
        let (value, target) = (self.pop(width)?, self.get_local_register(local));
        self.charge_work(self.stack.len())?;
        if value == target {
            return Ok(());
        }
        // As in `f(i++)`, the stack may still need the variable's old value.
        if self.stack.contains(&target) {
            let old = self.emit_value(Op::Copy, &[target])?;
            rename_register(&mut self.stack, target, old);
        }
        if self.coalesce_store(value, target) { Ok(()) } else { self.emit_copy(value, target) }
    }

    pub fn finish(mut self) -> Body {
        for (index, block) in self.blocks.into_iter().enumerate() {
            if index > 0 {
                self.builder.set_handlers(block.handlers);
                self.builder.start_block(BlockId(index as u32));
            }
            for PendingInstruction { result, op, operands, span, .. } in block.instructions {
                self.builder.emit(result, op, &operands, span);
            }
            self.builder.terminate_block(block.terminator);
        }
        self.builder.finish()
    }

    /// Makes the definition of `value` write to `target` instead, if `target` has not been used since.
    fn coalesce_store(&mut self, value: Register, target: Register) -> bool {
        let instructions = &mut self.blocks[self.block.0 as usize].instructions;
        let is_involved = |instruction: &PendingInstruction| {
            [Some(value), Some(target)].contains(&instruction.result) || instruction.operands.contains(&target)
        };
        let Some(distance) = instructions.iter().rev().take(MAX_COALESCING_DISTANCE).position(is_involved) else {
            return false;
        };
        let start = instructions.len() - 1 - distance;
        let source = &mut instructions[start];
        if source.result != Some(value) || !source.is_temporary {
            return false;
        }
        (source.result, source.is_temporary) = (Some(target), false);
        instructions[start..].iter_mut().for_each(|later| rename_register(&mut later.operands, value, target));
        rename_register(&mut self.stack, value, target);
        true
    }

    fn emit(
        &mut self,
        result: Option<Register>,
        op: Op,
        operands: &[Register],
        is_temporary: bool,
    ) -> Result<(), ReadError> {
        let text = if let Op::Constant(Constant::Str(text)) = &op { text.len() } else { 0 };
        let operands = if op == Op::Unknown { &[] } else { operands };
        let pending = PendingInstruction { result, op, operands: operands.into(), span: self.span, is_temporary };
        self.current_block().instructions.push(pending);
        self.charge_work(size_of::<PendingInstruction>() + size_of_val(operands) + text)
    }

    fn get_local_register(&mut self, local: u16) -> Register {
        let local = usize::from(local);
        self.locals.resize(self.locals.len().max(local + 1), None);
        *self.locals[local].get_or_insert_with(|| self.builder.new_register())
    }

    fn find_top_slots(&self, slots: usize) -> Result<usize, ReadError> {
        Ok(self.stack.len().checked_sub(slots).ok_or("the operand stack underflows")?)
    }

    fn current_block(&mut self) -> &mut PendingBlock {
        &mut self.blocks[self.block.0 as usize]
    }
}

fn rename_register(registers: &mut [Register], from: Register, to: Register) {
    registers.iter_mut().filter(|register| **register == from).for_each(|register| *register = to);
}
