//! Builds the control-flow graph, and propagates the operand stack along its edges.

use super::context::MethodLowerer;
use super::frame::Frame;
use super::instruction::{Jump, Pc, StackInstruction, decode_instruction};
use super::lines::LineNumberTable;
use crate::error::ReadError;
use clinit_ir::{BlockId, Constant, Handler, Op, Operator, Register, Span, Terminator};
use noak::reader::attributes::Code;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// JVMS 4.7.3.
const MAX_CODE_LENGTH: Pc = 65_535;

pub struct CfgBuilder {
    instructions: Vec<(Pc, StackInstruction)>,
    labels: FxHashMap<Pc, Label>,
    /// The reached labels. In ascending order, most joins are lowered after all their predecessors.
    worklist: BinaryHeap<Reverse<Pc>>,
    /// In the order of the exception table.
    exception_ranges: Vec<ExceptionRange>,
    /// For each `jsr` in a class file from before Java 7, the subroutine's start and the return address.
    subroutine_returns: BTreeSet<(Pc, Pc)>,
}

/// The start of a block.
#[derive(Default)]
struct Label {
    predecessor_count: usize,
    block: Option<BlockId>,
    /// The blocks that jumped here before this one was lowered, with their stacks.
    incoming_stacks: Vec<(BlockId, Vec<Register>)>,
    /// The stack that the block starts with, once it is lowered.
    entry_stack: Option<Vec<Register>>,
    /// The block that jumps to this label with an exception, and the register of that exception.
    landing_pad: Option<(BlockId, Register)>,
}

struct ExceptionRange {
    start: Pc,
    end: Pc,
    handler: Pc,
    /// An index into the constant pool.
    catch_type: Option<u16>,
}

impl CfgBuilder {
    pub fn new(code: &Code) -> Result<Self, ReadError> {
        let mut instructions = Vec::new();
        for instruction in code.raw_instructions() {
            let (index, instruction) = instruction?;
            if index.as_u32() > MAX_CODE_LENGTH {
                return Err("the code is longer than the JVM's limit of 65535 bytes".into());
            }
            instructions.push((index.as_u32(), decode_instruction(instruction, index.as_u32())));
        }
        let (labels, worklist, subroutine_returns) = Default::default();
        let mut flow =
            Self { instructions, labels, worklist, exception_ranges: read_exception_ranges(code), subroutine_returns };
        flow.find_labels();
        Ok(flow)
    }

    pub fn lower_code(mut self, lowerer: &mut MethodLowerer, lines: &LineNumberTable) -> Result<(), ReadError> {
        // The entry block has no predecessors, so a jump target at offset 0 gets a separate block.
        if self.labels.contains_key(&0) {
            let first = self.add_edge(&mut lowerer.frame, 0)?;
            lowerer.frame.set_terminator(Terminator::Goto(first));
        } else {
            self.lower_block(lowerer, 0, lines)?;
        }
        while let Some(Reverse(pc)) = self.worklist.pop() {
            self.start_block(&mut lowerer.frame, pc, lines.find_span(pc))?;
            self.attach_handlers(lowerer, pc, lines)?;
            self.lower_block(lowerer, pc, lines)?;
        }
        Ok(())
    }

    /// May overestimate `predecessor_count`, which only adds copies.
    fn find_labels(&mut self) {
        let mut count = |pc, edges: usize| self.labels.entry(pc).or_default().predecessor_count += edges;
        self.exception_ranges.iter().flat_map(|range| [range.start, range.end]).for_each(|boundary| count(boundary, 0));
        let handlers: BTreeSet<Pc> = self.exception_ranges.iter().map(|range| range.handler).collect();
        handlers.into_iter().for_each(|handler| count(handler, 1));
        for (index, (_, instruction)) in self.instructions.iter().enumerate() {
            let next = self.instructions.get(index + 1).map_or(Pc::MAX, |next| next.0);
            match *instruction {
                StackInstruction::Jump(Jump::Goto(target)) => count(target, 1),
                StackInstruction::Jump(Jump::IfNot(_, _, target)) => {
                    [next, target].into_iter().for_each(|pc| count(pc, 1))
                }
                StackInstruction::Jump(Jump::Switch(ref cases, default)) => {
                    cases
                        .iter()
                        .map(|case| case.1)
                        .filter(|&pc| pc != default)
                        .chain([default])
                        .for_each(|pc| count(pc, 1));
                }
                StackInstruction::Jump(Jump::CallSubroutine(target)) => {
                    count(target, 1);
                    count(next, self.instructions.len());
                    self.subroutine_returns.insert((target, next));
                }
                _ => {}
            }
        }
        let fall_throughs = self.instructions.windows(2).filter(|pair| !matches!(pair[0].1, StackInstruction::Jump(_)));
        for pc in fall_throughs.map(|pair| pair[1].0).chain([0]) {
            self.labels.entry(pc).and_modify(|label| label.predecessor_count += 1);
        }
    }

    fn lower_block(
        &mut self,
        lowerer: &mut MethodLowerer,
        start: Pc,
        lines: &LineNumberTable,
    ) -> Result<(), ReadError> {
        for index in self.find_instruction_index(start)?..self.instructions.len() {
            let next = self.instructions.get(index + 1).map_or(Pc::MAX, |next| next.0);
            let (pc, instruction) = &mut self.instructions[index];
            lowerer.frame.span = lines.find_span(*pc);
            lowerer.lower_instruction(instruction)?;
            let (pc, jump) = match instruction {
                StackInstruction::Jump(jump) => (*pc, std::mem::replace(jump, Jump::Throw)),
                _ if self.labels.contains_key(&next) => (*pc, Jump::Goto(next)),
                _ => continue,
            };
            let terminator = self.lower_jump(&mut lowerer.frame, jump, pc, next)?;
            lowerer.frame.set_terminator(terminator);
            return Ok(());
        }
        Err("execution falls off the end of the code".into())
    }

    fn lower_jump(&mut self, frame: &mut Frame, jump: Jump, pc: Pc, next: Pc) -> Result<Terminator, ReadError> {
        Ok(match jump {
            Jump::Goto(target) => Terminator::Goto(self.add_edge(frame, target)?),
            // The fall-through is always `true_target`, which keeps the blocks in source order.
            Jump::IfNot(operator, constant, target) => {
                if (operator, &constant) != (Operator::NotEqual, &Some(Constant::Int(0))) {
                    constant.map(|constant| frame.apply_op(Op::Constant(constant), &[], 1)).transpose()?;
                    frame.apply_op(Op::Compute(operator), &[1, 1], 1)?;
                }
                let condition = frame.pop(1)?;
                Terminator::Branch {
                    condition,
                    true_target: self.add_edge(frame, next)?,
                    false_target: self.add_edge(frame, target)?,
                }
            }
            Jump::Switch(cases, default) => self.lower_switch(frame, cases, default)?,
            // A return address is a constant, and `ret` is a switch on it.
            Jump::CallSubroutine(target) => {
                frame.apply_op(Op::Constant(Constant::Int(next.into())), &[], 1)?;
                Terminator::Goto(self.add_edge(frame, target)?)
            }
            Jump::ReturnFromSubroutine(local) => {
                frame.charge_work(self.subroutine_returns.len())?;
                let mut cases = self.find_return_addresses(local, pc);
                let (_, default) = cases.pop().ok_or("a `ret` instruction has no matching `jsr`")?;
                frame.load_local(local, 1);
                self.lower_switch(frame, cases, default)?
            }
            Jump::Return(0) => Terminator::Return(None),
            Jump::Return(width) => Terminator::Return(Some(frame.pop(width)?)),
            Jump::Throw => Terminator::Throw(Some(frame.pop(1)?)),
        })
    }

    fn lower_switch(&mut self, frame: &mut Frame, cases: Vec<(i32, Pc)>, default: Pc) -> Result<Terminator, ReadError> {
        let value = frame.pop(1)?;
        let cases = cases.into_iter().filter(|case| case.1 != default);
        let cases = cases.map(|(key, target)| Ok((Constant::Int(key.into()), self.add_edge(frame, target)?)));
        Ok(Terminator::Switch {
            value,
            cases: cases.collect::<Result<_, ReadError>>()?,
            default: self.add_edge(frame, default)?,
        })
    }

    /// The return addresses of the nearest subroutine before `pc` that starts by storing its address in `local`.
    fn find_return_addresses(&self, local: u16, pc: Pc) -> Vec<(i32, Pc)> {
        let stores_local = |start| {
            self.find_instruction_index(start)
                .is_ok_and(|index| matches!(self.instructions[index].1, StackInstruction::Store(to, _) if to == local))
        };
        let start =
            self.subroutine_returns.range(..(pc, 0)).rev().map(|call| call.0).find(|&start| stores_local(start));
        let calls = self.subroutine_returns.iter().filter(|call| start.is_none_or(|start| call.0 == start));
        calls.map(|call| (call.1 as i32, call.1)).collect()
    }

    /// The block that the current block must jump to in order to reach `target` with the current stack.
    fn add_edge(&mut self, frame: &mut Frame, target: Pc) -> Result<BlockId, ReadError> {
        frame.charge_work(size_of::<Label>() + size_of_val(&*frame.stack))?;
        let label = self.labels.entry(target).or_default();
        let block = *label.block.get_or_insert_with(|| {
            self.worklist.push(Reverse(target));
            frame.new_block()
        });
        let Some(expected) = &label.entry_stack else {
            label.incoming_stacks.push((frame.block, frame.stack.clone()));
            return Ok(block);
        };
        check_stack_depths(expected, &frame.stack)?;
        if *expected == frame.stack {
            return Ok(block);
        }
        // Split the edge, and copy in parallel, since other paths may need the old values.
        let (from, edge_block) = (frame.block, frame.new_block());
        frame.block = edge_block;
        let moves = frame.stack.clone().into_iter().zip(expected).filter(|(value, slot)| value != *slot);
        let moves = moves.map(|(value, &slot)| Ok((frame.emit_value(Op::Copy, &[value])?, slot)));
        for (value, slot) in moves.collect::<Result<Vec<_>, ReadError>>()? {
            frame.emit_copy(value, slot)?;
        }
        frame.set_terminator(Terminator::Goto(block));
        frame.block = from;
        Ok(edge_block)
    }

    /// Starts the block at `pc`. A stack slot in which its predecessors may differ gets a new register.
    fn start_block(&mut self, frame: &mut Frame, pc: Pc, span: Span) -> Result<(), ReadError> {
        let label = self.labels.get_mut(&pc).expect("a label in the worklist exists");
        let incoming_stacks = std::mem::take(&mut label.incoming_stacks);
        let has_all_predecessors = incoming_stacks.len() == label.predecessor_count;
        let mut stack = incoming_stacks[0].1.clone();
        incoming_stacks.iter().try_for_each(|incoming| check_stack_depths(&stack, &incoming.1))?;
        frame.span = span;
        for slot in 0..stack.len() {
            if has_all_predecessors && incoming_stacks.iter().all(|(_, values)| values[slot] == stack[slot]) {
                continue;
            }
            if has_all_predecessors
                && slot > 0
                && incoming_stacks.iter().all(|(_, values)| values[slot] == values[slot - 1])
            {
                stack[slot] = stack[slot - 1];
                continue;
            }
            stack[slot] = frame.new_register();
            for (block, values) in &incoming_stacks {
                frame.block = *block;
                frame.emit_copy(values[slot], stack[slot])?;
            }
        }
        frame.block = label.block.expect("a label in the worklist has a block");
        frame.stack.clone_from(&stack);
        label.entry_stack = Some(stack);
        Ok(())
    }

    /// Gives the block that starts at `pc` the handlers that cover it.
    fn attach_handlers(
        &mut self,
        lowerer: &mut MethodLowerer,
        pc: Pc,
        lines: &LineNumberTable,
    ) -> Result<(), ReadError> {
        let (frame, mut handlers) = (&mut lowerer.frame, Vec::new());
        frame.charge_work(self.exception_ranges.len())?;
        for index in 0..self.exception_ranges.len() {
            let ExceptionRange { start, end, handler, catch_type } = self.exception_ranges[index];
            // A range that covers its own handler would form a spurious loop.
            if (start..end).contains(&pc) && !(start..=pc).contains(&handler) {
                let (target, exception) = self.get_or_create_landing_pad(frame, handler, lines.find_span(handler))?;
                let catch_type = catch_type.map(|index| lowerer.context.resolve_type_at(index)).transpose()?;
                frame.charge_work(size_of::<Handler>())?;
                handlers.push(Handler { catch_type, target, exception, always_throws: false });
            }
        }
        frame.set_handlers(handlers);
        Ok(())
    }

    fn get_or_create_landing_pad(
        &mut self,
        frame: &mut Frame,
        handler: Pc,
        span: Span,
    ) -> Result<(BlockId, Register), ReadError> {
        let label = self.labels.entry(handler).or_default();
        if let Some(known) = label.landing_pad {
            return Ok(known);
        }
        let (landing_pad, exception) = *label.landing_pad.insert((frame.new_block(), frame.new_register()));
        let (block, stack) = (frame.block, std::mem::replace(&mut frame.stack, vec![exception]));
        (frame.block, frame.span) = (landing_pad, span);
        let target = self.add_edge(frame, handler)?;
        frame.set_terminator(Terminator::Goto(target));
        (frame.block, frame.stack) = (block, stack);
        Ok((landing_pad, exception))
    }

    fn find_instruction_index(&self, pc: Pc) -> Result<usize, ReadError> {
        self.instructions
            .binary_search_by_key(&pc, |instruction| instruction.0)
            .map_err(|_| "a jump target is not the start of an instruction".into())
    }
}

/// Drops the ranges at or after a handler that also has an earlier range, since they would form spurious loops.
fn read_exception_ranges(code: &Code) -> Vec<ExceptionRange> {
    let ranges = code.exception_handlers().map(|range| ExceptionRange {
        start: range.start().as_u32(),
        end: range.end().as_u32(),
        handler: range.handler().as_u32(),
        catch_type: range.catch_type().map(|index| index.as_u16()),
    });
    let mut ranges: Vec<ExceptionRange> = ranges.collect();
    let is_forward = |range: &ExceptionRange| range.start < range.handler;
    let reached: BTreeSet<Pc> = ranges.iter().filter(|range| is_forward(range)).map(|range| range.handler).collect();
    ranges.retain(|range| is_forward(range) || !reached.contains(&range.handler));

    ranges
}

fn check_stack_depths(first: &[Register], second: &[Register]) -> Result<(), ReadError> {
    if first.len() == second.len() { Ok(()) } else { Err("the stack depths differ at a join point".into()) }
}
